"""The gradient descent lecture's printed figures, through the API and the app's examples."""

import math

import numpy as np
import pytest

import gd
from gd.experiments import presets
from gd.objectives.curvature import curvature


def squares(v):
    return v @ v


def twice(v):
    return 2 * v


def test_twenty_point_line():
    fit = gd.RegressionExperiment(
        **presets.REGRESSION["A line through 20 points, at a fixed rate"]
    ).run()
    assert (fit.run.steps, fit.run.status) == (4035, "converged")
    assert fit.intercept == pytest.approx(0.5158328581734093, abs=1e-12)
    assert fit.coefficients["x"] == pytest.approx(0.9699216324486175, abs=1e-12)
    assert fit.run.losses[-1] == pytest.approx(1.0149624062331, abs=1e-12)
    # The lecture multiplies by m/2 where it should divide by 2m.
    assert fit.run.losses[-1] * 20**2 == pytest.approx(405.98496, abs=1e-5)
    bend = curvature(fit.objective, fit.run.theta)
    assert bend.eigenvalues == pytest.approx([0.2304714, 144.2695286], abs=1e-7)
    assert gd.SGD().stable_rate(bend.largest) == pytest.approx(0.01386294, abs=1e-8)


@pytest.mark.parametrize(
    "run",
    [
        lambda: gd.minimize(squares, [-4, 10, 6], twice, gd.SGD(0.01), xtol=1e-7),
        lambda: (
            gd.SurfaceExperiment(**presets.SURFACES["A sum of squares, at a fixed rate"]).run().run
        ),
    ],
)
def test_sum_of_squares_at_a_fixed_rate(run):
    run = run()
    assert run.losses[50] == pytest.approx(20.15817249600249, rel=1e-14)
    assert run.steps == 729
    end = [-1.6064572436336709e-06, 4.0161431090841815e-06, 2.409685865450507e-06]
    assert run.theta == pytest.approx(end, rel=1e-12)


@pytest.mark.parametrize(
    "run",
    [
        lambda: gd.minimize(squares, [7, -9, -2], twice, gd.StepSearch(), ftol=1e-6),
        lambda: gd.maximize(
            lambda v: -squares(v), [7, -9, -2], lambda v: -2 * v, gd.StepSearch(), ftol=1e-6
        ),
        lambda: gd.SurfaceExperiment(**presets.SURFACES["The best of eight step sizes"]).run().run,
    ],
)
def test_best_of_eight_step_sizes(run):
    run = run()
    assert run.steps == 40
    end = [0.0009304595970494407, -0.001196305196206424, -0.00026584559915698326]
    assert run.theta == pytest.approx(end, rel=1e-12)


@pytest.mark.parametrize("log", [math.log, np.log])
def test_an_undefined_trial_is_infinitely_bad(log):
    run = gd.minimize(lambda v: v[0] - log(v[0]), [5], lambda v: 1 - 1 / v, gd.StepSearch())
    assert run.update_at(0).after["trials"][:2].tolist() == [np.inf, np.inf]
    assert run.theta == pytest.approx([1], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_patience_ends_within_a_thousandth_of_least_squares(seed):
    fit = gd.RegressionExperiment(dataset="line101", patience=True, seed=seed).run()
    x, y = gd.datasets.load("line101", seed=seed).to_numpy().T
    best = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    assert np.mean((fit.intercept + fit.coefficients["x"] * x - y) ** 2) <= 1.001 * best
    assert fit.run.steps - fit.run.now.best.step == 100 * 101


def test_patience_unscaled_never_improves_on_the_start_at_the_usual_rate():
    unscaled = gd.RegressionExperiment(dataset="line101", patience=True, scaling=False)
    fit = unscaled.changed(lr=0.01).run()
    assert (fit.intercept, fit.coefficients["x"]) == (0, 0)
    assert unscaled.run().coefficients["x"] == pytest.approx(3, abs=0.1)  # at the automatic rate


@pytest.mark.parametrize(
    ("descend", "sign"), [(gd.minimize_stochastic, 1), (gd.maximize_stochastic, -1)]
)
def test_patience_takes_a_users_own_row_loss(descend, sign):
    x = np.linspace(-1.5, 1.5, 15)
    y = 3 * x + 1 + np.random.default_rng(0).normal(size=15)

    def error(x, y, theta):
        return theta[0] + theta[1] * x - y

    run = descend(
        lambda *row: sign * error(*row) ** 2,
        x,
        y,
        [0, 0],
        lambda x, y, theta: sign * 2 * error(x, y, theta) * np.array([1, x]),
        patience=30,
    )
    assert run.theta == pytest.approx(np.polyfit(x, y, 1)[::-1], abs=0.01)
    assert np.mean(error(x, y, run.theta) ** 2) == pytest.approx((sign * run.losses).min())


def test_patience_shrinks_the_rate_on_a_miss_and_restores_it_on_a_new_best():
    run = gd.RegressionExperiment(dataset="line101", patience=True).prepare().run
    best, rate = np.inf, None
    for epoch in range(40):
        run.advance(until=101 * epoch)
        loss = run.plan.objective.loss(run.now.theta)
        best, rate = min(best, loss), 0.01 if loss < best else 0.9 * rate
        assert run.next_update.lr == pytest.approx(rate)
    assert rate < 0.01
