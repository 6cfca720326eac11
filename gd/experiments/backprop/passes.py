"""One example's way through a network and back, with every value and gradient given a name."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.models.backpropagation import backward, forward
from gd.models.losses import CrossEntropy, Loss, softmax
from gd.models.modules import Activation, Context, Linear
from gd.models.supervised import Supervised

LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class GivenGradient(Loss):
    """Stands in for whatever lies above the network: L = above · output has just that gradient."""

    above: float
    label = "Loss"

    def each(self, outputs: Array, y: Array) -> Array:
        return self.above * outputs.sum(-2)

    def gradient(self, outputs: Array, y: Array) -> Array:
        return np.full_like(outputs, self.above)


class Quantity(NamedTuple):
    """A column of values, or a matrix of weights, and the loss's gradient for each entry."""

    name: str
    value: Array
    gradient: Array

    def entry(self, row: int, column: int = 0) -> str:
        """An entry's name, counting from 1: x[2] or W₁[3,2]."""
        if self.value.shape[1] > 1:
            return f"{self.name}[{row + 1},{column + 1}]"
        return f"{self.name}[{row + 1}]" if len(self.value) > 1 else self.name

    def entries(self) -> list[str]:
        return [self.entry(*index) for index in np.ndindex(self.value.shape)]


class ModuleCall(NamedTuple):
    """A module at work: what went in, what came out, and its W and b if it has them."""

    name: str
    module: Linear | Activation | Loss
    input: Quantity
    output: Quantity
    parameters: tuple[Quantity, ...] = ()


@np.errstate(all="ignore")
def softmax_of(stage: ModuleCall) -> Quantity | None:
    """The probabilities inside a cross-entropy. The gradient skips them: it is simply p − y."""
    if not isinstance(stage.module, CrossEntropy):
        return None
    return Quantity("p", softmax(stage.input.value), np.full_like(stage.input.value, np.nan))


@np.errstate(all="ignore")  # the weights may come from a run that blew up
def trace_pass(model: Supervised, theta: Array) -> list[ModuleCall]:
    """Run the network's own two passes on its one row. The last stage is the loss."""
    network, criterion, x, y = model.network, model.criterion, model.data.x.T, model.data.y.T
    parameters, context = network.parameters(theta), Context()
    values = forward(network.modules, parameters, x, context)
    outputs, for_values = values[-1], list[Array]()
    above = criterion.gradient(outputs, y)
    for_own = iter(backward(network.modules, parameters, values, above, context, for_values))

    stages, below, depth = [], Quantity("x", x, for_values[0]), 0
    for i, module in enumerate(network.modules):
        assert isinstance(module, Linear | Activation)
        depth += isinstance(module, Linear)
        number = str(depth) if len(network.layers) > 1 else ""
        mark = number.translate(LOWERED)
        name, symbol = ("Linear", "h") if isinstance(module, Linear) else (module.label, "z")
        name = "Identity" if (name, symbol) == ("Linear", "z") else name
        named = zip(module.shapes, parameters[i], strict=True)
        own = tuple(Quantity(key + mark, value, next(for_own)) for key, value in named)
        output = Quantity(symbol + mark, values[i + 1], for_values[i + 1])
        stages.append(ModuleCall(f"{name} {number}".strip(), module, below, output, own[::-1]))
        below = output
    loss = Quantity("L", criterion.each(outputs, y)[None], np.ones((1, 1)))
    return [*stages, ModuleCall("Loss", criterion, below, loss)]
