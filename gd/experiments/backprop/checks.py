"""The gradient check: nudge each number, run only forward passes, and see how the loss moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.experiments.backprop.passes import ModuleCall, Quantity
from gd.experiments.gradients.slopes import PRECISION
from gd.models.losses import Loss
from gd.models.modules import Context
from gd.objectives.differences import BEST_NUDGE, estimate_gradient

CLOSE_ENOUGH = 1e-5  # as a share of the gradient


class Check(NamedTuple):
    name: str
    module: str  # the one whose backward pass gave this gradient
    value: float
    gradient: float
    estimate: float
    agrees: bool


def check_gradients(stages: Sequence[ModuleCall], target: Array) -> list[Check]:
    """Every gradient beside its central quotient, in the order of the backward pass."""
    noise, checks = _round_off(stages), []
    for position, stage in reversed(list(enumerate(stages))):
        for quantity in (*stage.parameters, stage.input):
            estimates, coarser = (
                _estimate(stages[position:], quantity, target, h)
                for h in (BEST_NUDGE, 2 * BEST_NUDGE)
            )
            values, gradients = quantity.value.ravel(), quantity.gradient.ravel()
            # An estimate is itself unsure by about as much as it moves with h.
            allowed = CLOSE_ENOUGH * np.abs(estimates) + np.abs(coarser - estimates) + noise
            agree = np.abs(gradients - estimates) <= allowed
            numbers = (column.tolist() for column in (values, gradients, estimates, agree))
            rows = zip(quantity.entries(), *numbers, strict=True)
            checks += [Check(name, stage.name, *rest) for name, *rest in rows]
    return checks


def module_at_fault(checks: Sequence[Check]) -> str | None:
    """An error spoils all that lies below it, so the first to disagree shows where it arose."""
    return next((check.module for check in checks if not check.agrees), None)


def _estimate(stages: Sequence[ModuleCall], nudged: Quantity, target: Array, h: float) -> Array:
    """Partial quotients for one of the first stage's arguments, through the stages that follow."""

    def loss(flat: Array) -> Array:
        def value(quantity: Quantity) -> Array:
            return flat.reshape(nudged.value.shape) if quantity is nudged else quantity.value

        flowing = value(stages[0].input)
        for stage in stages:
            if isinstance(stage.module, Loss):
                flowing = stage.module.each(flowing, target)
            else:
                own = [value(quantity) for quantity in reversed(stage.parameters)]  # b, then W
                flowing = stage.module.forward(flowing, own, Context())
        return flowing[0]

    return estimate_gradient(loss, nudged.value.ravel(), h)


def _round_off(stages: Sequence[ModuleCall]) -> float:
    """Every number is rounded, and its gradient says how much that moves the loss."""
    quantities = [quantity for stage in stages for quantity in (stage.output, *stage.parameters)]
    moved = sum((np.abs(q.gradient) * (1 + np.abs(q.value))).sum() for q in quantities)
    return 4 * PRECISION * moved / BEST_NUDGE
