"""The rule of each operation and module, in words and in LaTeX, with symbols or with numbers."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gd.experiments.backprop.passes import LOWERED
from gd.objectives.formula.graph import ComputationGraph
from gd.objectives.formula.parser import Assignment, parse
from gd.objectives.formula.writing import as_latex, latex_name, latex_number

RAISED = {lowered: digit for digit, lowered in LOWERED.items()}


class LocalRule(NamedTuple):
    words: str
    # For each input, its local derivative as a formula in the inputs a and b and the output y.
    # One that starts with "(" is LaTeX already, with spaces round those letters.
    slopes: tuple[str, ...]


def _of_one(slope: str) -> LocalRule:
    return LocalRule(
        "The chain rule: the function's own slope, times the gradient from above.", (slope,)
    )


def _if(test: str, otherwise: float = 0) -> str:
    return rf"(1 \text{{ if }} {test} \text{{, else }} {otherwise})"


_LOGARITHM = LocalRule("The slope of a logarithm is one over its input.", ("1 / a",))
RULES = {
    "+": LocalRule("Add copies the gradient to both inputs.", ("1", "1")),
    "-": LocalRule(
        "Subtract copies the gradient, and flips its sign for the second input.", ("1", "-1")
    ),
    "*": LocalRule(
        "Multiply swaps: each input gets the gradient times the other input.", ("b", "a")
    ),
    "/": LocalRule("The quotient rule.", ("1 / b", "-a / b^2")),
    "^": LocalRule("The power rule.", ("b a^(b - 1)", "y ln(a)")),
    "square": LocalRule("The slope of a square is twice its input.", ("2 a",)),
    "negate": LocalRule("A minus flips the gradient's sign.", ("-1",)),
    "max": LocalRule(
        "Max routes the gradient to the larger input.", (_if(r"a \ge b"), _if("b > a"))
    ),
    "min": LocalRule(
        "Min routes the gradient to the smaller input.", (_if(r"a \le b"), _if("b < a"))
    ),
    "relu": LocalRule(
        "ReLU lets the gradient through only where its input is above 0.", (_if("a > 0"),)
    ),
    "sigmoid": LocalRule("A sigmoid's slope comes from its own output.", ("y (1 - y)",)),
    "tanh": LocalRule("The slope of tanh comes from its own output.", ("1 - y^2",)),
    "exp": LocalRule("The slope of exp is its own output.", ("y",)),
    "ln": _LOGARITHM,
    "log": _LOGARITHM,
    "log2": _of_one("1 / (a ln(2))"),
    "log10": _of_one("1 / (a ln(10))"),
    "sqrt": _of_one("1 / (2 y)"),
    "abs": _of_one("sign(a)"),
    "sign": _of_one("0"),
    "sin": _of_one("cos(a)"),
    "cos": _of_one("-sin(a)"),
    "tan": _of_one("1 + y^2"),
    "asin": _of_one("1 / sqrt(1 - a^2)"),
    "acos": _of_one("-1 / sqrt(1 - a^2)"),
    "atan": _of_one("1 / (1 + a^2)"),
    "sinh": _of_one("cosh(a)"),
    "cosh": _of_one("sinh(a)"),
}
# By an activation's label: its value, and its rule.
ACTIVATION_RULES = {
    "Sigmoid": (r"\sigma({})", RULES["sigmoid"]),
    "tanh": (r"\tanh({})", RULES["tanh"]),
    "ReLU": (r"\max({}, 0)", RULES["relu"]),
    "Leaky ReLU": (
        r"\max({0}, 0.01 \cdot {0})",
        LocalRule("Leaky ReLU has the slope 1 above 0, and 0.01 below.", (_if("a > 0", 0.01),)),
    ),
    "GELU": (r"\operatorname{{GELU}}({})", _of_one(r"(\operatorname{GELU}'( a ))")),
    "Linear": ("{}", LocalRule("With no activation, the gradient passes unchanged.", ("1",))),
}
# The loss of one output z and its derivative, for the target y and a given gradient g.
LOSS_RULES = {
    "squared": ("(z - y)^2", "2 (z - y)"),
    "half": ("1/2 (z - y)^2", "z - y"),
    "given": ("g z", "g"),
}
SUM_RULE = "Where paths meet, their gradients add up."


def number(value: float) -> str:
    return latex_number(value, 4 if abs(value) < 1e4 else max(4, min(len(f"{abs(value):.0f}"), 7)))


def factor(latex: str) -> str:
    """In brackets, if it has a sign or is a sum."""
    outside = re.sub(r"\{[^{}]*\}|\\left\(.*?\\right\)|\([^()]*\)", "", latex)
    return rf"\left({latex}\right)" if re.search("[-+]", outside) else latex


def slope_latex(formula: str, inputs: Sequence[str], output: str) -> str:
    """A local derivative, with these symbols or numbers for the inputs and the output."""
    stands_for = dict(zip("ab", inputs, strict=False)) | {"y": output}
    if formula.startswith("("):
        return " ".join(stands_for.get(word, word) for word in formula.split())
    return filled_in(formula, **stands_for)


def filled_in(formula: str, **stands_for: str) -> str:
    return as_latex(_parsed(formula), stands_for.__getitem__)


@cache
def _parsed(formula: str) -> Assignment:
    return parse(formula)[0]


def symbol(entry: str) -> str:
    r"""A network's entry in LaTeX.

    >>> print(symbol("∂W₁[3,2]"))
    \partial W_1[3,2]
    """
    return re.sub("[₀-₉]", lambda d: "_" + d[0].translate(RAISED), entry).replace("∂", r"\partial ")


def node_symbol(graph: ComputationGraph, place: int) -> str:
    node = graph.nodes[place]
    return node.latex if node.operation == "number" else latex_name(node.name)


def derivative(graph: ComputationGraph, place: int, of: int | None = None) -> str:
    """The derivative of a node, or else of the result, with respect to the node at `place`."""
    top = node_symbol(graph, graph.result if of is None else of)
    return rf"\dfrac{{\partial {top}}}{{\partial {node_symbol(graph, place)}}}"


def edges_into(graph: ComputationGraph, place: int) -> list[int]:
    """Their positions among the edges, in the order of the node's inputs."""
    return [i for i, edge in enumerate(graph.edges) if edge.target == place]


def edges_from(graph: ComputationGraph, place: int) -> list[int]:
    return [i for i, edge in enumerate(graph.edges) if edge.source == place]


def local_latex(graph: ComputationGraph, edge: int) -> str:
    """An edge's local derivative, in symbols."""
    target = graph.edges[edge].target
    node = graph.nodes[target]
    formula = RULES[node.operation].slopes[edges_into(graph, target).index(edge)]
    inputs = [node_symbol(graph, place) for place in node.inputs]
    return slope_latex(formula, inputs, node_symbol(graph, target))
