"""Lion: every parameter moves by the same distance, the way that its momentum points."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array
from gd.optimizers.base import BELOW_ONE, DECAY, Here, Knob, State, WithBetas


@dataclass(frozen=True)
class Lion(WithBetas):
    """Only the sign is used, so it needs a smaller rate than Adam, and half of its memory.

    >>> import gd
    >>> gd.minimize(lambda v: v @ v, [1, -50], optimizer=Lion(lr=0.25), steps=2).theta
    array([  0.5, -49.5])
    """

    lr: Any = 0.0001
    betas: tuple[Any, Any] = (0.9, 0.99)
    weight_decay: float = 0.0

    source = "Chen and others (2023)"
    knobs: ClassVar = {
        "beta1": Knob("β₁", BELOW_ONE, "How much the average counts against the new gradient."),
        "beta2": Knob("β₂", BELOW_ONE, "How slowly old gradients fade from that average."),
        "weight_decay": DECAY,
    }
    couples_decay = False

    def start(self, theta: Array) -> State:
        return {"m": np.zeros_like(theta)}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        beta1, beta2 = self.betas
        c = beta1 * state["m"] + (1 - beta1) * g
        m = beta2 * state["m"] + (1 - beta2) * g
        return -here.lr * (np.sign(c) + self.weight_decay * here.theta), {"m": m}

    def lines(self) -> list[str]:
        direction = "(sign(c) + lambda theta)" if self.weight_decay else "sign(c)"
        return [
            "c = beta1 m + (1 - beta1) g",
            "m = beta2 m + (1 - beta2) g",
            f"theta = theta - lr {direction}",
        ]
