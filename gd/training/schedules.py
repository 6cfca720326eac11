"""Learning-rate schedules: what the rate is multiplied by as training goes on."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from gd.kinds import COUNT, Choice, Number, require

# Each takes the share of the schedule that has passed, and the share of the rate left at its end.
SHAPES: dict[str, tuple[str, Callable[[float, float], float]]] = {
    "constant": ("Constant", lambda passed, end: 1.0),
    "step": ("Step: three drops", lambda passed, end: end ** (min(int(4 * passed), 3) / 3)),
    "exponential": ("Exponential", lambda passed, end: end**passed),
    "inverse": ("1/t", lambda passed, end: 1 / (1 + (1 / end - 1) * passed)),
    "cosine": (
        "Cosine",
        lambda passed, end: end + (1 - end) * (1 + math.cos(math.pi * min(passed, 1))) / 2,
    ),
}
SHAPE = Choice({key: label for key, (label, _) in SHAPES.items()})
FINAL_SHARE = Number(1e-9, 1)


@dataclass(frozen=True)
class Schedule:
    """Rise for `warmup` steps, then fall to `final` times the rate by step `steps`.

    >>> [round(Schedule("inverse", steps=3, final=0.25)(step), 3) for step in range(4)]
    [1.0, 0.5, 0.333, 0.25]
    """

    shape: str = "constant"
    steps: int = 1000
    final: float = 0.01
    warmup: int = 0

    def __call__(self, step: int) -> float:
        if step < self.warmup:
            return (step + 1) / self.warmup
        passed = (step - self.warmup) / max(self.steps - self.warmup, 1)
        return SHAPES[self.shape][1](passed, self.final)

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", SHAPE.check("shape", self.shape))
        require("steps", self.steps, COUNT)
        require("final", self.final, FINAL_SHARE)
        require("warmup", self.warmup, Number(0, whole=True))
