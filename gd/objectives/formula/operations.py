"""Everything that a formula may do, each with its derivative beside it."""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Operation(NamedTuple):
    value: Callable[..., Any]
    slopes: tuple[Callable[..., Any], ...]  # one for each input, given the inputs and the result
    latex: str
    numpy: str


def _function(value: np.ufunc, slope: Callable[..., Any], latex: str) -> Operation:
    return Operation(value, (slope,), latex + r"\left({}\right)", f"np.{value.__name__}({{}})")


OPERATORS = {
    "+": Operation(operator.add, (lambda a, b, y: 1.0, lambda a, b, y: 1.0), "{} + {}", "{} + {}"),
    "-": Operation(operator.sub, (lambda a, b, y: 1.0, lambda a, b, y: -1.0), "{} - {}", "{} - {}"),
    "*": Operation(operator.mul, (lambda a, b, y: b, lambda a, b, y: a), r"{} \cdot {}", "{} * {}"),
    "/": Operation(
        np.divide,
        (lambda a, b, y: np.divide(1, b), lambda a, b, y: -y / b),
        r"\frac{{{}}}{{{}}}",
        "{} / {}",
    ),
    "^": Operation(
        np.power,
        (
            lambda a, b, y: b * np.power(a, b - 1) if np.any(b) else 0.0,
            lambda a, b, y: y * np.log(a + (a == 0)),  # 0^b stays 0, whatever b does
        ),
        "{{{}}}^{{{}}}",
        "{}**{}",
    ),
    "square": Operation(lambda a: a * a, (lambda a, y: a + a,), "{{{}}}^2", "{}**2"),
    "negate": Operation(operator.neg, (lambda a, y: -1.0,), "-{}", "-{}"),
}

FUNCTIONS = {
    "sin": _function(np.sin, lambda a, y: np.cos(a), r"\sin"),
    "cos": _function(np.cos, lambda a, y: -np.sin(a), r"\cos"),
    "tan": _function(np.tan, lambda a, y: 1 + y * y, r"\tan"),
    "asin": _function(np.arcsin, lambda a, y: 1 / np.sqrt(1 - a * a), r"\arcsin"),
    "acos": _function(np.arccos, lambda a, y: -1 / np.sqrt(1 - a * a), r"\arccos"),
    "atan": _function(np.arctan, lambda a, y: 1 / (1 + a * a), r"\arctan"),
    "sinh": _function(np.sinh, lambda a, y: np.cosh(a), r"\sinh"),
    "cosh": _function(np.cosh, lambda a, y: np.sinh(a), r"\cosh"),
    "tanh": _function(np.tanh, lambda a, y: 1 - y * y, r"\tanh"),
    "exp": _function(np.exp, lambda a, y: y, r"\exp"),
    "ln": _function(np.log, lambda a, y: 1 / a, r"\ln"),
    "log": _function(np.log, lambda a, y: 1 / a, r"\ln"),
    "log2": _function(np.log2, lambda a, y: 1 / (a * np.log(2)), r"\log_2"),
    "log10": _function(np.log10, lambda a, y: 1 / (a * np.log(10)), r"\log_{{10}}"),
    "sign": _function(np.sign, lambda a, y: 0.0, r"\operatorname{{sign}}"),
    "sqrt": Operation(np.sqrt, (lambda a, y: 0.5 / y,), r"\sqrt{{{}}}", "np.sqrt({})"),
    "abs": Operation(np.abs, (lambda a, y: np.sign(a),), r"\left|{}\right|", "np.abs({})"),
    "sigmoid": Operation(
        lambda a: 1 / (1 + np.exp(-a)),
        (lambda a, y: y * (1 - y),),
        r"\sigma\left({}\right)",
        "(1 / (1 + np.exp(-({}))))",
    ),
    "relu": Operation(
        lambda a: np.maximum(a, 0),
        (lambda a, y: 1.0 * (a > 0),),
        r"\operatorname{{ReLU}}\left({}\right)",
        "np.maximum({}, 0)",
    ),
    # The gradient goes to the input that was chosen; in a tie, to the first.
    "min": Operation(
        np.minimum,
        (lambda a, b, y: a <= b, lambda a, b, y: a > b),
        r"\min\left({}, {}\right)",
        "np.minimum({}, {})",
    ),
    "max": Operation(
        np.maximum,
        (lambda a, b, y: a >= b, lambda a, b, y: a < b),
        r"\max\left({}, {}\right)",
        "np.maximum({}, {})",
    ),
}

OPERATIONS = OPERATORS | FUNCTIONS
CONSTANTS = {"pi": np.pi, "e": np.e}
