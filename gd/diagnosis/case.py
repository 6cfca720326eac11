"""The facts about a run that every diagnosis draws on. Each is worked out when first asked for."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.diagnosis.origin import origin_of
from gd.diagnosis.verdict import number
from gd.models.supervised import Supervised, sample
from gd.objectives.curvature import Curvature, curvature
from gd.objectives.surfaces import Terrain
from gd.optimizers import SGD
from gd.training.referee import Status
from gd.training.run import Run


class Case:
    def __init__(self, run: Run) -> None:
        if run.plan.start.ndim > 1:
            raise ValueError("A verdict is for one run. A sweep has a status for each rate.")
        self.run, self.plan, self.objective = run, run.plan, run.plan.objective
        self.status, self.steps, self.theta = run.status, run.steps, run.theta
        self.losses, self.loss_steps = run.objective_losses, run.loss_steps
        self.loss = float(self.losses[-1])
        self.optimizer = self.plan.optimizer_at(max(self.steps - 1, 0))
        self.momentum = self.optimizer.momentum if isinstance(self.optimizer, SGD) else 0.0
        self.terrain = self.objective if isinstance(self.objective, Terrain) else None
        self.model = self.objective if isinstance(self.objective, Supervised) else None
        self.noisy = not self.plan.exact or bool(self.terrain and self.terrain.noise)
        self.climbing = self.plan.loss_scale < 0
        self.goal = "maximum" if self.climbing else "minimum"

    @cached_property
    def blew_up(self) -> bool:
        """The referee waits for many doublings, which a very short run has no time for."""
        growing = len(self.losses) > 1 and (np.diff(self.losses[-4:]) > 0).all()
        enormous = self.loss - self.losses[0] > 1e6 * abs(self.losses[0]) > 0
        return self.status == Status.DIVERGED or bool(growing and enormous)

    @property
    def settings(self) -> Mapping[str, Any]:
        """What a fix may change, as the run had it."""
        return origin_of(self.run).settings

    @property
    def last_loss(self) -> float:
        """What a trial has to beat: of a restless run, the worst of its last few losses."""
        settled = self.status != Status.MAX_STEPS or self.plan.patience
        restless = not settled and (np.diff(self.losses[-4:]) > 0).any()
        return float(self.losses[-3:].max()) if restless else self.loss

    @cached_property
    def held_out(self) -> float:
        """The validation loss, or the training loss if no rows are held out."""
        if self.model and self.model.validation:
            return float(self.model.held_out_loss(self.theta))
        return self.last_loss

    def measure(self, theta: Array) -> float:
        """The loss at a point, on the same rows as the run's own record."""
        return float(self.plan.reported_loss(theta))

    def shown(self, loss: float, digits: int = 3) -> str:
        """A loss in the user's own units."""
        return number(loss * self.plan.loss_scale, digits)

    def rate_at(self, step: int) -> float:
        return float(self.plan.rate_at(step))

    @property
    def rate(self) -> float:
        """The rate of the last step, after the schedule."""
        return self.rate_at(max(self.steps - 1, 0))

    @cached_property
    def late(self) -> Array:
        """The losses of the last third of the run."""
        return self.losses[_last_third(self.loss_steps) :]

    @cached_property
    def visited(self) -> tuple[Array, tuple[Array, ...]]:
        """The recorded steps, and the parameters at each."""
        steps, points = zip(*self.run.visited(), strict=True)
        return np.array(steps), points

    @cached_property
    def late_path(self) -> tuple[Array, Array]:
        """The same for the last third of the run, up to its latest 500 points."""
        steps, points = self.visited
        first = max(_last_third(steps), len(steps) - 500)
        return steps[first:], np.array(points[first:], float)

    @cached_property
    def gradient(self) -> Array:
        update = self.run.next_update
        altered = self.noisy or self.plan.patience or self.optimizer.weight_decay or self.blew_up
        if self.model and update and not altered:
            return update.gradient  # the loop has already been through every row
        return self.objective.gradient(self.theta)

    def curvature_at(self, theta: Array) -> Curvature | None:
        return curvature(self.objective, theta)

    @cached_property
    def curvature(self) -> Curvature | None:
        """At the end or, if the run blew up, at the sharper of its start and its best point."""
        if not self.blew_up:
            return self.curvature_at(self.theta)
        steps, points = self.visited
        best = points[np.searchsorted(steps, self.loss_steps[self.losses.argmin()], "right") - 1]
        places = [self.plan.start] if self.objective.quadratic else [self.plan.start, best]
        bends = filter(None, map(self.curvature_at, places))
        return max(bends, key=lambda bend: bend.largest, default=None)

    @cached_property
    def rate_limit(self) -> float | None:
        if self.optimizer.stable_rate(1.0) is None or self.curvature is None:
            return None
        largest = self.curvature.largest
        return float(self.optimizer.stable_rate(largest) or 0) if largest > 0 else None

    @cached_property
    def unscaled(self) -> bool:
        """Whether the model is fed a column that is far from standardised."""
        if self.model is None:
            return False
        # A sample only names the suspects: it misjudges the spread of a rare category.
        suspects = np.argsort(-_misfit(sample(self.model.data, 500).x))[:5]
        return bool(_misfit(self.model.data.x[:, suspects]).max() > 1)


def _misfit(x: Array) -> Array:
    """How far each column is from mean 0 and spread 1; above 1, it matters."""
    mean, spread = x.mean(axis=0, dtype=float), x.std(axis=0, dtype=float)
    misfit = np.maximum(np.abs(np.log2(spread)), np.abs(mean) / spread)
    return np.where(x.min(axis=0) < x.max(axis=0), misfit, 0)


def _last_third(steps: Array) -> int:
    return int(np.searchsorted(steps, steps[-1] * 2 / 3, "right")) - 1
