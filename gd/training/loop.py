"""The training loop. Functions, lines and networks, one run or a whole sweep, all go through it."""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.optimizers.base import Here, State
from gd.training.batches import batches
from gd.training.patience import Best
from gd.training.plan import Plan
from gd.training.referee import Referee, Status
from gd.training.trail import Trail

PATH_BYTES, SNAPSHOT_BYTES = 32_000_000, 4_000_000
NO_MOVE = np.zeros((), np.float32)  # keeps the precision of the move beside it


class Snapshot(NamedTuple):
    """Enough to go on from. The random numbers follow from the seed and the step."""

    step: int
    theta: Array
    state: State
    best: Best | None = None


class Update(NamedTuple):
    """The arithmetic of one step."""

    theta: Array
    gradient: Array
    lr: Any
    before: State
    after: State
    move: Array


class Loop:
    def __init__(self, plan: Plan, snapshot: Snapshot | None = None) -> None:
        self.plan = plan
        self.now = snapshot or Snapshot(0, plan.start, plan.optimizer.start(plan.start))
        self.next_update: Update | None = None
        size = plan.start.nbytes
        self._path: Trail[tuple[int, Array]] = Trail(PATH_BYTES // (size + 200))
        self._snapshots: Trail[Snapshot] = Trail(min(SNAPSHOT_BYTES // (3 * size), 32))
        self._loss_steps: list[int] = []
        self._losses: list[Array] = []
        with np.errstate(all="ignore"):
            measure = plan.objective.loss if plan.exact else plan.objective.watched_loss
            loss = measure(self.now.theta)
        if not np.isfinite(loss).all():
            raise ValueError("The loss is undefined or infinite at the start. Start elsewhere.")
        self.referee = Referee(plan, loss)
        self._last_measured = self.now.theta
        self._record(self.now, loss)

    def advance(self, until: float = math.inf, seconds: float = math.inf) -> None:
        """Train up to step `until`, the plan's last step, or for `seconds`: whichever is first."""
        plan, referee, objective = self.plan, self.referee, self.plan.objective
        if not referee.any_active:
            return
        step, theta, state, best = self.now
        until, deadline = min(until, plan.steps), time.perf_counter() + seconds
        exact, per_epoch, marks = plan.exact, plan.steps_per_epoch, plan.marks
        optimizer, first_step = plan.optimizer_at(step), step
        patience_factor = plan.patience.rate_factor(best) if plan.patience and best else 1.0

        with np.errstate(all="ignore"):  # overflow is the referee's business
            for batch in batches(
                objective, plan.batch_size, plan.seed, step, plan.with_replacement
            ):
                if step in plan.changes:
                    optimizer = plan.changes[step]
                    if type(optimizer) is not type(plan.optimizer_at(step - 1)):
                        state = optimizer.start(theta)
                if plan.patience and step % per_epoch == 0:
                    best = plan.patience.review(step, theta, best)
                    patience_factor = plan.patience.rate_factor(best)
                    referee.end(best.misses >= plan.patience.epochs, Status.CONVERGED, step)

                if exact:
                    loss, gradient = objective.evaluate(theta, batch)
                    theta = self._review(Snapshot(step, theta, state, best), loss)
                else:
                    due = step % per_epoch == 0 if marks is None else step in marks
                    if due or step == plan.steps or not referee.any_active:
                        loss = objective.watched_loss(theta)
                        theta = self._review(Snapshot(step, theta, state, best), loss)
                    gradient = objective.gradient(theta, batch)

                lr = optimizer.lr * plan.schedule(step) if plan.schedule else optimizer.lr
                lr = lr * patience_factor if plan.patience else lr
                here = Here(theta, lr, objective, batch, loss if exact else None)
                gradient = optimizer.decayed(gradient, theta)
                move, new_state = optimizer.update(gradient, state, here)

                if exact and plan.stop and (step > first_step or self.next_update is None):
                    referee.apply_rules(step, loss, gradient, move, here)
                out_of_time = time.perf_counter() > deadline and step > first_step
                if step >= until or out_of_time or not referee.any_active:
                    break
                if not referee.all_active:
                    move = np.where(referee.may_move, move, NO_MOVE)
                step, theta, state = step + 1, theta + move, new_state

        self.now = Snapshot(step, theta, state, best)
        self.next_update = Update(theta, gradient, lr, state, new_state, move)

    def _review(self, now: Snapshot, loss: Array) -> Array:
        """Judge and record a loss. A run that has overflowed goes back to its last good point."""
        if now.step == self._loss_steps[-1]:
            return now.theta
        lost = self.referee.watch_loss(now.step, loss, self._loss_steps[-1])
        if lost is not None:
            now = now._replace(theta=np.where(lost[..., None], self._last_measured, now.theta))
            loss = np.where(lost, self._losses[-1], loss)
            if lost.all():
                return now.theta
        self._record(now, loss)
        return now.theta

    def _record(self, now: Snapshot, loss: Array) -> None:
        self._loss_steps.append(now.step)
        self._losses.append(loss)
        self._last_measured = now.theta
        if self.plan.marks is None or now.step in self.plan.marks or not self._path.kept:
            self._path.offer((now.step, now.theta))
            self._snapshots.offer(now)
