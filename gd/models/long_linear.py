"""A linear model on a long table: the same objective, in fewer and cheaper passes over its rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gd.arrays import Array
from gd.models.accuracy import chosen_classes
from gd.models.linear import LinearModel
from gd.models.long_tables import cross_entropy_pass
from gd.models.losses import probabilities
from gd.models.whitening import Whitening
from gd.objectives.objective import Batch

ROWS_FOR_A_FEATURE = 10  # in the sample that shows how the loss bends


class LongLinearModel(LinearModel):
    """Its features must be standardised."""

    # A search asks for the loss where it lands, and the loop then asks for the gradient there.
    _last_pass: tuple[bytes, Array, Array] | None = None

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        if self._is_a_pass(theta, batch):
            return self._pass(theta)[0]
        return super().loss(theta, batch)

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        if self._is_a_pass(theta, batch):
            return self._pass(theta)[1]
        return super().gradient(theta, batch)

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        if self._is_a_pass(theta, batch):
            return self._pass(theta)
        return super().evaluate(theta, batch)

    def _is_a_pass(self, theta: Array, batch: Batch | None) -> bool:
        all_rows = batch is None or batch.x is self.data.x
        return all_rows and theta.ndim == 1 and not self.quadratic

    def _pass(self, theta: Array) -> tuple[Array, Array]:
        last = self._last_pass
        if last is None or last[0] != theta.tobytes():
            [(weights, bias)] = self.network.unpack(theta)
            loss, for_weights, for_bias = cross_entropy_pass(
                weights, bias, self.data.x, self._labels
            )
            gradient = np.append(for_bias, for_weights) + self.penalty_gradient(theta)
            last = theta.tobytes(), np.asarray(loss) + self.penalty(theta), gradient
            self._last_pass = last
        return last[1], last[2].copy()

    @cached_property
    def _labels(self) -> Array:
        return chosen_classes(self.data.y.T)

    @cached_property
    def _whitening(self) -> Whitening:
        return Whitening(self.moments, self.l2)

    @cached_property
    def _few(self) -> Batch:
        x, y, _ = self.data
        stride = max(len(x) // max(ROWS_FOR_A_FEATURE * x.shape[1], 1000), 1)
        return Batch(x[::stride].copy(), y[::stride].copy())

    def preconditioner(self, theta: Array) -> Callable[[Array], Array]:
        if self.quadratic:
            bends = np.ones((1, 1))
        else:
            p = probabilities(self.outputs(theta, self._few.x))
            # One imagined row that is unsure of everything keeps any bend from vanishing.
            p = np.hstack([p, np.full((len(p), 1), 1 / max(len(p), 2))])
            bends = (np.diag(p.sum(axis=1)) - p @ p.T) / p.shape[1]
        features, (outputs, gains) = self._whitening.axes, self._whitening.inverse(bends)

        def whitened(g: Array) -> Array:
            table = outputs @ (outputs.T @ g[self.places] @ features * gains) @ features.T
            return np.append(table[:, 0], table[:, 1:])

        return whitened

    def proves_minimum(self, theta: Array) -> bool | None:
        if self.quadratic or self.l1:
            return None
        p = probabilities(self.outputs(theta, self._few.x))
        least_bends = (p * (1 - p) if len(p) == 1 else p).min(axis=0)
        gradient = self.gradient(theta)[self.places]
        step = self._whitening.distance_bound(gradient, self._few.x, least_bends)
        if step is None:
            return None
        return bool((np.abs(step) <= 1e-7 * np.abs(theta[self.places]) + 1e-9).all())

    def endless_descent(self, direction: Array) -> bool:
        if self.may_be_separable:  # a few rows are nearly always enough to show that it is not
            gains = self.gains(direction, self._few)
            if gains.min() < -1e-3 * gains.max():
                return False
        return super().endless_descent(direction)
