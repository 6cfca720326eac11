"""Adam: momentum on top, RMSprop underneath, both corrected for starting at zero."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from gd.arrays import Array
from gd.kinds import POSITIVE
from gd.optimizers.base import BELOW_ONE, EPS, Here, Knob, Optimizer, State


@dataclass(frozen=True)
class Adam(Optimizer):
    """Under a steady gradient of any size, every step is as long as the rate.

    >>> import gd
    >>> gd.minimize(lambda v: 3 * v[0], [0], optimizer=Adam(lr=0.1), steps=3).path.round(6).ravel()
    array([ 0. , -0.1, -0.2, -0.3])
    """

    lr: Any = 0.001
    betas: tuple[Any, Any] = (0.9, 0.999)
    eps: float = 1e-8
    weight_decay: float = 0.0
    amsgrad: bool = False

    source = "Kingma and Ba (2015)"
    knobs: ClassVar = {
        "beta1": Knob("β₁", BELOW_ONE, "How slowly old gradients fade from their average."),
        "beta2": Knob("β₂", BELOW_ONE, "How slowly old squared gradients fade from theirs."),
        "eps": EPS,
    }

    def start(self, theta: Array) -> State:
        return {"t": 0, "m": np.zeros_like(theta), "v": np.zeros_like(theta)}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        beta1, beta2 = self.betas
        t = state["t"] + 1
        m, v = state["m"], state["v"]
        m = m + (1 - beta1) * (g - m)  # the moving average of the gradient
        v = v + (1 - beta2) * (g * g - v)  # and of its square
        new = {"t": t, "m": m, "v": v}
        if self.amsgrad:
            v = new["highest_v"] = np.maximum(state.get("highest_v", 0), v)
        # Both averages start at zero, so early on they are too small by these factors.
        # Correcting the rate, as the paper suggests, saves two passes over the parameters.
        m_bias, root_v_bias = 1 - beta1**t, math.sqrt(1 - beta2**t)
        lr = here.lr * root_v_bias / m_bias
        return -lr * m / (np.sqrt(v) + self.eps * root_v_bias), new

    def equations(self) -> dict[str, str]:
        return {
            "m": r"<beta1> \cdot <m-> + (1 - <beta1>) \cdot <g>",
            "v": r"<beta2> \cdot <v-> + (1 - <beta2>) \cdot <g>^2",
            "move": r"-<lr> \cdot \frac{<m> / (1 - <beta1>^{<t>})}"
            r"{\sqrt{<v> / (1 - <beta2>^{<t>})} + <eps>}",
        }

    def settings(self) -> dict[str, float]:
        if not isinstance(self.betas, tuple | list) or len(self.betas) != 2:
            raise ValueError("betas must be two numbers, such as (0.9, 0.999).")
        values = vars(self) | {"beta1": self.betas[0], "beta2": self.betas[1]}
        return {name: values[name] for name in self.knobs}

    def changed(self, **settings: Any) -> Self:
        betas = settings.pop("beta1", self.betas[0]), settings.pop("beta2", self.betas[1])
        return super().changed(**{"betas": betas} | settings)


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam with weight decay kept out of the averages, so that every weight decays alike."""

    weight_decay: float = 0.01

    source = "Loshchilov and Hutter (2019)"
    knobs: ClassVar = Adam.knobs | {
        "weight_decay": Knob("Weight decay λ", POSITIVE, "How hard each step pulls towards zero.")
    }

    def decayed(self, g: Array, theta: Array) -> Array:
        return g

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        move, state = super().update(g, state, here)
        return move - here.lr * self.weight_decay * here.theta, state

    def equations(self) -> dict[str, str]:
        lines = super().equations()
        return lines | {"move": lines["move"] + r" - <lr> \cdot <weight_decay> \cdot <theta>"}
