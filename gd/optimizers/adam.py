"""Adam: momentum on top, RMSprop underneath, both corrected for starting at zero."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array
from gd.optimizers.base import BELOW_ONE, DECAY, EPS, Here, Knob, State, WithBetas


@dataclass(frozen=True)
class Adam(WithBetas):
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
    memory_names: ClassVar = {"v_max": "highest_v"}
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
        m = beta1 * state["m"] + (1 - beta1) * g  # the moving average of the gradient
        v = beta2 * state["v"] + (1 - beta2) * (g * g)  # and of its square
        new = {"t": t, "m": m, "v": v}
        if self.amsgrad:
            v = new["highest_v"] = np.maximum(state.get("highest_v", 0), v)
        m_hat = m / (1 - beta1**t)  # both averages start at zero, so early on
        v_hat = v / (1 - beta2**t)  # they are too small by these factors
        return -here.lr * m_hat / (np.sqrt(v_hat) + self.eps), new

    def lines(self) -> list[str]:
        return [
            "m = beta1 m + (1 - beta1) g",
            "v = beta2 v + (1 - beta2) g^2",
            *["v_max = max(v_max, v)"] * self.amsgrad,
            "m_hat = m / (1 - beta1^t)",
            f"v_hat = {'v_max' if self.amsgrad else 'v'} / (1 - beta2^t)",
            "theta = theta - lr m_hat / (sqrt(v_hat) + eps)",
        ]


@dataclass(frozen=True)
class AdamW(Adam):
    """Adam with weight decay kept out of the averages, so that every weight decays alike."""

    weight_decay: float = 0.01

    source = "Loshchilov and Hutter (2019)"
    knobs: ClassVar = Adam.knobs | {"weight_decay": DECAY}
    couples_decay = False

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        move, state = super().update(g, state, here)
        return move - here.lr * self.weight_decay * here.theta, state

    def lines(self) -> list[str]:
        *averages, _ = super().lines()
        return [*averages, "theta = theta - (lr m_hat / (sqrt(v_hat) + eps) + lr lambda theta)"]
