"""Derivatives from values alone: nudge the input and see how far the output moves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gd.arrays import Array

Values = Callable[[Array], Array]
Quotient = Callable[[Values, Any, Any], Array]

# Near the cube root of float64's precision, where the central quotient's two errors balance.
BEST_NUDGE = 6e-6


def forward_quotient(f: Values, x: Any, h: Any) -> Array:
    """The slope of the secant from x to x + h. Its error shrinks like h."""
    return (f(x + h) - f(x)) / h


def central_quotient(f: Values, x: Any, h: Any) -> Array:
    """The slope of the secant from x − h to x + h. Its error shrinks like h²."""
    return (f(x + h) - f(x - h)) / (2 * h)


def estimate_gradient(
    f: Values, theta: Array, h: Any = BEST_NUDGE, quotient: Quotient = central_quotient
) -> Array:
    """One partial quotient for each coordinate, with the others held still.

    `f` maps (..., P) to (...). `h` is one number, or one for each coordinate.

    >>> estimate_gradient(lambda v: (v**2).sum(-1), np.array([1.0, -3.0])).round(6)
    array([ 2., -6.])
    """
    nudges = np.broadcast_to(h, theta.shape)
    gradient = np.empty(theta.shape)
    for i in range(theta.shape[-1]):

        def along_axis(value: Array, i: int = i) -> Array:
            moved = theta.astype(float)
            moved[..., i] = value
            return f(moved)

        gradient[..., i] = quotient(along_axis, theta[..., i], nudges[..., i])
    return gradient
