"""An optimizer as a function, written from the same maths that the page shows."""

import re
from dataclasses import dataclass
from functools import cached_property

from gd.experiments.programs import long_rules
from gd.experiments.programs.itinerary import Itinerary, Stretch
from gd.experiments.programs.listing import function, number
from gd.experiments.programs.symbols import own_name, statements
from gd.optimizers import OPTIMIZERS, SGD, Adadelta, Muon, Optimizer, RMSprop, Rule
from gd.optimizers.maths import GIVEN, read_maths

REMARKS = {
    "m = beta1 * m + (1 - beta1) * g": "the moving average of the gradient",
    "v = beta2 * v + (1 - beta2) * g**2": "and of its square",
    "m_hat = m / (1 - beta1**t)": "both start at 0, so early on they need scaling up",
    "v = beta * v + g": "the velocity: a running sum of gradients, in which old ones fade",
    "s = s + g**2": "the sum of all squared gradients so far",
    "s = rho * s + (1 - rho) * g**2": "the moving average of the squared gradient",
    "g = g + lambda_ * theta": "weight decay",
}


def label(optimizer: Optimizer) -> str:
    return OPTIMIZERS[_key(optimizer)].label


def _key(optimizer: Optimizer) -> str:
    if isinstance(optimizer, SGD):
        return "sgd" if not optimizer.momentum else "nesterov" if optimizer.nesterov else "momentum"
    keys = {type(entry.optimizer): key for key, entry in OPTIMIZERS.items()}
    return next(keys[kind] for kind in type(optimizer).__mro__ if kind in keys)


@dataclass(frozen=True)
class UpdateRule:
    name: str
    optimizer: Optimizer
    trip: Itinerary

    @cached_property
    def remembered(self) -> tuple[str, ...]:
        """What it carries from step to step, by the names in its maths. Each starts at 0."""
        if isinstance(self.optimizer, Muon):
            return "m", "u", "v"
        return () if self.optimizer.searches else read_maths(self.optimizer.maths()).memory

    @property
    def memory(self) -> list[str]:
        """The same, as a program calls it. A rule that counts its own t leaves the loop's alone."""
        return ["own_t" if name == "t" else own_name(name) for name in self.remembered]

    @property
    def counts(self) -> bool:
        if self.optimizer.searches:
            return self.trip.random
        return isinstance(self.optimizer, Muon) or "t" in read_maths(self.optimizer.maths()).given

    def call(self, lr: str, t: str = "t", theta: str = "theta", g: str = "g") -> str:
        memory = ["memory"] if self.optimizer.searches else self.memory
        return f"{self.name}({', '.join([theta, g, *memory, lr, *[t] * self.counts])})"

    def helper(self, library: str) -> list[str]:
        return long_rules.helper(self.optimizer, library, self.trip.noise_argument)

    def definition(self, library: str) -> list[str]:
        optimizer, constants = self.optimizer, []
        if optimizer.searches:
            return long_rules.search(optimizer, self.name, library, self.trip.noise_argument)
        if isinstance(optimizer, Muon):
            body = long_rules.muon_lines(optimizer, library == "torch")
        else:
            body = self._from_maths(library == "torch")
            for name, value in read_maths(optimizer.maths()).constants.items():
                if name in GIVEN:  # a rule may fix its own rate
                    body.insert(0, f"{name} = {number(value)}")
                else:
                    constants.append(f"{own_name(name)}={number(value)}")
        memory = list(map(own_name, self.remembered))
        arguments = ["theta", "g", *memory, "lr", *["t"] * self.counts, *constants]
        return function(self.name, arguments, [*body, f"return {', '.join(['theta', *memory])}"])

    def _from_maths(self, in_torch: bool) -> list[str]:
        maths, typed = read_maths(self.optimizer.maths()), isinstance(self.optimizer, Rule)
        body = []
        if typed and self.counts:  # unlike Python's numbers, these may overflow or divide by zero
            body += ["t = theta.new_tensor(t)" if in_torch else "t = theta.dtype.type(t)"]
        tensors = ["theta", "g", *["t"] * typed, *maths.memory] * in_torch
        for line, source in zip(maths.lines, statements(maths.lines, tensors), strict=True):
            used = dict.fromkeys(own_name(t.word) for t in line.work if t.kind == "name")
            remark = not typed and REMARKS.get(source)
            hint = f"#! {remark}" if remark else f"#? from {', '.join(used)}" if used else ""
            if isinstance(self.optimizer, RMSprop | Adadelta):  # as their `update` rounds it
                source = re.sub(r"\* (\w)\*\*2", r"* \1 * \1", source)
            body += [f"{source}  {hint}".rstrip()]
        return body


def update_rules(trip: Itinerary) -> dict[Stretch, UpdateRule]:
    """One for each stretch. Those that differ only in their rate share it."""
    rules: dict[Optimizer, UpdateRule] = {}
    for kind in dict.fromkeys(stretch.optimizer.changed(lr=1) for stretch in trip.stretches):
        name = {"sgd": "descend", "rule": "own_rule"}.get(_key(kind), _key(kind))
        namesakes = sum(_key(other) == _key(kind) for other in rules)
        rules[kind] = UpdateRule(f"{name}{namesakes + 1 if namesakes else ''}", kind, trip)
    return {stretch: rules[stretch.optimizer.changed(lr=1)] for stretch in trip.stretches}
