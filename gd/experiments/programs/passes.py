"""A model's forward pass, loss and backward pass in NumPy, written out layer by layer."""

from itertools import groupby

from gd.experiments.programs.listing import function, lines_of, listed, number, paragraphs
from gd.experiments.programs.model import ModelToWrite
from gd.experiments.programs.modules import DROPOUT, HELPERS, NORMALISE, NORMALISED


class PassWriter:
    """Layer 2 makes a2 and, after any dropout or residual connection, hands on z2."""

    def __init__(self, model: ModelToWrite) -> None:
        self.model, self.layers = model, dict(enumerate(model.network.layers, 1))
        self.hidden = range(1, model.depth)
        self.normalised = model.normalisation != "none"
        self.keeps_h = "{h}" in model.bend.slope
        self.measures = model.network.mixes_rows and model.trip.stops_early
        self.kept = [name for k in self.hidden for name in self._kept(k)] + ["out"]
        # A search calls these functions with theta alone.
        self.arguments = ["theta", "x=X", "y=Y"] if model.trip.searches else ["theta", "x", "y"]
        self.unpacked = listed("", model.names, " = unpack(theta)")
        self.weights = [model.named("W", k) for k in self.layers]

    def output(self, k: int) -> str:
        if k == 0:
            return "x"
        return f"z{k}" if self.model.dropout or self.layers[k].residual else f"a{k}"

    def _kept(self, k: int) -> list[str]:
        """What the backward pass needs again."""
        names = [f"n{k}", f"spread{k}"] * self.normalised + [f"h{k}"] * self.keeps_h + [f"a{k}"]
        names += [f"mask{k}"] * bool(self.model.dropout)
        return list(dict.fromkeys([*names, self.output(k)]))

    def _hint(self, k: int, hint: str) -> str:
        """In a deep network, the layers in the middle are left as they are."""
        return f"  #? {hint}" if k <= 2 or k >= self.model.depth - 1 else ""

    def unpack(self) -> list[str]:
        blocks, body = zip(self.model.names, self.model.network.blocks, strict=True), []
        for _, layer in groupby(enumerate(blocks), lambda pair: pair[0] // 2):
            names, views = [], []
            for _, (name, block) in layer:
                names.append(name)
                views.append(f"theta[{block.part.start}:{block.part.stop}].reshape{block.shape}")
            body.append(f"{', '.join(names)} = {', '.join(views)}")
        return function("unpack", ["theta"], [*body, *listed("return ", self.model.names)])

    def forward(self) -> list[str]:
        model, last, body = self.model, self.model.depth, list(self.unpacked)
        for k in self.hidden:
            below = self.output(k - 1)
            h, source = f"W{k} @ {below} + b{k}", f"{below}, W{k} and b{k}"
            if self.normalised:
                body += [f"n{k}, spread{k} = normalise({h}{', measured' * self.measures})"]
                h, source = f"scale{k} * n{k} + shift{k}", f"n{k}, scale{k} and shift{k}"
            if self.keeps_h:
                body += [f"h{k} = {h}" + self._hint(k, f"from {source}")]
                h = source = f"h{k}"
            body += [f"a{k} = {model.bend.value.format(h=h)}" + self._hint(k, f"from {source}")]
            passed = f"a{k}"
            if model.dropout:
                body += [f"mask{k} = dropout(a{k}, random)"]
                passed += f" * mask{k}"
            if self.layers[k].residual:
                body += [f"z{k} = {below} + {passed}  # a residual connection"]
            elif model.dropout:
                body += [f"z{k} = {passed}"]
        W, b, below = model.named("W", last), model.named("b", last), self.output(last - 1)
        body += [f"out = {W} @ {below} + {b}  #? from {below}, {W} and {b}"]
        more = ["random=None"] * bool(model.dropout) + ["measured=None"] * self.measures
        return function("forward", ["theta", "x", *more], body + listed("return ", self.kept))

    def _outputs(self, call: str) -> str:
        return f"out = {call}" + "[-1]" * (len(self.kept) > 1)

    def _each(self, hint: str = "") -> list[str]:
        wrongness = self.model.wrongness
        return [*filter(None, [wrongness.before_each]), f"each = {wrongness.each}{hint}"]

    def loss(self) -> list[str]:
        objective, name = self.model.objective, self.model.objective.criterion.label.lower()
        body = [self._outputs("forward(theta, x)"), *self._each(f"  #! each example's {name}")]
        terms = [f"{number(objective.l1)} * np.abs(w).sum()"] * bool(objective.l1)
        terms += [f"{number(objective.l2)} / 2 * (w**2).sum()"] * bool(objective.l2)
        if terms:
            body += self.unpacked
            only = ", axis=None)  # biases go free"
            body += listed("w = np.concatenate(", self.weights, only, "[]")
        body += [" + ".join(["return each.mean()", *terms])]
        return function("loss", self.arguments, body)

    def validation_loss(self) -> list[str]:
        model, body = self.model, ['x, y = data["X_held_out"], data["Y_held_out"]']
        if self.measures:
            trained = "X[:, sample]" if model.sampled else "X"
            rows = len(model.objective.watched.x)
            body += ["# To predict, batch norm takes the means and spreads of the training rows."]
            body += [f"out = forward(theta, np.hstack([{trained}, x]), measured={rows})[-1]"]
            body += [f"out = out[:, {rows}:]"]
        else:
            body += [self._outputs("forward(theta, x)")]
        return function("validation_loss", ["theta"], [*body, *self._each(), "return each.mean()"])

    def gradient(self) -> list[str]:
        model, last = self.model, self.model.depth
        body = list(self.unpacked) if last > 1 or self._pull("W") else []
        if model.lone_rows:
            body += ["if x.shape[1] == 1:  # batch norm leaves nothing of a lone example"]
            body += ['    x = np.hstack([x, data["companions"]])  # they do not count in the loss']
        body += [model.trip.own_random()] * bool(model.dropout)
        body += listed("", self.kept, f" = forward(theta, x{', random' * bool(model.dropout)})")
        body += ["out = out[:, : y.shape[1]]"] * model.lone_rows
        body += ["ones = np.ones(x.shape[1], x.dtype)  # a bias is a weight whose input is 1"]
        body += filter(None, [model.wrongness.before_slope])
        body += [f"dout = {model.wrongness.slope} / y.shape[1]  #? the slope of the mean loss"]
        body += ["dout = np.pad(dout, [(0, 0), (0, x.shape[1] - y.shape[1])])"] * model.lone_rows
        above = "dout"
        body += self._parameters(last, above)
        for k in reversed(self.hidden):
            body += self._through(k, above)
            above = f"ds{k}" if self.normalised else f"dh{k}"
            body += self._parameters(k, above)
        body += listed(
            "return np.concatenate(", [f"d{n}" for n in model.names], ", axis=None)", "[]"
        )
        doc = "Backpropagation: the chain rule, from the loss backwards. dW means ∂loss/∂W."
        return function("gradient", self.arguments + ["t"] * model.trip.random, body, doc)

    def _through(self, k: int, above: str) -> list[str]:
        """From the gradient for the sums of layer k + 1 to that for the sums of layer k."""
        model, lines, back = self.model, [], f"W{k + 1}.T @ {above}"
        hint = f"{above}, back through W{k + 1}"
        slope = model.bend.slope.format(h=f"h{k}", a=f"a{k}")
        factors = [f"mask{k}"] * bool(model.dropout) + [slope] * bool(slope)
        if (skipped := self.layers[k + 1].residual) or self.layers[k].residual:
            name, round_it = f"d{self.output(k)}", f" + dz{k + 1}" * skipped
            lines += [
                f"{name} = {back}{round_it}" + self._hint(k, hint + ", and round it" * skipped)
            ]
            back, hint = name, f"{name}, back through"
        else:
            back, hint = f"({back})" if factors else back, f"{hint} and"
        hint += f" mask{k} and" * bool(model.dropout) + " the activation"
        lines += [f"dh{k} = {' * '.join([back, *factors])}" + self._hint(k, hint)]
        if self.normalised:
            lines += [f"dscale{k}, dshift{k} = (dh{k} * n{k}).sum(axis=1), dh{k}.sum(axis=1)"]
            lines += [f"ds{k} = normalise_backward(scale{k} * dh{k}, n{k}, spread{k})"]
        return lines

    def _parameters(self, k: int, above: str) -> list[str]:
        W, b, below = self.model.named("W", k), self.model.named("b", k), self.output(k - 1)
        hint = self._hint(k, f"from {above}, {below} and ones")
        lines = [f"d{W}, d{b} = {above} @ {below}.T, {above} @ ones{hint}"]
        return lines + [f"d{W} = d{W} + {pull}" for pull in [self._pull(W)] if pull]

    def _pull(self, W: str) -> str:
        """The penalty's gradient."""
        l1, l2 = self.model.objective.l1, self.model.objective.l2
        terms = [f"{number(l1)} * np.sign({W})"] * bool(l1) + [f"{number(l2)} * {W}"] * bool(l2)
        return f"({' + '.join(terms)})" if len(terms) > 1 else "".join(terms)

    def helpers(self) -> list[str]:
        """The small functions that the passes call, and no others."""
        model, text = self.model, "\n".join([*self.forward(), *self.loss(), *self.gradient()])
        text += "sigmoid(" * ("gelu(" in text)
        found = [helper for name, helper in HELPERS.items() if f"{name}(" in text]
        if self.normalised:
            axis, doc = NORMALISED[model.normalisation]
            measured, rows = (", measured", "h[:, :measured]") if self.measures else ("", "h")
            found.append(NORMALISE.format(axis=axis, doc=doc, measured=measured, rows=rows))
        if model.dropout:
            found.append(DROPOUT.format(share=number(model.dropout)))
        return paragraphs(*map(lines_of, found))
