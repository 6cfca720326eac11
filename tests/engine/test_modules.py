"""Normalisation, residual connections and clipping: against PyTorch, and with all else."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.diagnosis.instruments import layer_distributions
from gd.models.backpropagation import backward, forward
from gd.models.initialisation import initial_weights
from gd.models.losses import CrossEntropy, SquaredError
from gd.models.modules import ACTIVATIONS, Context
from gd.models.network import Network
from gd.models.normalisation import NORMALISATIONS
from gd.models.supervised import Supervised
from gd.models.trained import TrainedNetwork
from gd.objectives.differences import estimate_gradient
from gd.objectives.objective import Batch
from gd.optimizers import OPTIMIZERS
from gd.training.clipping import clip_factor
from gd.training.patience import Patience
from gd.training.plan import Plan, Stop

TORCH = json.loads((Path(__file__).parents[1] / "fixtures/modules_reference.json").read_text())
ROWS = Batch(np.array(TORCH["x"]), np.eye(2)[TORCH["labels"]])
each_case = pytest.mark.parametrize(
    "case", TORCH["cases"], ids=lambda case: f"{case['normalisation']}-{case['residual']}"
)


def model_of(case, dropout=0.0):
    kind = {key: case[key] for key in ("normalisation", "residual")}
    network = Network(TORCH["sizes"], ACTIVATIONS["tanh"], dropout=dropout, **kind)
    return Supervised(network, CrossEntropy(), ROWS), np.array(case["theta"])


def close(expected):
    return pytest.approx(np.array(expected), rel=1e-9, abs=1e-12)


@each_case
def test_loss_gradient_and_predictions_are_pytorchs(case):
    model, theta = model_of(case)
    assert model.loss(theta) == close(case["loss"])
    assert model.gradient(theta) == close(case["gradient"])
    assert close(case["predictions"]) == model.outputs(theta, np.array(TORCH["unseen"])).T


@each_case
def test_clipped_training_is_pytorchs(case):
    plan = Plan(*model_of(case), gd.SGD(**TORCH["sgd"]), TORCH["steps"], clip=case["clip"])
    run = gd.Run(plan)
    for step in (0, 3, 3, 7):  # a pause must not count a step twice
        run.advance(until=step)
    assert run.finish().theta == close(case["trained"])
    assert run.clipped_steps.tolist() == case["clipped_steps"] != []


@settings(max_examples=25)
@given(
    st.lists(st.integers(3, 4), max_size=4),
    st.sampled_from(list(NORMALISATIONS)),
    st.booleans(),
    st.sampled_from([1, 5]),
    st.integers(0, 10**6),
)
def test_any_networks_gradient_is_its_losss_slope(hidden, normalisation, residual, rows, seed):
    network = Network([2, *hidden, 2], ACTIVATIONS["tanh"], None, 0.2, normalisation, residual)
    model = Supervised(network, CrossEntropy(), ROWS, l2=0.1)
    theta = initial_weights(network, "xavier", seed)
    batch = Batch(ROWS.x[:rows], ROWS.y[:rows], (seed, 0))
    slope = estimate_gradient(lambda theta: model.loss(theta, batch), theta)
    assert model.gradient(theta, batch) == pytest.approx(slope, rel=1e-4, abs=1e-5)


@each_case
def test_the_shortcuts_give_the_plain_modules_numbers(case):
    model, theta = model_of(case)
    modules, parameters, context = model.network.modules, model.network.parameters(theta), Context()
    values = forward(modules, parameters, ROWS.x.T, context)
    above = CrossEntropy().gradient(values[-1], ROWS.y.T) / len(ROWS.x)
    plain = np.concatenate(backward(modules, parameters, values, above, context), axis=None)
    assert model.gradient(theta) == close(plain)


@each_case
def test_blocks_cover_the_parameters_in_order(case):
    model, theta = model_of(case)
    assert np.array_equal(np.concatenate([b.of(theta) for b in model.blocks], axis=None), theta)
    assert [b.name for b in model.blocks if b.is_matrix] == ["W1", "W2", "W3", "W4"]


@each_case
def test_a_prediction_depends_on_no_other_row_or_frame(case):
    model, theta = model_of(case)
    x = np.array([*TORCH["unseen"], [1e6, np.nan]])
    alone = np.hstack([model.outputs(theta, row[None]) for row in x[:3]])
    assert model.outputs(np.array([[theta, 2 * theta]]), x)[0, 0, :, :3] == close(alone)


@each_case
@pytest.mark.parametrize("batch_size", [1, 7])
def test_sweeps_replay_and_changes(case, batch_size):
    plan = Plan(*model_of(case, dropout=0.1), gd.SGD(0.05), 10, batch_size=batch_size, clip=0.5)
    run = gd.Run(plan).finish()
    assert gd.sweep(run, [0.01, 0.05]).run.theta[1] == close(run.theta)
    changed = gd.Run(replace(plan, changes={5: gd.Adam(0.01)})).finish()
    assert np.array_equal(changed.update_at(5).theta, run.update_at(5).theta)
    last = changed.update_at(9)
    assert np.array_equal(last.theta + last.move, changed.theta)


@pytest.mark.parametrize("help_", [{"normalisation": "batch"}, {"residual": True}])
def test_ten_sigmoid_layers_learn_the_digits_at_the_automatic_rate(help_):
    deep = gd.NetworkExperiment(dataset="digits", hidden=[32] * 10, activation="sigmoid", **help_)
    assert deep.prepare(for_playback=False).finish().validation_accuracy >= 0.9


def test_batch_normalisation_learns_from_one_row_at_a_time():
    rows = gd.NetworkExperiment(size=100).prepare().objective.data
    network = Network([2, 8, 8, 1], ACTIVATIONS["tanh"], normalisation="batch")
    model = Supervised(network, CrossEntropy(), rows)
    plan = Plan(model, initial_weights(network, "xavier", 0), gd.Adam(0.01), 1500, batch_size=1)
    assert model.accuracy(gd.Run(plan).finish().theta, rows) >= 0.95


@each_case
def test_a_trained_network_comes_back_from_plain_data(case):
    model, theta = model_of(case)
    data = json.loads(json.dumps(model.trained(theta).to_data()))
    outputs = TrainedNetwork.from_data(data).outputs(np.array(TORCH["unseen"]))
    assert close(case["predictions"]) == outputs.T


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sizes": [2, 10**9, 2]}, "W1 must be"),
        ({"sizes": [2]}, "sizes"),
        ({"activation": "swish"}, "swish"),
        ({"normalisation": "layer", "arrays": {}}, "W1"),
        ({"normalisation": "batch"}, "gamma1"),
        ({"arrays": 3}, "laid out"),
    ],
)
def test_damaged_data_names_its_fault(change, cause):
    model, theta = model_of(TORCH["cases"][0])
    with pytest.raises(ValueError, match=cause):
        TrainedNetwork.from_data(model.trained(theta).to_data() | change)


@pytest.mark.parametrize("key", OPTIMIZERS)
def test_every_optimizer_is_given_the_clipped_gradient(key):
    model, theta = model_of(TORCH["cases"][0])
    run = gd.Run(Plan(model, theta, OPTIMIZERS[key].optimizer, 3, clip=0.01)).finish()
    assert np.linalg.norm(run.update_at(0).gradient) == pytest.approx(0.01, rel=1e-4)
    assert run.clipped_steps[0] == 0


def test_a_clipped_gradient_does_not_pass_for_a_small_one():
    plan = Plan(*model_of(TORCH["cases"][0]), gd.SGD(0.1), 5, stop=Stop(gtol=1e-3), clip=1e-4)
    assert gd.Run(plan).finish().status == "max_steps"


def test_a_gradient_whose_square_overflows_is_still_clipped():
    g = np.array([3e25, -4e25], np.float32)
    with np.errstate(over="ignore"):
        assert g * clip_factor(g, 1) == pytest.approx([0.6, -0.8])


def test_the_kept_step_and_loss_are_those_of_theta():
    model, theta = model_of(TORCH["cases"][0])
    plan = Plan(model, theta, gd.SGD(0.1), 50, loss_scale=3)
    whole = gd.Run(plan).finish()
    assert (whole.kept_step, whole.kept_loss) == (50, whole.losses[-1])
    best_at_six = Patience(lambda theta: np.abs(theta - whole.path[6]).sum(), 4, shrink=1)
    early = gd.Run(replace(plan, patience=best_at_six)).finish()
    assert (early.steps, early.kept_step) == (10, 6)
    assert early.kept_loss == pytest.approx(whole.losses[6])


def test_layer_distributions_of_a_network_worked_by_hand():
    """Each layer doubles what comes in, so it doubles the gradient on the way back too."""
    x = np.linspace(0, 1, 21)[:, None]
    model = Supervised(Network([1, 1, 1]), SquaredError(), Batch(x, 5 * x))
    found = layer_distributions(model, np.array([[0, 2, 0, 2.0]]))
    shares = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
    assert found.activations == close([[2 * shares, 4 * shares]])
    assert found.gradients == close([[2 * shares, shares]])
    assert found.weights == close([[2, 2]])
