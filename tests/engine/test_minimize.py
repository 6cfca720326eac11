"""`gd.minimize` on real problems: mixed sizes, far origins, noise and wrong gradients."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from benchmarks.curves import CURVES
from gd.diagnosis import VerdictKind
from gd.objectives.comparison import compare_gradient

SEARCHES = [gd.LBFGS(), gd.Backtracking(), gd.StepSearch()]


def bowl(v):
    return (v - 1) @ (v - 1)


def saturation(p):
    x = np.arange(100, 900, 100)
    return np.sum((p[0] * (1 - np.exp(-p[1] * x)) - 250 * (1 - np.exp(-6e-4 * x))) ** 2)


def decay(p):
    t = np.linspace(0, 3e6, 20)
    return np.sum((p[0] * np.exp(-p[1] * t) - 100 * np.exp(-1e-6 * t)) ** 2)


def converged(run):
    return run.status == "converged" and run.verdict.kind == VerdictKind.CONVERGED


def never_climbs(run):
    losses = run.objective_losses
    return (np.diff(losses) <= 1e-14 * np.abs(losses[:-1])).all()


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_fitted_whatever_the_sizes_of_its_parameters(name):
    curve = CURVES[name]
    run = gd.minimize(curve.squared_error(), curve.start(1.5))
    assert converged(run) and never_climbs(run)
    assert run.theta == pytest.approx(curve.truth, rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("f", "start", "truth"),
    [
        (saturation, [500, 1e-4], [250, 6e-4]),
        (saturation, [100, 0], [250, 6e-4]),
        (decay, [80, 2e-6], [100, 1e-6]),
        (decay, [1, 0], [100, 1e-6]),
        (lambda v: (1e12 * v[0] - 1) ** 2, [1], [1e-12]),
        (bowl, [1e-12, 5], [1, 1]),
    ],
)
def test_a_start_of_the_wrong_size_does_not_mislead(f, start, truth):
    run = gd.minimize(f, start)
    assert converged(run)
    assert run.theta == pytest.approx(truth, rel=1e-5, abs=0)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.floats(-7, 5), st.floats(-7, 5), st.floats(-9, 9))
def test_the_units_of_each_parameter_change_nothing(first, second, height):
    units = 10.0 ** np.array([first, second])
    run = gd.minimize(lambda p: 10**height * decay(p / units * [100, 1e-6]), units * [0.5, 2])
    assert run.status == "converged"
    assert run.theta / units == pytest.approx([1, 1], rel=1e-5)


@pytest.mark.parametrize("origin", [0, 1.7e9, -1e12])
@pytest.mark.parametrize("exact", [False, True])
def test_a_far_origin_changes_nothing(origin, exact):
    def f(v):
        return -np.exp(-(((v - origin) / 600) ** 2))

    run = gd.minimize(
        f, [origin + 400], (lambda v: -2 * (v - origin) / 600**2 * f(v)) if exact else None
    )
    assert converged(run)
    assert run.theta[0] - origin == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("steps", [20, 60, 120, 170, 190])
def test_a_run_cut_short_in_a_narrow_valley_is_converged_only_at_the_truth(steps):
    run = gd.minimize(saturation, [500, 1e-4], steps=steps)
    claimed = run.status == "converged" or run.verdict.kind == VerdictKind.CONVERGED
    assert not claimed or run.theta == pytest.approx([250, 6e-4], rel=1e-4, abs=0)


@pytest.mark.parametrize(
    "f",
    [
        lambda v: (v[0] * v[1] - 2) ** 2,
        lambda v: (v[0] - 1) ** 4 + (v[0] - v[1]) ** 2,
        lambda v: np.sum(((v[0] + v[1]) * np.arange(5) - np.sin(np.arange(5))) ** 2),
    ],
)
def test_a_flat_bottom_is_a_minimum(f):
    assert converged(gd.minimize(f, [5, 1]))


def test_a_given_optimizer_takes_its_textbook_steps_at_any_scale():
    start = np.array([1e5, 1e-7])
    run = gd.minimize(lambda v: v @ v, start, lambda v: 2 * v, gd.SGD(0.1), steps=5)
    assert run.path == pytest.approx(np.outer(0.8 ** np.arange(6), start), rel=1e-14, abs=0)


@pytest.mark.parametrize("optimizer", SEARCHES)
def test_a_line_search_never_climbs(optimizer):
    assert never_climbs(gd.minimize(decay, [80, 2e-6], None, optimizer, 40))
    assert never_climbs(gd.minimize(lambda v: 1e9 * bowl(v), [3, 4], None, optimizer, 40))
    assert never_climbs(gd.minimize(bowl, [3, 4], lambda v: 2 - 2 * v, optimizer, 40))


@pytest.mark.parametrize("optimizer", ["lbfgs", "backtracking", "search"])
@pytest.mark.parametrize("fault", [{"gradient_noise": 0.3}, {"estimated": True}])
def test_nor_on_a_surface_whose_gradient_is_off(optimizer, fault):
    experiment = gd.SurfaceExperiment(surface="himmelblau", optimizer=optimizer, steps=60, **fault)
    assert never_climbs(experiment.run().run)


@pytest.mark.parametrize("lr", [1, 4.7, 30])
def test_a_run_stranded_far_above_its_start_has_diverged(lr):
    experiment = gd.SurfaceExperiment(surface="himmelblau", lr=lr, estimated=True, steps=1000)
    run = experiment.run().run
    assert (run.status, run.verdict.kind) == ("diverged", VerdictKind.DIVERGED)


@pytest.mark.parametrize("optimizer", [*SEARCHES, gd.SGD(0.1), gd.Adam(0.1)])
def test_noise_is_said_once_and_the_same_at_each_reading(optimizer):
    random = np.random.default_rng(0)
    run = gd.minimize(lambda v: bowl(v) + random.normal(0, 0.01), [3, -2], None, optimizer, 150)
    assert run.status != "converged" and run.verdict.kind == VerdictKind.NOISY_FUNCTION
    assert run.verdict == run.verdict and str(run.verdict).count("noisy") == 1
    assert float(run.verdict.evidence["Standard deviation of f"]) == pytest.approx(0.01, rel=0.4)
    assert run.theta == pytest.approx([1, 1], abs=0.3)
    assert never_climbs(run) or not optimizer.searches


@pytest.mark.parametrize("optimizer", [None, gd.SGD(0.1), gd.SGD(2), gd.Adam(0.1)])
@pytest.mark.parametrize("start", [[0, 0], [1, 1], [5, 2]])
@pytest.mark.parametrize(("factor", "shift"), [(1, -2), (-1, 0), (0.5, 0), (0, 0)])
def test_a_wrong_gradient_is_named_with_its_entry(optimizer, start, factor, shift):
    run = gd.minimize(bowl, start, lambda v: 2 * (v - 1) * [1, factor] + [0, shift], optimizer, 60)
    assert run.verdict.kind == VerdictKind.WRONG_GRADIENT and "entry 1" in str(run.verdict)
    assert run.status != "converged" or run.theta == pytest.approx([1, 1])


def test_a_slip_is_named_only_if_it_holds_everywhere():
    assert "factor of two" in str(
        gd.minimize(bowl, [3, 4], lambda v: v - 1, gd.SGD(0.1), 5).verdict
    )
    assert "factor" not in str(gd.minimize(bowl, [0], lambda v: 2 * (v - 2)).verdict)


def test_one_wrong_entry_among_thousands_is_found():
    factors = np.where(np.arange(5000) == 3123, 4, 2)
    run = gd.minimize(bowl, np.zeros(5000), lambda v: factors * (v - 1), gd.SGD(0.1), steps=2)
    assert "entry 3123" in str(run.verdict)


def test_a_slope_that_is_undefined_at_the_start_is_said_as_that():
    verdict = gd.minimize(lambda v: v[0] ** 2 + v[1] ** 1.5 - v[1], [1, 0]).verdict
    assert verdict.kind == VerdictKind.UNDEFINED and "entry 1" in str(verdict)


AWKWARD = {
    "kink": (lambda v: np.abs(v).sum(), np.sign),
    "single precision": (lambda v: np.float32(5 + v @ v), lambda v: 2 * v),
    "rounded": (lambda v: round(v @ v, 3), lambda v: 2 * v),
    "ripples": (lambda v: np.sin(1e4 * v).sum(), lambda v: 1e4 * np.cos(1e4 * v)),
    "offset": (lambda v: 1e12 + v @ v, lambda v: 2 * v),
    "cancellation": (lambda v: np.sum((v + 100) ** 2 - 200 * v - 1e4), lambda v: 2 * v),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_a_right_gradient_passes_and_a_wrong_sign_fails_however_awkward_the_function(name):
    f, grad = AWKWARD[name]
    random = np.random.default_rng(0)
    for _ in range(20):
        at = random.uniform(0.5, 2, 4) * [1, 0, -1e-9, 1e-3]
        assert compare_gradient(f, grad(at), at).ok
        assert compare_gradient(f, -grad(at), at).wrong[0]
