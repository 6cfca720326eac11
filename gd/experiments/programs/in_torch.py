"""The same run as a PyTorch program."""

from gd.experiments.programs import loop
from gd.experiments.programs.listing import function, indented, lines_of, number, paragraphs
from gd.experiments.programs.model import ModelToWrite
from gd.experiments.programs.surface import Walk
from gd.experiments.programs.symbols import choosers
from gd.experiments.programs.torch_optimizers import TorchOptimizers

RESIDUAL = """
    class Residual(nn.Sequential):
        def forward(self, x):
            return x + super().forward(x)
    """

DROPOUT = '''
    class Dropout(nn.Dropout):
        """nn.Dropout with the run's own random numbers, so that it silences the same units."""

        def forward(self, x):
            if not self.training:
                return x
            kept = random.random(x.T.shape, np.float32) >= self.p
            return x * torch.tensor(kept.T) / (1 - self.p)
    '''

AS_A_VECTOR = """
    def loss(theta):
        nn.utils.vector_to_parameters(theta, model.parameters())
        return objective(X, Y)

    @torch.enable_grad()
    def gradient(theta):
        gradients = torch.autograd.grad(loss(theta), list(model.parameters()))
        return nn.utils.parameters_to_vector(gradients)
    """


def on_data(model: ModelToWrite) -> list[str]:
    trip, network = model.trip, model.network
    optimizers = TorchOptimizers(trip, "model.parameters()")
    imports = ["import numpy as np", "import torch"]
    imports += ["import torch.nn.functional as F"] * ("F." in model.wrongness.torch)
    given = model.given('torch.tensor(data["X"].T)', 'torch.tensor(data["Y"].T)', "row")
    residual = any(layer.residual for layer in network.layers)
    classes = lines_of(RESIDUAL) * residual, lines_of(DROPOUT) * bool(model.dropout)
    first = ["""first = torch.tensor(data["theta_for_torch"])  # the run's own first weights"""]
    first += ["nn.utils.vector_to_parameters(first, model.parameters())"]

    step = [*optimizers.changes(), *[trip.own_random()] * bool(model.dropout)]
    step += ["optimizer.zero_grad()"]
    step += [f"objective({'X[rows], Y[rows]' if trip.batched else 'X, Y'}).backward()"]
    dialect = loop.Dialect(
        "training_loss()",
        "validation_loss()" if trip.stops_early else "objective(X, Y).item()",
        "copy.deepcopy(model.state_dict())",
        "model.load_state_dict(best)",
        "max(p.grad.abs().max() for p in model.parameters())",
    )
    return paragraphs(
        ["import copy"] * bool(trip.plan.patience),
        [*imports, "from torch import nn"],
        given,
        *classes,
        [*_layers(model), *first],
        _objective(model),
        _measures(model),
        lines_of(AS_A_VECTOR) * trip.searches,
        choosers(optimizers.definitions()),
        optimizers.definitions(),
        loop.batches(trip),
        loop.schedule(trip),
        loop.loop(trip, dialect, optimizers.before(), step + optimizers.step()),
    )


def _layers(model: ModelToWrite) -> list[str]:
    *hidden, last = model.network.layers
    output = f"nn.Linear({last.linear.inputs}, {last.linear.outputs})"
    double = ".double()" * (model.trip.plan.start.itemsize == 8)
    if not hidden:
        return [f"model = {output}{double}"]
    norms = {"batch": "nn.BatchNorm1d({}, track_running_stats=False)", "layer": "nn.LayerNorm({})"}
    rows = []
    for layer in hidden:
        modules = [f"nn.Linear({layer.linear.inputs}, {layer.linear.outputs})"]
        modules += [norms.get(model.normalisation, "").format(layer.linear.outputs)]
        modules += [model.bend.torch, f"Dropout({number(model.dropout)})" * bool(model.dropout)]
        joined = ", ".join(filter(None, modules))
        rows += [f"Residual({joined})," if layer.residual else f"{joined},"]
    return ["model = nn.Sequential(", *indented([*rows, f"{output},"]), f"){double}"]


