"""Gradient clipping by norm (Pascanu, Mikolov and Bengio, 2013): g ← g · min(1, c / ‖g‖)."""

import numpy as np

from gd.arrays import Array, dot

EQUATION = r"g \leftarrow g \cdot \min(1, c / \lVert g \rVert)"
SOURCE = "Pascanu, Mikolov and Bengio (2013)"


def clip_factor(g: Array, longest: float) -> Array:
    """What shortens each run's gradient to `longest`, shaped (..., 1). The direction stays.

    >>> clip_factor(np.array([[3.0, 4.0], [0.3, 0.4]]), 1).round(6).ravel()
    array([0.2, 1. ])
    """
    norm = np.sqrt(dot(g, g))
    if np.isinf(norm).any():  # the squares of an exploding gradient overflow long before it does
        norm = np.hypot.reduce(g, axis=-1, keepdims=True, initial=0)
    return np.minimum(longest / (norm + 1e-6), 1)  # PyTorch adds the same 1e-6
