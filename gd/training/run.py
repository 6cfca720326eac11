"""A run: the training loop, and what can be read from it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.kinds import COUNT, Number, require
from gd.training.loop import Update, descend
from gd.training.monitor import Monitor
from gd.training.plan import Plan, Stop
from gd.training.recording import Recording, Snapshot
from gd.training.referee import Referee, Status

if TYPE_CHECKING:
    import altair

    from gd.diagnosis import Origin, Verdict


class Run:
    """In a sweep of K runs, `theta` is (K, P), and `steps` and `status` have K entries."""

    origin: Origin | None = None  # set by an experiment, so that a verdict can try its fixes

    def __init__(self, plan: Plan, snapshot: Snapshot | None = None) -> None:
        self.plan = plan
        self.now = snapshot or Snapshot(0, plan.start, plan.optimizer.start(plan.start))
        self.next_update: Update | None = None
        loss = plan.reported_loss(self.now.theta)
        if not np.isfinite(loss).all():
            raise ValueError("The loss is undefined or infinite at the start. Start elsewhere.")
        self.referee = Referee(plan, loss)
        self.recording = Recording(plan, self.now, loss)

    def advance(self, until: float = math.inf, seconds: float = math.inf) -> None:
        """Train up to step `until`, the plan's last step, or for `seconds`: whichever is first."""
        if not self.referee.any_active:
            return
        now = self.now
        judged = now.step if self.next_update else -1
        monitor = Monitor(self.plan, self.referee, self.recording, now, until, seconds, judged)
        with np.errstate(all="ignore"):  # overflow is the referee's business
            step, update = descend(self.plan, now.step, now.theta, now.state, monitor)
        self.now = Snapshot(step, update.theta, update.before, monitor.best)
        self.next_update = update

    def finish(self, progress: Callable[[int, int], object] | None = None) -> Self:
        """Train to the end, calling `progress(step, steps)` a few times a second."""
        while progress and not self.done:
            self.advance(seconds=0.2)
            progress(self.now.step, self.plan.steps)
        if not self.done:
            self.advance()
        return self

    def resume(self, steps: int) -> Self:
        """Allow `steps` more, and take them. The result is that of an unbroken run."""
        require("steps", steps, COUNT)
        self.plan = self.referee.plan = replace(self.plan, steps=self.plan.steps + steps)
        return self.finish()

    @property
    def done(self) -> bool:
        at_end = self.now.step >= self.plan.steps and self.next_update is not None
        return at_end or not self.referee.any_active

    @property
    def theta(self) -> Array:
        """The last parameters or, with patience, the best."""
        return (self.now.best or self.now).theta

    @property
    def kept_step(self) -> Any:
        """The step that `theta` is from: the last or, with patience, the best."""
        step = np.asarray(self.now.best.step if self.now.best else self.steps)
        return step if step.ndim else int(step)

    @property
    def kept_loss(self) -> Any:
        """The training loss of `theta`, measured as `losses` are."""
        loss = self.plan.reported_loss(self.theta) if self.now.best else self.recording.losses[-1]
        with np.errstate(over="ignore"):
            return self.plan.loss_scale * np.asarray(loss, float)

    @property
    def clipped_steps(self) -> Array:
        """The steps whose gradient was shortened; in a sweep, for any of its runs."""
        return np.array(self.recording.clipped_steps)

    @property
    def steps(self) -> Any:
        """How many updates were made."""
        steps = np.where(self.referee.active, self.now.step, self.referee.ended_at)
        return steps if steps.ndim else int(steps)

    @property
    def status(self) -> Any:
        status = self.referee.status.copy()
        if self.done:
            status[self.referee.active] = Status.MAX_STEPS
            with np.errstate(all="ignore"):
                growing = self.referee.still_growing(self.objective_losses)
            status[self.referee.active & growing] = Status.DIVERGED
        return status if status.ndim else Status(status.item())

    @property
    def objective_losses(self) -> Array:
        """The losses as the optimizer saw them: lower is better, in training units."""
        return np.array(self.recording.losses, float)

    @property
    def losses(self) -> Array:
        """The loss at the start and after each step; with mini-batches, at `loss_steps`."""
        with np.errstate(over="ignore"):
            return self.plan.loss_scale * self.objective_losses

    @property
    def loss_steps(self) -> Array:
        return np.array(self.recording.loss_steps)

    @property
    def path(self) -> Array:
        """The parameters at `path_steps`: at every loss, thinned evenly past 32 MB."""
        return np.array([theta for _, theta in self.visited()])

    @property
    def path_steps(self) -> Array:
        return np.array([step for step, _ in self.visited()])

    def visited(self) -> list[tuple[int, Array]]:
        """The path as (step, parameters), without copying it."""
        return self.recording.visited()

    @property
    def nbytes(self) -> int:
        """About how much memory the run's records take."""
        return self.recording.nbytes

    def update_at(self, step: int) -> Update:
        """The arithmetic of the move from `step`, replayed from the nearest snapshot."""
        require("step", step, Number(0, int(np.max(self.steps)), whole=True))
        replay = Run(replace(self.plan, stop=Stop()), self.recording.snapshot_before(step))
        replay.advance(until=step)
        assert replay.next_update is not None
        return replay.next_update

    def history(self) -> pd.DataFrame:
        """One row for each recorded loss."""
        history = pd.DataFrame({"step": self.loss_steps, "loss": self.losses})
        if self.plan.objective.rows:
            history.insert(1, "epoch", history["step"] / self.plan.steps_per_epoch)
        return history

    def chart(self) -> altair.Chart:
        """The loss curve, for a notebook."""
        from gd.charts.notebook import loss_chart  # so that `import gd` does not load Altair

        return loss_chart(self.history())

    def summary(self, result: Any = None) -> str:
        """HTML for a notebook: how it ended, and a picture. `result` is its fit or its race."""
        from gd.charts.notebook import summary

        return summary(self if result is None else result)

    _repr_html_ = summary

    @property
    def verdict(self) -> Verdict:
        """What happened and why, in one sentence, with the evidence and a fix."""
        from gd.diagnosis import explain  # it reads runs, so it cannot be imported first

        return explain(self)

    def __repr__(self) -> str:
        return f"Run(status={self.status!s}, steps={self.steps}, loss={self.losses[-1]})"
