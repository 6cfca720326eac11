"""One example's way through a network and back, with every value and gradient given a name."""

import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.experiments.backprop.worked_models import MOST_LAYERS
from gd.kinds import DoesNotApply
from gd.models.backpropagation import backward, forward
from gd.models.losses import CrossEntropy, Loss, softmax
from gd.models.modules import Activation, Context, Linear, Sigmoid
from gd.models.network import Network
from gd.models.supervised import Supervised

LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
LAST_CODE = 9999  # of a planted fault


@dataclass(frozen=True)
class GivenGradient(Loss):
    """Stands in for whatever lies above the network: L = above · output has just that gradient."""

    above: float
    label = "Loss"

    def each(self, outputs: Array, y: Array) -> Array:
        return self.above * outputs.sum(-2)

    def gradient(self, outputs: Array, y: Array) -> Array:
        return np.full_like(outputs, self.above)


class Faulty(Activation):
    """Wrong on purpose: a sigmoid's slope lacks the factor 1 − y, and any other's is halved."""

    def __init__(self, sound: Activation) -> None:
        self.sound, self.label = sound, sound.label

    def value(self, x: Array) -> Array:
        return self.sound.value(x)

    def slope(self, x: Array, y: Array) -> Any:
        return y if isinstance(self.sound, Sigmoid) else self.sound.slope(x, y) / 2


def layer_of(fault: int) -> int:
    """A small number is the layer itself. A larger one is a code, which a link does not betray."""
    return fault if fault <= MOST_LAYERS else 1 + zlib.adler32(str(fault**3).encode()) % MOST_LAYERS


def code_for(layer: int, random: np.random.Generator) -> int:
    codes = random.permutation(np.arange(1000, LAST_CODE + 1)).tolist()
    return next(code for code in codes if layer_of(code) == layer)


def plant_fault(network: Network, fault: int) -> None:
    layers = dict(enumerate(network.layers, 1))
    layer = layers.get(layer_of(fault))
    if not (layer and layer.activation):
        raise DoesNotApply("fault", "This model lacks the activation that was made wrong.")
    network.modules[layer.before_activation] = Faulty(layer.activation)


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
