"""How many digits of each parameter are settled, near the bottom of a caller's own function.

`is_minimum` measures an error against the way that a parameter came, which suits a picture or
standardised data. But a rate that fell from 1e-4 to 5e-9 is wanted to its own digits.
"""

import numpy as np

from gd.arrays import Array
from gd.objectives.curvature import Curvature, curvature, is_minimum
from gd.objectives.objective import Objective


def relative_errors(
    objective: Objective, theta: Array, start: Array, bend: Curvature, zero_will_do: bool = True
) -> Array:
    """Newton's step as a share of each parameter; 0 where round-off hides what is left.

    A parameter on its way to 0 never has a settled digit. Nor has one on its way to 1e-12, until
    it is nearly there, so only a run that can go no further should say that `zero_will_do`.
    """
    step = np.abs(bend.newton_step)
    effect, loss = step * bend.sensitivity, abs(float(objective.loss(theta)))
    hidden = effect <= 1e-8 * np.sqrt(loss) + 1e-14 * np.abs(theta) @ bend.sensitivity
    began = np.where(start == 0, objective.unit, np.abs(start))
    at_zero = np.abs(theta) <= (10 * step + 1e-7 * began if zero_will_do else 1e-15 * began)
    with np.errstate(all="ignore"):
        errors = step / np.minimum(np.abs(theta), objective.lengths(theta))
    return np.where(hidden | at_zero, 0, errors)


def is_settled(objective: Objective, theta: Array, start: Array, zero_will_do: bool) -> bool:
    """Whether this is a minimum, with six digits of every parameter."""
    bend = curvature(objective, theta, twice=True)
    if bend is None or relative_errors(objective, theta, start, bend, zero_will_do).max() > 1e-6:
        return False
    return is_minimum(objective, theta, start, bend=bend)


def is_as_low_as_it_gets(objective: Objective, theta: Array, start: Array) -> bool:
    """The same for a search that can find nothing lower: then five digits will do."""
    bend = curvature(objective, theta, twice=True)
    if bend and bend.complete and not bend.is_bowl:
        bend = curvature(objective, theta)  # the bottom of 1 + x⁴ bends only across a whole nudge
    if bend is None or relative_errors(objective, theta, start, bend).max() > 1e-5:
        return False
    return is_minimum(objective, theta, start, 1e-5, bend)
