"""Any expression as a computation graph, with every value and gradient in it."""

from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from gd.kinds import Number
from gd.objectives.formula.parser import Assignment, inputs_of, parse
from gd.objectives.formula.tape import UNDEFINED, Tape
from gd.objectives.formula.tokens import FormulaError, plain_name
from gd.objectives.formula.writing import (
    latex_name,
    latex_number,
    lines_as_latex,
    typeset,
    typeset_operation,
)


class Node(NamedTuple):
    name: str  # as typed; a step without one is n1, n2, …, or f if it is the result
    operation: str  # "variable", "number", or a key of OPERATIONS
    latex: str  # how it is made from its inputs, by their names
    value: float
    gradient: float | None  # of the result; a plain number has none
    inputs: tuple[int, ...] = ()  # positions among the nodes


class Edge(NamedTuple):
    """A value goes from `source` to `target`, and a share of the gradient comes back."""

    source: int
    target: int
    local: float | None  # ∂target/∂source along this edge; None if the source is a plain number
    share: float | None  # local × the target's gradient. A node's gradient is the sum of its shares


@dataclass(frozen=True)
class ComputationGraph:
    value: float
    gradients: dict[str, float]  # by variable
    nodes: tuple[Node, ...] = field(repr=False)  # in the order of the forward pass
    edges: tuple[Edge, ...] = field(repr=False)
    result: int = field(repr=False)  # the node of the last line
    latex: str = field(repr=False)  # the text, as it was understood

    def _repr_markdown_(self) -> str:
        """How a notebook shows it."""
        rows = ["| Node | Made from | Value | Gradient |", "|---|---|--:|--:|"]
        for node in self.nodes:
            if node.gradient is not None:
                made = node.latex.replace("|", r"\vert ") if node.inputs else r"\text{given}"
                cells = latex_name(node.name), made, *map(latex_number, (node.value, node.gradient))
                rows.append("".join(f"| ${cell}$ " for cell in cells) + "|")
        return f"$${self.latex}$$\n\n" + "\n".join(rows)


def variables_in(text: str) -> dict[str, float | None]:
    """The variables that `text` needs. One that a line such as `a = 2` sets has that value.

    >>> variables_in("b = 1; h = w x + b; h^2")
    {'w': None, 'x': None, 'b': 1.0}
    """
    lines = parse(text)
    return dict.fromkeys(inputs_of(lines)) | _numbers_and_steps(text, lines)[0]


def graph(text: str, /, **values: float) -> ComputationGraph:
    """Work an expression forward, and its gradient backward.

    >>> graph("(x + y) * z", x=-2, y=5, z=-4)
    ComputationGraph(value=-12.0, gradients={'x': -4.0, 'y': -4.0, 'z': 3.0})
    """
    if not isinstance(text, str):
        raise ValueError('The expression must be text, such as "(x + y) * z".')
    as_given = {plain_name(name): name for name in values}
    lines = parse(text, as_given)
    variables, steps = _numbers_and_steps(text, lines)
    variables |= {plain: Number().check(name, values[name]) for plain, name in as_given.items()}
    tape = Tape(text, steps, list(variables))
    if isinstance(result := tape.results[-1], float):
        raise FormulaError("The result must depend on a variable", text, steps[-1].at)
    with np.errstate(all="ignore"):
        forward = tape.forward([np.float64(value) for value in variables.values()])
        gradients, slopes = tape.backward(forward)

    names = _names(tape, steps, list(variables))
    nodes = [
        Node(name, "variable", latex_name(name), value, float(gradients.get(place, 0)) + 0.0)
        for place, (name, value) in enumerate(variables.items())
    ]
    edges, node_at = [], list(range(len(nodes)))
    for place, (_, operands, token) in enumerate(tape.instructions, tape.first):
        if not np.isfinite(forward[place]):
            raise FormulaError(f"{UNDEFINED}, at these values", text, token.at)
        inputs, symbols = [], []
        for operand in operands:
            if isinstance(operand, float):
                nodes.append(Node(f"{operand:.6g}", "number", latex_number(operand), operand, None))
            inputs.append(len(nodes) - 1 if isinstance(operand, float) else node_at[operand])
            symbols.append(
                nodes[-1].latex if isinstance(operand, float) else latex_name(names[operand])
            )
        gradient = float(gradients.get(place, 0)) + 0.0  # adding 0.0 turns −0.0 into 0.0
        for which, source in enumerate(inputs):
            local = float(slopes[place, which]) + 0.0 if (place, which) in slopes else None
            share = None if local is None else local * gradient + 0.0 if place in gradients else 0.0
            edges.append(Edge(source, len(nodes), local, share))
        latex = typeset_operation(token.word, *map(typeset, symbols)).text
        node_at.append(len(nodes))
        value = float(forward[place]) + 0.0
        nodes.append(Node(names[place], token.word, latex, value, gradient, tuple(inputs)))

    return ComputationGraph(
        nodes[node_at[result]].value,
        {as_given.get(node.name, node.name): node.gradient or 0.0 for node in nodes[: tape.first]},
        tuple(nodes),
        tuple(edges),
        node_at[result],
        lines_as_latex(lines),
    )


def _numbers_and_steps(
    text: str, lines: list[Assignment]
) -> tuple[dict[str, float], list[Assignment]]:
    """A line that only gives a new name a number makes a variable, which has a gradient."""
    numbers, steps, seen = {}, [], set()
    for line in lines:
        used = {token.word for token in line.work if token.kind == "name"}
        if used or line.name in seen or line is lines[-1]:
            steps.append(line)
        else:
            numbers[line.name] = float(Tape(text, [line], ()).results[0])
        seen |= used | {line.name}
    return numbers, steps


def _names(tape: Tape, steps: list[Assignment], variables: list[str]) -> list[str]:
    """A name for each place on the tape, no two alike."""
    typed: dict[int, str] = {}
    for line, place in zip(steps, tape.results, strict=True):
        if isinstance(place, int):
            typed.setdefault(place, line.name)
    names, taken = list(variables), {*variables, *(line.name for line in steps)}
    for place in range(tape.first, tape.first + len(tape.instructions)):
        name = typed.get(place, "n") or "f"
        if not typed.get(place) or name in names:
            spare = chain([name] * (name != "n"), (f"{name}{i}" for i in count(1)))
            name = next(other for other in spare if other not in taken)
        names.append(name)
        taken.add(name)
    return names
