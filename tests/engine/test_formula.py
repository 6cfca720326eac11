import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gd
from gd.objectives.differences import estimate_gradient
from gd.objectives.formula import Formula, FormulaError
from gd.objectives.formula.operations import FUNCTIONS

X, Y = 0.7, -0.4
POINT = np.array([X, Y])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 + 10y^2", X**2 + 10 * Y**2),
        ("sin(x)*cos(y)", math.sin(X) * math.cos(Y)),
        ("f(x, y) = X² − 3·xy", X**2 - 3 * X * Y),
        ("z = -x**2", -(X**2)),
        ("2^x^2", 2 ** (X**2)),
        ("e^-x y", math.exp(-X) * Y),
        ("2(x+1)[y-1]", 2 * (X + 1) * (Y - 1)),
        ("1e-2x + .5pi", 0.01 * X + math.pi / 2),
        ("2exp(x)", 2 * math.exp(X)),
        ("|x - |y|| + 2|y|", abs(X - abs(Y)) + 2 * abs(Y)),
        ("x - y - 1", X - Y - 1),
        ("x/2/y", X / 2 / Y),
        ("y^3 + x⁻¹", Y**3 + 1 / X),
        ("max(x, y)min(x,y)", X * Y),
        ("x^y", X**Y),
        ("r = x^2 + y^2; sin(r)/r", math.sin(X**2 + Y**2) / (X**2 + Y**2)),
        ("x\n-y", X - Y),
    ],
)
def test_maths_as_people_write_it(text, value):
    formula = Formula(text)
    assert formula.loss(POINT) == pytest.approx(value)
    assert formula.gradient(POINT) == pytest.approx(
        estimate_gradient(formula.loss, POINT), abs=1e-8
    )


@pytest.mark.parametrize("name", [name for name, it in FUNCTIONS.items() if len(it.slopes) == 1])
def test_each_functions_derivative(name):
    formula = Formula(f"{name}(x + y^2/2)")
    assert formula.gradient(POINT) == pytest.approx(
        estimate_gradient(formula.loss, POINT), abs=1e-8
    )


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("x + * y", 4, "did not expect"),
        ("x +", 3, "ends early"),
        ("", 0, "ends early"),
        ("sin(x", 3, "never closed"),
        ("x)", 1, "never opened"),
        ("x2", 1, "before this number"),
        ("sin x", 4, "needs brackets"),
        ("x + q", 4, "The names are"),
        ("__import__('os')", 0, "cannot read"),
        ("9^9^9^9", 3, "too large"),
        ("x + 1/0", 5, "undefined"),
        ("3", 0, "must use x or y"),
        ("(" * 1000 + "x" + ")" * 1000, 500, "500 characters"),
        ("(" * 100 + "x" + ")" * 100, 40, "nested"),
        ("-" * 400 + "x", 40, "nested"),
    ],
)
def test_a_mistake_is_pointed_at(text, position, cause):
    with pytest.raises(FormulaError, match=cause) as caught:
        Formula(text)
    assert caught.value.position == position


@given(
    st.lists(st.sampled_from([*"xy+-*/^()|,.29e ²", "sin(", "ln(", "max("]), max_size=12).map(
        "".join
    )
)
def test_any_text_is_a_formula_or_a_clear_refusal(text):
    try:
        formula = Formula(text)
    except FormulaError as error:
        assert 0 <= error.position <= len(text)
    else:
        assert formula.gradient(np.ones((3, 2))).shape == (3, 2)


def test_the_longest_formula_works():
    assert Formula("x" * 500).gradient(np.ones(2)).tolist() == [500, 0]


def test_a_surface_with_holes_starts_where_it_is_defined():
    race = gd.SurfaceExperiment(surface="formula", formula="x - ln(x) + y^2").run()
    assert np.isnan(race.terrain.surface.heights(10)[:, :5]).all()
    assert race.run.theta == pytest.approx([1, 0], abs=1e-5)


@pytest.mark.parametrize("opening", ["(", "abs(", "-(", "1^("])
def test_forty_brackets_deep_is_the_limit(opening):
    assert np.isfinite(Formula(opening * 40 + "x" + ")" * 40).loss(POINT))
    with pytest.raises(FormulaError, match="nested 40 deep"):
        Formula(opening * 41 + "x" + ")" * 41)
