"""A typed formula as an objective, with its exact gradient by backpropagation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.formula.parser import parse
from gd.objectives.formula.tape import Tape
from gd.objectives.formula.tokens import FormulaError
from gd.objectives.formula.writing import lines_as_latex
from gd.objectives.objective import Batch, Objective

__all__ = ["Formula", "FormulaError"]

LONGEST_FORMULA = 500


class Formula(Objective):
    """Where the formula is undefined, its value is NaN.

    >>> Formula("x^2 + 10y^2").evaluate(np.array([1.0, 2.0]))
    (np.float64(41.0), array([ 2., 40.]))
    """

    def __init__(self, text: str, variables: Sequence[str] = "xy") -> None:
        lines = parse(text, list(variables), LONGEST_FORMULA)
        self.tape, self.latex = Tape(text, lines, variables), lines_as_latex(lines)
        if isinstance(result := self.tape.results[-1], float):
            raise FormulaError(f"The formula must use {' or '.join(variables)}", text, 0)
        self.result, self.dimensions = result, len(variables)

    def _forward(self, theta: Array) -> list[Any]:
        # For one point, [()] gives plain numbers, whose arithmetic is far faster than an array's.
        return self.tape.forward([theta[..., i][()] for i in range(self.dimensions)])

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        with np.errstate(all="ignore"):
            return self._forward(theta)[self.result]

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.evaluate(theta)[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            values = self._forward(theta)
            gradients, _ = self.tape.backward(values)
        gradient = np.empty(theta.shape)
        for i in range(self.dimensions):
            gradient[..., i] = gradients.get(i, 0.0)
        return values[self.result], gradient
