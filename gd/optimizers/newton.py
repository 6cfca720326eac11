"""Newton's method: fit a bowl to the slope and the curvature, and step to its bottom."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from gd.arrays import Array
from gd.objectives.objective import Objective
from gd.objectives.second_derivatives import has_hessian_formula, hessian_at
from gd.optimizers.base import SWITCH, Here, Knob, Optimizer, State
from gd.optimizers.searches import backtrack

MOST_PARAMETERS = 500
MOST_WORK, MOST_WORK_BY_NUDGES = 2e9, 1e7  # parameters² × rows


@dataclass(frozen=True)
class Newton(Optimizer):
    """After a step, its state holds the bowl: `curvature`, and the `direction` to its bottom.

    Plain Newton heads for any level point, and a saddle or a hilltop is one. Safeguarded, it
    takes every downward bend for an upward one, and shortens a step until the loss falls.

    >>> import gd
    >>> ravine = lambda v: (v[0] - 3) ** 2 + 1000 * (v[1] - v[0]) ** 2
    >>> gd.minimize(ravine, [0, 1], optimizer=Newton(), steps=1).theta.round(5)
    array([3., 3.])
    """

    lr: Any = 1.0  # the share of the step that is taken, or tried first
    _: KW_ONLY
    safeguarded: bool = True

    source = "Newton (1669), Raphson (1690)"
    legend = "H is the matrix of second derivatives; in |H| every bend is upward."
    searches = True
    knobs: ClassVar = {
        "safeguarded": Knob(
            "Safeguarded",
            SWITCH,
            "Never climb. Without this, it walks to a saddle as gladly as to a minimum.",
        )
    }

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        curvature, direction = np.empty(g.shape + g.shape[-1:]), np.empty_like(g)
        for run in np.ndindex(g.shape[:-1]):
            hessian = hessian_at(here.objective, here.theta[run], here.batch)
            curvature[run], direction[run] = self._bowl(hessian, g[run])
        size = backtrack(direction, g, here, here.lr) if self.safeguarded else here.lr
        return size * direction, {"curvature": curvature, "direction": direction, "size": size}

    def _bowl(self, hessian: Array, g: Array) -> tuple[Array, Array]:
        """The curvature that it believes in, and the way to the bottom: −H⁻¹ g."""
        # Each parameter is put in units of its own bend, so that a small one is not taken as flat.
        shares = hessian / (np.abs(hessian).max() or 1)
        own = np.maximum(np.abs(hessian.diagonal()), (shares * hessian).max(axis=0))
        units = np.sqrt(np.where(own > 0, own, own.max() or 1))
        scale = np.outer(units, units)
        bends, ways = np.linalg.eigh(hessian / scale)
        if self.safeguarded:
            bends = np.maximum(np.abs(bends), -bends[0])
        # Along a flat direction there is no bottom to aim for, so it takes a modest step downhill.
        sharpest = np.abs(bends).max() or 1
        bends = np.where(np.abs(bends) > 1e-14 * len(bends) * sharpest, bends, sharpest)
        return (ways * bends) @ ways.T * scale, -ways @ (ways.T @ (g / units) / bends) / units

    def equations(self) -> dict[str, str]:
        move = {"move": r"<size> \cdot <direction>"}
        if not self.safeguarded:
            return {"direction": "-H^{-1} g"} | move
        return {"direction": "-|H|^{-1} g", "size": r"\text{the first that helps enough}"} | move

    def refusal(self, objective: Objective, parameters: int) -> str:
        most_work = MOST_WORK if has_hessian_formula(objective) else MOST_WORK_BY_NUDGES
        most = min(MOST_PARAMETERS, int((most_work / max(objective.rows, 1)) ** 0.5))
        if parameters <= most:
            return ""
        return (
            f"Newton's method needs the curvature between every pair of parameters. It can afford "
            f"{most:,} parameters here, and there are {parameters:,}. L-BFGS learns it as it goes."
        )

    def settings(self) -> dict[str, float]:
        chosen: Any = self.safeguarded
        return {"safeguarded": int(chosen) if isinstance(chosen, bool | np.bool_) else chosen}
