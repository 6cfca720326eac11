"""Each step of the two passes through an expression's graph, in symbols and in numbers."""

from gd.charts.computation import plain_name
from gd.charts.flow import short
from gd.experiments.backprop.checks import Check, Corner
from gd.experiments.backprop.experiment import WorkedExpression
from gd.experiments.expression_graph import descent_step
from gd.experiments.practice import rules
from gd.experiments.practice.rules import derivative, factor, node_symbol, number
from gd.objectives.formula.graph import ComputationGraph
from gd.objectives.formula.writing import typeset, typeset_operation
from gd.ui.views.backprop.steps import PassStep, maths
from gd.ui.widgets.show import plain


def graph_steps(result: WorkedExpression) -> list[PassStep]:
    graph, checks = result.graph, {check.name: check for check in result.checks}
    variables = [i for i, node in enumerate(graph.nodes) if node.operation == "variable"]
    worked = [i for i, node in enumerate(graph.nodes) if node.inputs]
    values = [maths(node_symbol(graph, i), number(graph.nodes[i].value)) for i in variables]
    names = [graph.nodes[i].name for i in variables]
    steps = [PassStep(False, "The variables", [", ".join(values)], names, _boxes(variables))]
    steps += [_forward(graph, place) for place in worked]
    steps.append(_first_gradient(graph))
    for place in reversed(worked):
        steps.append(_backward(graph, place, checks))
        for source in dict.fromkeys(graph.nodes[place].inputs):
            edges = rules.edges_from(graph, source)
            is_complete = graph.edges[edges[0]].target == place
            if len(edges) > 1 and is_complete and source != graph.result:
                steps.append(_sum(graph, source, checks))
    return [*steps, _descent(result, variables)]


def _boxes(places: list[int]) -> list[str]:
    return [f"node {place}" for place in places]


def _name(graph: ComputationGraph, place: int) -> str:
    return plain(plain_name(graph.nodes[place]))


def _checked(check: Check) -> str:
    if isinstance(check, Corner):
        return ":gray[A corner: the slopes to its left and right differ.]"
    if not check.agrees:
        return f":gray[A finite difference cannot confirm this: it gives {short(check.estimate)}.]"
    return f":green[✓] :gray[Finite difference: {short(check.estimate, '.6g')}]"


def _forward(graph: ComputationGraph, place: int) -> PassStep:
    node = graph.nodes[place]
    inputs = [typeset(number(graph.nodes[i].value)) for i in node.inputs]
    working = typeset_operation(node.operation, *inputs).text
    line = maths(node_symbol(graph, place), node.latex, working, number(node.value))
    lit = [*_boxes([place]), *(f"edge {i}" for i in rules.edges_into(graph, place))]
    return PassStep(False, f"Work out {_name(graph, place)}", [line], [node.name], lit)


def _first_gradient(graph: ComputationGraph) -> PassStep:
    unused = [i for i in range(len(graph.nodes)) if not rules.edges_from(graph, i)]
    lines = [
        "The result changes with itself, one for one.",
        maths(derivative(graph, graph.result), "1"),
    ]
    lines += ["What it does not depend on has the gradient 0."] * (unused != [graph.result])
    reveals = [f"∂{graph.nodes[i].name}" for i in sorted({graph.result, *unused})]
    return PassStep(True, "The first gradient", lines, reveals, _boxes([graph.result]))


def _backward(graph: ComputationGraph, place: int, checks: dict[str, Check]) -> PassStep:
    node = graph.nodes[place]
    lines, reveals, lit = [rules.RULES[node.operation].words], [], _boxes([place])
    for i in rules.edges_into(graph, place):
        source, _, local, share = graph.edges[i]
        if local is None or share is None:
            continue
        is_only_path = len(rules.edges_from(graph, source)) == 1
        slope = rules.local_latex(graph, i)
        product = rf"{{{factor(number(local))} \cdot {factor(number(node.gradient or 0))}}}"
        chain = rf"{factor(slope)} \cdot {derivative(graph, place)}"
        name = graph.nodes[source].name
        if is_only_path:
            lines += [maths(derivative(graph, source), chain, product, number(share))]
            lines += [_checked(checks[name])]
        else:
            path = rf"\text{{One path to }} {node_symbol(graph, source)}\text{{: }} {chain}"
            lines += [maths(path, product, number(share))]
        reveals += [f"local {i}", f"share {i}", *[f"∂{name}"] * is_only_path]
        lit.append(f"edge {i}")
    return PassStep(True, f"Through {_name(graph, place)}", lines, reveals, lit)


def _sum(graph: ComputationGraph, place: int, checks: dict[str, Check]) -> PassStep:
    node, edges = graph.nodes[place], rules.edges_from(graph, place)
    shares = " + ".join(factor(number(graph.edges[i].share or 0)) for i in edges)
    total = maths(derivative(graph, place), shares, number(node.gradient or 0))
    lines = [rules.SUM_RULE, total, _checked(checks[node.name])]
    lit = [*_boxes([place]), *(f"edge {i}" for i in edges)]
    return PassStep(True, f"Paths meet at {_name(graph, place)}", lines, [f"∂{node.name}"], lit)


def _descent(result: WorkedExpression, variables: list[int]) -> PassStep:
    graph, experiment = result.graph, result.experiment
    after = descent_step(graph, experiment.rate, experiment.held)
    moving = [i for i in variables if graph.nodes[i].name not in experiment.held]
    lines = ["Each variable would move against its gradient." if moving else "All are held still."]
    for place in moving:
        node = graph.nodes[place]
        move = rf"{number(experiment.rate)} \cdot {factor(number(node.gradient or 0))}"
        update = rf"{node_symbol(graph, place)} \leftarrow {number(node.value)} - {move}"
        lines.append(maths(update, number(after[node.name])))
    return PassStep(True, "Ready for a descent step", lines, lit=_boxes(moving))
