"""Both passes as questions: each is one step from numbers that the student already has."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from gd.arrays import Array
from gd.experiments.backprop.experiment import Backprop, WorkedExpression
from gd.experiments.backprop.passes import ModuleCall, Quantity, softmax_of
from gd.experiments.practice import rules
from gd.experiments.practice.marking import Exercise, Numbers, Question
from gd.experiments.practice.rules import factor, symbol
from gd.models.losses import Loss, softmax
from gd.models.modules import Activation
from gd.objectives.formula.graph import ComputationGraph
from gd.objectives.formula.operations import OPERATIONS


def exercise_of(result: Backprop | WorkedExpression) -> Exercise:
    return _on_network(result) if isinstance(result, Backprop) else _on_graph(result.graph)


def _hint(words: str, left: str, right: str) -> str:
    return f"{words}\n\n${left} = {right}$"


def _on_graph(graph: ComputationGraph) -> Exercise:
    given = {node.name: node.value for node in graph.nodes if node.operation == "variable"}
    given[f"∂{graph.nodes[graph.result].name}"] = 1.0
    forward, backward = [], list[Question]()
    for place, node in enumerate(graph.nodes):
        if node.inputs:
            left = rules.node_symbol(graph, place)
            hint = _hint("Work it out from the values that lead to it.", left, node.latex)
            forward.append(Question(node.name, partial(_node_value, graph, place), hint))
        if node.gradient is None or place == graph.result:
            continue
        if math.isfinite(node.gradient):
            work = partial(_node_gradient, graph, place)
            backward.insert(0, Question(f"∂{node.name}", work, _gradient_hint(graph, place)))
        else:
            given[f"∂{node.name}"] = node.gradient
    return Exercise(given, forward + backward)


def _arguments(graph: ComputationGraph, place: int, known: Numbers) -> Array:
    inputs = [graph.nodes[i] for i in graph.nodes[place].inputs]
    return np.array([node.value if node.gradient is None else known[node.name] for node in inputs])


def _node_value(graph: ComputationGraph, place: int, known: Numbers) -> float:
    return OPERATIONS[graph.nodes[place].operation].value(*_arguments(graph, place, known))


def _node_gradient(graph: ComputationGraph, place: int, known: Numbers) -> float:
    gradient = 0.0
    for edge in rules.edges_from(graph, place):
        target = graph.edges[edge].target
        node, which = graph.nodes[target], rules.edges_into(graph, target).index(edge)
        slope = OPERATIONS[node.operation].slopes[which]
        if above := known[f"∂{node.name}"]:
            gradient += above * slope(
                *_arguments(graph, target, known), np.float64(known[node.name])
            )
    return gradient


def _gradient_hint(graph: ComputationGraph, place: int) -> str:
    edges = rules.edges_from(graph, place)
    if not edges:
        return "Does the result depend on it at all?"
    targets = [graph.edges[edge].target for edge in edges]
    words = dict.fromkeys(rules.RULES[graph.nodes[target].operation].words for target in targets)
    shares = [
        rf"{factor(rules.local_latex(graph, edge))} \cdot {rules.derivative(graph, target)}"
        for edge, target in zip(edges, targets, strict=True)
    ]
    said = " ".join([*words, *[rules.SUM_RULE] * (len(edges) > 1)])
    return _hint(said, rules.derivative(graph, place), " + ".join(shares))


def _on_network(result: Backprop) -> Exercise:
    stages = result.stages
    handed = [stages[0].input, *(own for stage in stages for own in stage.parameters)]
    given = {name: v for q in handed for name, v in zip(q.entries(), q.value.flat, strict=True)}
    forward, backward = list[Question](), list[Question]()
    for stage in stages:
        if isinstance(stage.module, Loss):
            asked = list(_loss(stage, stage.module, result))
        elif isinstance(stage.module, Activation):
            asked = list(_activation(stage, stage.module))
        else:
            asked = list(_linear(stage))
        forward += [question for question in asked if question.key[0] != "∂"]
        backward[:0] = [question for question in asked if question.key[0] == "∂"]
    return Exercise(given | {"∂L": 1.0}, forward + backward)


def _column(quantity: Quantity, known: Numbers, sign: str = "") -> Array:
    return np.array([[known[sign + name]] for name in quantity.entries()])


def _products(pairs: Sequence[tuple[str, str]], known: Numbers, plus: str = "") -> float:
    return sum(known[a] * known[b] for a, b in pairs) + (known[plus] if plus else 0)


def _sum(key: str, words: str, pairs: Sequence[tuple[str, str]], plus: str = "") -> Question:
    terms = [rf"{symbol(a)} \cdot {symbol(b)}" for a, b in pairs] + [symbol(plus)] * bool(plus)
    hint = _hint(words, symbol(key), " + ".join(terms))
    return Question(key, partial(_products, pairs, plus=plus), hint)


def _linear(stage: ModuleCall) -> Iterator[Question]:
    _, _, x, h, (weights, bias) = stage
    for i, output in enumerate(h.entries()):
        pairs = [(weights.entry(i, j), name) for j, name in enumerate(x.entries())]
        yield _sum(output, "Weigh each input, add them up, and add the bias.", pairs, bias.entry(i))
        for weight, name in pairs:
            words = "A weight's gradient is the gradient at its end, times the value at its start."
            yield _sum(f"∂{weight}", words, [(f"∂{output}", name)])
    for j, name in enumerate(x.entries()):
        pairs = [(weights.entry(i, j), f"∂{output}") for i, output in enumerate(h.entries())]
        yield _sum(f"∂{name}", "Each gradient comes back through its weight, and they add.", pairs)


def _activation(stage: ModuleCall, module: Activation) -> Iterator[Question]:
    formula, rule = rules.ACTIVATION_RULES[module.label]
    for h, z in zip(stage.input.entries(), stage.output.entries(), strict=True):

        def value(known: Numbers, h: str = h) -> float:
            return module.value(np.array([known[h]], float)).item()

        def gradient(known: Numbers, h: str = h, z: str = z) -> float:
            slope = module.slope(np.array([known[h]], float), np.array([known[z]], float))
            return known[f"∂{z}"] * slope.item()

        yield Question(
            z, value, _hint("Apply the activation.", symbol(z), formula.format(symbol(h)))
        )
        slope = factor(rules.slope_latex(rule.slopes[0], [symbol(h)], symbol(z)))
        hint = _hint(rule.words, symbol(f"∂{h}"), rf"{slope} \cdot {symbol(f'∂{z}')}")
        yield Question(f"∂{h}", gradient, hint)


def _loss(stage: ModuleCall, loss: Loss, result: Backprop) -> Iterator[Question]:
    z, y, names = stage.input, result.model.data.y.T, stage.input.entries()
    if chances := softmax_of(stage):
        yield from _cross_entropy(z, chances, y[:, 0])
        return
    formula, derivative = rules.LOSS_RULES[result.experiment.loss]
    targets = Quantity("y", y, y).entries()
    letters = [{"z": symbol(a), "y": b, "g": "g"} for a, b in zip(names, targets, strict=True)]
    total = " + ".join(rules.filled_in(formula, **each) for each in letters)
    hint = _hint("Score the output.", "L", total)
    yield Question("L", lambda known: loss.each(_column(z, known), y).item(), hint)
    for i, name in enumerate(names):

        def gradient(known: Numbers, i: int = i) -> float:
            return loss.gradient(_column(z, known), y).item(i)

        slope = rules.filled_in(derivative, **letters[i])
        yield Question(
            f"∂{name}", gradient, _hint("The loss's own slope.", symbol(f"∂{name}"), slope)
        )


def _cross_entropy(z: Quantity, chances: Quantity, y: Array) -> Iterator[Question]:
    total = " + ".join(f"e^{{{symbol(name)}}}" for name in z.entries())
    for i, (name, p) in enumerate(zip(z.entries(), chances.entries(), strict=True)):

        def chance(known: Numbers, i: int = i) -> float:
            return softmax(_column(z, known)).item(i)

        def gradient(known: Numbers, i: int = i, p: str = p) -> float:
            return known[p] - y[i]

        share = rf"\dfrac{{e^{{{symbol(name)}}}}}{{{total}}}"
        yield Question(p, chance, _hint("Softmax: its share of the exponentials.", p, share))
        words = "Probability minus target, which is 1 for the right class and 0 for the others."
        yield Question(f"∂{name}", gradient, _hint(words, symbol(f"∂{name}"), f"{p} - y[{i + 1}]"))
    right = chances.entry(int(y.argmax()))
    hint = _hint("Cross-entropy looks at the right class alone.", "L", rf"-\ln {right}")
    yield Question("L", lambda known: -np.log(known[right]), hint)
