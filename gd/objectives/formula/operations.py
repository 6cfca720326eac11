"""Everything that a formula may do, each with its derivative beside it."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Operation(NamedTuple):
    value: Callable[..., Any]
    slopes: tuple[Callable[..., Any], ...]  # one for each input, given the inputs and the result
    latex: str


def _function(value: Callable[..., Any], slope: Callable[..., Any], name: str) -> Operation:
    return Operation(value, (slope,), rf"\operatorname{{{{{name}}}}}\left({{}}\right)")


OPERATORS = {
    "+": Operation(operator.add, (lambda a, b, y: 1.0, lambda a, b, y: 1.0), "{} + {}"),
    "-": Operation(operator.sub, (lambda a, b, y: 1.0, lambda a, b, y: -1.0), "{} - {}"),
    "*": Operation(operator.mul, (lambda a, b, y: b, lambda a, b, y: a), r"{} \cdot {}"),
    "/": Operation(
        np.divide, (lambda a, b, y: np.divide(1, b), lambda a, b, y: -y / b), r"\frac{{{}}}{{{}}}"
    ),
    "^": Operation(
        np.power,
        (
            lambda a, b, y: b * np.power(a, b - 1) if np.any(b) else 0.0,
            lambda a, b, y: y * np.log(a),
        ),
        "{{{}}}^{{{}}}",
    ),
    "square": Operation(lambda a: a * a, (lambda a, y: a + a,), "{{{}}}^2"),
    "negate": Operation(operator.neg, (lambda a, y: -1.0,), "-{}"),
}

FUNCTIONS = {
    "sin": _function(np.sin, lambda a, y: np.cos(a), "sin"),
    "cos": _function(np.cos, lambda a, y: -np.sin(a), "cos"),
    "tan": _function(np.tan, lambda a, y: 1 + y * y, "tan"),
    "asin": _function(np.arcsin, lambda a, y: 1 / np.sqrt(1 - a * a), "asin"),
    "acos": _function(np.arccos, lambda a, y: -1 / np.sqrt(1 - a * a), "acos"),
    "atan": _function(np.arctan, lambda a, y: 1 / (1 + a * a), "atan"),
    "sinh": _function(np.sinh, lambda a, y: np.cosh(a), "sinh"),
    "cosh": _function(np.cosh, lambda a, y: np.sinh(a), "cosh"),
    "tanh": _function(np.tanh, lambda a, y: 1 - y * y, "tanh"),
    "exp": _function(np.exp, lambda a, y: y, "exp"),
    "ln": _function(np.log, lambda a, y: 1 / a, "ln"),
    "log": _function(np.log, lambda a, y: 1 / a, "ln"),
    "log10": _function(np.log10, lambda a, y: 1 / (a * np.log(10)), "log10"),
    "sqrt": Operation(np.sqrt, (lambda a, y: 0.5 / y,), r"\sqrt{{{}}}"),
    "abs": Operation(np.abs, (lambda a, y: np.sign(a),), r"\left|{}\right|"),
    "min": Operation(
        np.minimum, (lambda a, b, y: a <= b, lambda a, b, y: a > b), r"\min\left({}, {}\right)"
    ),
    "max": Operation(
        np.maximum, (lambda a, b, y: a >= b, lambda a, b, y: a < b), r"\max\left({}, {}\right)"
    ),
}

CONSTANTS = {"pi": (np.pi, r"\pi"), "e": (np.e, "e")}
