"""What gradient descent works on: parameters in, a loss and its gradient out.

Parameters are one flat vector of length P. Any leading axes are independent runs, so the same
call serves one run, a sweep of learning rates, a contour grid and finite differences.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array


class Batch(NamedTuple):
    """The rows that one step sees."""

    x: Any = None
    y: Any = None
    draw: tuple[int, int] | None = None  # (seed, step) during training: it fixes any noise

    def random(self) -> np.random.Generator:
        """This step's own random numbers, the same whenever the step is replayed."""
        assert self.draw is not None
        return np.random.default_rng([*self.draw, 1])


class Block(NamedTuple):
    """A stretch of the flat parameters that belongs together, such as one layer's weights."""

    name: str
    part: slice
    shape: tuple[int, int]
    is_matrix: bool  # a layer's weights; biases and the like are columns

    def of(self, flat: Array) -> Array:
        """This block of parameters or gradients (..., P), as a view shaped (..., rows, columns)."""
        return flat[..., self.part].reshape(flat.shape[:-1] + self.shape)


class Objective:
    """Maps parameters (..., P) to a loss (...) and a gradient (..., P).

    Without a batch, both are exact: all rows, no noise.
    """

    data: Batch = Batch()  # every training row; a plain function has none
    random_loss = False  # whether a step's loss is only a draw, as with dropout
    quadratic = False  # whether the curvature is the same everywhere
    unit = 1.0  # the size of a typical parameter, which sets the smallest nudge

    @property
    def rows(self) -> int:
        return 0 if self.data.x is None else len(self.data.x)

    @property
    def blocks(self) -> tuple[Block, ...]:
        """All the parameters, in order. A plain function's have no structure, and it gives none."""
        return ()

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        raise NotImplementedError

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        raise NotImplementedError

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        """Both at once, for objectives that can share the work."""
        return self.loss(theta, batch), self.gradient(theta, batch)

    def watched_loss(self, theta: Array) -> Array:
        """The loss that a mini-batch run reports."""
        return self.loss(theta)

    def full_batch(self) -> Batch:
        """What a full-batch step sees."""
        return self.data

    def lengths(self, theta: Array) -> Array:
        """How far each parameter must move to change the shape of the loss. Nudges are shorter."""
        return np.maximum(np.abs(theta), self.unit)

    def fair_units(self, theta: Array) -> Array | float:
        """A unit for each parameter, such that the loss is about as sensitive to one as to any."""
        return 1.0

    def preconditioner(self, theta: Array) -> Callable[[Array], Array]:
        """A cheap guess at multiplying by the inverse of the Hessian here."""
        return np.copy

    def proves_minimum(self, theta: Array) -> bool | None:
        """Whether a cheap bound puts the minimum here. None if there is no such bound."""
        return None

    def endless_descent(self, direction: Array) -> bool:
        """Whether the loss is known to fall for ever this way, so that it has no minimum."""
        return False

    def hessian(self, theta: Array) -> Array | None:
        """The matrix of second derivatives, if there is a formula for it."""
        return None
