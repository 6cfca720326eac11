"""L-BFGS: a yardstick that learns the curvature as it goes."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from gd.arrays import Array, dot
from gd.kinds import COUNT, require
from gd.optimizers.base import Here, Optimizer, State
from gd.optimizers.searches import backtrack


def two_loops(
    g: Array, pairs: Sequence[tuple[Array, Array, Array]], guess: Callable[[Array], Array]
) -> Array:
    """−H⁻¹g, where H⁻¹ is `guess`, corrected to agree with each remembered (s, y, 1 / s·y)."""
    direction, weights = -g, []
    for s, y, rho in reversed(pairs):
        weights.append(rho * dot(s, direction))
        direction = direction - weights[-1] * y
    direction = guess(direction)
    for (s, y, rho), weight in zip(pairs, reversed(weights), strict=True):
        direction = direction + (weight - rho * dot(y, direction)) * s
    return np.where(np.isfinite(direction), direction, 0)


@dataclass(frozen=True)
class LBFGS(Optimizer):
    """Learn the curvature from how recent moves changed the gradient, and aim for the bottom."""

    lr: Any = 1.0  # the first size tried
    _: KW_ONLY
    history_size: int = 30

    source = "Liu and Nocedal (1989)"
    searches = True

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        pairs = state.get("pairs", ())
        units = here.objective.fair_units(here.theta)  # 1, unless sizes differ widely
        # Without a usable bend, go down the gradient: a unit at first, then twice as far as last.
        reach = 2 * _length(state["s"] / units) if state else 1
        scale = np.where(dot(g, g) > 0, reach / _length(g * units), 0)
        if state:
            s, y = state["s"], g - state["previous_g"]  # the last move, and what it did to g
            bends_up = dot(s, y) > 1e-10 * _length(s / units) * _length(y * units)
            scale = np.where(bends_up, dot(s, y) / dot(y * units, y * units), scale)
            pairs = (*pairs, (s, y, 1 / dot(s, y)))[-self.history_size :]
            if not bends_up.all():  # what was learned no longer describes this place
                pairs = tuple((s, y, np.where(bends_up, rho, 0)) for s, y, rho in pairs)

        direction = two_loops(g, pairs, lambda v: scale * units**2 * v)
        size = backtrack(direction, g, here, here.lr)
        # The slopes here and on landing say where the slope would reach zero: try that far.
        landing = here.objective.gradient(here.theta + size * direction, here.batch)
        stretch = dot(g, direction) / dot(g - landing, direction)
        size = backtrack(
            direction, g, here, size * np.where(stretch > 0, stretch.clip(0.1, 1e3), 2)
        )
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


def _length(vector: Array) -> Array:
    return np.sqrt(dot(vector, vector))
