"""The ways in which gradient descent commonly goes wrong for people, each tested as a kind."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import gd
from gd.diagnosis import VerdictKind
from gd.models.losses import CrossEntropy, softmax
from gd.models.modules import sigmoid
from gd.objectives.objective import Batch, Objective
from gd.optimizers import OPTIMIZERS
from gd.training.batches import batches

LINE = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}


def linear(table, **settings):
    return gd.fit(table, "y", model="linear", **settings)


@pytest.mark.parametrize("scale", [1, 1e3, 1e30])
def test_unscaled_data_fits_by_default_and_is_explained_otherwise(scale):
    table = {"x": np.array([1000, 1500, 2000, 2500]) * scale, "y": [200, 300, 400, 500]}
    fit = linear(table, lr=0.01)
    assert fit.coefficients["x"] * scale == pytest.approx(0.2)
    assert fit.intercept == pytest.approx(0, abs=1e-4)
    raw = linear(table, lr=0.01, scaling=False)
    assert raw.run.status == "diverged" and "limit" in str(raw.verdict)
    assert any(fix.settings.get("scaling") for fix in raw.verdict.fixes)


@pytest.mark.parametrize("rate", [0.1199, 0.13, 0.5])
@pytest.mark.parametrize("steps", [30, 1000])
def test_divergence_is_caught_while_it_is_finite(rate, steps):
    fit = linear(LINE, lr=2 * rate, scaling=False, epochs=steps)  # our loss carries a ½
    assert np.isfinite(fit.run.losses).all() and fit.verdict.kind == VerdictKind.DIVERGED
    assert fit.verdict.rate_limit == pytest.approx(2 * 0.11976, rel=1e-4)
    for fix in fit.verdict.fixes:
        assert linear(LINE, **{"scaling": False} | fix.settings).run.status == "converged"


@pytest.mark.parametrize("seed", range(3))
def test_a_crawl_is_not_taken_for_convergence(seed):
    random = np.random.default_rng(seed)
    x = random.normal(49, 10, 100)
    table = {"x": x, "y": 8 + 1.3 * x + random.normal(0, 10, 100)}
    best = np.polyfit(x, table["y"], 1)[::-1]
    for rules in {}, {"ftol": 1e-3}, {"xtol": 1e-3}:
        fit = linear(table, lr=2e-4, scaling=False, epochs=1000, **rules)
        assert rules or fit.run.status == "max_steps"
        assert fit.verdict.kind == (
            VerdictKind.STOPPED_SHORT if rules else VerdictKind.CRAWLING_CONDITIONING
        )
        assert fit.verdict.distance == pytest.approx(np.linalg.norm(fit.run.theta - best))
        assert fit.verdict.evidence["Distance to the optimum"] in str(fit.verdict)


@pytest.mark.parametrize("column", ["x", "y"])
@pytest.mark.parametrize("gap", [None, np.nan, np.inf])
def test_a_missing_value_drops_its_row_and_says_so(column, gap):
    values = [*LINE[column][:2], gap, LINE[column][3]]
    fit = linear(LINE | {column: values})
    assert fit.rows == 3 and any("row" in note for note in fit.notes)
    assert fit.verdict.kind == VerdictKind.CONVERGED and fit.coefficients["x"] == pytest.approx(2)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("logit", [800, 1e30])
def test_the_sigmoid_cannot_overflow(logit, dtype):
    assert sigmoid(np.array([-logit, logit], dtype)).tolist() == [0, 1]


@pytest.mark.parametrize("logit", [40, 100, 800])
def test_cross_entropy_never_takes_the_log_of_zero(logit):
    losses = CrossEntropy().each(np.array([[1.0, 1, -1, -1]]) * logit, np.array([[1, 0, 0, 1]]))
    assert losses == pytest.approx([math.exp(-logit), logit] * 2, rel=1e-9, abs=0)
    three = CrossEntropy().each(np.array([[logit], [0.0], [0.0]]), np.array([[0], [1], [0]]))
    assert three == pytest.approx([logit])


@pytest.mark.parametrize("shift", [1000, -1000, 1e9])
def test_softmax_cannot_overflow(shift):
    p = softmax(shift + np.arange(3.0)[:, None])
    assert p.ravel() == pytest.approx([0.09003057, 0.24472847, 0.66524096])


@pytest.mark.parametrize("key", [key for key in OPTIMIZERS if key != "muon"])
def test_an_integer_start_runs_like_a_float_one(key):
    def path(start):
        optimizer = OPTIMIZERS[key].optimizer
        return gd.minimize(lambda v: (v - 0.5) @ (v - 0.7), start, None, optimizer, 5).path

    for start in [0, 0], (0, 0), np.zeros(2, np.int8):
        assert np.array_equal(path(start), path([0.0, 0.0]))


@pytest.mark.parametrize("model", ["linear", "logistic", "mlp"])
def test_a_column_of_targets_fits_like_a_row(model):
    x, y = np.array([[1.0], [2], [3], [4]]), np.array([0, 1, 0, 1])
    flat, tall = (gd.fit(x, target, model=model, epochs=10) for target in (y, y[:, None]))
    assert np.array_equal(flat.run.theta, tall.run.theta)


@pytest.mark.parametrize("slope", [3, -0.01, 1e6])
@pytest.mark.parametrize("betas", [(0.9, 0.999), (0.5, 0.6)])
def test_adam_steps_by_its_rate_under_a_steady_gradient(slope, betas):
    run = gd.minimize(lambda v: slope * v[0], [0], lambda v: [slope], gd.Adam(0.1, betas), 20)
    assert np.diff(run.path.ravel()) == pytest.approx([-0.1 * np.sign(slope)] * 20, rel=1e-5)


@pytest.mark.parametrize("optimizer", [None, "sgd", "adam", "lbfgs"])
@pytest.mark.parametrize("scale", [1, 1e-6])
def test_separable_classes_have_no_optimum_until_l2_gives_one(optimizer, scale):
    table = {"x": scale * np.array([-2, -1, 1, 2]), "y": [0, 0, 1, 1]}
    fit = gd.fit(table, "y", model="logistic", optimizer=optimizer, epochs=200)
    assert fit.run.status != "converged" and "no finite optimum" in str(fit.verdict)
    held = gd.fit(table, "y", model="logistic", **fit.verdict.fixes[0].settings)
    assert held.experiment.l2 > 0 and held.verdict.kind == VerdictKind.CONVERGED


@pytest.mark.parametrize("value", [0.1, 0, 1e15 / 3, "same"])
def test_a_constant_column_is_left_out_and_named(value):
    fit = linear({"x": [1, 2, 3], "flat": [value] * 3, "y": [3, 5, 7]})
    assert fit.coefficients == pytest.approx({"x": 2})
    assert any("flat" in note for note in fit.notes)


@pytest.mark.parametrize(
    ("size", "expected"), [(32, [10]), (10, [10]), (4, [4, 4, 2]), (9, [9, 1]), (5, [5, 5])]
)
def test_every_epoch_uses_every_row_once(size, expected):
    objective = Objective()
    objective.data = Batch(np.arange(10), np.arange(10))
    stream = batches(objective, size, seed=0)
    for _ in range(2):
        epoch = [batch.x for batch in itertools.islice(stream, len(expected))]
        assert [len(rows) for rows in epoch] == expected
        assert sorted(np.concatenate(epoch)) == list(range(10))


@pytest.mark.parametrize("seed", range(6))
def test_xor_works_by_default_and_bad_luck_gets_a_hint(seed):
    assert gd.NetworkExperiment(dataset="xor4", seed=seed).run().accuracy == 1
    for activation in "relu", "tanh":
        small = gd.NetworkExperiment(dataset="xor4", hidden=(2,), activation=activation, seed=seed)
        fit = small.run()
        if fit.accuracy == 1:
            assert fit.verdict.healthy, fit.verdict
            continue
        hint = fit.verdict.fixes[0].settings
        assert fit.experiment.changed(**hint).run().accuracy == 1
        assert fit.verdict.kind == (
            VerdictKind.IMPROVING if "epochs" in hint else VerdictKind.STUCK
        )


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (1e-4, 0), (1e3, -50)])
def test_coefficients_are_in_the_tables_own_units(stretch, shift):
    fit = linear({"x": stretch * (np.array(LINE["x"]) + shift), "y": LINE["y"]})
    assert (fit.intercept, fit.coefficients["x"]) == pytest.approx((1 - 2 * shift, 2 / stretch))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "linear", "lr": 0.3, "l2": 10}, "L2 penalty"),
        ({"model": "linear", "lr": 0.3, "l2": 10, "scaling": False}, "L2 penalty"),
        ({"model": "linear", "lr": 1.5, "l2": 0.5}, "L2 penalty"),
        ({"model": "logistic", "lr": 0.3, "l2": 10}, "L2 penalty"),
        ({"model": "mlp", "optimizer": "sgd", "lr": 0.3, "l2": 10}, "L2 penalty"),
        ({"model": "linear", "optimizer": gd.SGD(0.3, weight_decay=10)}, "weight decay"),
        ({"model": "linear", "optimizer": gd.AdamW(0.3, weight_decay=10)}, "weight decay"),
        (
            {"model": "mlp", "optimizer": "adamw", "lr": 0.3, "tuning": {"weight_decay": 10}},
            "weight decay",
        ),
    ],
)
def test_a_penalty_that_blows_up_is_named(settings, cause):
    table = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})
    fit = gd.fit(table, "y", epochs=100, **settings)
    assert fit.run.status == "diverged" and cause in str(fit.verdict), fit.verdict
    for fix in fit.verdict.fixes:
        assert fit.experiment.changed(**fix.settings).run(table).run.status != "diverged"


def test_a_light_penalty_is_not_blamed_for_a_wild_rate():
    assert "penalty" not in str(linear(LINE, lr=5, l2=0.01).verdict)


@pytest.mark.parametrize("rate", [1.1, 3, 100])
def test_neither_path_nor_gradient_is_clipped(rate):
    race = gd.SurfaceExperiment(surface="bowl", lr=rate, steps=5, rivals=()).run()
    path = race.run.path
    assert path == pytest.approx(path[0] * (1 - 2 * rate) ** np.arange(len(path))[:, None])
    assert np.abs(path[-1]).max() > race.terrain.surface.window.right


@pytest.mark.parametrize("surface", ["ravine", "line20"])
def test_a_race_gives_each_optimizer_its_own_rate_and_the_same_budget(surface):
    race = gd.SurfaceExperiment(surface=surface, steps=150).run()
    plans = [run.plan for run in race.runs.values()]
    assert len({(plan.steps, *plan.start) for plan in plans}) == 1
    assert len({plan.optimizer.lr for plan in plans}) > 1
    for run in race.runs.values():
        others = gd.sweep(run, run.plan.optimizer.lr * np.array([0.1, 0.01]))
        assert run.status != "diverged" and (run.losses[-1] < others.losses).all()
