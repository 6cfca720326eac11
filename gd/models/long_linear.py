"""A linear model on a long table: the same objective, in fewer and cheaper passes over its rows."""

from functools import cached_property

import numpy as np

from gd.arrays import Array
from gd.models.accuracy import chosen_classes
from gd.models.linear import MOST_FOR_HESSIAN, LinearModel
from gd.models.long_tables import cross_entropy_pass
from gd.models.losses import probabilities
from gd.models.whitening import InverseHessian, Whitening
from gd.objectives.objective import Batch

MOST_TO_SHARPEN = 16  # classes: the work grows as their fourth power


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
        """Enough rows to show how the loss bends."""
        x, y, _ = self.data
        wanted = max(10 * x.shape[1], 40 * min(y.shape[1], MOST_TO_SHARPEN) ** 2, 1000)
        stride = len(x) // wanted or 1
        return Batch(x[::stride].copy(), y[::stride].copy())

    def preconditioner(self, theta: Array) -> InverseHessian:
        if self.quadratic:
            return InverseHessian.of(self._whitening, np.ones((1, 1)))
        p = probabilities(self.outputs(theta, self._few.x))
        # One imagined row that is unsure of everything keeps any bend from vanishing.
        padded = np.hstack([p, np.full((len(p), 1), 1 / max(len(p), 2))])
        bends = (np.diag(padded.sum(axis=1)) - padded @ padded.T) / padded.shape[1]
        guess = InverseHessian.of(self._whitening, bends)
        if 1 < len(p) <= MOST_TO_SHARPEN and theta.any():
            return guess.sharpened(theta[self.places], self._few.x, p)
        return guess

    def proves_minimum(self, theta: Array) -> bool | None:
        if self.quadratic or self.l1:
            return None
        p = probabilities(self.outputs(theta, self._few.x))
        least_bends = (p * (1 - p) if len(p) == 1 else p).min(axis=0)
        gradient, near = self.gradient(theta), 1e-7 * np.abs(theta) + 1e-9
        step = self._whitening.distance_bound(gradient[self.places], self._few.x, least_bends)
        if step is not None:
            return bool((np.abs(step) <= near[self.places]).all())
        if len(theta) <= MOST_FOR_HESSIAN:
            return None
        return self._newtons_step_is_within(near, theta, gradient) and not self._is_flat(theta)

    def _is_flat(self, theta: Array) -> bool:
        """Whether some class has run out onto a plateau, as when a category never has it."""
        doubtful = list(range(len(self.places)))
        for x in self._few.x, self.data.x:
            p = probabilities(self.outputs(theta, x))
            hessians = {k: self._whitening.hessian(x, p[k] * (1 - p[k])) for k in doubtful}
            doubtful = [k for k in doubtful if np.linalg.eigvalsh(hessians[k])[0] < 1e-9]
            if not doubtful:
                return False
        return True

    def _newtons_step_is_within(self, near: Array, theta: Array, gradient: Array) -> bool:
        """Solve for it by conjugate gradients, at one pass a round, until the answer is plain."""
        if np.abs(gradient).max() < 1e-15:
            return False  # round-off would hide the slope of a plateau
        whiten = self.preconditioner(theta)
        step, left, way = np.zeros_like(theta), gradient, whiten(gradient)
        first = length = left @ way
        for _ in range(50):
            nudge = 1e-6 / np.abs(way).max()
            bend = (self.gradient(theta + nudge * way) - gradient) / nudge
            size = length / (way @ bend)
            step, left = step + size * way, left - size * bend
            if not (size > 0 and (np.abs(step) <= near).all()):
                return False
            white = whiten(left)
            if left @ white < 1e-5 * first:
                return True
            way, length = white + (left @ white) / length * way, left @ white
        return False

    def endless_descent(self, direction: Array) -> bool:
        if self.may_be_separable:  # a few rows are nearly always enough to show that it is not
            gains = self.gains(direction, self._few)
            if gains.min() < -1e-3 * gains.max():
                return False
        return super().endless_descent(direction)
