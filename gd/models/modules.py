"""The pieces of a network. Each has parameter shapes, a forward pass and a backward pass.

Examples are columns, as in h = Wx: a value is shaped (..., units, examples), and `.mT` transposes
those last two axes. In a backward pass, `above` is the gradient of the loss with respect to the
module's output y. A module remembers nothing: what it needs again goes in the pass's `Context`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd.arrays import Array

Own = Sequence[Array]  # one module's parameters, in the order of its `shapes`
Statistics = dict["Module", tuple[Array, Array]]  # a mean and a variance for each batch norm

# As arrays, these spare NumPy a conversion that takes longer than a small layer's arithmetic.
ZERO, HALF, ONE = (np.array(number, np.float32) for number in (0, 0.5, 1))


def sigmoid(h: Array) -> Array:
    """1 / (1 + e⁻ʰ), in a form that cannot overflow."""
    return HALF + HALF * np.tanh(HALF * h)


class Context:
    """What the modules share during one forward pass and its backward pass."""

    __slots__ = ("notes", "random", "statistics")

    def __init__(
        self, random: np.random.Generator | None = None, statistics: Statistics | None = None
    ) -> None:
        self.random = random  # given it, dropout is on
        self.statistics = statistics or {}  # those not given are measured on this pass's rows
        self.notes: dict[Module, Any] = {}


class Module:
    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        """Its parameters, by name."""
        return {}

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        """The output y."""
        raise NotImplementedError

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        """The gradient for the input x."""
        raise NotImplementedError

    def parameter_gradients(self, above: Array, x: Array, context: Context) -> Own:
        """The gradient for each of its parameters, summed over the examples."""
        return ()


@dataclass(frozen=True, eq=False)
class Linear(Module):
    """h = Wx + b. The rows of W are the outputs."""

    inputs: int
    outputs: int

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"b": (self.outputs, 1), "W": (self.outputs, self.inputs)}

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        b, W = own
        return W @ x + b

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        _, W = own
        return W.mT @ above

    def parameter_gradients(self, above: Array, x: Array, context: Context) -> Own:
        for_b = above.sum(-1, keepdims=True)
        for_W = above @ x.mT
        return for_b, for_W


class Activation(Module):
    """A function applied to each number on its own. As it stands, it changes nothing."""

    label = "Linear"

    def value(self, x: Array) -> Array:
        return x

    def slope(self, x: Array, y: Array) -> Any:
        return np.ones_like(x)

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        return self.value(x)

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        return above * self.slope(x, y)


class Tanh(Activation):
    label = "tanh"

    def value(self, x: Array) -> Array:
        return np.tanh(x)

    def slope(self, x: Array, y: Array) -> Array:
        return ONE - y * y


class Sigmoid(Activation):
    label = "Sigmoid"

    def value(self, x: Array) -> Array:
        return sigmoid(x)

    def slope(self, x: Array, y: Array) -> Array:
        return y * (ONE - y)


class ReLU(Activation):
    label = "ReLU"

    def value(self, x: Array) -> Array:
        return np.maximum(x, ZERO)

    def slope(self, x: Array, y: Array) -> Array:
        return x > ZERO


class LeakyReLU(Activation):
    label = "Leaky ReLU"
    leak = 0.01

    def value(self, x: Array) -> Array:
        return np.maximum(x, self.leak * x)

    def slope(self, x: Array, y: Array) -> Array:
        return np.maximum(x > 0, self.leak, dtype=x.dtype)


class GELU(Activation):
    """In its tanh form (Hendrycks and Gimpel, 2016)."""

    label = "GELU"
    a, b = 0.7978845608028654, 0.044715  # a is √(2/π)

    def _gate(self, x: Array) -> Array:
        return sigmoid(2 * self.a * x * (1 + self.b * x * x))

    def value(self, x: Array) -> Array:
        return x * self._gate(x)

    def slope(self, x: Array, y: Array) -> Array:
        gate = self._gate(x)
        return gate + 2 * x * gate * (1 - gate) * self.a * (1 + 3 * self.b * x * x)


@dataclass(frozen=True, eq=False)
class Dropout(Module):
    """Silences a random share of the units in training, and scales up the rest to make up.

    Srivastava and others (2014).
    """

    share: float

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        if context.random is None:
            return x
        kept = context.random.random(x.shape[-2:], np.float32) >= self.share
        mask = context.notes[self] = kept.astype(x.dtype) / (1 - self.share)
        return x * mask

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        return above if context.random is None else above * context.notes[self]


ACTIVATIONS = {
    "tanh": Tanh(),
    "relu": ReLU(),
    "leaky_relu": LeakyReLU(),
    "gelu": GELU(),
    "sigmoid": Sigmoid(),
    "linear": Activation(),
}
