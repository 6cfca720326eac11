"""Optimizers that need no learning rate: they try step sizes and look at the loss."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array, as_vector, dot
from gd.kinds import Number, require
from gd.optimizers.base import Here, Knob, Optimizer, State


@dataclass(frozen=True)
class StepSearch(Optimizer):
    """Try every step size in a list, and take the one that lands lowest."""

    sizes: tuple[float, ...] = (100, 10, 1, 0.1, 0.01, 1e-3, 1e-4, 1e-5)
    lr: Any = 1.0  # multiplies the whole list

    source = "A line search over a fixed list"
    searches = True

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        trials = np.concatenate([here.loss_after(-here.lr * size * g) for size in self.sizes], -1)
        size = here.lr * np.array(self.sizes, g.dtype)[trials.argmin(-1)][..., None]
        climbs = trials.min(-1, keepdims=True) > _level(_loss(here))
        size = np.where(climbs, 0, size)
        return -size * g, {"trials": trials, "size": size}

    def equations(self) -> dict[str, str]:
        return {"size": r"\text{the best of the list}", "move": r"-<size> \cdot <g>"}

    def __post_init__(self) -> None:
        super().__post_init__()
        require("sizes", as_vector(self.sizes, "sizes"), Number(0))


def _loss(here: Here) -> Array:
    return here.loss_after(0) if here.loss is None else here.loss[..., None]


def _level(loss: Array) -> Array:
    """The highest loss that differs from this one only in its last digit or two."""
    return loss + 16 * np.finfo(loss.dtype).eps * np.abs(loss)


def backtrack(direction: Array, g: Array, here: Here, size: Any, shrink: float = 0.5) -> Array:
    """Shrink the step until the loss falls by a fair share of what the slope promises."""
    loss = _loss(here)
    slope = dot(g, direction)
    tiny = np.sqrt(np.finfo(g.dtype).eps)
    round_off = tiny * (np.abs(loss) + dot(np.abs(g), np.abs(here.theta)))
    size = size * np.ones_like(slope)
    for _ in range(200):
        after = here.loss_after(size * direction)
        change, climbs = after - loss, after > _level(loss)
        too_long = climbs | (change > 1e-4 * size * slope)
        # Near the bottom the change is lost in round-off, but the slope on landing still tells.
        if (unclear := ~climbs & (np.abs(change) <= round_off)).any():
            landing = here.objective.gradient(here.theta + size * direction, here.batch)
            too_long = np.where(unclear, ~(dot(landing, direction) <= -0.9 * slope), too_long)
        if not too_long.any():
            return size
        size = np.where(too_long, size * shrink, size)
    return np.where(too_long, 0, size)


@dataclass(frozen=True)
class Backtracking(Optimizer):
    """Steepest descent that starts at twice its last step size and shrinks it until it helps."""

    lr: Any = 1.0  # the first size tried
    shrink: float = 0.5

    source = "Armijo (1966)"
    searches = True
    knobs: ClassVar = {
        "shrink": Knob("Shrink by", Number(0.1, 0.8), "What a failed step size is multiplied by.")
    }

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        first = np.minimum(2 * state["size"], 1e30) if state else here.lr
        size = backtrack(-g, g, here, first, self.shrink)
        return -size * g, {"size": size}

    def equations(self) -> dict[str, str]:
        return {"size": r"\text{the first that helps enough}", "move": r"-<size> \cdot <g>"}
