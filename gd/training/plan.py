"""Everything that decides a run, in numerical form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.kinds import POSITIVE, Number, require
from gd.objectives.objective import Objective
from gd.optimizers import Optimizer, as_optimizer
from gd.optimizers.base import State
from gd.training.batches import steps_per_epoch
from gd.training.patience import Patience
from gd.training.schedules import Schedule


@dataclass(frozen=True)
class Stop:
    """Stop rules; 0 turns one off. The step that trips a rule is not taken."""

    gtol: float = 0.0  # the largest gradient entry is at most this
    xtol: float = 0.0  # the next step is shorter than this
    ftol: float = 0.0  # the next step would change the loss by less than this
    at_minimum: bool = False  # the curvature confirms a minimum, whatever the units

    def __bool__(self) -> bool:
        return bool(self.gtol or self.xtol or self.ftol or self.at_minimum)

    def __post_init__(self) -> None:
        for name in ("gtol", "xtol", "ftol"):
            require(name, getattr(self, name), POSITIVE)


@dataclass(frozen=True, eq=False)
class Plan:
    objective: Objective
    start: Array  # (P,), or (K, P) for K runs at once
    optimizer: Optimizer
    steps: int
    schedule: Schedule | None = None
    stop: Stop = field(default_factory=Stop)  # for full-batch runs: one batch proves nothing
    batch_size: int = 0  # 0 is every row
    with_replacement: bool = False
    seed: int = 0
    patience: Patience | None = None
    changes: Mapping[int, Optimizer] = field(default_factory=dict)  # who takes over at which step
    marks: frozenset[int] | None = None  # the steps to record; None is each step, or each epoch
    loss_scale: float = 1.0  # turns the objective's loss into the caller's units and sign
    clip: float = 0.0  # a gradient with a larger norm is shortened to this; 0 is off

    @property
    def steps_per_epoch(self) -> int:
        return steps_per_epoch(self.objective.rows, self.batch_size)

    @property
    def exact(self) -> bool:
        """Whether every step sees the true loss."""
        return self.steps_per_epoch == 1 and not self.objective.random_loss

    def optimizer_at(self, step: int) -> Optimizer:
        taken_over = [at for at in self.changes if at <= step]
        return self.changes[max(taken_over)] if taken_over else self.optimizer

    def handover(self, step: int, theta: Array, state: State) -> tuple[Optimizer, State]:
        """Who takes over at this step, and with what memory. A new rate alone keeps the old."""
        successor = self.changes[step]
        same_rule = type(successor) is type(self.optimizer_at(step - 1))
        return successor, state if same_rule else successor.start(theta)

    def rate_at(self, step: int, factor: Any = 1.0) -> Any:
        """The rate after mid-run changes and the schedule, times any `factor` from patience."""
        rate = (self.optimizer_at(step) if self.changes else self.optimizer).lr
        if self.schedule:
            rate = rate * self.schedule(step)
        return rate * factor if self.patience else rate

    def reported_loss(self, theta: Array) -> Array:
        """The loss that a run records: of all rows or, with mini-batches, of the watched ones."""
        with np.errstate(all="ignore"):
            return (self.objective.loss if self.exact else self.objective.watched_loss)(theta)

    def __post_init__(self) -> None:
        require("clip", self.clip, POSITIVE)
        object.__setattr__(self, "optimizer", as_optimizer(self.optimizer))
        for optimizer in self.optimizer, *self.changes.values():
            optimizer.require_suits(self.objective, self.start.shape[-1])
        if not (self.schedule is None or callable(self.schedule)):
            raise ValueError("schedule must be one like gd.Schedule('cosine', steps=1000).")
        for name in ("steps", "batch_size", "seed"):
            require(name, getattr(self, name), Number(0, whole=True))
            object.__setattr__(self, name, int(getattr(self, name)))


def frame_steps(steps: int, frames: int) -> Array:
    """At most `frames` steps from 0 to `steps`, closer together early, where most happens.

    >>> frame_steps(1000, 6)
    array([   0,    9,   66,  218,  513, 1000])
    """
    if steps < frames:
        return np.arange(steps + 1)
    index = np.arange(frames)
    return index + np.round((steps - frames + 1) * (index / (frames - 1)) ** 3).astype(int)
