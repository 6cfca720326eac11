"""The facts about a network's run. It has no known optimum, so a blind guess is the yardstick."""

from functools import cached_property

import numpy as np

from gd.arrays import Array
from gd.diagnosis.case import Case
from gd.diagnosis.instruments import LayerHealth, layer_health, main_curvature
from gd.diagnosis.validation import BestStep, best_of_a_few
from gd.diagnosis.yardsticks import (
    blind_error,
    classifies,
    line_unexplained,
    noise_share,
    unexplained,
)
from gd.models.accuracy import accuracy
from gd.models.losses import probabilities
from gd.models.modules import Activation
from gd.models.supervised import Supervised
from gd.objectives.curvature import Curvature
from gd.optimizers import OPTIMIZERS
from gd.training.run import Run

POOR = 0.2  # a fit is poor if it misses this share of what can be learned
MOSTLY_NOISE = 0.85
FEW_ROWS = 12  # too few to have neighbours, and few enough to be fitted exactly


class NetworkFacts(Case):
    model: Supervised

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.network = self.model.network
        self.rows = self.model.data if self.plan.exact else self.model.watched  # as in its losses
        self.hidden = self.network.sizes[1:-1]
        self.straight = not self.hidden or type(self.network.activation) is Activation
        self.narrow = min(self.hidden, default=0) <= 3  # few enough units for luck to matter
        self.classifies = classifies(self.model)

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

    @property
    def last_loss(self) -> float:
        return self.error

    @cached_property
    def blind_error(self) -> float:
        return blind_error(self.model, self.rows)

    @cached_property
    def missed(self) -> float:
        """The share of the targets' variance that the network leaves unexplained."""
        answers = probabilities(self.outputs) if self.classifies else self.outputs
        return unexplained(answers.T, self.rows.y)

    @cached_property
    def noise(self) -> float:
        """The same for a simple guess that needs no training: about what noise leaves."""
        return noise_share(self.model.data)

    @cached_property
    def poor(self) -> bool:
        """Hardly better than a blind guess, or well short of what the data plainly allows."""
        if not self.unlearned < 0.9:
            return True
        if self.missed < POOR:
            return False
        noise = self.noise if self.model.rows >= FEW_ROWS else 0.0
        return self.missed > noise + POOR * (1 - noise) + 0.03

    @cached_property
    def needs_a_bend(self) -> bool:
        """A linear network fits poorly, though about as well as any straight line can."""
        if not (self.straight and self.poor):
            return False
        line = line_unexplained(self.model.data)
        return self.missed < 1.1 * line + 0.02 and (line > self.noise or line > 0.9)

    @cached_property
    def turn(self) -> BestStep | None:
        """Where the validation loss was lowest, at a glance; None if no rows are held out."""
        return best_of_a_few(self.run) if self.model.validation else None

    @property
    def validation_rises(self) -> bool:
        if self.turn is None:
            return False
        noticeable = np.clip(0.05 * self.turn.loss, *np.multiply([0.003, 0.02], self.blind_error))
        return bool(self.held_out - self.turn.loss > noticeable)

    @property
    def unlearned(self) -> float:
        """The share of the blind guess's loss that is left: 0 is a perfect fit."""
        return self.error / self.blind_error if self.blind_error else float(self.error > 1e-6)

    @cached_property
    def accuracy(self) -> float | None:
        return float(accuracy(self.outputs, self.rows.y)) if self.classifies else None

    @property
    def right(self) -> str:
        return f"{np.floor(100 * (self.accuracy or 0) + 1e-9):.0f}% of training rows right"

    @property
    def score(self) -> str:
        loss = f"a training loss of {self.shown(self.error)}"
        return f"{loss} and {self.right}" if self.classifies else loss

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
