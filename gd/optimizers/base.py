"""What every optimizer is: a rule from a gradient and a memory to a move."""

import re
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gd.arrays import Array
from gd.kinds import POSITIVE, DoesNotApply, Number, require
from gd.objectives.objective import Batch, Objective

State = dict[str, Any]
BELOW_ONE = Number(0, 0.999999999)
SWITCH = Number(0, 1, whole=True)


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
DECAY = Knob("Weight decay λ", POSITIVE, "How hard each step pulls towards zero.")


class Optimizer:
    """Subclasses are frozen dataclasses. State is passed in and out, never changed in place."""

    lr: Any
    weight_decay: float = 0.0
    source: ClassVar[str]
    legend: ClassVar[str] = ""  # what its equations leave unsaid
    knobs: ClassVar[dict[str, Knob]] = {}
    searches: ClassVar[bool] = False  # whether it finds its own step size from loss values
    memory_names: ClassVar[dict[str, str]] = {}  # a letter in its maths -> that key of its state

    def start(self, theta: Array) -> State:
        """The memory before the first step."""
        return {}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        """The move to add to the parameters, and the new memory."""
        raise NotImplementedError

    def lines(self) -> list[str]:
        """The rule as `gd.Rule` reads it, if it treats each parameter alike and apart."""
        return []

    def constants(self) -> dict[str, float]:
        """The numbers that those lines call by name."""
        return {}

    def maths(self) -> str:
        """The whole rule as one text, or "" if it cannot be written so.

        The page's equations, a step's arithmetic and exported code are all made from this.
        """
        if not (lines := self.lines()):
            return ""
        if self.couples_decay:
            lines = ["g = g + lambda theta", *lines]
        constants = self.constants() | {"lambda": self.weight_decay}
        words = re.findall(r"\w+", " ".join(lines))
        given = [f"{name} = {float(value)!r}" for name, value in constants.items() if name in words]
        return "\n".join([*given, *lines]).replace("e-0", "e-")

    def equations(self) -> dict[str, str]:
        """A rule that has no `maths`, in LaTeX, by the quantity that each line gives.

        <m> stands for a value after this step and <m-> for the one before, so that a page can
        fill the same lines with symbols or with a run's own numbers.
        """
        return {}

    def refusal(self, objective: Objective, parameters: int) -> str:
        """Why it cannot work on this objective, or "" if it can."""
        return ""

    def require_suits(self, objective: Objective, parameters: int) -> None:
        if reason := self.refusal(objective, parameters):
            raise DoesNotApply("optimizer", reason)

    @property
    def couples_decay(self) -> bool:
        """Whether weight decay is added to the gradient, and so goes through the rule with it."""
        return bool(self.weight_decay)

    def decayed(self, g: Array, theta: Array) -> Array:
        """The gradient with weight decay: a pull of every parameter towards zero."""
        return g + self.weight_decay * theta if self.couples_decay else g

    def stable_rate(self, curvature: float) -> float | None:
        """The largest rate that settles in a bowl this sharp, where theory gives one."""
        return None

    def settings(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.knobs}

    def changed(self, **settings: Any) -> Self:
        return replace(self, **settings)  # type: ignore[type-var]

    def __new__(cls, *by_position: Any, **by_name: Any) -> Self:
        allowed = getattr(cls, "__match_args__", by_position)  # a dataclass lists them here
        if len(by_position) > len(allowed) and "__dataclass_fields__" in vars(cls):
            named = [field.name for field in fields(cls) if field.kw_only]  # type: ignore[arg-type]
            rest = f" Give the rest by name: {'=…, '.join(named)}=…" if named else ""
            raise TypeError(f"{cls.__name__} takes only {', '.join(allowed)} by position.{rest}")
        return super().__new__(cls)

    def __post_init__(self) -> None:
        require("lr", self.lr, POSITIVE)
        require("weight_decay", self.weight_decay, POSITIVE)
        for name, value in self.settings().items():
            require(name, value, self.knobs[name].allowed)


class WithBetas(Optimizer):
    """An optimizer whose two fading rates are one argument, but two knobs."""

    betas: tuple[Any, Any]

    def settings(self) -> dict[str, float]:
        if not isinstance(self.betas, tuple | list) or len(self.betas) != 2:
            raise ValueError("betas must be two numbers, such as (0.9, 0.999).")
        values = vars(self) | {"beta1": self.betas[0], "beta2": self.betas[1]}
        return {name: values[name] for name in self.knobs}

    def constants(self) -> dict[str, float]:
        return self.settings()

    def changed(self, **settings: Any) -> Self:
        betas = settings.pop("beta1", self.betas[0]), settings.pop("beta2", self.betas[1])
        return super().changed(**{"betas": betas} | settings)
