"""Plain gradient descent, with or without momentum."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array
from gd.kinds import Number, require
from gd.optimizers.base import Here, Knob, Optimizer, State


@dataclass(frozen=True)
class SGD(Optimizer):
    """Step against the gradient. With momentum, step against a running sum of gradients.

    >>> import gd
    >>> gd.minimize(lambda v: v @ v, [1], lambda v: 2 * v, SGD(lr=0.25), steps=2).path.ravel()
    array([1.  , 0.5 , 0.25])
    """

    lr: Any = 0.001
    momentum: Any = 0.0
    _: KW_ONLY
    nesterov: bool = False
    dampening: float = 0.0
    weight_decay: float = 0.0

    source = "Cauchy (1847); momentum: Polyak (1964), Nesterov (1983)"
    memory_names: ClassVar = {"v": "velocity"}
    knobs: ClassVar = {
        "momentum": Knob("Momentum β", Number(0, 1), "How much of its velocity each step keeps.")
    }

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        if not isinstance(self.momentum, np.ndarray) and self.momentum == 0:
            return -here.lr * g, state
        velocity = self.momentum * state["velocity"] + (1 - self.dampening) * g if state else g
        # Nesterov looks ahead, to where the velocity is about to carry it.
        direction = g + self.momentum * velocity if self.nesterov else velocity
        return -here.lr * direction, {"velocity": velocity}

    def lines(self) -> list[str]:
        if self.momentum == 0:
            return ["theta = theta - lr g"]
        share = "(1 - tau min(t - 1, 1)) " if self.dampening else ""  # all of the first gradient
        direction = "(g + beta v)" if self.nesterov else "v"
        return [f"v = beta v + {share}g", f"theta = theta - lr {direction}"]

    def constants(self) -> dict[str, float]:
        return {"beta": self.momentum, "tau": self.dampening}

    def stable_rate(self, curvature: float) -> float:
        beta = self.momentum
        reach = 2 * (1 + beta) / (1 + 2 * beta) if self.nesterov else 2 * (1 + beta)
        return reach / (curvature + self.weight_decay) / (1 - self.dampening if beta else 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        require("dampening", self.dampening, Number(0, 0.999999))
