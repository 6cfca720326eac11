"""The facts about a run on a function, a surface or a regression, where a bottom can be located."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from gd.arrays import Array
from gd.diagnosis.case import Case
from gd.diagnosis.verdict import number
from gd.diagnosis.yardsticks import blind_error, lowest_point
from gd.models.linear import LinearModel
from gd.models.supervised import sample
from gd.objectives.curvature import Curvature, curvature, is_minimum, own_size
from gd.optimizers.yardstick import newton_descent
from gd.training.referee import Status
from gd.training.run import Run

CLOSE = 1e-3  # converged: every parameter is within this share of its size from the bottom
MOST_FOR_CURVATURE = 3e8  # rows × parameters²; past this, a sample of the rows gives the bends
MOST_TO_FOLLOW = 10  # parameters of a function whose valley is followed to its end


class Landscape(Case):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.line = self.objective if isinstance(self.objective, LinearModel) else None
        rows = max(int(MOST_FOR_CURVATURE / self.theta.size**2), 2000)
        self.sampled = None
        if self.line and not self.line.quadratic and self.line.rows > rows:
            self.sampled = replace(self.line, data=sample(self.line.data, rows))
        if self.plan.patience:
            self.loss = float(self.objective.loss(self.theta))  # of the best epoch, not the last

    def curvature_at(self, theta: Array) -> Curvature | None:
        if self.sampled is None:
            return super().curvature_at(theta)
        # The bends of a sample are close to the truth, but near the bottom its slope is not.
        slope = self.gradient if theta is self.theta else None
        return curvature(self.sampled, theta, gradient=slope)

    @cached_property
    def size(self) -> float:
        """The length that distances are compared with."""
        size = own_size(self.objective, self.theta, self.plan.start)
        return float(np.linalg.norm(size)) or self.objective.unit

    @cached_property
    def optimum(self) -> Array | None:
        """The best parameters, where they are known; of several, the nearest."""
        if self.terrain and len(minima := self.terrain.minima):
            return minima[np.linalg.norm(minima - self.theta, axis=1).argmin()]
        if self.line is None or self.line.optimum is None:
            return None
        best, bend = self.line.optimum, self.curvature
        if bend and bend.flat_directions:
            # With copies of a feature, a whole line of answers is equally good.
            level = bend.directions[: bend.flat_directions]
            nearest = best + level @ (self.theta - best) @ level
            if self.line.loss(nearest) <= self.line.loss(best) + 1e-12 * self.losses[0]:
                return nearest
        return best

    @cached_property
    def distance(self) -> float | None:
        return None if self.optimum is None else float(np.linalg.norm(self.theta - self.optimum))

    @cached_property
    def further(self) -> Array:
        """Where a few steps of Newton's method lead from here."""
        return newton_descent(self.objective, self.theta)

    @cached_property
    def bottom(self) -> Array | None:
        """Where the run is heading: a regression's optimum, or the bottom of the local bowl."""
        if self.optimum is not None and (self.line or self.objective.quadratic):
            return self.optimum
        bend, point = self.curvature, self.theta
        if bend and not self.line and len(point) <= MOST_TO_FOLLOW and not self.at_rest:
            # In a curved valley, one Newton step is far shorter than the way that is left.
            point = self.further
            bend = curvature(self.objective, point)
            if bend is None or not is_minimum(self.objective, point, self.plan.start, CLOSE, bend):
                return None
        return point + bend.newton_step if bend and bend.is_bowl else None

    @cached_property
    def remaining(self) -> float:
        """The distance to `bottom`; NaN if there is none in sight."""
        return np.nan if self.bottom is None else float(np.linalg.norm(self.theta - self.bottom))

    @property
    def how_far(self) -> str:
        if self.distance is not None:
            return f"{number(self.distance)} from the optimum"
        if self.bottom is not None:
            return f"about {number(self.remaining, 2)} from a {self.goal}"
        return f"at {self.shown(self.loss)}"

    @cached_property
    def at_rest(self) -> bool:
        """Whether the run is at the bottom of a bowl, and not just passing through."""
        if self.status == Status.CONVERGED and self.plan.stop.at_minimum and self.plan.exact:
            return True  # the referee has checked this, and more strictly
        if self.status != Status.CONVERGED and self.run.next_update:
            recent = np.array(self.visited[1][-5:]) - self.theta
            motion = recent if self.noisy else self.run.next_update.move
            if not np.abs(motion).max() <= 2 * CLOSE * self.size:
                return False
        if self.curvature is None:
            return False
        return is_minimum(
            self.sampled or self.objective, self.theta, self.plan.start, CLOSE, self.curvature
        )

    @cached_property
    def steps_left(self) -> float:
        """How many more steps would get there, if the distance went on shrinking as it has."""
        steps, path = self.late_path
        if self.bottom is None or len(steps) < 2:
            return np.inf
        distances = np.linalg.norm(path - self.bottom, axis=1)
        half = len(steps) // 2  # the farthest point of each half, so that swings do not mislead
        pace = np.log(distances[:half].max() / distances[half:].max()) / (steps[half] - steps[0])
        to_go = np.log(max(distances[half:].max() / (CLOSE * self.size), 2))
        return float(to_go / pace) if pace > 0 else np.inf

    @cached_property
    def on_course(self) -> bool:
        """Whether a few times as many steps would arrive."""
        if self.steps_left <= max(5 * self.steps, 200):
            return True
        # Slow swings hide the pace over a short stretch, so compare whole thirds of the run too.
        before = self.losses[np.searchsorted(self.loss_steps, self.steps / 3) : -len(self.late)]
        if self.bottom is None or self.noisy or not len(before):
            return False
        floor = self.measure(self.bottom)
        return bool(0 < self.late.max() - floor < (before.max() - floor) / 5)

    @cached_property
    def lowest(self) -> Array | None:
        """A surface's lowest point: a known one, or else the lowest in its picture."""
        return lowest_point(self.terrain, self.theta) if self.terrain else None

    @cached_property
    def floor(self) -> float:
        """The loss where the run is heading; NaN if that is not known."""
        goal = self.lowest if self.bottom is None else self.bottom
        if goal is None and self.curvature and not self.line and self.theta.size <= MOST_TO_FOLLOW:
            goal = self.further
        return np.nan if goal is None else self.measure(goal)

    @cached_property
    def fall(self) -> float:
        """The whole way down. A start that is worse than a blind guess does not add to it."""
        if self.line is None:
            return float(self.losses[0] - self.floor)
        rows = self.line.data if self.plan.exact or self.line.quadratic else self.line.watched
        top = min(self.losses[0], blind_error(self.line, rows))
        return float(max(top - self.floor, 0.1 * self.floor))  # there may be nothing to learn

    def within(self, share: float) -> bool:
        """Whether no more than this share of the fall is still to come."""
        return bool(self.last_loss - self.floor <= share * self.fall)

    @cached_property
    def nearly_down(self) -> bool:
        """Whether the late losses have all but a fiftieth of the fall behind them."""
        return self.within(0.02) and bool(np.median(self.late) - self.floor <= 0.02 * self.fall)
