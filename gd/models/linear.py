"""Linear, logistic and softmax regression: networks with no hidden layer.

They are simple enough to have an exact answer, which serves as the descent's yardstick.
"""

from functools import cached_property
from itertools import combinations, product

import numpy as np

from gd.arrays import Array
from gd.models.long_tables import equivalent_rows, products
from gd.models.losses import SquaredError, probabilities
from gd.models.supervised import Supervised
from gd.objectives.curvature import is_minimum
from gd.objectives.objective import Batch
from gd.optimizers.yardstick import newton_descent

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
        rows, features = self.data.x.shape
        return (
            self.data if rows <= 50 * (features + 1) else equivalent_rows(self.data, self.moments)
        )

    @cached_property
    def moments(self) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return products(self.data.x) / self.rows

    @cached_property
    def places(self) -> Array:
        """Where each output's intercept and coefficients lie in theta: (outputs, 1 + features)."""
        [(weights, bias)] = self.network.unpack(np.arange(self.network.size))
        return np.hstack([bias, weights])

    def hessian(self, theta: Array) -> Array | None:
        if len(theta) > MOST_FOR_HESSIAN:
            return None
        x = self.full_batch().x
        bends = self._bends(x, probabilities(self.outputs(theta, x)))
        return bends + np.diag(self.l2 * self.network.is_weight)

    def _bends(self, x: Array, p: Array) -> Array:
        """The Hessian without the penalty, where the model gives these rows probabilities p."""
        if len(p) == 1:
            return products(x, None if self.quadratic else p[0] * (1 - p[0])) / len(x)
        hessian, places = np.zeros((self.network.size,) * 2), self.places
        for i, j in combinations(range(len(p)), 2):  # each pair of classes competes for the rows
            block = products(x, p[i] * p[j]) / len(x)
            for a, b in product((i, j), repeat=2):
                hessian[np.ix_(places[a], places[b])] += block if a == b else -block
        return hessian

    @cached_property
    def optimum(self) -> Array | None:
        """The best parameters; None if there are no finite ones, or they are too dear to find."""
        if self.quadratic:
            return self._least_squares()
        theta = self._newton
        if theta is None or self.separable(theta):
            return None
        return self.centred(theta) if is_minimum(self, theta, np.zeros_like(theta)) else None

    def centred(self, theta: Array) -> Array:
        """Adding the same to every class changes no answer. This takes any such shift out."""
        if len(self.places) == 1:
            return theta
        table, theta = theta[..., self.places], np.empty_like(theta)
        theta[..., self.places] = table - table.mean(-2, keepdims=True)
        return theta

    def _least_squares(self) -> Array:
        x, y, _ = self.full_batch()
        x_mean, y_mean, spread = x.mean(axis=0), y.mean(), x.std(axis=0)
        spread[spread == 0] = 1
        ridge = np.sqrt(self.l2 * len(x)) * np.eye(x.shape[1])
        design = np.vstack([x - x_mean, ridge]) / spread
        slopes = np.linalg.lstsq(design, np.append(y - y_mean, np.zeros(len(ridge))))[0] / spread
        return np.append(y_mean - x_mean @ slopes, slopes)

    @cached_property
    def _newton(self) -> Array | None:
        """Where Newton's method ends: at the optimum or, if there is none, far along the way."""
        theta = np.zeros(self.network.size)
        if len(theta) > MOST_FOR_HESSIAN or self.rows * len(theta) ** 2 > MOST_FOR_NEWTON:
            return None
        return newton_descent(self, theta)

    @property
    def may_be_separable(self) -> bool:
        """A penalty always gives a finite optimum, and so does squared error."""
        return not (self.quadratic or self.l2 or self.l1)

    def separable(self, theta: Array) -> bool:
        """Whether some direction is proved to help for ever. Theta is one of those tried."""
        return self.may_be_separable and (self._proved_separable or self.endless_descent(theta))

    @cached_property
    def _proved_separable(self) -> bool:
        """One class may stand apart, or one category have one outcome, while the rest overlap."""
        if (theta := self._newton) is None:
            return False
        if self.endless_descent(theta):
            return True
        x, y = self.data.x, self.data.y.T
        p = probabilities(self.outputs(theta, x))
        # Newton's method has driven some wrong answers' chances to nothing. Keep only the part
        # of theta that leaves all the other, contested, answers as they are.
        contested = (np.minimum(p, 1 - p) if len(p) == 1 else np.maximum(p, y)) > 1e-8
        if contested.all():
            return False
        shares = contested / 2 if len(p) == 1 else contested / contested.sum(axis=0)
        gram = self._bends(x, shares)
        scale = np.sqrt(np.diag(gram))
        scale[scale == 0] = 1
        bends, vectors = np.linalg.eigh(gram / scale / scale[:, None])
        free = vectors[:, bends <= 1e-12 * bends[-1]]
        direction = free @ (free.T @ (theta * scale)) / scale
        # A direction that changes no answer at all, as between copies of a feature, is no proof.
        return self.endless_descent(direction) and bool(self.gains(direction, self.data).max() > 1)

    def endless_descent(self, direction: Array) -> bool:
        """True if moving this way helps some rows and harms none: the classes are separable."""
        if not self.may_be_separable:
            return False
        gains = self.gains(direction, self.data)
        return bool(gains.max() > 0 and gains.min() >= -1e-10 * gains.max())

    def gains(self, direction: Array, rows: Batch) -> Array:
        """How far this direction lifts each row's right answer above each wrong one."""
        logits, y = self.outputs(direction, rows.x), rows.y.T
        return logits * (2 * y - 1) if len(y) == 1 else (logits * y).sum(axis=0) - logits
