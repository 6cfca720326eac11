"""Each lesson's claim, held against its own runs, and over other seeds where chance is involved."""

from dataclasses import replace

import numpy as np
import pytest

from gd.lessons import LESSONS, derivatives, descent, networks

SEEDS = range(4)


def run(key, **changes):
    """A lesson's results and its answer, with these settings changed in every experiment."""
    lesson = LESSONS[key]
    experiments = {name: one.changed(**changes) for name, one in lesson.experiments.items()}
    results = replace(lesson, experiments=experiments).run()
    return results, lesson.answer(*results)


def right(key):
    return LESSONS[key].guesses[LESSONS[key].right]


def test_the_error_of_a_quotient_falls_and_then_grows():
    [graph], answer = run("slope")
    errors = graph.errors(derivatives.NUDGES)["central"]
    assert errors[0] > 1e4 * errors.min() < errors[-4]
    assert "6e-11 at h = 1e-05" in answer and "off by 2e-04" in answer
    assert right("slope") == "It falls, then grows"


def test_the_cliff_lies_between_the_two_rates():
    (below, above, search), answer = run("cliff")
    assert [fit.run.status for fit in (below, above, search)] == [
        "converged",
        "diverged",
        "converged",
    ]
    assert below.experiment.lr < 2 / descent.bend(below).largest < above.experiment.lr
    assert "2,923 steps" in answer
    assert right("cliff") == "Blow up"


def test_scaling_turns_thousands_of_steps_into_one():
    (raw, scaled), answer = run("scaling")
    assert (raw.run.steps, scaled.run.steps) == (4035, 1)
    assert scaled.coefficients["x"] == pytest.approx(raw.coefficients["x"], abs=5e-5)
    assert "626 times" in answer
    assert right("scaling") == "One"


def test_some_momentum_beats_none_and_too_much():
    fits, answer = run("momentum")
    assert [fit.run.steps for fit in fits] == [4035, 292, 1812]
    assert "with 0.9, 292" in answer
    assert right("momentum") == "Momentum 0.9"


def test_turning_a_ravine_changes_only_adams_curve():
    (straight, turned), _ = run("adam")
    assert turned.runs["sgd"].losses == pytest.approx(straight.runs["sgd"].losses, rel=1e-6)
    assert turned.runs["adam"].losses[75] > 10 * straight.runs["adam"].losses[75]
    assert np.abs(straight.run.update_at(0).move) == pytest.approx([0.1, 0.1])
    assert right("adam") == "Only Adam's"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_noise_floor_goes_with_rate_over_batch_size(seed):
    (single, slower, batched, decaying), _ = run("noise", seed=seed)
    for lower in slower, batched:
        assert 6 < descent.floor(single) / descent.floor(lower) < 20
    assert descent.floor(decaying, 0.05) < descent.floor(single) / 30
    assert right("noise") == "Jittering around the best line"


def test_only_a_balanced_start_ends_on_the_saddle():
    (balanced, *nudged), answer = run("saddle")
    assert balanced.run.theta == pytest.approx([0, 0], abs=1e-9)
    assert [np.argmax(descent.sideways(race) >= 1) for race in nudged] == [26, 51, 102]
    assert "102 steps from 1e-08" in answer
    assert right("saddle") == "It stops in the middle"


@pytest.mark.parametrize("data_seed", [None, 1, 2, 3])
def test_cross_entropy_corrects_a_confident_mistake_sooner(data_seed):
    (entropy, squared, held), answer = run("cross_entropy", data_seed=data_seed)
    assert networks.accuracy(entropy)[0] < 0.05
    assert 5 * networks.steps_to_learn(entropy) < (networks.steps_to_learn(squared) or np.inf)
    assert np.diff(networks.weight_sizes(entropy)) > 0.3
    assert np.diff(networks.weight_sizes(held)) == pytest.approx(0, abs=0.005)
    assert "405 times" in answer
    assert right("cross_entropy") == "Cross-entropy"


def test_finite_differences_find_the_wrong_derivative():
    (broken, sound), _ = run("chain_rule")
    assert broken.disagreeing and not sound.disagreeing
    assert broken.module_at_fault == right("chain_rule")


@pytest.mark.parametrize("seed", SEEDS)
def test_only_random_units_learn_xor(seed):
    (line, random, equal), _ = run("xor", seed=seed)
    assert line.accuracy <= 0.75 and equal.accuracy <= 0.75 and random.accuracy == 1
    assert networks.unit_gap(equal) < 1e-6
    assert right("xor") == "Only the random one"


def test_two_units_need_luck_and_four_do_not():
    assert 15 < networks.seeds_solved(2) < 45 < networks.seeds_solved(4)


@pytest.mark.parametrize("seed", SEEDS)
def test_ten_sigmoids_lose_the_signal_and_a_huge_rate_kills_relus(seed):
    (sigmoid, relu, blasted), _ = run("vanishing", seed=seed)
    assert networks.signal_left(sigmoid) < 1e-4 and sigmoid.accuracy < 0.6
    assert 0.1 < networks.signal_left(relu) < 10 and relu.accuracy > 0.9
    assert networks.dead_units(blasted) >= 8
    assert right("vanishing") == "Only the ReLUs"


@pytest.mark.parametrize("seed", [LESSONS["overfitting"].experiments["32 units"].seed, *SEEDS])
def test_the_validation_loss_falls_and_then_climbs(seed):
    [fit], _ = run("overfitting", seed=seed)
    losses = fit.validation_loss(fit.run.path)
    assert losses[0] > losses.min() < losses[-1] / 2
    assert fit.accuracy >= 0.95
    assert right("overfitting") == "It falls, then climbs"
