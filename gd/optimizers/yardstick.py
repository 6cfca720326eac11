"""Where a run should have arrived, to measure it against."""

import numpy as np

from gd.arrays import Array
from gd.objectives.curvature import curvature
from gd.objectives.objective import Objective
from gd.optimizers.base import Here
from gd.optimizers.searches import backtrack


def newton_descent(objective: Objective, theta: Array) -> Array:
    """Where Newton's method leads: a yardstick for gradient descent, never its answer."""
    for _ in range(30):
        bend = curvature(objective, theta)
        if bend is None or objective.endless_descent(theta):
            break
        gradient, step = objective.gradient(theta), bend.newton_step
        if bend.smallest < -1e-7 * bend.largest:  # here it would head for a saddle
            step = -gradient / np.abs(bend.eigenvalues).max()
        move = step * backtrack(step, gradient, Here(theta, 1.0, objective, objective.data), 1.0)
        theta = theta + move
        if (np.abs(move) <= 1e-9 * np.abs(theta) + 1e-13 * np.abs(theta).max()).all():
            break
    return theta
