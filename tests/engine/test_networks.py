import pickle
import re

import numpy as np
import pytest

import gd
from gd.datasets import DATASETS
from gd.experiments import studies
from gd.models.initialisation import initial_weights
from gd.models.network import Network
from gd.optimizers import OPTIMIZERS

# The four XOR points are all needed for training, so that set has no validation accuracy.
# The rare class overlaps the common one on purpose, to show that accuracy can mislead.
CLASSES = [
    key
    for key, data in DATASETS.items()
    if data.task == "classification" and key not in ("xor4", "rare")
]


@pytest.mark.parametrize("dataset", CLASSES)
def test_each_preset_reaches_95_percent_on_nine_seeds_of_ten(dataset):
    fits = [gd.NetworkExperiment(dataset=dataset, seed=seed).run() for seed in range(10)]
    assert sum(fit.validation_accuracy >= 0.95 for fit in fits) >= 9


@pytest.mark.parametrize(("dataset", "target"), [("digits", "digit"), ("species", "species")])
def test_fit_with_no_settings_does_as_well_on_rows_it_never_saw(dataset, target):
    table, good = gd.datasets.load(dataset).dropna(), 0
    for seed in range(10):
        seen = table.sample(frac=0.75, random_state=seed)
        unseen = table.drop(seen.index)
        fit = gd.fit(seen, target, model="mlp", seed=seed)
        good += (fit.predict(unseen) == unseen[target]).mean() >= 0.95
    assert good >= 9
    assert "classes" in repr(fit)


def test_a_network_bends_to_a_wave_in_the_targets_units():
    x = np.linspace(1000, 1010, 200)
    fit = gd.fit({"x": x, "y": 5000 + 300 * np.sin(x)}, "y", ["x"], model="mlp")
    assert np.abs(fit.predict({"x": x}) - 5000 - 300 * np.sin(x)).mean() < 20


@pytest.mark.parametrize("key", OPTIMIZERS)
def test_every_optimizer_learns_the_moons_at_its_own_rate(key):
    assert gd.NetworkExperiment(optimizer=key).run().validation_accuracy >= 0.95


def test_validation_rows_inform_neither_scaling_nor_training():
    table = gd.datasets.load("hills", size=80)
    experiment = gd.NetworkExperiment(
        target="y", features=("x₁", "x₂"), epochs=5, inputs=("x1", "product")
    )
    fit = experiment.run(table)
    table.loc[fit.problem.held_out] *= 1000
    assert fit.problem.held_out.sum() == 20
    assert np.array_equal(experiment.run(table).run.theta, fit.run.theta)


def test_a_change_goes_on_from_that_frames_weights():
    base = gd.NetworkExperiment(epochs=10)
    plain, changed = base.run().run, base.changed(changes=[(40, "sgd", 0.5)]).run().run
    at_change = changed.update_at(40)
    assert np.array_equal(at_change.theta, plain.update_at(40).theta)
    assert np.array_equal(at_change.move, -0.5 * at_change.gradient)
    # A new rate alone keeps the optimizer's memory.
    same = base.changed(changes=[(40, "adam", plain.plan.optimizer.lr)]).run().run
    assert np.array_equal(same.theta, plain.theta)


def test_early_stopping_keeps_the_best_validation_epoch():
    settings = gd.NetworkExperiment(
        size=80, flipped=0.2, hidden=(32,), lr=0.03, batch_size=0, epochs=200
    )
    whole, stopped = settings.run(), settings.changed(early_stopping=10).run()
    losses = whole.validation_loss(whole.run.path[: stopped.run.steps + 1])
    assert stopped.run.steps == losses.argmin() + 10 < 200
    assert np.array_equal(stopped.run.theta, whole.run.path[losses.argmin()])


@pytest.mark.parametrize(
    ("scheme", "spread"),
    [("xavier", (2 / 178) ** 0.5), ("he", 0.2), ("small", 0.01), ("large", 3), ("zeros", 0)],
)
def test_first_weights_have_the_published_spread(scheme, spread):
    network = Network([50, 128])
    assert initial_weights(network, scheme, 0)[network.is_weight].std() == pytest.approx(
        spread, rel=0.03
    )


def test_too_much_work_is_refused_with_what_to_reduce():
    with pytest.raises(ValueError, match=r"Reduce the epochs to \d"):
        gd.NetworkExperiment(hidden=(128,) * 10, size=5000, epochs=5000).prepare()


def test_a_narrow_network_on_large_batches_meets_the_limit_too_and_its_advice_holds():
    narrow = gd.NetworkExperiment(hidden=(8, 8), size=5000, batch_size=0, epochs=500_000)
    with pytest.raises(ValueError, match="Reduce the epochs") as refusal:
        narrow.prepare()
    most = int(re.search(r"epochs to ([\d,]+),", str(refusal.value))[1].replace(",", ""))
    assert narrow.changed(epochs=most).prepare().run.plan.steps == most
    with pytest.raises(ValueError, match="work limit"):
        narrow.changed(epochs=most + 1).prepare()


def test_rivals_share_first_weights_and_batches_while_other_seeds_share_only_the_data():
    fit = gd.NetworkExperiment(epochs=2).run()
    rival = studies.rival(fit, "sgd", 0.1, None).finish()
    assert np.array_equal(rival.run.update_at(0).gradient, fit.run.update_at(0).gradient)
    other = studies.other_seeds(fit, None)[1]
    assert np.array_equal(other.objective.data.x, fit.objective.data.x)
    assert not np.array_equal(other.run.theta, fit.run.plan.start)


def test_a_fit_can_be_stored_and_trained_on():
    fit = gd.NetworkExperiment(epochs=2).run()
    copy = pickle.loads(pickle.dumps(fit))
    assert np.array_equal(copy.run.resume(5).theta, fit.run.resume(5).theta)
