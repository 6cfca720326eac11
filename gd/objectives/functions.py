"""A caller's own Python functions, as objectives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.differences import BEST_NUDGE, estimate_gradient
from gd.objectives.objective import Batch, Objective


def _each_run(function: Callable[[Array], Any], theta: Array, size: int, name: str) -> Array:
    """Call a function of one vector for every run. Where it is undefined, the answer is NaN."""
    points = theta.reshape(-1, theta.shape[-1])
    answers = np.full((len(points), size), np.nan)
    for i, point in enumerate(points):
        try:
            answer = function(point.copy())
        except (ArithmeticError, ValueError):
            continue
        answer = np.ravel(answer)
        if answer.size != size or answer.dtype.kind not in "iufc":
            raise ValueError(f"{name} must return {size} number(s), but it returned {answer}.")
        if answer.dtype.kind != "c":
            answers[i] = answer
    return answers.reshape(*theta.shape[:-1], size)


@dataclass
class Function(Objective):
    """`f` and `grad` take one vector. Without `grad`, central quotients estimate it."""

    f: Callable[..., Any]
    grad: Callable[..., Any] | None = None
    sign: float = 1.0  # −1 maximizes, by minimizing the negative
    unit: float = 1.0

    def call(self, function: Callable[..., Any], point: Array, batch: Batch | None) -> Any:
        return function(point)

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        values = _each_run(lambda point: self.call(self.f, point, batch), theta, 1, "f")
        return self.sign * values[..., 0]

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        if (grad := self.grad) is None:
            h = BEST_NUDGE * np.maximum(np.abs(theta), self.unit)
            return estimate_gradient(lambda point: self.loss(point, batch), theta, h)
        size = theta.shape[-1]
        return self.sign * _each_run(lambda p: self.call(grad, p, batch), theta, size, "grad")


@dataclass
class RowFunction(Function):
    """`f(x, y, theta)` and `grad(x, y, theta)` take one row; a batch's loss is their mean."""

    data: Batch = Objective.data

    def call(self, function: Callable[..., Any], point: Array, batch: Batch | None) -> Any:
        x, y, _ = batch or self.data
        return np.mean([function(*row, point) for row in zip(x, y, strict=True)], axis=0)
