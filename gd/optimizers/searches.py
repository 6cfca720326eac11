"""Optimizers that need no learning rate: they try step sizes and look at the loss."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array, as_vector, dot
from gd.kinds import COUNT, Number, require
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
        size = np.where(trials.min(-1, keepdims=True) < np.inf, size, 0)
        return -size * g, {"trials": trials, "size": size}

    def equations(self) -> dict[str, str]:
        return {"size": r"\text{the best of the list}", "move": r"-<size> \cdot <g>"}

    def __post_init__(self) -> None:
        super().__post_init__()
        require("sizes", as_vector(self.sizes, "sizes"), Number(0))


def backtrack(direction: Array, g: Array, here: Here, size: Any, shrink: float = 0.5) -> Array:
    """Shrink the step until the loss falls by a fair share of what the slope promises."""
    loss = here.loss_after(0)
    # Close to the bottom, the fall is smaller than the loss's own round-off.
    loss = loss + 8 * np.finfo(g.dtype).eps * np.abs(loss)
    promised = 1e-4 * dot(g, direction)
    size = size * np.ones_like(promised)
    for _ in range(200):
        too_long = here.loss_after(size * direction) > loss + size * promised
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


@dataclass(frozen=True)
class LBFGS(Optimizer):
    """Learn the curvature from how recent moves changed the gradient, and aim for the bottom."""

    lr: Any = 1.0  # the first size tried
    history_size: int = 30

    source = "Liu and Nocedal (1989)"
    searches = True

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        pairs = state.get("pairs", ())
        # Without a usable bend, go down the gradient: a unit at first, then twice as far as last.
        reach = 2 * np.sqrt(dot(state["s"], state["s"])) if state else 1
        scale = np.where(dot(g, g) > 0, reach / np.sqrt(dot(g, g)), 0)
        if state:
            s, y = state["s"], g - state["previous_g"]
            bends_up = dot(s, y) > 1e-10 * np.sqrt(dot(s, s) * dot(y, y))
            scale = np.where(bends_up, dot(s, y) / dot(y, y), scale)
            pairs = (*pairs, (s, y, 1 / dot(s, y)))[-self.history_size :]
            if not bends_up.all():  # what was learned no longer describes this place
                pairs = tuple((s, y, np.where(bends_up, rho, 0)) for s, y, rho in pairs)

        direction, weights = -g, []
        for s, y, rho in reversed(pairs):
            weights.append(rho * dot(s, direction))
            direction = direction - weights[-1] * y
        direction = scale * direction
        for (s, y, rho), weight in zip(pairs, reversed(weights), strict=True):
            direction = direction + (weight - rho * dot(y, direction)) * s
        direction = np.where(np.isfinite(direction), direction, 0)

        size = backtrack(direction, g, here, here.lr)
        move = size * direction
        memory = {"pairs": pairs, "s": move, "previous_g": g}
        return move, memory | {"direction": direction, "size": size}

    def equations(self) -> dict[str, str]:
        return {
            "direction": r"-H^{-1} <g>",
            "size": r"\text{the first that helps enough}",
            "move": r"<size> \cdot <direction>",
        }

    def __post_init__(self) -> None:
        super().__post_init__()
        require("history_size", self.history_size, COUNT)
