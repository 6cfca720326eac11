"""A typed expression as a graph: where it is worked out, and steps of descent from there."""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress

from gd.kinds import SettingError
from gd.objectives.formula import FormulaError
from gd.objectives.formula.graph import ComputationGraph, graph, variables_in

MOST_NODES = 60
USUAL_VALUES = {"x": -2.0, "y": 5.0, "z": -4.0}


def starting_point(text: str, given: Mapping[str, float]) -> dict[str, float]:
    """A value for each variable. Those left open get ones at which the expression is defined."""
    variables = variables_in(text)
    fixed = {name: value for name, value in variables.items() if value is not None}
    fixed |= {name: value for name, value in given.items() if name in variables}
    usual = {name: USUAL_VALUES.get(name, 1.0 + i % 3) for i, name in enumerate(variables)}
    positive = {name: abs(value) for name, value in usual.items()}
    fractions = {name: 1 / (i + 2) for i, name in enumerate(variables)}
    for guess in usual, positive, fractions:
        with suppress(FormulaError):
            graph(text, **guess | fixed)
            return guess | fixed
    return usual | fixed


def first_graph(text: str, given: Mapping[str, float]) -> ComputationGraph:
    try:
        start = graph(text, **starting_point(text, given))
    except FormulaError as error:
        raise SettingError("expression", str(error)) from None
    if (count := len(start.nodes)) > MOST_NODES:
        raise SettingError(
            "expression",
            f"This graph has {count} nodes, and at most {MOST_NODES} can be drawn. "
            "In Python, gd.graph takes larger ones.",
        )
    return start


def point_of(worked: ComputationGraph) -> dict[str, float]:
    return {node.name: node.value for node in worked.nodes if node.operation == "variable"}


def descent_step(worked: ComputationGraph, rate: float, held: Collection[str]) -> dict[str, float]:
    """Each variable that is not held moves against its gradient."""
    return {
        name: value if name in held else value - rate * worked.gradients[name]
        for name, value in point_of(worked).items()
    }


def descent(
    text: str, start: ComputationGraph, rate: float, held: Collection[str], steps: int
) -> list[ComputationGraph]:
    """The graph at each point on the way. It ends early where the next is undefined."""
    path = [start]
    with suppress(FormulaError):
        for _ in range(steps):
            point = descent_step(path[-1], rate, held)
            if not all(map(math.isfinite, point.values())):
                break
            path.append(graph(text, **point))
    return path
