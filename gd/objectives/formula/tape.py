"""Backpropagation on any formula: record each operation, then go through them in reverse."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gd.objectives.formula.operations import CONSTANTS, OPERATIONS, Operation
from gd.objectives.formula.parser import Assignment
from gd.objectives.formula.tokens import FormulaError, Token

# A float is a number. An int is a place on the tape: the variables, then each operation's result.
Operand = int | float
UNDEFINED = "This part is undefined, or too large to compute"


class Instruction(NamedTuple):
    operation: Operation
    inputs: tuple[Operand, ...]
    token: Token


class Tape:
    def __init__(self, text: str, lines: Sequence[Assignment], variables: Sequence[str]) -> None:
        self.text, self.first = text, len(variables)
        self.instructions: list[Instruction] = []
        self._named: dict[str, Operand] = {name: i for i, name in enumerate(variables)}
        self.results: list[Operand] = []  # one for each line
        for line in lines:
            self.results.append(line.fold(self._operand, self._record))
            self._named[line.name] = self.results[-1]

    def forward(self, variables: Sequence[Any]) -> list[Any]:
        """The value at every place."""
        values = list(variables)
        for operation, inputs, _ in self.instructions:
            values.append(operation.value(*[values[i] if type(i) is int else i for i in inputs]))
        return values

    def backward(self, values: list[Any]) -> tuple[dict[int, Any], dict[tuple[int, int], Any]]:
        """The last line's gradient at each place that it depends on, and the local derivatives.

        Those are keyed by an operation's place, and which of its inputs is meant.
        """
        result = self.results[-1]
        gradients: dict[int, Any] = {result: 1.0} if isinstance(result, int) else {}
        slopes = {}
        for place in reversed(range(self.first, len(values))):
            operation, inputs, _ = self.instructions[place - self.first]
            arguments = [values[i] if type(i) is int else i for i in inputs]
            for which, i in enumerate(inputs):
                if type(i) is int:  # a number needs no gradient
                    slopes[place, which] = operation.slopes[which](*arguments, values[place])
                    if place in gradients:
                        share = gradients[place] * slopes[place, which]  # the chain rule
                        gradients[i] = gradients[i] + share if i in gradients else share
        return gradients, slopes

    def _operand(self, token: Token) -> Operand:
        if token.kind != "name":
            return self._number(CONSTANTS.get(token.word) or float(token.word), token)
        if token.word not in self._named:
            raise FormulaError(f"{token.word} has no value yet", self.text, token.at)
        return self._named[token.word]

    def _record(self, token: Token, *inputs: Operand) -> Operand:
        operation = OPERATIONS[token.word]
        if all(isinstance(i, float) for i in inputs):
            with np.errstate(all="ignore"):
                return self._number(float(operation.value(*inputs)), token)
        self.instructions.append(Instruction(operation, inputs, token))
        return self.first + len(self.instructions) - 1

    def _number(self, value: float, token: Token) -> float:
        if not np.isfinite(value):
            raise FormulaError(UNDEFINED, self.text, token.at)
        return value
