"""Speed tricks for training. They give the numbers of the plain code, and a test holds them to it.

On a few dozen units, calling NumPy takes longer than its arithmetic. So these make fewer and
cheaper calls, which saves about a third of a small network's step.
"""

from functools import lru_cache
from threading import get_ident
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.models.modules import Context, Linear, Module, Own
from gd.models.network import Network


class InPlaceLinear(Module):
    """`Linear`, tied to one place for its parameters and one for their gradients."""

    def __init__(self, own: Own, for_own: Own) -> None:
        self.b, self.W = own
        if self.b.shape == (1, 1):
            self.b = self.b.reshape(())  # one number is added in half the time of a column
        self.for_own, self.W_transposed = for_own, self.W.mT
        # `dot` takes half the time of `@`, but knows nothing of leading axes.
        self.product: Any = np.ndarray.dot if self.W.ndim == 2 else np.matmul
        self.ones = np.ones((0, 1), self.W.dtype)

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        product = self.product
        h = product(self.W, x)
        h += self.b
        return h

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        product = self.product
        return product(self.W_transposed, above)

    def parameter_gradients(self, above: Array, x: Array, context: Context) -> Own:
        product, (for_b, for_W) = self.product, self.for_own
        if len(self.ones) != x.shape[-1]:
            self.ones = np.ones((x.shape[-1], 1), for_b.dtype)
        product(above, self.ones, for_b)  # b is a weight whose input is 1; this beats `sum`
        product(above, x.mT, for_W)
        return self.for_own


class Workspace:
    """Room for theta and its gradient, already cut up: copying is quicker than cutting afresh."""

    def __init__(self, network: Network, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.theta, self._gradient = np.empty(shape, dtype), np.empty(shape, dtype)
        self.parameters = network.parameters(self.theta)
        self.modules = list(network.modules)
        self._to_copy: list[tuple[int, Array]] = []  # the gradients not written in place
        done = 0
        for i, for_own in enumerate(network.parameters(self._gradient)):
            if type(self.modules[i]) is Linear:
                self.modules[i] = InPlaceLinear(self.parameters[i], for_own)
            else:
                self._to_copy += enumerate(for_own, done)
            done += len(for_own)

    def as_one_vector(self, gradients: list[Array]) -> Array:
        for i, place in self._to_copy:
            place[...] = gradients[i]
        return self._gradient.copy()


@lru_cache(maxsize=16)
def as_array(count: int) -> Array:
    """Dividing by this spares NumPy a conversion that takes as long as the division."""
    return np.array(count, np.float32)


def workspace_holding(theta: Array, network: Network) -> Workspace:
    """It is good until this thread asks for another."""
    space = _workspace(network, theta.shape, theta.dtype, get_ident())
    space.theta[...] = theta
    return space


@lru_cache(maxsize=4)
def _workspace(
    network: Network, shape: tuple[int, ...], dtype: np.dtype[Any], thread: int
) -> Workspace:
    return Workspace(network, shape, dtype)


drop_workspaces = _workspace.cache_clear
