"""Verdicts on networks, and the instruments behind them."""

from itertools import pairwise

import numpy as np
import pytest

from gd import NetworkExperiment
from gd.datasets import DATASETS
from gd.diagnosis import VerdictKind, layer_health, sharpness
from gd.objectives.curvature import curvature

SEEDS = range(3)
DEEP = {"hidden": (32,) * 10, "dataset": "circles"}
FORTY_POINTS = {"size": 80, "validation": 0.5, "batch_size": 0}

SITUATIONS = {
    "huge rate": (VerdictKind.DIVERGED, {"dataset": "plane", "optimizer": "sgd", "lr": 5}),
    "huge rate later": (VerdictKind.DIVERGED, {"dataset": "plane", "changes": [(50, "sgd", 50)]}),
    "unscaled": (
        VerdictKind.DIVERGED,
        {"dataset": "engel", "scaling": False, "activation": "linear"}
        | {"optimizer": "momentum", "lr": 0.05},
    ),
    "large rate": (VerdictKind.OSCILLATING, {"lr": 5}),
    "tiny rate": (VerdictKind.CRAWLING_RATE, {"dataset": "xor", "lr": 1e-5}),
    "equal start": (VerdictKind.IDENTICAL_UNITS, {"dataset": "xor", "initialisation": "constant"}),
    "zero start": (VerdictKind.IDENTICAL_UNITS, {"initialisation": "zeros"}),
    "deep sigmoid": (
        VerdictKind.VANISHING_GRADIENTS,
        DEEP | {"activation": "sigmoid", "optimizer": "sgd", "epochs": 30},
    ),
    "saturated": (VerdictKind.VANISHING_GRADIENTS, {"dataset": "penguins", "scaling": False}),
    "killed": (
        VerdictKind.DEAD_UNITS,
        {"dataset": "circles", "activation": "relu", "hidden": (16, 16), "lr": 10},
    ),
    "heavy penalty": (VerdictKind.OVER_PENALISED, {"l2": 3}),
    "memorised": (
        VerdictKind.OVERFITTING,
        FORTY_POINTS | {"flipped": 0.15, "hidden": (32,), "epochs": 2000},
    ),
    "one unit": (VerdictKind.STUCK, {"dataset": "circles", "hidden": (1,), "epochs": 150}),
    "no bend": (VerdictKind.STUCK, {"dataset": "xor", "activation": "linear"}),
    "short budget": (VerdictKind.IMPROVING, {"dataset": "circles", "epochs": 5}),
}


def badness(fit, kind):
    if fit.run.status == "diverged":
        return np.inf
    rows = fit.objective.validation if kind == VerdictKind.OVERFITTING else fit.objective.data
    return fit.run.plan.loss_scale * fit.objective.error(fit.run.theta, rows)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SITUATIONS)
def test_the_situation_is_named_and_every_fix_helps(name, seed):
    kind, settings = SITUATIONS[name]
    fit = NetworkExperiment(**{"size": 160, "epochs": 60, "seed": seed} | settings).run()
    assert fit.verdict.kind == kind, fit.verdict
    assert 1 <= len(fit.verdict.fixes) <= 2
    for fix in fit.verdict.fixes:
        assert badness(fit.experiment.changed(**fix.settings).run(), kind) < badness(fit, kind), fix


@pytest.mark.parametrize("name", DATASETS)
def test_a_default_network_raises_no_alarm(name):
    for seed in SEEDS:
        verdict = NetworkExperiment(dataset=name, seed=seed).run().verdict
        assert verdict.healthy, verdict


@pytest.mark.parametrize("seed", SEEDS)
def test_early_stopping_is_judged_by_the_weights_that_it_kept(seed):
    fit = NetworkExperiment(flipped=0.1, early_stopping=5, seed=seed).run()
    assert fit.verdict.kind == VerdictKind.STOPPED_EARLY and fit.verdict.healthy
    assert f"step {fit.run.now.best.step}" in str(fit.verdict)


def test_the_signal_fades_through_sigmoids_and_survives_relus():
    def left_at_first_layer(activation):
        fit = NetworkExperiment(**DEEP, activation=activation).prepare()
        signal = layer_health(fit.objective, fit.run.theta).signal
        return signal[0] / signal[-2]

    assert left_at_first_layer("sigmoid") < 1e-4
    assert 0.1 < left_at_first_layer("relu") < 10


def test_layer_health_agrees_with_the_gradient_and_keeps_leading_axes():
    fit = NetworkExperiment(size=100, hidden=(4, 5), activation="relu", epochs=2).run()
    model, path = fit.objective, fit.run.path
    health = layer_health(model, path)
    assert health.gradient.shape == health.signal.shape == (len(path), 3)
    assert health.inactive.shape == (len(path), 2)
    layers = model.network.unpack(model.gradient(path[-1]))
    expected = [np.sqrt(np.mean(weights**2)) for weights, _ in layers]
    assert health.gradient[-1] == pytest.approx(expected, rel=1e-4)

    theta = path[0].copy()
    theta[model.network.layers[0].bias_part] = [-100, 100, 100, 100]
    assert layer_health(model, theta).inactive[0] == 0.25


@pytest.mark.parametrize("seed", SEEDS)
def test_sharpness_is_the_largest_eigenvalue(seed):
    fit = NetworkExperiment(size=200, epochs=10, seed=seed).run()
    for theta in fit.run.path[[0, -1]]:
        whole = curvature(fit.objective, theta, directions=len(theta))
        assert sharpness(fit.objective, theta) == pytest.approx(whole.largest, rel=0.02)


def test_sharpness_is_not_fooled_by_the_kinks_of_relu():
    fit = NetworkExperiment(activation="relu", size=200, epochs=40).run()
    values = [sharpness(fit.objective, theta) for theta in fit.run.path[-12:]]
    assert all(0.33 < after / before < 3 for before, after in pairwise(values))


@pytest.mark.parametrize("batch_size", [0, 64])
def test_the_verdict_on_many_rows_gives_the_loss_that_the_run_ended_on(batch_size):
    run = NetworkExperiment(size=5000, batch_size=batch_size, epochs=30).run().run
    assert float(run.verdict.evidence["Training loss"]) == pytest.approx(run.losses[-1], rel=0.006)
