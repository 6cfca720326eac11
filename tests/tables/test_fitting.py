"""`gd.fit` on the tables and arrays that programs really pass."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import gd
from gd.experiments.source import Source
from gd.tables import MAX_ROWS


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("model", [None, "mlp"])
@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("mark", [52, 61, 68, 75, 90], "regression"),
        ("price", [199, 250, 320, 250, 410, 560], "regression"),
        ("stars", [1, 2, 3, 4, 5] * 6, "regression"),
        ("class", [0, 1, 2] * 10, "classification"),
        ("class", [3, 5, 6, 9] * 10, "classification"),
        ("paid", [0, 1] * 5, "classification"),
    ],
)
def test_one_rule_for_number_or_class(name, values, task, model, random):
    fit = gd.fit({"x": random.random(len(values)), name: values}, name, model=model, epochs=2)
    assert fit.task == task
    if len(values) > 9:
        assert any(f"{name!r} is taken as" in note for note in fit.notes)


@pytest.mark.parametrize("size", [1, 100, 1e5])
def test_round_off_is_no_feature(size, random):
    a = size * random.random(50)
    fit = gd.fit({"a": a, "noise": (a + 0.3) - a, "y": 2 * a + 1}, "y", ["a", "noise"])
    assert list(fit.coefficients) == ["a"]


def test_a_given_x_is_used_whole(random):
    x = random.normal(size=(900, 300))
    fit = gd.fit(x, 3 * x[:, 249])
    assert (len(fit.coefficients), fit.coefficients["col250"]) == (300, pytest.approx(3))
    x = np.arange(60)
    found = gd.fit(np.c_[x, x**2], 1 + 2 * x + 0.5 * x**2).coefficients
    assert found == pytest.approx({"col1": 2, "col2": 0.5})


def test_a_target_taken_from_the_table_is_not_also_a_feature():
    table = pd.DataFrame({"x": [1, 2, 4], "price": [3, 5, 9]})
    assert gd.fit(table, table["price"]).equation == "price = 1 + 2 × x"


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pa.table, pd.DataFrame])
def test_any_librarys_table_goes_by_name(make):
    columns = {"a": [1.0, 2, 3, 5], "b": [4.0, 1, 7, 2], "kind": list("pqpq")}
    y = [2 * a - 3 * b for a, b in zip(columns["a"], columns["b"], strict=True)]
    fit = gd.fit(make(columns | {"y": y}), "y", ["a", "b"])
    assert fit.predict(make({"b": [1.0], "a": [10.0]})) == pytest.approx([17])
    assert list(gd.fit(make(columns), pl.Series(y)).coefficients) == ["a", "b", "kind=q"]


def test_an_array_must_have_the_width_of_the_fit(random):
    x = random.normal(size=(30, 3))
    x[:, 1] = 7  # left out, and yet a column of the array
    y = x[:, 0] - x[:, 2]
    fit = gd.fit(x, y)
    assert fit.predict(x) == pytest.approx(y)
    assert fit.predict(x[0]) == pytest.approx(y[:1])
    with pytest.raises(ValueError, match="has 4 columns"):
        fit.predict(np.c_[x, y])
    assert gd.fit(np.c_[x, y], "col4").predict(np.c_[x, y]) == pytest.approx(y)
    named = gd.fit({"a": x[:, 0], "b": x[:, 2], "y": y}, "y")
    assert named.predict([[5, 2]]) == pytest.approx([3])


def test_names_in_several_rows_and_sparse_arrays(random):
    x = random.normal(size=(30, 2))
    y = x @ [2, -1]
    names = pd.MultiIndex.from_tuples([("in", "a"), ("in", "b"), ("out", "y")])
    table = pd.DataFrame(np.c_[x, y], columns=names)
    for fit in (
        gd.fit(table, ("out", "y")),
        gd.fit(table, ("out", "y"), [("in", "a"), ("in", "b")]),
        gd.fit(table.iloc[:, :2], table["out"]),
    ):
        assert fit.predict(table) == pytest.approx(y)
    sparse = scipy.sparse.csr_matrix(x)
    assert gd.fit(sparse, y).predict(sparse) == pytest.approx(y)


def test_limits_protect_a_server_and_do_not_bind_python(tmp_path):
    x = np.arange(MAX_ROWS + 1) % 7
    table = pd.DataFrame({"x": x, "y": 2 * x + 0.5})
    assert gd.fit(table, "y").rows == MAX_ROWS + 1
    (tmp_path / "long.csv").write_text("x,y\n" + "1,2.5\n2,4.5\n" * (MAX_ROWS // 2 + 1))
    assert gd.fit(tmp_path / "long.csv", "y").coefficients == pytest.approx({"x": 2})
    with pytest.raises(ValueError, match="200,000"):
        gd.RegressionExperiment().prepare(Source(table))


def test_a_column_of_names_is_refused_before_it_takes_rows_squared_of_memory():
    with pytest.raises(ValueError, match="'who' holds identifiers"):
        gd.fit({"who": [f"n{i}" for i in range(5000)]}, np.arange(5000.0))


@pytest.mark.parametrize("model", ["linear", "mlp"])
@pytest.mark.parametrize("optimizer", [gd.SGD(0.05), gd.SGD(0.02, momentum=0.5), gd.LBFGS()])
def test_the_experiment_describes_the_run_that_was_made(optimizer, model):
    table = gd.datasets.load("plane", size=50)
    fit = gd.fit(table, "y", model=model, optimizer=optimizer, epochs=5)
    assert fit.experiment.build_optimizer() == optimizer
    np.testing.assert_array_equal(fit.experiment.run(table).run.theta, fit.run.theta)


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.fixture
def categories(random):
    columns = {name: pd.Categorical(random.integers(48, size=30_000)) for name in "abcd"}
    return pd.DataFrame(columns).assign(y=random.normal(size=30_000))


@pytest.mark.parametrize("settings", [{}, {"validation": 0.25}, {"model": "mlp", "hidden": [4]}])
def test_a_fit_peaks_at_14_bytes_an_encoded_cell(categories, settings):
    peak = peak_of(lambda: gd.fit(categories, "y", epochs=1, **settings))
    assert peak < 14 * len(categories) * 4 * 47


def test_too_large_a_fit_is_refused_before_its_rows_are_made(categories):
    def refuse(nbytes, advice):
        raise ValueError(f"{nbytes} is too much")

    def prepare():
        with pytest.raises(ValueError, match=r"^\d{8} is too much"):
            gd.RegressionExperiment().prepare(source)

    source = Source(categories)
    source.reserve = refuse
    assert peak_of(prepare) < len(categories) * 4 * 47
