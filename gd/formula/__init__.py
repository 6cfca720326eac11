"""A typed formula as an objective, with its exact gradient by backpropagation."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.formula.operations import Operation
from gd.formula.parser import FormulaError, Step, parse
from gd.objective import Batch, Objective

__all__ = ["Formula", "FormulaError"]


class Formula(Objective):
    """Where the formula is undefined, its value is NaN.

    >>> Formula("x^2 + 10y^2").evaluate(np.array([1.0, 2.0]))
    (np.float64(41.0), array([ 2., 40.]))
    """

    def __init__(self, text: str, variables: Sequence[str] = "xy") -> None:
        term = parse(text, variables)
        self.latex, self.dimensions = term.latex, len(variables)
        # One slot for each variable, number and result, in the order that they are computed.
        self._slots: list[Any] = [None] * self.dimensions
        self._tape: list[tuple[int, Operation, list[int]]] = []
        self._result = self._place(term.node)
        if isinstance(term.node, float):
            raise FormulaError(f"The formula must use {' or '.join(variables)}", text, 0)

    def _place(self, node: Step | int | float) -> int:
        if isinstance(node, int):
            return node
        if isinstance(node, Step):
            inputs = [self._place(child) for child in node.inputs]
            self._tape.append((len(self._slots), node.operation, inputs))
        self._slots.append(None if isinstance(node, Step) else np.array(node))
        return len(self._slots) - 1

    def _forward(self, theta: Array) -> list[Any]:
        values = self._slots.copy()
        values[: self.dimensions] = (theta[..., i] for i in range(self.dimensions))
        for slot, operation, inputs in self._tape:
            values[slot] = operation.value(*[values[i] for i in inputs])
        return values

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        with np.errstate(all="ignore"):
            return self._forward(theta)[self._result]

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.evaluate(theta)[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            values = self._forward(theta)
            gradient = np.zeros(theta.shape)
            above: dict[int, Any] = {self._result: 1.0}
            for slot, operation, inputs in reversed(self._tape):
                arguments = [values[i] for i in inputs]
                for i, slope in zip(inputs, operation.slopes, strict=True):
                    if self._slots[i] is None:  # a number needs no gradient
                        share = above[slot] * slope(*arguments, values[slot])
                        above[i] = above[i] + share if i in above else share
        for i in range(self.dimensions):
            gradient[..., i] = above.get(i, 0.0)
        return values[self._result], gradient
