"""Linear, logistic and softmax regression: networks with no hidden layer.

They are simple enough to have an exact answer, which serves as the descent's yardstick.
"""

from functools import cached_property

import numpy as np

from gd.arrays import Array
from gd.curvature import curvature, is_minimum
from gd.models.losses import SquaredError, probabilities
from gd.models.supervised import Supervised
from gd.objective import Batch
from gd.optimizers.base import Here
from gd.optimizers.searches import backtrack

MOST_FOR_HESSIAN = 260  # parameters
MOST_FOR_NEWTON = 2e8  # rows × parameters²


class LinearModel(Supervised):
    """The loss is half squared error or cross-entropy. Theta is the intercepts, then the rest."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.quadratic = isinstance(self.criterion, SquaredError)

    def full_batch(self) -> Batch:
        return self._equivalent_rows if self.quadratic else self.data

    def watched_loss(self, theta: Array) -> Array:
        return self.loss(theta) if self.quadratic else super().watched_loss(theta)

    @cached_property
    def _equivalent_rows(self) -> Batch:
        """A few rows with the table's mean and covariance, for tables with many.

        Mean squared error depends on nothing else, so every line has the same loss and gradient
        on these as on the whole table, and a step costs the same however long the table is.
        """
        table = np.hstack(self.data[:2])
        if len(table) <= 50 * table.shape[1]:
            return self.data
        mean = table.mean(axis=0)
        # Block by block, so that each factorisation stays in the cache.
        blocks = np.array_split(table - mean, -(-len(table) // 4000))
        spread = np.linalg.qr(np.vstack([np.linalg.qr(block, "r") for block in blocks]), "r")
        spread *= np.sqrt(len(spread) / len(table))
        rows = mean + np.vstack([spread, -spread])
        return Batch(rows[:, :-1].copy(), rows[:, -1:].copy())

    def hessian(self, theta: Array) -> Array | None:
        if len(theta) > MOST_FOR_HESSIAN:
            return None
        x = self.full_batch().x
        design = np.hstack([np.ones((len(x), 1)), x])
        p = probabilities(self.outputs(theta, x))
        [(weights, bias)] = self.network.unpack(np.arange(len(theta)))
        places = np.hstack([bias, weights])  # where each output's parameters lie in theta
        hessian = np.diag(self.l2 * self.network.is_weight).astype(float)
        for i, j in np.ndindex(len(p), len(p)):
            bend = 1 if self.quadratic else p[i] * ((i == j) - p[j])
            hessian[np.ix_(places[i], places[j])] += design.T * bend @ design / len(x)
        return hessian

    @cached_property
    def optimum(self) -> Array | None:
        """The best parameters; None if there are no finite ones, or they are too dear to find."""
        return self._least_squares() if self.quadratic else self._newton()

    def _least_squares(self) -> Array:
        x, y, _ = self.full_batch()
        x_mean, y_mean, spread = x.mean(axis=0), y.mean(), x.std(axis=0)
        spread[spread == 0] = 1
        ridge = np.sqrt(self.l2 * len(x)) * np.eye(x.shape[1])
        design = np.vstack([x - x_mean, ridge]) / spread
        slopes = np.linalg.lstsq(design, np.append(y - y_mean, np.zeros(len(ridge))))[0] / spread
        return np.append(y_mean - x_mean @ slopes, slopes)

    def _newton(self) -> Array | None:
        start = theta = np.zeros(self.network.size)
        if len(theta) > MOST_FOR_HESSIAN or self.rows * len(theta) ** 2 > MOST_FOR_NEWTON:
            return None
        for _ in range(25):
            bend = curvature(self, theta)
            if bend is None or self.endless_descent(theta):
                return None
            here = Here(theta, 1.0, self, self.data)
            move = bend.newton_step * backtrack(bend.newton_step, self.gradient(theta), here, 1.0)
            theta = theta + move
            if np.abs(move).max() <= 1e-9 * np.abs(theta).max():
                return theta if is_minimum(self, theta, start) else None
        return None

    def endless_descent(self, direction: Array) -> bool:
        """True if moving this way helps some rows and harms none: the classes are separable."""
        if self.quadratic or self.l2 or self.l1:
            return False
        logits, y = self.outputs(direction, self.data.x), self.data.y.T
        gains = logits * (2 * y - 1) if len(y) == 1 else (logits * y).sum(axis=0) - logits
        return bool(gains.max() > 0 and gains.min() >= -1e-7 * gains.max())
