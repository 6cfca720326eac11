"""All that happens around a step: measuring, recording, patience, stop rules and the deadline."""

from time import perf_counter
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.optimizers.base import Here, Optimizer, State
from gd.training.plan import Plan
from gd.training.recording import Recording, Snapshot
from gd.training.referee import Referee, Status

NO_MOVE = np.zeros((), np.float32)  # keeps the precision of the move beside it


class Monitor:
    """Watches one stretch of a run: from `start` to step `until`, or for `seconds`."""

    def __init__(
        self,
        plan: Plan,
        referee: Referee,
        recording: Recording,
        start: Snapshot,
        until: float,
        seconds: float,
        judged: int,
    ) -> None:
        self.plan, self.referee, self.recording = plan, referee, recording
        self.best = start.best
        self.rate_factor = self._patience_factor()
        self._first_step, self._per_epoch = start.step, plan.steps_per_epoch
        self._until, self._deadline = min(until, plan.steps), perf_counter() + seconds
        self._has_rules = plan.exact and bool(plan.stop)
        self._judged = judged  # the last step that the stop rules have seen

    def observe(self, step: int, theta: Array, state: State, loss: Array | None) -> Array:
        """Judge and record where the run stands. Returns the parameters to go on from."""
        plan = self.plan
        if plan.patience and step % self._per_epoch == 0:
            self.best = plan.patience.review(step, theta, self.best)
            self.rate_factor = self._patience_factor()
            self.referee.end(self.best.misses >= plan.patience.epochs, Status.CONVERGED, step)
        if loss is None:
            due = step % self._per_epoch == 0 if plan.marks is None else step in plan.marks
            if not due and step != plan.steps and self.referee.any_active:
                return theta
        recording = self.recording
        if step == recording.loss_steps[-1]:
            return theta
        if loss is None:
            loss = plan.objective.watched_loss(theta)
        lost = self.referee.watch_loss(step, loss, recording.loss_steps[-1])
        if lost is not None:  # a run that has overflowed goes back to its last good point
            theta = np.where(lost[..., None], recording.last_theta, theta)
            loss = np.where(lost, recording.losses[-1], loss)
            if lost.all():
                return theta
        recording.add(Snapshot(step, theta, state, self.best), loss)
        return theta

    def says_stop(
        self,
        step: int,
        optimizer: Optimizer,
        gradient: Array,
        kept_share: Any,
        move: Array,
        here: Here,
    ) -> bool:
        """Whether to leave this step untaken. If not, and it was clipped, that is recorded."""
        referee = self.referee
        if self._has_rules and step > self._judged:
            assert here.loss is not None
            unclipped = optimizer.decayed(gradient, here.theta)
            referee.apply_rules(step, here.loss, unclipped, move, here)
        if step >= self._until or not referee.any_active:
            return True
        if perf_counter() > self._deadline and step > self._first_step:
            return True
        if self.plan.clip and (kept_share < 1).any():
            self.recording.clipped_steps.append(step)
        return False

    def frozen(self, move: Array) -> Array:
        """The move, less that of the runs that have ended."""
        return np.where(self.referee.may_move, move, NO_MOVE)

    def _patience_factor(self) -> Any:
        patience = self.plan.patience
        return patience.rate_factor(self.best) if patience and self.best else 1.0
