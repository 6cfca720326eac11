"""The whole matrix of second derivatives, from a formula or by nudging the gradient."""

import numpy as np

from gd.arrays import Array
from gd.objectives.objective import Batch, Objective

AT_ONCE = 16  # nudges


def has_hessian_formula(objective: Objective) -> bool:
    return type(objective).hessian is not Objective.hessian


def hessian_at(objective: Objective, theta: Array, batch: Batch | None = None) -> Array:
    """(P, P) at one point. An entry that is undefined or overflows is given as 0."""
    theta = theta.astype(float)
    hessian = objective.hessian(theta)
    if hessian is None:
        hessian = _nudged(objective, theta, batch, 1e-4)
        if not objective.rows and _looks_quadratic(objective, theta, batch):
            # There any nudge gives the same answer, and a long one loses less to round-off.
            wide = _nudged(objective, theta, batch, 1.0)
            if np.abs(wide - hessian).max() <= 1e-4 * np.abs(hessian).max():
                hessian = wide
    return np.where(np.isfinite(hessian), hessian, 0)


def _nudged(objective: Objective, theta: Array, batch: Batch | None, share: float) -> Array:
    nudges = share * np.maximum(np.abs(theta), objective.unit)
    changes = [
        objective.gradient(theta + some, batch) - objective.gradient(theta - some, batch)
        for some in np.array_split(np.diag(nudges), 1 + len(theta) // AT_ONCE)
    ]
    rows = np.concatenate(changes) / (2 * nudges[:, None])
    return (rows + rows.T) / 2


def _looks_quadratic(objective: Objective, theta: Array, batch: Batch | None) -> bool:
    """Whether the gradient changes evenly along a slanting line."""
    way = np.maximum(np.abs(theta), objective.unit) * np.cos(1 + np.arange(len(theta)))
    behind, here, ahead = (objective.gradient(theta + k * way, batch) for k in (-0.5, 0, 1))
    uneven = np.abs(ahead - 3 * here + 2 * behind)
    return bool(uneven.max() <= 1e-8 * (np.abs(ahead) + np.abs(behind)).max())
