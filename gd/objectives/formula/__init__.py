"""A typed formula as an objective, with its exact gradient by backpropagation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.formula.parser import FormulaError, parse
from gd.objectives.objective import Batch, Objective

__all__ = ["Formula", "FormulaError"]


class Formula(Objective):
    """Where the formula is undefined, its value is NaN.

    >>> Formula("x^2 + 10y^2").evaluate(np.array([1.0, 2.0]))
    (np.float64(41.0), array([ 2., 40.]))
    """

    def __init__(self, text: str, variables: Sequence[str] = "xy") -> None:
        self.steps, (result, self.latex) = parse(text, variables)
        if isinstance(result, float):
            raise FormulaError(f"The formula must use {' or '.join(variables)}", text, 0)
        self.result, self.dimensions = result, len(variables)

    def _forward(self, theta: Array) -> tuple[list[Any], list[list[Any]]]:
        """The value of each variable and step, and the arguments that each step was given."""
        # For one point, [()] gives plain numbers, whose arithmetic is far faster than an array's.
        values, given = [theta[..., i][()] for i in range(self.dimensions)], []
        for operation, inputs in self.steps:
            given.append([values[i] if isinstance(i, int) else i for i in inputs])
            values.append(operation.value(*given[-1]))
        return values, given

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        with np.errstate(all="ignore"):
            return self._forward(theta)[0][self.result]

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.evaluate(theta)[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        above: dict[int, Any] = {self.result: 1.0}
        with np.errstate(all="ignore"):
            values, given = self._forward(theta)
            for place in reversed(range(self.dimensions, len(values))):
                operation, inputs = self.steps[place - self.dimensions]
                arguments = given.pop()
                for i, slope in zip(inputs, operation.slopes, strict=True):
                    if isinstance(i, int):  # a number needs no gradient
                        share = above[place] * slope(*arguments, values[place])
                        above[i] = above[i] + share if i in above else share
        gradient = np.empty(theta.shape)
        for i in range(self.dimensions):
            gradient[..., i] = above.get(i, 0.0)
        return values[self.result], gradient