def _objective(model: ModelToWrite) -> list[str]:
    l1, l2, body = model.objective.l1, model.objective.l2, ["out = model(x)"]
    if model.lone_rows:
        body = ["if len(x) == 1:  # batch norm leaves nothing of a lone example"]
        body += ['    x = torch.cat([x, torch.tensor(data["companions"].T)])']
        body += ["out = model(x)[: len(y)]  # its companions do not count in the loss"]
    terms = [f"{number(l1)} * w.abs().sum()"] * bool(l1)
    terms += [f"{number(l2)} / 2 * (w**2).sum()"] * bool(l2)
    if terms:
        weights = "[p.flatten() for p in model.parameters() if p.ndim == 2]"
        body += [f"w = torch.cat({weights})  # biases go free"]
    body += [" + ".join([f"return {model.wrongness.torch}", *terms])]
    return function("objective", ["x", "y"], body)


def _measures(model: ModelToWrite) -> list[str]:
    def measure(name: str, before: list[str], loss: str) -> list[str]:
        body = [*before, f"return {loss}"]
        if model.dropout:
            body = ["model.eval()  # no dropout", *before, f"loss = {loss}"]
            body += ["model.train()", "return loss"]
        return ["@torch.no_grad()", *function(name, [], body)]

    x, y = ("X[sample]", "Y[sample]") if model.sampled else ("X", "Y")
    training = measure("training_loss", [], f"objective({x}, {y})")
    if not model.trip.stops_early:
        return training
    body = ['x, y = torch.tensor(data["X_held_out"].T), torch.tensor(data["Y_held_out"].T)']
    if model.network.mixes_rows:
        body += lines_of(f"""
            # To predict, batch norm takes the means and variances of the training rows.
            norms = [m for m in model.modules() if isinstance(m, nn.BatchNorm1d)]
            hooks = [norm.register_forward_hook(as_trained) for norm in norms]
            out = model(torch.cat([{x}, x]))[-len(x) :]
            for hook in hooks:
                hook.remove()
            """)
    else:
        body += ["out = model(x)"]
    as_trained = lines_of(f'''
        def as_trained(norm, inputs, output):
            """Batch norm, measured on the training rows, which come first."""
            [h] = inputs
            variance, mean = torch.var_mean(h[:{len(model.objective.watched.x)}], 0, correction=0)
            return nn.functional.batch_norm(h, mean, variance, norm.weight, norm.bias)
        ''')
    validation = measure("validation_loss", body, model.wrongness.torch)
    return paragraphs(training, as_trained * model.network.mixes_rows, validation)


def on_a_surface(walk: Walk) -> list[str]:
    trip, terrain = walk.trip, walk.terrain
    optimizers = TorchOptimizers(trip, "[theta]")
    gradient, step = [], ["optimizer.zero_grad()", "loss(theta).backward()"]
    if terrain.nudge or terrain.noise or trip.searches:
        body = ["theta = theta.detach().requires_grad_()"]
        body += ["[g] = torch.autograd.grad(loss(theta), theta)"]
        body = ["theta = theta.detach()", *walk.estimate("torch")] if terrain.nudge else body
        noise = f" + torch.tensor({walk.noise})" * trip.random
        body += [*[trip.own_random()] * trip.random, f"return g{noise}"]
        gradient = ["@torch.enable_grad()"] * trip.searches
        gradient += function("gradient", ["theta", *["t"] * trip.random], body)
        step = [f"theta.grad = gradient(theta{trip.noise_argument})"]
    dialect = loop.Dialect("loss(theta.detach())")
    lines = paragraphs(
        ["torch.set_default_dtype(torch.float64)", *walk.given(True)],
        walk.loss(True),
        gradient,
        optimizers.definitions(),
        loop.schedule(trip),
        loop.loop(trip, dialect, optimizers.before(), step + optimizers.step()),
    )
    imports = ["import numpy as np"] * any("np." in line for line in lines)
    return paragraphs([*imports, "import torch", "from torch import nn"], choosers(lines), lines)
