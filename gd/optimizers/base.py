"""What every optimizer is: a rule from a gradient and a memory to a move."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gd.arrays import Array
from gd.kinds import POSITIVE, Number, require
from gd.objectives.objective import Batch, Objective

State = dict[str, Any]
BELOW_ONE = Number(0, 0.999999999)


@dataclass(slots=True)
class Here:
    """Where the run stands as the optimizer is asked for a move."""

    theta: Array
    lr: Any  # after the schedule; a column of rates in a sweep
    objective: Objective
    batch: Batch
    loss: Array | None = None  # on a full batch, the loop knows it already

    def loss_after(self, move: Any) -> Array:
        """The loss if this move were made. An undefined point is infinitely bad."""
        loss = self.objective.loss(self.theta + move, self.batch)
        return np.where(np.isnan(loss), np.inf, loss)[..., None]


class Knob(NamedTuple):
    """A hyperparameter that the sidebar offers."""

    label: str
    allowed: Number
    help: str


EPS = Knob("ε", Number(0, 1), "A tiny number that keeps the division safe.")


class Optimizer:
    """Subclasses are frozen dataclasses. State is passed in and out, never changed in place."""

    lr: Any
    weight_decay: float = 0.0
    source: ClassVar[str]
    knobs: ClassVar[dict[str, Knob]] = {}
    searches: ClassVar[bool] = False  # whether it finds its own step size from loss values

    def start(self, theta: Array) -> State:
        """The memory before the first step."""
        return {}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        """The move to add to the parameters, and the new memory."""
        raise NotImplementedError

    def equations(self) -> dict[str, str]:
        """The rule in LaTeX, by the quantity that each line gives.

        <m> stands for a value after this step and <m-> for the one before, so that a page can
        fill the same lines with symbols or with a run's own numbers.
        """
        raise NotImplementedError

    def decayed(self, g: Array, theta: Array) -> Array:
        """The gradient with weight decay: a pull of every parameter towards zero."""
        return g + self.weight_decay * theta if self.weight_decay else g

    def stable_rate(self, curvature: float) -> float | None:
        """The largest rate that settles in a bowl this sharp, where theory gives one."""
        return None

    def settings(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.knobs}

    def changed(self, **settings: Any) -> Self:
        return replace(self, **settings)  # type: ignore[type-var]

    def __post_init__(self) -> None:
        require("lr", self.lr, POSITIVE)
        require("weight_decay", self.weight_decay, POSITIVE)
        for name, value in self.settings().items():
            require(name, value, self.knobs[name].allowed)
