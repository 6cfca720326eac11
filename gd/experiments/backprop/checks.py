"""The gradient check: move each number by a step h, and run only forward passes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.experiments.backprop.passes import ModuleCall, Quantity
from gd.models.losses import Loss
from gd.models.modules import Context
from gd.objectives.differences import BEST_NUDGE
from gd.objectives.formula.graph import ComputationGraph
from gd.objectives.formula.operations import OPERATIONS

CLOSE_ENOUGH = 1e-5  # as a share of the gradient
PRECISION = np.finfo(float).eps


class Check(NamedTuple):
    name: str
    module: str  # the one whose backward pass gave this gradient; in a graph, the node's operation
    value: float
    gradient: float
    estimate: float
    agrees: bool


class Corner(Check):
    """A check where the slopes to the left and right differ, as at ReLU's 0. Either would do."""


class MeasuredSlope(NamedTuple):
    """A central quotient, and how far off it may be."""

    estimate: float
    doubt: float
    is_corner: bool

    def check(self, name: str, module: str, value: float, gradient: float) -> Check:
        agrees = bool(abs(gradient - self.estimate) <= self.doubt < np.inf)
        kind = Corner if self.is_corner else Check
        return kind(name, module, float(value), float(gradient), self.estimate, agrees)


def measure(
    loss: Callable[[float], float], value: float, h: float, round_off: float
) -> MeasuredSlope:
    far_left, left, here, right, far_right = (loss(value + steps * h) for steps in range(-2, 3))
    estimate, coarser = (right - left) / (2 * h), (far_right - far_left) / (4 * h)
    noise = CLOSE_ENOUGH * abs(estimate) + round_off / h
    # On a smooth curve the slopes on the two sides draw together as h shrinks. At a corner, not.
    bend = abs(right - 2 * here + left) / h
    coarser_bend = abs(far_right - 2 * here + far_left) / (2 * h)
    is_corner = bool(bend > 0.75 * coarser_bend + 4 * noise)
    # An estimate is itself unsure by about as much as it moves with h.
    doubt = noise + abs(coarser - estimate) + is_corner * bend
    return MeasuredSlope(
        float(estimate), float(np.nan_to_num(doubt, nan=np.inf, posinf=np.inf)), is_corner
    )


def check_gradients(stages: Sequence[ModuleCall], target: Array) -> list[Check]:
    """Every gradient beside its central quotient, in the order of the backward pass."""
    everything = [quantity for stage in stages for quantity in (stage.output, *stage.parameters)]
    round_off = sum(_round_off(quantity.value, quantity.gradient) for quantity in everything)
    checks = []
    for position, stage in reversed(list(enumerate(stages))):
        for quantity in (*stage.parameters, stage.input):
            for index, name in enumerate(quantity.entries()):
                loss = partial(_loss_with, stages[position:], target, quantity, index)
                value, gradient = quantity.value.flat[index], quantity.gradient.flat[index]
                slope = measure(loss, value, BEST_NUDGE, round_off)
                checks.append(slope.check(name, stage.name, value, gradient))
    return checks


def module_at_fault(checks: Sequence[Check]) -> str | None:
    """An error spoils all that lies below it, so the first to disagree shows where it arose."""
    return next((check.module for check in checks if not check.agrees), None)


@np.errstate(all="ignore")
def check_graph(graph: ComputationGraph) -> list[Check]:
    """The same for every node of a graph that has a gradient, from the result downwards."""
    nodes = [(i, node) for i, node in enumerate(graph.nodes) if node.gradient is not None]
    round_off = sum(_round_off(node.value, node.gradient or 0.0) for _, node in nodes)
    checks = []
    for place, node in reversed(nodes):
        # A small value may need a step at its own scale, as in ln(x), or not, as in x + 1.
        sizes = max(abs(node.value), 1.0), abs(node.value) or 1.0
        result = partial(_result_with, graph, place)
        slopes = [measure(result, node.value, BEST_NUDGE * size, round_off) for size in sizes]
        slope = min(slopes, key=lambda slope: slope.doubt)
        for h in BEST_NUDGE * sizes[1] * np.array([1e-3, 1e-6]):
            if slope.doubt == np.inf:  # a step went past where it ends, as ln(1 − p) does at 1
                slope = measure(result, node.value, h, round_off)
        checks.append(slope.check(node.name, node.operation, node.value, node.gradient or 0.0))
    return checks


def _loss_with(
    stages: Sequence[ModuleCall], target: Array, moved: Quantity, index: int, entry: float
) -> float:
    """A forward pass from the first of these stages, with one entry of its arguments changed."""
    changed = moved.value.copy()
    changed.flat[index] = entry

    def value(quantity: Quantity) -> Array:
        return changed if quantity is moved else quantity.value

    flowing = value(stages[0].input)
    for stage in stages:
        if isinstance(stage.module, Loss):
            flowing = stage.module.each(flowing, target)
        else:
            own = [value(quantity) for quantity in reversed(stage.parameters)]  # b, then W
            flowing = stage.module.forward(flowing, own, Context())
    return flowing[0]


def _result_with(graph: ComputationGraph, place: int, value: float) -> float:
    """A forward pass on from one node, with its value changed."""
    values = np.array([node.value for node in graph.nodes])
    values[place] = value
    for later, node in enumerate(graph.nodes[place + 1 :], place + 1):
        if node.inputs:
            values[later] = OPERATIONS[node.operation].value(*values[list(node.inputs)])
    return values[graph.result]


def _round_off(value: Array | float, gradient: Array | float) -> float:
    """Every number is rounded, and its gradient says how much that moves the loss."""
    moved = np.abs(gradient) * (1 + np.abs(value))
    return 4 * PRECISION * np.sum(moved, where=np.isfinite(moved))
