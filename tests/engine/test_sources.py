"""Experiments that share a table share its prepared rows, and nothing else."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

import gd
from gd.experiments.source import Source

CHANGES = [
    {"lr": 0.003},
    {"seed": 1},
    {"validation": 0.5},
    {"validation": 0.5, "seed": 2},
    {"scaling": False, "lr": 1e-4},
    {"l2": 0.3},
    {"features": ("a",)},
    {"target": "b"},
    {"target": "kind"},
]


@pytest.fixture
def table():
    a, b, noise = np.random.default_rng(0).normal(3, 2, (3, 400))
    return pd.DataFrame({"a": a, "b": b, "kind": np.where(noise > 3, "p", "q"), "y": a - b + noise})


@pytest.mark.parametrize(
    ("kind", "own"),
    [(gd.RegressionExperiment, {"degree": 2}), (gd.NetworkExperiment, {"hidden": (3,)})],
)
def test_a_shared_table_gives_the_numbers_of_a_fresh_one(kind, own, table):
    source, first = Source(table), kind(dataset="upload", epochs=5)
    experiments = [first, *(first.changed(**change) for change in [*CHANGES, own]), first]
    fits = [experiment.run(source) for experiment in experiments]
    for experiment, fit in zip(experiments, fits, strict=True):
        fresh = experiment.run(table)
        assert fit.experiment == fresh.experiment
        np.testing.assert_array_equal(fit.run.losses, fresh.run.losses)
    assert fits[1].problem is fits[0].problem


def test_prepared_rows_go_with_the_last_run_that_uses_them(table):
    source = Source(table)
    rows = weakref.ref(gd.RegressionExperiment().prepare(source).problem.encoded)
    gc.collect()
    assert rows() is None


def test_a_plain_table_may_change_between_fits(table):
    before = gd.fit(table, "y", ["a"], "linear")
    table["y"] *= 2
    after = gd.fit(table, "y", ["a"], "linear")
    assert after.coefficients["a"] == pytest.approx(2 * before.coefficients["a"])
