"""Every gradient and Hessian against finite differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gd.experiments import SurfaceExperiment
from gd.models.backpropagation import forward
from gd.models.linear import LinearModel
from gd.models.losses import LOSSES, CrossEntropy, SquaredError
from gd.models.modules import ACTIVATIONS, Context
from gd.models.network import Network
from gd.models.supervised import Supervised
from gd.objectives.differences import estimate_gradient
from gd.objectives.objective import Batch
from gd.objectives.surfaces import LABELS

CASES = [(loss, 1) for losses in LOSSES.values() for loss in losses.values()]
CASES += [(loss, 3) for loss in LOSSES["classification"].values()]


def rows(random, count, inputs, outputs):
    y = (
        random.integers(2, size=(count, 1))
        if outputs == 1
        else np.eye(outputs)[random.integers(outputs, size=count)]
    )
    return Batch(random.normal(size=(count, inputs)), y.astype(float))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("loss", "outputs"), CASES)
def test_network_gradients(activation, loss, outputs):
    random = np.random.default_rng(1)
    network = Network([3, 4, 2, outputs], ACTIVATIONS[activation], dropout=0.3)
    objective = Supervised(network, loss, rows(random, 7, 3, outputs), l1=0.01, l2=0.1)
    theta = random.normal(size=network.size)
    for batch in None, objective.data._replace(draw=(0, 5)):  # without dropout, and with
        estimate = estimate_gradient(lambda t, batch=batch: objective.loss(t, batch), theta)
        np.testing.assert_allclose(objective.gradient(theta, batch), estimate, atol=1e-7)


@given(st.lists(st.integers(1, 5), min_size=2, max_size=5), st.integers(0, 1000))
def test_leading_axes_are_independent_runs(sizes, seed):
    random = np.random.default_rng(seed)
    objective = Supervised(
        Network(sizes, ACTIVATIONS["tanh"]), CrossEntropy(), rows(random, 6, sizes[0], sizes[-1])
    )
    thetas = random.normal(size=(2, 3, objective.network.size))
    losses, gradients = objective.evaluate(thetas)
    for at in np.ndindex(2, 3):
        assert losses[at] == pytest.approx(objective.loss(thetas[at]))
        np.testing.assert_allclose(gradients[at], objective.gradient(thetas[at]), atol=1e-12)


@pytest.mark.parametrize(
    ("loss", "outputs"), [(SquaredError(), 1), (CrossEntropy(), 1), (CrossEntropy(), 3)]
)
def test_linear_models_hessians(loss, outputs):
    random = np.random.default_rng(2)
    model = LinearModel(Network([2, outputs]), loss, rows(random, 400, 2, outputs), l2=0.2)
    theta = random.normal(size=model.network.size)
    estimate = [
        estimate_gradient(lambda t, i=i: model.gradient(t)[i], theta) for i in range(len(theta))
    ]
    np.testing.assert_allclose(model.hessian(theta), estimate, atol=1e-8)


def test_a_long_table_is_condensed_without_changing_its_loss():
    random = np.random.default_rng(3)
    x = random.normal(5, 2, (9000, 3))
    y = x @ [1, -2, 3] + random.normal(size=9000)
    model, theta = (
        LinearModel(Network([3, 1]), SquaredError(), Batch(x, y[:, None])),
        random.normal(size=4),
    )
    errors = theta[0] + x @ theta[1:] - y
    assert len(model.full_batch().x) == 8
    assert model.loss(theta) == pytest.approx(np.mean(errors**2) / 2, rel=1e-12)
    assert model.gradient(theta) == pytest.approx([errors.mean(), *(errors @ x / 9000)], rel=1e-12)


@pytest.mark.parametrize("name", LABELS)
def test_surfaces(name):
    surface = SurfaceExperiment(surface=name).build_surface()
    objective, start = surface.objective, np.array(surface.start, float)
    assert objective.gradient(start) == pytest.approx(
        estimate_gradient(objective.loss, start), rel=1e-6, abs=1e-8
    )
    for minimum in np.array(surface.minima, float):
        assert np.abs(objective.gradient(minimum)).max() < 1e-9
        assert objective.loss(minimum) <= surface.heights(60).min() + 1e-12


def test_dropout_keeps_the_mean_and_is_off_outside_training():
    network = Network([1, 4000, 1], ACTIVATIONS["linear"], dropout=0.25)
    parameters, x = network.parameters(np.ones(network.size)), np.ones((1, 1))
    *_, hidden, dropped = forward(network.modules, parameters, x, Context(np.random.default_rng(0)))
    assert (hidden == 0).mean() == pytest.approx(0.25, abs=0.02)
    assert forward(network.modules, parameters, x, Context())[-1].item() == 8001
    assert dropped.item() == pytest.approx(8001, rel=0.03)
