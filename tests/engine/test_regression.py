"""Descent ends where the closed form says, in the table's own units."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gd
from gd.optimizers import OPTIMIZERS


def least_squares(x, y):
    mean, spread = x.mean(axis=0), x.std(axis=0)
    slopes = np.linalg.lstsq((x - mean) / spread, y - y.mean())[0] / spread
    return [y.mean() - mean @ slopes, *slopes]


def found(fit):
    return [fit.intercept, *fit.coefficients.values()]


def test_penguins_match_least_squares_by_default():
    table = gd.datasets.load("penguins")[["flipper_length_mm", "body_mass_g"]].dropna().to_numpy()
    fit = gd.RegressionExperiment().run()
    assert (fit.rows, fit.run.status, fit.experiment.optimizer) == (342, "converged", "sgd")
    assert found(fit) == pytest.approx(least_squares(table[:, :1], table[:, 1]), rel=1e-7)
    assert fit.run.losses[-1] == pytest.approx(
        np.mean((fit.predictions().eval("actual - predicted")) ** 2) / 2
    )


@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(0, 4), st.sampled_from([30, 2000]))
def test_any_units_and_any_collinearity(seed, columns, closeness, rows):
    random = np.random.default_rng(seed)
    z = random.normal(size=(rows, 1)) + 0.1**closeness * random.normal(size=(rows, columns))
    x = (z + random.normal(0, 100, columns)) * 10.0 ** random.integers(-6, 7, columns)
    y = (z @ random.normal(size=columns) + random.normal(size=rows)) * 10.0 ** random.integers(
        -6, 7
    )
    fit = gd.fit(x, y, [f"col{i + 1}" for i in range(columns)], model="linear")
    assert found(fit) == pytest.approx(least_squares(x, y), rel=1e-5, abs=0)
    assert fit.run.status == "converged"


def test_many_nearly_dependent_columns():
    random = np.random.default_rng(0)
    x = (
        random.normal(size=(600, 120))
        * np.logspace(0, -3, 120)
        @ np.linalg.qr(random.normal(size=(120, 120)))[0]
    )
    y = x @ random.normal(size=120) + random.normal(size=600)
    assert found(gd.fit(x, y, model="linear")) == pytest.approx(least_squares(x, y), rel=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
def test_classes_meet_the_likelihood_equations(classes):
    random = np.random.default_rng(classes)
    x = random.normal(size=(500, 2))
    labels = (x @ random.normal(size=(2, classes)) + random.gumbel(size=(500, classes))).argmax(1)
    table = pd.DataFrame(
        {"a": 1e4 * x[:, 0] + 7, "b": 1e-3 * x[:, 1], "kind": np.array(list("wxyz"))[labels]}
    )
    fit = gd.fit(table, "kind", model="logistic")
    errors = fit.predict_probabilities(table).to_numpy() - np.eye(classes)[labels]
    assert np.abs(np.c_[np.ones(500), x].T @ errors / 500).max() < 1e-8
    if classes == 2:
        odds = np.exp(fit.intercept + table[["a", "b"]] @ pd.Series(fit.coefficients))
        assert (odds / (1 + odds)).to_numpy() == pytest.approx(
            fit.predict_probabilities(table)["x"].to_numpy()
        )


@pytest.mark.parametrize("degree", [2, 5])
def test_polynomial_coefficients_are_for_raw_powers(degree):
    x, y = gd.datasets.load("outliers").to_numpy().T
    fit = gd.RegressionExperiment(dataset="outliers", degree=degree).run()
    assert found(fit) == pytest.approx(np.polyfit(x, y, degree)[::-1], rel=1e-5)


def test_polynomials_in_two_features_have_products():
    random = np.random.default_rng(0)
    a, b = random.normal(3, 1, (2, 50))
    fit = gd.fit({"a": a, "b": b, "y": 1 + 2 * a * b - b**2}, "y", degree=2)
    assert fit.coefficients == pytest.approx(
        {"a": 0, "b": 0, "a²": 0, "a·b": 2, "b²": -1}, abs=1e-6
    )


def test_l2_is_ridge_regression_on_standardised_features():
    x, y = gd.datasets.load("line").to_numpy().T
    fit = gd.RegressionExperiment(dataset="line", l2=0.5).run()
    assert fit.coefficients["x"] == pytest.approx(np.polyfit(x, y, 1)[0] / 1.5)
    assert fit.run.theta == pytest.approx(fit.objective.optimum, abs=1e-8)


@pytest.mark.parametrize("key", [key for key in OPTIMIZERS if key != "muon"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"dataset": "moons"}, {"dataset": "line20", "scaling": False}, {"batch_size": 8}],
)
def test_no_optimizer_is_left_on_a_hopeless_rate(key, settings):
    fit = gd.RegressionExperiment(optimizer=key, **settings).run()
    first, last, best = (
        fit.objective.loss(t) for t in (fit.run.plan.start, fit.run.theta, fit.objective.optimum)
    )
    assert last - best < 0.03 * (first - best)


def test_predict_takes_a_new_table_and_answers_in_its_units_or_labels():
    table = pd.DataFrame(
        {"size": [1, 2, 3, 4, 5, 6], "kind": list("ababab"), "price": [3, 15, 7, 19, 11, 23]}
    )
    fit = gd.fit(table, "price", ["size", "kind"], model="linear")
    new = pd.DataFrame({"kind": ["b", "a"], "size": [10, None]})
    assert fit.coefficients == pytest.approx({"size": 2, "kind=b": 10})
    assert fit.predict(new) == pytest.approx([31, np.nan], nan_ok=True)
    kinds = gd.fit(table, "kind", ["size", "price"], model="logistic")
    assert kinds.predict({"size": [1, 1, None], "price": [3, 13, 1]}).tolist() == ["a", "b", None]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "forest"}, "model must be"),
        ({"target": "mass"}, "mass"),
        ({"target": "species", "model": "linear"}, "holds text"),
        ({"epoch": 3}, "Did you mean epochs"),
        ({"epochs": 10**9}, "epochs"),
        ({"optimizer": 3}, "optimizer"),
        ({"target": [1, 2]}, "one value for each"),
        ({"model": "mlp", "hidden": [500]}, "1 to 128"),
        ({"model": "mlp", "hidden": [2] * 11}, "at most 10"),
    ],
)
def test_bad_input_names_its_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        gd.fit(gd.datasets.load("penguins"), **{"target": "body_mass_g"} | settings)
