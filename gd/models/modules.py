"""The pieces of a network. Each has a forward pass and a backward pass, and remembers nothing.

Examples are columns, as in h = Wx: a value is shaped (..., units, examples). In a backward pass,
`above` is the gradient of the loss with respect to the module's output y.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from gd.arrays import Array

# As arrays, these spare NumPy a conversion that takes longer than a small layer's arithmetic.
ZERO, HALF, ONE = (np.array(number, np.float32) for number in (0, 0.5, 1))


def sigmoid(h: Array) -> Array:
    """1 / (1 + e⁻ʰ), in a form that cannot overflow."""
    return HALF + HALF * np.tanh(HALF * h)


@lru_cache(maxsize=16)
def _ones(count: int, dtype: np.dtype[Any]) -> Array:
    return np.ones((count, 1), dtype)


def _product(like: Array) -> Any:
    """The matrix product. For a single run's small matrices, `dot` takes half the time of `@`."""
    return np.ndarray.dot if like.ndim == 2 else np.matmul


@dataclass(frozen=True)
class Linear:
    """y = Wx + b. The rows of W are the outputs."""

    inputs: int
    outputs: int

    def forward(self, x: Array, weights: Array, bias: Array) -> Array:
        y = _product(weights)(weights, x)
        y += bias
        return y

    def backward(self, above: Array, weights: Array) -> Array:
        """The gradient for the input."""
        return _product(weights)(weights.mT, above)

    def parameter_gradients(self, above: Array, x: Array, weights: Array, bias: Array) -> None:
        """Write the gradients for W and b, summed over the examples, into the arrays given."""
        product = _product(above)
        product(above, x.mT, weights)
        product(above, _ones(x.shape[-1], above.dtype), bias)  # b is a weight whose input is 1


class Activation:
    """A function applied to each number on its own. As it stands, it changes nothing."""

    label = "Linear"

    def forward(self, x: Array) -> Array:
        return x

    def slope(self, x: Array, y: Array) -> Any:
        return np.ones_like(x)

    def backward(self, above: Array, x: Array, y: Array) -> Array:
        return above * self.slope(x, y)


class Tanh(Activation):
    label = "tanh"

    def forward(self, x: Array) -> Array:
        return np.tanh(x)

    def slope(self, x: Array, y: Array) -> Array:
        return ONE - y * y


class Sigmoid(Activation):
    label = "Sigmoid"

    def forward(self, x: Array) -> Array:
        return sigmoid(x)

    def slope(self, x: Array, y: Array) -> Array:
        return y * (ONE - y)


class ReLU(Activation):
    label = "ReLU"

    def forward(self, x: Array) -> Array:
        return np.maximum(x, ZERO)

    def slope(self, x: Array, y: Array) -> Array:
        return x > ZERO


class LeakyReLU(Activation):
    label = "Leaky ReLU"
    leak = 0.01

    def forward(self, x: Array) -> Array:
        return np.maximum(x, self.leak * x)

    def slope(self, x: Array, y: Array) -> Array:
        return np.maximum(x > 0, self.leak, dtype=x.dtype)


class GELU(Activation):
    """In its tanh form (Hendrycks and Gimpel, 2016)."""

    label = "GELU"
    a, b = 0.7978845608028654, 0.044715  # a is √(2/π)

    def _gate(self, x: Array) -> Array:
        return sigmoid(2 * self.a * x * (1 + self.b * x * x))

    def forward(self, x: Array) -> Array:
        return x * self._gate(x)

    def slope(self, x: Array, y: Array) -> Array:
        gate = self._gate(x)
        return gate + 2 * x * gate * (1 - gate) * self.a * (1 + 3 * self.b * x * x)


@dataclass(frozen=True)
class Dropout:
    """Silences a random share of the units in training, and scales up the rest to make up."""

    share: float

    def mask(self, x: Array, random: np.random.Generator) -> Array:
        kept = random.random(x.shape[-2:], np.float32) >= self.share
        return kept.astype(x.dtype) / (1 - self.share)

    def forward(self, x: Array, mask: Array) -> Array:
        return x * mask

    def backward(self, above: Array, mask: Array) -> Array:
        return above * mask


ACTIVATIONS = {
    "tanh": Tanh(),
    "relu": ReLU(),
    "leaky_relu": LeakyReLU(),
    "gelu": GELU(),
    "sigmoid": Sigmoid(),
    "linear": Activation(),
}
