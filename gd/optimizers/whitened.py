"""L-BFGS for long tables, where each look at the loss is a pass over every row."""

from dataclasses import dataclass

import numpy as np

from gd.arrays import Array
from gd.optimizers.base import Here, State
from gd.optimizers.lbfgs import LBFGS, two_loops
from gd.optimizers.searches import backtrack

STALE = 0.05  # once the parameters have moved by this share of their size, it guesses afresh


@dataclass(frozen=True)
class WhitenedLBFGS(LBFGS):
    """It starts from the objective's own guess of the curvature, and learns only what that misses.

    So the first step size tried nearly always helps, and a step costs one pass.
    """

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        if g.ndim > 1:  # a sweep
            return super().update(g, state, here)
        whiten, guessed_at = state.get("whiten"), state.get("guessed_at", 0)
        moved = np.linalg.norm(here.theta - guessed_at) > STALE * np.linalg.norm(here.theta)
        if whiten is None or moved:
            whiten, guessed_at = here.objective.preconditioner(here.theta), here.theta
        pairs, scale = state.get("pairs", ()), 1.0
        if state:
            s, y = state["s"], g - state["previous_g"]
            if s @ y > 0 and (length := y @ whiten(y)) > 0:
                pairs, scale = (*pairs, (s, y, 1 / (s @ y)))[-self.history_size :], s @ y / length
        direction = two_loops(g, pairs, lambda v: scale * whiten(v))
        direction = np.where(np.isfinite(direction), direction, 0)
        size = backtrack(direction, g, here, here.lr)
        move = size * direction
        memory = {"pairs": pairs, "s": move, "previous_g": g}
        memory |= {"whiten": whiten, "guessed_at": guessed_at}
        return move, memory | {"direction": direction, "size": size}
