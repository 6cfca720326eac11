"""gd.graph, against worked examples and PyTorch. See fixtures/make_graph_reference.py."""

import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.objectives.formula import FormulaError
from gd.objectives.formula.graph import variables_in
from gd.objectives.formula.parser import parse
from gd.objectives.formula.writing import as_latex, as_numpy

CASES = json.loads((Path(__file__).parents[1] / "fixtures/graph_reference.json").read_text())[
    "cases"
]


def test_random_expressions_match_pytorch():
    for case in CASES:
        graph = gd.graph(case["text"], **case["values"])
        found = [graph.value, *(graph.gradients[name] for name in case["values"])]
        assert found == pytest.approx([case["value"], *case["gradients"]], 1e-10, 1e-12), case


def test_a_gradient_is_the_sum_of_the_shares_that_come_back():
    for case in CASES:
        graph = gd.graph(case["text"], **case["values"])
        names = [node.name for node in graph.nodes if node.operation != "number"]
        assert len(set(names)) == len(names)
        for i, node in enumerate(graph.nodes):
            assert node.inputs == tuple(edge.source for edge in graph.edges if edge.target == i)
            if node.operation != "number" and i != graph.result:
                shares = [edge.share for edge in graph.edges if edge.source == i]
                assert node.gradient == pytest.approx(sum(shares), nan_ok=True)


def test_lines_written_as_numpy_give_the_same_value():
    for case in CASES:
        known = case["values"] | {"np": np}
        for line in parse(case["text"]):
            known[line.name] = eval(as_numpy(line), known)
        assert known["L"] == pytest.approx(case["value"])


def test_paths_that_meet():
    graph = gd.graph("x*x + x", x=3)
    assert [(n.name, n.operation, n.latex, n.value, n.gradient) for n in graph.nodes] == [
        ("x", "variable", "x", 3, 7),
        ("n1", "*", r"x\,x", 9, 1),
        ("f", "+", "n_{1} + x", 12, 1),
    ]
    assert graph.edges == ((0, 1, 3, 3), (0, 1, 3, 3), (1, 2, 1, 1), (0, 2, 1, 1))


@pytest.mark.parametrize(
    ("text", "values", "value", "gradients"),
    [
        ("a = 2; b = -3\ne = a*b  # a product\nd = e + 10\nd", {}, 4, {"a": -3, "b": 2}),
        ("a = 2; a^2", {"a": 5}, 25, {"a": 10}),
        (
            "h = wx + b\nL = (σ(h) - 1)²",
            {"w": 1, "x": 2, "b": -2},
            0.25,
            {"w": -0.5, "x": -0.25, "b": -0.25},
        ),
        ("ReLU(x) + np.log2(X)", {"x": -1, "X": 2}, 1, {"x": 0, "X": 0.5 / math.log(2)}),
        ("x = x x; x *= x + 1", {"x": 2}, 20, {"x": 36}),
        ("h = x +\n 1\n + x\n-h", {"x": 2}, -5, {"x": -2}),
        ("θ text", {"θ": 2, "text": 3, "unused": 1}, 6, {"θ": 3, "text": 2, "unused": 0}),
        ("x^y", {"x": 0, "y": 2}, 0, {"x": 0, "y": 0}),
        ("x", {"x": 4}, 4, {"x": 1}),
    ],
)
def test_steps_as_people_write_them(text, values, value, gradients):
    graph = gd.graph(text, **values)
    assert graph.value == pytest.approx(value)
    assert graph.gradients == pytest.approx(gradients)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x + y", "cannot read 'y'"),
        ("h = x\nln(h - 2)", r"undefined.*line 2, character 1"),
        ("x + 1; x", "Give this step a name"),
        ("h = (x\nk = h", "never closed"),
        ("h = x +\nk = h", "line ends early"),
        ("sin = x", "is a function"),
        ("2 + 2", "must depend on a variable"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(FormulaError, match=cause) as caught:
        gd.graph(text, x=1)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("e^2x", r"{e}^2\,x"),
        ("(a + b)/(2c) - (d - 1)", r"\frac{a + b}{2\,c} - \left(d - 1\right)"),
        ("x*2 * -y", r"x \cdot 2 \cdot \left(-y\right)"),
        ("(-x)^(t+1) + 1e-8", r"{\left(-x\right)}^{t + 1} + 10^{-8}"),
    ],
)
def test_latex_shows_how_the_text_was_read(text, latex):
    assert as_latex(parse(text)[0]) == latex


PIECES = [*"xyhEe+-*/^()|,.20;=\n #²ᵗθσ_", "h =", "sin(", "max(", "relu", "1e9", "np.", "-=", "m̂"]


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20))
def test_any_text_is_a_graph_or_a_clear_refusal(text):
    try:
        graph = gd.graph(text, **dict.fromkeys(variables_in(text), 0.5))
    except FormulaError as error:
        assert 0 <= error.position <= len(text)
    else:
        assert math.isfinite(graph.value)
        assert graph.latex.count("{") == graph.latex.count("}")


def test_a_notebook_shows_each_node_in_a_table():
    rows = gd.graph("|x| y", x=-2, y=3)._repr_markdown_().splitlines()[2:]
    assert [row.count("|") for row in rows] == [5] * 6
    assert rows[2] == r"| $x$ | $\text{given}$ | $-2$ | $-3$ |"


def test_an_exponent_may_have_the_minus_sign_that_the_page_prints():
    assert gd.graph("x * 2e−3", x=1).value == 0.002
