"""The facts about a network's run. It has no known optimum, so a blind guess is the yardstick."""

from functools import cached_property

import numpy as np

from gd.arrays import Array
from gd.diagnosis.case import Case
from gd.diagnosis.instruments import LayerHealth, layer_health, main_curvature
from gd.models.losses import CrossEntropy, SquaredProbability
from gd.models.supervised import Supervised
from gd.objectives.curvature import Curvature
from gd.optimizers import OPTIMIZERS
from gd.training.run import Run


class NetworkFacts(Case):
    model: Supervised

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.network = self.model.network
        self.rows = self.model.data if self.plan.exact else self.model.watched  # as in its losses
        self.hidden = self.network.sizes[1:-1]
        self.narrow = min(self.hidden, default=0) <= 3  # few enough units for luck to matter
        self.classifies = isinstance(self.model.criterion, CrossEntropy | SquaredProbability)

    def curvature_at(self, theta: Array) -> Curvature | None:
        return main_curvature(self.model, theta)

    @cached_property
    def health(self) -> LayerHealth:
        return layer_health(self.model, self.theta)

    @cached_property
    def outputs(self) -> Array:
        return self.model.outputs(self.theta, self.rows.x)

    @cached_property
    def error(self) -> float:
        """The training loss without any penalty."""
        return float(self.model.criterion.each(self.outputs, self.rows.y.T).mean())

    @cached_property
    def blind_error(self) -> float:
        """The loss of ignoring the inputs, and always giving the average answer."""
        y = self.rows.y.T.astype(float)
        answer = y.mean(axis=1, keepdims=True)
        if self.classifies:
            share = answer.clip(1e-9, 1 - 1e-9)
            answer = np.log(share / (1 - share) if len(y) == 1 else share)
        return float(self.model.criterion.each(answer + 0 * y, y).mean())

    @property
    def unlearned(self) -> float:
        """The share of the blind guess's loss that is left: 0 is a perfect fit."""
        return self.error / self.blind_error if self.blind_error else float(self.error > 1e-6)

    @cached_property
    def accuracy(self) -> float | None:
        if not self.classifies:
            return None
        y = self.rows.y.T
        if len(y) == 1:
            return float(((self.outputs > 0) == y).mean())
        return float((self.outputs.argmax(axis=0) == y.argmax(axis=0)).mean())

    @property
    def score(self) -> str:
        loss = f"a training loss of {self.shown(self.error)}"
        if self.accuracy is None:
            return loss
        return f"{loss} and {np.floor(100 * self.accuracy + 1e-9):.0f}% of training rows right"

    @cached_property
    def late_fall(self) -> float:
        """How much the loss fell over the last third, as a share of what it was."""
        if len(self.late) < 2:
            return 0.0
        before, after = (np.median(half) for half in np.array_split(self.late, 2))
        return float(2 * (before - after) / before) if before else 0.0

    @cached_property
    def first_spread(self) -> float:
        """The first weights' spread, as a multiple of one that keeps a signal's size."""
        layers = self.network.unpack(self.plan.start)
        spreads = [np.sqrt(np.square(w).mean() * sum(w.shape) / 2) for w, _ in layers]
        return float(np.median(spreads))

    @cached_property
    def boldness(self) -> float:
        """The rate, as a multiple of one that suits this optimizer on a small network."""
        if self.optimizer.searches:
            return 1.0
        kind = type(self.optimizer)
        usual = next((e.optimizer for e in OPTIMIZERS.values() if type(e.optimizer) is kind), None)
        inertia = 1 / max(1 - self.momentum, 0.01)
        return self.optimizer.lr * inertia / usual.lr if usual else 1.0
