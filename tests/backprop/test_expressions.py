"""An expression's steps, checks and descent, and the layout of both kinds of diagram."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import gd
from gd.charts.backprop import module_drawings
from gd.charts.computation import graph_drawings
from gd.charts.layering import Layering
from gd.experiments.backprop import BackpropExperiment
from gd.experiments.backprop.checks import Corner, check_graph
from gd.experiments.practice import rules
from gd.models.modules import ACTIVATIONS
from gd.objectives.formula.operations import FUNCTIONS, OPERATIONS
from gd.ui.server.jobs import Job
from gd.ui.views.backprop.graph_steps import graph_steps
from gd.ui.views.backprop.scene import backprop_scene

TWO_LAYERS = """a = tanh(w1 x + w2 y + b1); c = tanh(w3 x + w4 y + b2)
o = sigmoid(v1 a + v2 c + b3); L = -(t ln(o) + (1 - t) ln(1 - o))"""


def worked(expression, **settings):
    return BackpropExperiment(part="graph", expression=expression, **settings).prepare()


def random_expression(seed):
    """Named steps that reuse each other, so that paths fork and meet."""
    random, names, lines = np.random.default_rng(seed), list("abcd"), []
    forms = ["{} + {}", "{} - 2 {}", "{} * {}", "tanh({}) * {}", "sin({} + {})", "{} / (2 + {}^2)"]
    for i in range(random.integers(3, 14)):
        lines.append(f"s{i} = " + random.choice(forms).format(names[-1], random.choice(names)))
        names.append(f"s{i}")
    return "; ".join(lines)


def crossings(graph):
    return Layering(len(graph.nodes), [edge[:2] for edge in graph.edges]).crossings()


def assert_nothing_overlaps(drawing):
    left, top, width, height = drawing.window
    for box in drawing.boxes:
        assert left <= box.x - box.width / 2 < box.x + box.width / 2 <= left + width
        assert top <= box.y - box.height / 2 < box.y + box.height / 2 <= top + height
    for a, b in combinations(drawing.boxes, 2):
        gaps = abs(a.x - b.x) - (a.width + b.width) / 2, abs(a.y - b.y) - (a.height + b.height) / 2
        assert max(gaps) > -0.2, (a, b)


def test_every_operation_and_activation_has_a_rule():
    assert rules.RULES.keys() == OPERATIONS.keys()
    assert rules.ACTIVATION_RULES.keys() == {each.label for each in ACTIVATIONS.values()}


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_rule_that_is_shown_is_the_derivative(name):
    operation, (a, b) = OPERATIONS[name], (0.3, 0.7)
    inputs = np.array([a, b][: len(operation.slopes)])
    for which, formula in enumerate(rules.RULES[name].slopes):
        h = 1e-6 * np.eye(len(inputs))[which]
        slope = (operation.value(*inputs + h) - operation.value(*inputs - h)) / 2e-6
        if case := re.search(r"if \} (.*) \\text", formula):
            test = case[1].replace(r"\ge", ">=").replace(r"\le", "<=")
            shown = eval(test, {"a": a, "b": b})
        else:
            shown = gd.graph(f"{formula} + 0 a", a=a, b=b, y=operation.value(*inputs)).value
        assert shown == pytest.approx(slope, abs=1e-7)


def test_shares_are_shown_edge_by_edge_and_summed_where_paths_meet():
    scene = backprop_scene(Job(BackpropExperiment(part="graph", expression="x*x + x", at={"x": 3})))
    changes = [dict(moment.texts) for moment in scene.moments]
    assert changes[1:4] == [{"n1": "9"}, {"f": "12"}, {"∂f": "1"}]
    assert changes[4] == {
        "local 2": "× 1",
        "share 2": "1",
        "∂n1": "1",
        "local 3": "× 1",
        "share 3": "1",
    }
    assert changes[5] == {"local 0": "× 3", "share 0": "3", "local 1": "× 3", "share 1": "3"}
    assert changes[6] == {"∂x": "7"}
    assert "3 + 3 + 1 = 7" in scene.pages[6]
    assert "Finite difference: 7]" in scene.pages[6]


@pytest.mark.parametrize("seed", range(12))
def test_a_random_graph_is_checked_shown_in_full_and_laid_out_clearly(seed):
    result = worked(random_expression(seed), at={"a": 0.4, "b": -0.7, "c": 1.2, "d": 0.9})
    for check in result.checks:
        assert (type(check) is Corner, check.agrees) == (False, True)
        assert check.gradient == pytest.approx(check.estimate, abs=1e-7)
    revealed = [key for step in graph_steps(result) for key in step.reveals]
    for check in result.checks:
        assert revealed.count(check.name) == revealed.count(f"∂{check.name}") == 1
    for blanks in False, True:
        for drawing in graph_drawings(result.graph, blanks):
            assert_nothing_overlaps(drawing)


@pytest.mark.parametrize(
    ("expression", "most"),
    [("(a + b) (c - d / f) + max(g, h)", 0), ("x*x + x", 0), ("x y + y z", 0), (TWO_LAYERS, 3)],
)
def test_few_edges_cross(expression, most):
    assert crossings(worked(expression).graph) <= most


@pytest.mark.parametrize("sizes", [(1, 1), (5, 3, 3, 1), (1, 5, 2), (5, 5, 5, 5, 5), (2, 1, 1, 4)])
@pytest.mark.parametrize("activation", ["leaky_relu", "linear"])
def test_nothing_overlaps_in_a_network(sizes, activation):
    loss = "softmax" if sizes[-1] > 1 else "half"
    shape = {"sizes": sizes, "activation": activation, "output": activation, "loss": loss}
    stages = BackpropExperiment(model="own", **shape).prepare().stages
    for blanks in False, True:
        for drawing in module_drawings(stages, blanks, biases=True):
            assert_nothing_overlaps(drawing)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_gradient_fails_its_check(name):
    graph = gd.graph(f"x + {name}(x{', 1' * (name in ('min', 'max'))})", x=0.4)
    wrong = graph.nodes[0]._replace(gradient=graph.nodes[0].gradient * 1.001)
    checks = check_graph(replace(graph, nodes=(wrong, *graph.nodes[1:])))
    assert [check.name for check in checks if not check.agrees] == ["x"]


@pytest.mark.parametrize(("expression", "x"), [("ln(x)", 1e-9), ("x + 1", 1e-9), ("x^3", 1e9)])
def test_the_step_size_suits_the_value(expression, x):
    check = check_graph(gd.graph(expression, x=x))[-1]
    assert check.estimate == pytest.approx(check.gradient, rel=1e-6)


def test_a_tie_is_a_corner_and_an_infinite_slope_is_not_confirmed():
    tie = check_graph(gd.graph("max(a, b)", a=2, b=2))
    assert [type(check) is Corner for check in tie] == [False, True, True]
    assert not check_graph(gd.graph("sqrt(x)", x=0))[-1].agrees


def test_descent_moves_only_what_is_not_held():
    path = worked("(x - c)^2", at={"x": 5, "c": 1}, held=["c"], rate=0.25, descents=3).path
    assert [[node.value for node in graph.nodes[:2]] for graph in path] == [
        [1 + 4 * 0.5**step, 1] for step in range(4)
    ]


def test_descent_stops_at_the_edge_of_the_domain():
    assert len(worked("ln(x)", at={"x": 1}, rate=0.6, descents=9).path) == 2  # 1, 0.4, then −1.1


@pytest.mark.parametrize("expression", ["ln(x)", "sqrt(z) + y", "asin(p) ln(1 - q)"])
def test_values_left_open_are_chosen_where_the_expression_is_defined(expression):
    assert np.isfinite(worked(expression).graph.value)


@pytest.mark.parametrize("h", [12, 15, 20])
def test_a_confident_neuron_passes_its_check(h):
    graph = gd.graph("p = sigmoid(h); L = -ln(1 - p)", h=h)
    [p] = [check for check in check_graph(graph) if check.name == "p"]
    assert p.agrees and p.estimate == pytest.approx(p.gradient, rel=1e-3)


def test_max_and_min_take_more_than_two_values():
    graph = gd.graph("2 max(a, b, c, 0) - min(a, b, c)", a=1, b=5, c=-3)
    assert (graph.value, graph.gradients) == (13, {"a": 0, "b": 2, "c": -1})
    assert gd.graph("max(a, b, c)", a=1, b=2, c=2).gradients == {"a": 0, "b": 1, "c": 0}
