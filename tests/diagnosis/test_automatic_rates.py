"""An automatic rate gives a sound run, whatever the optimizer."""

import numpy as np
import pytest

import gd
from gd.optimizers import OPTIMIZERS

WITH_A_RATE = [key for key, entry in OPTIMIZERS.items() if not entry.optimizer.searches]
ON_A_VECTOR = [key for key in WITH_A_RATE if key != "muon"]


def share_left(run, lowest):
    return (run.losses[-1] - lowest) / (run.losses[0] - lowest)


@pytest.mark.parametrize("optimizer", ON_A_VECTOR)
@pytest.mark.parametrize("surface", ["ravine", "himmelblau"])
def test_on_a_surface(surface, optimizer):
    race = gd.SurfaceExperiment(surface=surface, optimizer=optimizer, rivals=(), steps=200).run()
    assert share_left(race.run, 0) < 0.01


@pytest.mark.parametrize("height", [1e-9, 1e12])
def test_on_a_formula_in_any_units(height):
    bowl = gd.SurfaceExperiment(surface="formula", formula=f"{height}(x^2 + 3y^2)", rivals=())
    assert share_left(bowl.run().run, 0) < 1e-9


@pytest.mark.parametrize("optimizer", ON_A_VECTOR)
def test_on_classes_that_nearly_separate(optimizer):
    fit = gd.RegressionExperiment(dataset="blobs", optimizer=optimizer, epochs=300).run()
    assert share_left(fit.run, fit.objective.loss(fit.objective.optimum)) < 0.02


@pytest.mark.parametrize("optimizer", WITH_A_RATE)
@pytest.mark.parametrize("activation", ["linear", "relu"])
def test_on_a_network(activation, optimizer):
    settings = {"dataset": "plane", "activation": activation, "optimizer": optimizer, "epochs": 40}
    fit = gd.NetworkExperiment(**settings).run()
    x, y, _ = fit.objective.data
    noise = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y)[1].item() / len(x)
    assert np.square(fit.objective.outputs(fit.run.theta, x).T - y).mean() < noise + 0.05


@pytest.mark.parametrize("tool", [{"normalisation": "batch"}, {"residual": True}])
def test_ten_sigmoid_layers_learn_the_digits(tool):
    deep = gd.NetworkExperiment(dataset="digits", activation="sigmoid", hidden=(32,) * 10, **tool)
    assert deep.run().validation_accuracy > 0.9
