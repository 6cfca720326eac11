"""Verdicts on surfaces and regressions: each situation is named, and each fix helps."""

import numpy as np
import pytest

import gd
from gd import RegressionExperiment as Regression
from gd import SurfaceExperiment
from gd.datasets import DATASETS
from gd.diagnosis import VerdictKind, diagnose
from gd.objectives.surfaces import LABELS

SEEDS = range(3)
LECTURE = {"dataset": "line20", "scaling": False, "start": (1, 1), "optimizer": "sgd"}


def surface(name, seed, start, jitter=0.1, **settings):
    start = np.add(start, np.random.default_rng(seed).uniform(-1, 1, 2) * jitter).tolist()
    return SurfaceExperiment(surface=name, start=start, rivals=(), seed=seed, **settings)


def line(seed, **settings):
    return Regression(**{"dataset": "plane", "size": 60, "epochs": 150, "seed": seed} | settings)


def lecture(seed, **settings):
    return Regression(**LECTURE | {"start": (1 + seed / 4, 1 + seed / 20)} | settings)


SITUATIONS = {
    "rate above the limit": (VerdictKind.DIVERGED, lambda s: line(s, lr=3)),
    "just above the limit": (VerdictKind.DIVERGED, lambda s: lecture(s, lr=0.0139, epochs=300)),
    "momentum above its limit": (
        VerdictKind.DIVERGED,
        lambda s: line(s, optimizer="momentum", lr=5),
    ),
    "single rows": (VerdictKind.DIVERGED, lambda s: line(s, lr=1.5, batch_size=1, epochs=10)),
    "steep walls": (VerdictKind.DIVERGED, lambda s: surface("rosenbrock", s, (-1.5, 2.5), lr=0.1)),
    "no time to tell": (
        VerdictKind.DIVERGED,
        lambda s: surface("beale", s, (1, -2), lr=0.1, steps=2),
    ),
    "on the limit": (
        VerdictKind.OSCILLATING,
        lambda s: surface("bowl", s, (-4, 3), lr=1, steps=60),
    ),
    "long adaptive steps": (
        VerdictKind.OSCILLATING,
        lambda s: surface("ravine", s, (-4, 0), optimizer="rmsprop", lr=0.2),
    ),
    "ringing": (
        VerdictKind.OSCILLATING,
        lambda s: line(s, optimizer="momentum", lr=0.1, tuning={"momentum": 0.999}),
    ),
    "tiny rate": (VerdictKind.CRAWLING_RATE, lambda s: line(s, lr=1e-4)),
    "tiny Adam rate": (VerdictKind.CRAWLING_RATE, lambda s: line(s, optimizer="adam", lr=1e-4)),
    "tiny logistic rate": (VerdictKind.CRAWLING_RATE, lambda s: line(s, dataset="moons", lr=1e-3)),
    "unscaled": (VerdictKind.CRAWLING_CONDITIONING, lambda s: lecture(s, lr=0.01, epochs=100)),
    "ravine": (
        VerdictKind.CRAWLING_CONDITIONING,
        lambda s: surface("ravine", s, (-4, 0), condition=1e4, lr=1e-4, steps=200),
    ),
    "small batches": (
        VerdictKind.NOISE_FLOOR,
        lambda s: line(s, lr=0.2, batch_size=2, with_replacement=True, epochs=30),
    ),
    "noisy gradient": (
        VerdictKind.NOISE_FLOOR,
        lambda s: surface("bowl", s, (-4, 3), lr=0.2, gradient_noise=1),
    ),
    "saddle": (VerdictKind.SADDLE, lambda s: surface("saddle", s, (-1.6, 0), (0.3, 0), lr=0.1)),
    "local minimum": (
        VerdictKind.LOCAL_MINIMUM,
        lambda s: surface("rastrigin", s, (-2, 2), lr=0.002),
    ),
    "local maximum": (
        VerdictKind.LOCAL_MINIMUM,
        lambda s: surface(
            "formula", s, (2, 0), formula="cos(3x) - (x^2 + y^2)/4", maximize=True, lr=0.1
        ),
    ),
    "plateau": (
        VerdictKind.PLATEAU,
        lambda s: surface("plateau", s, (-3.7, 3.7), lr=0.1, steps=100),
    ),
    "coarse quotient": (
        VerdictKind.HELD_OFF,
        lambda s: surface("bowl", s, (-4, 3), lr=0.1, estimated=True, h=0.1),
    ),
    "loose rule": (VerdictKind.STOPPED_SHORT, lambda s: line(s, lr=0.05, ftol=0.5)),
    "short budget": (VerdictKind.IMPROVING, lambda s: line(s, lr=0.05, epochs=40)),
}


def badness(result):
    run = result.run
    if diagnose(run).kind == VerdictKind.DIVERGED:
        return np.inf
    last = 1 if run.status == "converged" else 3  # one loss of a restless run is luck
    return abs(run.plan.loss_scale) * np.mean(run.objective_losses[-last:])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SITUATIONS)
def test_the_situation_is_named_and_every_fix_helps(name, seed):
    kind, build = SITUATIONS[name]
    result = build(seed).run()
    verdict = result.run.verdict
    assert verdict.kind == kind, verdict
    assert 1 <= len(verdict.fixes) <= 2
    for fix in verdict.fixes:
        assert badness(result.experiment.changed(**fix.settings).run()) < badness(result), fix


