"""The array type, and the one place where a caller's numbers become arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def as_vector(values: ArrayLike, name: str) -> Array:
    """A fresh float64 vector, so that an integer start runs like a float one."""
    try:
        vector = np.array(values, dtype=float, ndmin=1)
    except TypeError, ValueError:
        raise ValueError(f"{name} must be a list of numbers.") from None
    if vector.size == 0 or vector.size != max(vector.shape):
        raise ValueError(f"{name} must be one list of numbers, not of shape {vector.shape}.")
    if not np.isfinite(vector).all():
        raise ValueError(f"{name} holds a missing or infinite value.")
    return vector.ravel()


def dot(a: Array, b: Array) -> Array:
    """The dot product of each run's two vectors, shaped (..., 1) to scale them with."""
    return np.vecdot(a, b)[..., None]


def spread_out(count: int, most: int) -> Array:
    """Positions of all `count` rows or, past `most`, of a fixed random sample of them."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def evenly(count: int, most: int) -> Array:
    """At most `most` positions among `count`, evenly spaced from the first to the last.

    >>> evenly(101, 5).tolist(), evenly(3, 5).tolist()
    ([0, 25, 50, 75, 100], [0, 1, 2])
    """
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
