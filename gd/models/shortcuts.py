"""Speed tricks for one run of a small network. They give the numbers of the plain code.

On a few dozen units, calling NumPy takes longer than its arithmetic. So these make fewer and
cheaper calls, which saves about a third of a step. Sweeps and pictures take the plain way.
"""

from functools import lru_cache
from threading import get_ident
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.models.modules import Context, Linear, Module, Own
from gd.models.network import Network


class QuickLinear(Linear):
    """`dot` takes half the time of `@` or of `sum`, but knows nothing of leading axes."""

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        h = own[1].dot(x)
        h += own[0]
        return h

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        return own[1].T.dot(above)

    def parameter_gradients(self, above: Array, x: Array, context: Context) -> Own:
        return above.dot(_ones(x.shape[1], above.dtype)), above.dot(x.T)


@lru_cache(maxsize=16)
def _ones(count: int, dtype: np.dtype[Any]) -> Array:
    return np.ones((count, 1), dtype)


def modules_and_parameters(network: Network, theta: Array) -> tuple[list[Module], list[Own]]:
    """Ready for a pass. The parameters are good until this thread's next call."""
    if theta.ndim > 1:
        return network.modules, network.parameters(theta)
    room, ready = _cut_up(network, theta.dtype, get_ident())
    room[...] = theta
    return ready


@lru_cache(maxsize=4)
def _cut_up(
    network: Network, dtype: np.dtype[Any], thread: int
) -> tuple[Array, tuple[list[Module], list[Own]]]:
    """Room for theta, already cut into parameters: copying it in is quicker than cutting afresh."""
    room = np.empty(network.size, dtype)
    quick = [QuickLinear(m.inputs, m.outputs) if type(m) is Linear else m for m in network.modules]
    return room, (quick, network.parameters(room))


def joined(gradients: list[Array], like: Array) -> Array:
    """The parameters' gradients as one vector, in the shape and precision of theta."""
    if like.ndim == 1:
        return np.concatenate(gradients, axis=None, dtype=like.dtype)
    flat = [gradient.reshape(*like.shape[:-1], -1) for gradient in gradients]
    return np.concatenate(flat, axis=-1, dtype=like.dtype)
