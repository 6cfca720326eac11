"""Decides when each run has ended, and how."""

from enum import StrEnum
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.curvature import is_minimum
from gd.objectives.functions import Function
from gd.objectives.precision import is_as_low_as_it_gets, is_settled
from gd.optimizers.base import Here
from gd.training.plan import Plan

# A healthy run can overshoot: Adam by any factor for a few steps, heavy momentum by thousands.
# So a run is stopped only once its rise has doubled many times and is also enormous.
DOUBLINGS, ENORMOUS = 6, 1e8
BOTTOMLESS = -1e150


class Status(StrEnum):
    RUNNING = "running"
    CONVERGED = "converged"
    DIVERGED = "diverged"
    STALLED = "stalled"
    MAX_STEPS = "max_steps"


class Referee:
    """Holds one status for each run. A run that has ended is frozen while the others go on."""

    def __init__(self, plan: Plan, first_loss: Array) -> None:
        self.plan = plan
        shape = np.shape(first_loss)
        self.status = np.full(shape, Status.RUNNING, object)
        self.ended_at = np.zeros(shape, int)
        self.active = np.ones(shape, bool)
        self.may_move = np.ones(plan.start.shape, bool)  # the same, for each parameter
        self.all_active = self.any_active = True

        self.first_loss = np.asarray(first_loss, float)
        self.usual = np.abs(self.first_loss)  # the size that a rise is measured against
        self.bar = self.first_loss + self.usual
        self.doublings = np.zeros(shape, int)

        self.first_slope = self.next_look = np.nan
        self.lowest_loss = self.lowest_slope = np.inf
        self.still_for = self.last_gain = 0
        self.last_look = (np.nan, np.nan)  # the loss and the slope

    def end(self, runs: Any, status: Status, step: int) -> None:
        runs = runs & self.active
        if runs.any():
            self.status[runs], self.ended_at[runs] = status, step
            self.active = self.active & ~runs
            self.may_move &= self.active[..., None]
            self.all_active, self.any_active = False, bool(self.active.any())

    def watch_loss(self, step: int, loss: Array, last_step: int) -> Array | None:
        """End the runs that blow up. Returns those whose loss is no longer a number, if any."""
        if np.count_nonzero((loss <= self.bar) & (loss > BOTTOMLESS)) == self.bar.size:
            return None
        lost = ~np.isfinite(loss)
        rise, doubled = loss - self.first_loss, loss > self.bar
        self.usual = np.where(doubled & (self.doublings == 0), rise, self.usual)
        self.doublings = self.doublings + doubled
        self.bar = np.where(doubled, loss + rise, self.bar)
        runaway = (self.doublings >= DOUBLINGS) & (rise > ENORMOUS * self.usual)
        self.end(lost, Status.DIVERGED, last_step)
        self.end(runaway | (loss <= BOTTOMLESS), Status.DIVERGED, step)
        return lost if lost.any() else None

    def _thrown_out(self, loss: Any) -> Array:
        """A few huge steps can land where the gradient is lost in round-off. That is no rest."""
        return loss - self.first_loss > ENORMOUS * np.maximum(np.abs(self.first_loss), 1)

    def _rest(self, runs: Any, status: Status, step: int, loss: Any) -> None:
        if runs is True or runs.any():
            self.end(runs & self._thrown_out(loss), Status.DIVERGED, step)
            self.end(runs, status, step)

    def still_growing(self, losses: Array) -> Array:
        """Which runs used up their steps far above their start, and were not coming back."""
        stranded = self._thrown_out(losses[-1]) & (losses[-1] >= losses[len(losses) * 2 // 3 - 1])
        if len(losses) < 12:
            return stranded & (losses[-1] == losses[len(losses) - 2])
        early, middle, late = (
            part.max(axis=0) - self.first_loss for part in np.array_split(losses, 3)
        )
        far = late > 2 * np.abs(self.first_loss)
        return stranded | (far & (middle > 1.3 * early) & (late > 1.3 * middle))

    def apply_rules(self, step: int, loss: Array, g: Array, move: Array, here: Here) -> None:
        stop = self.plan.stop
        slope = np.abs(g).max(-1)
        if stop.gtol:
            self._rest(slope <= stop.gtol, Status.CONVERGED, step, loss)
        if g.ndim == 1 and self.any_active:
            self._look_for_rest(step, float(loss), float(slope), move, here.theta)
            if slope > 0 and not move.any():
                return  # a search that found no step has not met xtol or ftol
        if stop.xtol:
            self._rest(np.linalg.norm(move, axis=-1) < stop.xtol, Status.CONVERGED, step, loss)
        if stop.ftol:
            change = np.abs((here.loss_after(move)[..., 0] - loss) * self.plan.loss_scale)
            self._rest(change < stop.ftol, Status.CONVERGED, step, loss)

    def _look_for_rest(
        self, step: int, loss: float, slope: float, move: Array, theta: Array
    ) -> None:
        """Measuring curvature is dear, so do it only when the run seems to have arrived."""
        plan = self.plan
        if np.isnan(self.first_slope):
            self.first_slope, self.next_look = slope, 1e-9 * slope
        still = bool((np.abs(move) <= 2e-16 * np.abs(theta)).all())
        # A search that refused one draw of a noisy gradient may well take the next.
        redrawn = loss == self.last_look[0] and slope != self.last_look[1] and not move.any()
        still, self.last_look = still and not (redrawn and plan.optimizer.searches), (loss, slope)
        self.still_for = self.still_for + 1 if still else 0
        if loss < self.lowest_loss or slope < self.lowest_slope:
            self.lowest_loss, self.last_gain = min(loss, self.lowest_loss), step
            self.lowest_slope = min(slope, self.lowest_slope)
        # Momentum may swing for long without a gain. A search that finds none is only wandering.
        stuck = self.still_for > 5 or (plan.optimizer.searches and step > self.last_gain + 30)
        last_chance = step == plan.steps and slope <= 1e-4 * self.first_slope
        if stuck or (plan.stop.at_minimum and (slope <= self.next_look or last_chance)):
            self.next_look = slope / 10 if slope else -1.0
            endless = plan.objective.endless_descent(theta)
            if not endless and self._has_arrived(theta, stuck, last_chance):
                self._rest(True, Status.CONVERGED, step, loss)
            elif stuck or endless:
                self._rest(True, Status.STALLED, step, loss)

    def _has_arrived(self, theta: Array, stuck: bool, last_chance: bool) -> bool:
        objective, start = self.plan.objective, self.plan.start
        if not isinstance(objective, Function):
            proved = objective.proves_minimum(theta)
            if proved or (proved is False and not (stuck or last_chance)):
                return proved
            return is_minimum(objective, theta, start)
        # A search gains digits cheaply, so it goes on until round-off stops it.
        searches = self.plan.optimizer.searches
        if searches and stuck:
            return is_as_low_as_it_gets(objective, theta, start)
        return is_settled(objective, theta, start, zero_will_do=last_chance or not searches)
