"""Optimizers that give each parameter its own step size, from its past gradients."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array
from gd.kinds import POSITIVE, require
from gd.optimizers.base import BELOW_ONE, EPS, Here, Knob, Optimizer, State


@dataclass(frozen=True)
class Adagrad(Optimizer):
    """Divide by the root of all squared gradients so far, so steps only ever shrink."""

    lr: Any = 0.01
    _: KW_ONLY
    initial_accumulator_value: float = 0.0
    eps: float = 1e-10
    lr_decay: float = 0.0
    weight_decay: float = 0.0

    source = "Duchi, Hazan and Singer (2011)"
    memory_names: ClassVar = {"s": "squares"}
    knobs: ClassVar = {
        "initial_accumulator_value": Knob(
            "First sum", POSITIVE, "Where the sum of squared gradients starts."
        ),
        "eps": EPS,
    }

    def start(self, theta: Array) -> State:
        return {"t": 0, "squares": np.full_like(theta, self.initial_accumulator_value)}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        squares = state["squares"] + g * g
        lr = here.lr / (1 + state["t"] * self.lr_decay)
        return -lr * g / (np.sqrt(squares) + self.eps), {"t": state["t"] + 1, "squares": squares}

    def lines(self) -> list[str]:
        so_far = "max(s, s0)" if self.initial_accumulator_value else "s"
        rate = "lr / (1 + gamma (t - 1))" if self.lr_decay else "lr"
        return [f"s = {so_far} + g^2", f"theta = theta - {rate} g / (sqrt(s) + eps)"]

    def constants(self) -> dict[str, float]:
        return {"s0": self.initial_accumulator_value, "gamma": self.lr_decay, "eps": self.eps}

    def __post_init__(self) -> None:
        super().__post_init__()
        require("lr_decay", self.lr_decay, POSITIVE)


@dataclass(frozen=True)
class RMSprop(Optimizer):
    """Like Adagrad, but old gradients fade, so steps need not die away."""

    lr: Any = 0.01
    alpha: float = 0.99
    eps: float = 1e-8
    weight_decay: float = 0.0
    momentum: float = 0.0
    centered: bool = False

    source = "Tieleman and Hinton (2012)"
    memory_names: ClassVar = {"s": "squares", "v": "velocity"}
    knobs: ClassVar = {
        "alpha": Knob("Memory ρ", BELOW_ONE, "How slowly old squared gradients fade."),
        "eps": EPS,
    }

    def start(self, theta: Array) -> State:
        return {"squares": np.zeros_like(theta)}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        spread = self.alpha * state["squares"] + (1 - self.alpha) * g * g
        new = {"squares": spread}
        if self.centered:
            new["m"] = self.alpha * state.get("m", 0) + (1 - self.alpha) * g
            spread = spread - new["m"] ** 2
        direction = g / (np.sqrt(spread) + self.eps)
        if self.momentum:
            direction = new["velocity"] = self.momentum * state.get("velocity", 0) + direction
        return -here.lr * direction, new

    def lines(self) -> list[str]:
        lines, spread = ["s = rho s + (1 - rho) g^2"], "s"
        if self.centered:
            lines, spread = [*lines, "m = rho m + (1 - rho) g"], "s - m^2"
        direction = f"g / (sqrt({spread}) + eps)"
        if self.momentum:
            return [*lines, f"v = beta v + {direction}", "theta = theta - lr v"]
        return [*lines, f"theta = theta - lr ({direction})"]

    def constants(self) -> dict[str, float]:
        return {"rho": self.alpha, "beta": self.momentum, "eps": self.eps}

    def __post_init__(self) -> None:
        super().__post_init__()
        require("momentum", self.momentum, POSITIVE)


@dataclass(frozen=True)
class Adadelta(Optimizer):
    """Scale each step by the size of recent steps over the size of recent gradients."""

    lr: Any = 1.0
    rho: float = 0.9
    eps: float = 1e-6
    weight_decay: float = 0.0

    source = "Zeiler (2012)"
    memory_names: ClassVar = {"s": "squares", "u": "steps"}
    knobs: ClassVar = {
        "rho": Knob("Memory ρ", BELOW_ONE, "How slowly old gradients and steps fade."),
        "eps": EPS,
    }

    def start(self, theta: Array) -> State:
        return {"squares": np.zeros_like(theta), "steps": np.zeros_like(theta)}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        squares = self.rho * state["squares"] + (1 - self.rho) * g * g
        direction = np.sqrt((state["steps"] + self.eps) / (squares + self.eps)) * g
        steps = self.rho * state["steps"] + (1 - self.rho) * direction * direction
        return -here.lr * direction, {"squares": squares, "steps": steps, "direction": direction}

    def lines(self) -> list[str]:
        return [
            "s = rho s + (1 - rho) g^2",
            "d = sqrt((u + eps) / (s + eps)) g",
            "u = rho u + (1 - rho) d^2",
            "theta = theta - lr d",
        ]

    def constants(self) -> dict[str, float]:
        return {"rho": self.rho, "eps": self.eps}
