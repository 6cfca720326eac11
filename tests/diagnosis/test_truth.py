"""Neither the status nor the verdict says "converged" falsely, and no run breaks `explain`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.diagnosis import VerdictKind, diagnose
from gd.objectives.curvature import is_minimum
from gd.objectives.functions import Function
from gd.objectives.surfaces import LABELS
from gd.optimizers import OPTIMIZERS

ARRIVED = VerdictKind.CONVERGED, VerdictKind.NEARLY_CONVERGED
SCALES = [1e-20, 1e-9, 1e-3, 1, 1e4, 1e12]


def claims(run):
    return run.status == "converged" or diagnose(run).kind in ARRIVED


def rosenbrock(v):
    return np.sum((1 - v[:-1]) ** 2 + 100 * (v[1:] - v[:-1] ** 2) ** 2)


@pytest.mark.parametrize("x_scale", SCALES)
@pytest.mark.parametrize("y_scale", SCALES)
def test_a_line_is_converged_only_at_its_optimum(x_scale, y_scale):
    random = np.random.default_rng(0)
    x = random.uniform(1, 2, 30)
    y = 3 + 2 * x + random.normal(0, 0.1, 30)
    slope, intercept = np.polyfit(x, y, 1)
    table = {"x": x * x_scale, "y": y * y_scale}
    assert gd.fit(table, "y", model="linear").verdict.kind == VerdictKind.CONVERGED
    for optimizer in "sgd", "lbfgs":
        fit = gd.fit(table, "y", model="linear", optimizer=optimizer, scaling=False, epochs=60)
        if claims(fit.run):
            assert fit.intercept / y_scale == pytest.approx(intercept, rel=2e-3)
            assert fit.coefficients["x"] * x_scale / y_scale == pytest.approx(slope, rel=2e-3)


@pytest.mark.parametrize("height", SCALES)
@pytest.mark.parametrize("width", [1e-9, 1, 1e6])
def test_a_function_converges_in_any_units(height, width):
    run = gd.minimize(lambda v: height * rosenbrock(v / width), [-1.2 * width, width])
    assert claims(run)
    assert run.theta / width == pytest.approx([1, 1], rel=1e-3)


TRAPS = {
    "distant start": (rosenbrock, [1e8, 1e8], [1, 1]),
    "large beside small": (lambda v: (v[0] - 1e9) ** 2 + 1e-12 * (v[1] - 1) ** 2, [0, 0], [1e9, 1]),
    "sensitive": (lambda v: (v[0] - 1) ** 2 + (1e12 * v[1] - 1) ** 2, [0, 0], [1, 1e-12]),
    "tiny quartic": (lambda v: (1e9 * v[0] - 1) ** 4, [0], [1e-9]),
    "hidden by an offset": (lambda v: 1e18 + (v[0] - 3) ** 2, [1], [3]),
    "inflection": (lambda v: v[0] ** 3, [1], None),
    "raised inflection": (lambda v: 5 + v[0] ** 3 + v[1] ** 2, [100, 1], None),
    "saddle": (lambda v: v[0] ** 2 - v[1] ** 2, [1, 0], None),
    "flat saddle": (lambda v: v[0] ** 2 - v[1] ** 4, [1, 0], None),
    "level inflection": (lambda v: v[0] ** 2 + v[1] ** 3, [1, 0], None),
    "monkey saddle": (lambda v: v[0] ** 3 - 3 * v[0] * v[1] ** 2, [0, 0], None),
    "no bottom": (lambda v: np.exp(-v[0]) + v[1] ** 2, [0, 1], None),
    "plateau": (lambda v: v[0] ** 2 - np.exp(-(v[1] ** 2)), [1, 30], [0, 0]),
}


@pytest.mark.parametrize("name", TRAPS)
@pytest.mark.parametrize("optimizer", [gd.LBFGS(), gd.Backtracking(), gd.SGD(0.1), gd.Adam(0.1)])
def test_no_trap_passes_for_a_minimum(name, optimizer):
    f, start, best = TRAPS[name]
    run = gd.minimize(f, start, optimizer=optimizer, steps=150)
    if claims(run):
        assert best is not None, run.verdict
        assert run.theta == pytest.approx(best, rel=0.02, abs=0 if any(best) else 1e-3)


@pytest.mark.parametrize("bend", [1e-9, -1e-3])
def test_one_bad_direction_among_many_is_found(bend):
    bends = np.append(np.geomspace(1, 100, 119), bend)
    objective = Function(lambda v: bends @ (v - 1) ** 2, lambda v: 2 * bends * (v - 1))
    theta = np.append(np.full(119, 1 + 1e-9), 1.1 if bend > 0 else 1)
    assert not is_minimum(objective, theta, np.zeros(120))


def test_true_minima_are_confirmed_even_when_awkward():
    bends = np.geomspace(1, 100, 120)
    for run in [
        gd.minimize(lambda v: bends @ (v - 1) ** 2, np.zeros(120), lambda v: 2 * bends * (v - 1)),
        gd.minimize(lambda v: v @ v, [0, 0]),
        gd.minimize(lambda v: v @ v, [1e9, -1e9]),
        gd.minimize(lambda v: v[0] ** 4, [1.3]),
        gd.minimize(lambda v: (v[0] + v[1] - 2) ** 2, [5, 1]),
        gd.minimize(lambda v: (v[0] - 1) ** 2, [5, 1]),
        gd.minimize(rosenbrock, gd.minimize(rosenbrock, [-1.2, 1]).theta),
    ]:
        assert run.verdict.kind == VerdictKind.CONVERGED, run.verdict


def partly_separable(kind, seed, rows=90):
    random = np.random.default_rng(seed)
    x, y = random.normal(size=rows), random.integers(2, size=rows)
    if kind == "class":
        apart = np.arange(rows) % 3 == 0
        return {"x": x + 9 * apart, "z": random.normal(size=rows), "y": np.where(apart, 2, y)}
    if kind == "tie":
        x = random.integers(-2, 3, rows)
        return {"x": x, "y": np.where(x == 0, y, x > 0)}
    group = random.choice(list("abc"), rows)  # "a" gets no column of its own
    return {"x": x, "group": group, "y": np.where(group == kind, 1, y)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["class", "tie", "a", "c"])
def test_partly_separable_classes_never_converge(kind, seed):
    table = partly_separable(kind, seed)
    for optimizer in "sgd", "lbfgs":
        fit = gd.fit(table, "y", model="logistic", optimizer=optimizer, epochs=150)
        assert fit.run.status != "converged"
        assert fit.verdict.kind == VerdictKind.SEPARABLE, fit.verdict
    mended = fit.experiment.changed(**fit.verdict.fixes[0].settings).run(pd.DataFrame(table))
    assert mended.verdict.kind == VerdictKind.CONVERGED


@pytest.mark.parametrize("kind", ["a", "c"])
def test_a_one_sided_category_is_found_in_a_table_too_large_for_newton(kind):
    table = partly_separable(kind, 0, 20_000)
    noise = np.random.default_rng(1).normal(size=(100, 20_000))
    table |= {f"noise{i}": column for i, column in enumerate(noise)}
    fit = gd.fit(table, "y", model="logistic", optimizer="lbfgs", epochs=40)
    assert fit.verdict.kind == VerdictKind.SEPARABLE, fit.verdict


@pytest.mark.parametrize("gap", [1, 1e-3, 1e-6])
def test_classes_that_barely_overlap_are_not_separable(gap):
    table = {"x": [-3, -2, -1, gap / 2, -gap / 2, 1, 2, 3], "y": [0, 0, 0, 0, 1, 1, 1, 1]}
    assert gd.fit(table, "y", model="logistic", epochs=100).verdict.kind != VerdictKind.SEPARABLE


COMMON = {
    "optimizer": st.sampled_from(sorted(OPTIMIZERS.keys() - {"muon"})),
    "lr": st.sampled_from([1e-30, 1e-3, 0.3, 50, 1e12]),
    "schedule": st.sampled_from(["constant", "cosine"]),
}
ON_DATA = COMMON | {
    "dataset": st.sampled_from(["engel", "xor4", "blobs3"]),
    "size": st.just(30),
    "epochs": st.sampled_from([1, 12]),
    "scaling": st.booleans(),
    "batch_size": st.sampled_from([0, 64]),
    "l2": st.sampled_from([0, 1e6]),
}
EXPERIMENTS = st.one_of(
    st.builds(gd.RegressionExperiment, **ON_DATA, gtol=st.sampled_from([0, 1e9])),
    st.builds(
        gd.NetworkExperiment,
        **ON_DATA,
        hidden=st.sampled_from([(), (1,), (5, 5, 5)]),
        activation=st.sampled_from(["relu", "sigmoid", "linear"]),
        initialisation=st.sampled_from(["zeros", "large", "he"]),
    ),
    st.builds(
        gd.SurfaceExperiment,
        **COMMON,
        surface=st.sampled_from(sorted(LABELS)),
        formula=st.sampled_from(["ln(x) + y", "sqrt(x) + abs(y)", "exp(x^4) + y", "x - x"]),
        rivals=st.just(()),
        steps=st.sampled_from([1, 30]),
        maximize=st.booleans(),
        gradient_noise=st.sampled_from([0, 1e6]),
    ),
)


def assert_readable(verdict):
    words = " ".join([verdict.sentence, *verdict.evidence.values()]).replace(",", " ").split()
    assert verdict.sentence.endswith(".") and not {"nan", "nan.", "nan:"} & set(words), verdict


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(EXPERIMENTS)
def test_any_run_gets_a_readable_diagnosis(experiment):
    result = experiment.prepare()
    assert result.run.verdict.sentence  # before the first step, too
    assert_readable(diagnose(result.finish().run))


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(EXPERIMENTS)
def test_any_run_gets_a_readable_verdict_with_valid_fixes(experiment):
    result = experiment.run()
    assert_readable(result.run.verdict)
    for fix in result.run.verdict.fixes:
        assert result.experiment.changed(**fix.settings).run().run.status != "diverged"


def test_a_function_that_fails_away_from_the_path_still_gets_a_verdict():
    def f(v):
        assert abs(v[0]) < 10
        return v[0]

    assert gd.minimize(f, [1], optimizer=gd.SGD(0.1), steps=5).verdict.kind == VerdictKind.UNCLEAR
    assert gd.minimize(lambda v: 1e300 * v @ v, [1], steps=0).verdict.sentence