@pytest.mark.parametrize("name", LABELS)
def test_a_default_race_raises_only_the_alarm_that_its_surface_is_built_for(name):
    built_for = {
        "saddle": VerdictKind.BOTTOMLESS,
        "rastrigin": VerdictKind.LOCAL_MINIMUM,
        "formula": VerdictKind.LOCAL_MINIMUM,
        "rosenbrock": VerdictKind.CRAWLING_CONDITIONING,
        "line20": VerdictKind.CRAWLING_CONDITIONING,
    }
    for run in SurfaceExperiment(surface=name).run().runs.values():
        assert run.verdict.healthy or run.verdict.kind == built_for.get(name), run.verdict


@pytest.mark.parametrize("name", sorted(DATASETS.keys() - {"digits"}))
def test_a_default_regression_converges_unless_its_classes_separate(name):
    for seed in SEEDS if DATASETS[name].noise else [0]:
        fit = Regression(dataset=name, seed=seed).run()
        assert fit.verdict.healthy == (fit.objective.optimum is not None), fit.verdict
        if not fit.verdict.healthy:
            assert fit.verdict.kind == VerdictKind.SEPARABLE


@pytest.mark.parametrize("seed", SEEDS)
def test_swings_that_are_dying_down_raise_no_alarm(seed):
    for optimizer, lr in ("nesterov", 0.012), ("momentum", 0.05), ("adam", 1):
        run = surface("bowl", seed, (-4, 3), optimizer=optimizer, lr=lr, steps=50).run().run
        assert run.verdict.kind == VerdictKind.IMPROVING, run.verdict


@pytest.mark.parametrize("optimizer", [gd.SGD, gd.Adam, gd.AdamW])
def test_weight_decay_that_holds_a_run_back_is_not_called_a_crawl(optimizer):
    decaying = optimizer(0.1, weight_decay=1)
    verdict = gd.minimize(lambda v: (v - 1) @ (v - 1), [3, -2], None, decaying, 600).verdict
    assert verdict.kind == VerdictKind.HELD_OFF and "weight decay" in str(verdict)


def test_the_cliff_is_told_with_the_problems_own_numbers():
    below = Regression(**LECTURE, lr=0.0138, gtol=1e-5, epochs=5000).run().verdict
    above = Regression(**LECTURE, lr=0.0139, gtol=1e-5, epochs=5000).run().verdict
    assert below.kind == VerdictKind.CONVERGED and below.healthy and below.distance < 1e-4
    assert "rate 0.0139 is above this problem's limit of 0.01386" in str(above)
    assert [fix.label for fix in above.fixes] == ["Use rate 0.0069", "Standardise the features"]
    assert above.curvature.eigenvalues == pytest.approx([0.2304714, 144.2695286])
    assert above.evidence["Condition number"] == "626"


def test_a_slope_without_end_is_told_from_one_that_has_a_floor():
    for f in (lambda v: v[0], lambda v: -(v @ v), lambda v: v[0] + v[1] ** 2):
        for optimizer in gd.SGD(0.1), gd.Adam(0.1), gd.LBFGS():
            run = gd.minimize(f, [1, 0], optimizer=optimizer, steps=100)
            assert run.verdict.kind == VerdictKind.BOTTOMLESS, run.verdict
    assert "No maximum" in str(gd.maximize(lambda v: v @ v, [1.0]).verdict)
    for f in (lambda v: np.exp(-v[0]), lambda v: 1 / v[0], lambda v: np.hypot(1, v[0] - 1e6)):
        run = gd.minimize(f, [1], optimizer=gd.SGD(0.1), steps=100)
        assert run.verdict.kind not in (VerdictKind.BOTTOMLESS, VerdictKind.CONVERGED)


@pytest.mark.parametrize("start", [2, 3, 5])
def test_a_step_off_the_domain_is_said_as_that(start):
    def f(v):
        return v[0] ** 2 - np.log(v[0])

    verdict = gd.minimize(f, [start], optimizer=gd.SGD(0.9)).verdict
    assert verdict.kind == VerdictKind.UNDEFINED and "undefined" in str(verdict)
    mended = gd.minimize(f, [start], optimizer=gd.SGD(**verdict.fixes[0].settings))
    assert mended.verdict.kind == VerdictKind.CONVERGED


def test_patience_near_the_optimum_raises_no_alarm():
    x = np.linspace(-1, 1, 10)
    y = 2 * x + np.random.default_rng(0).normal(0, 0.3, 10)
    for lr, healthy in (0.1, True), (0, False):
        run = gd.minimize_stochastic(
            lambda x, y, t: (t[0] * x - y) ** 2, x, y, [0], lr=lr, patience=10
        )
        assert run.verdict.healthy == healthy, run.verdict


def test_a_run_that_cannot_move_raises_an_alarm():
    run = gd.minimize(lambda v: abs(v[0]) + abs(v[1] - 1), [3, -2], optimizer=gd.SGD(0))
    assert run.status == "stalled" and not run.verdict.healthy
