"""Each lesson's claim, held against its own runs, and over other seeds where chance is involved."""

import re
from dataclasses import replace

import numpy as np
import pytest

from gd.diagnosis import diagnose
from gd.experiments import NetworkExperiment
from gd.lessons import LESSONS, measures, series

SEEDS = range(4)


def run(key, **changes):
    """A lesson's results, with these settings changed in every experiment."""
    lesson = LESSONS[key]
    experiments = {name: one.changed(**changes) for name, one in lesson.experiments.items()}
    return replace(lesson, experiments=experiments).run()


def answered(key):
    results = run(key)
    return results, " ".join(LESSONS[key].answer(*results).split())


def right(key):
    return LESSONS[key].guesses[LESSONS[key].right]


def test_the_error_of_a_quotient_falls_and_then_grows():
    [graph], answer = answered("slope")
    errors = graph.errors(measures.POWERS_OF_TEN)["central"]
    assert errors[0] > 1e4 * errors.min() < errors[-4]
    assert "6e-11 at h = 1e-05" in answer and "off by 2e-04" in answer
    assert right("slope") == "It falls, then grows"


def test_the_cliff_lies_between_the_two_rates():
    (below, above, search), answer = answered("cliff")
    statuses = [fit.run.status for fit in (below, above, search)]
    assert statuses == ["converged", "diverged", "converged"]
    assert below.experiment.lr < measures.stable_limit(below) < above.experiment.lr
    assert measures.stable_limit(below) == pytest.approx(2 / measures.curvature_at_start(below))
    assert "2,923 steps" in answer
    assert right("cliff") == "Blow up"


def test_scaling_turns_thousands_of_steps_into_one():
    (raw, scaled), answer = answered("scaling")
    assert (raw.run.steps, scaled.run.steps) == (4035, 1)
    assert scaled.coefficients["x"] == pytest.approx(raw.coefficients["x"], abs=5e-5)
    assert "condition number is 626" in answer
    assert right("scaling") == "One"


def test_some_momentum_beats_none_and_too_much():
    fits, answer = answered("momentum")
    assert [fit.run.steps for fit in fits] == [4035, 292, 1812]
    assert "with 0.9, 292" in answer
    assert right("momentum") == "Momentum 0.9"


def test_turning_a_ravine_changes_only_adams_curve():
    (straight, turned), answer = answered("adam")
    assert turned.runs["sgd"].losses == pytest.approx(straight.runs["sgd"].losses, rel=1e-6)
    assert turned.runs["adam"].losses[75] > 10 * straight.runs["adam"].losses[75]
    assert answer.count(f"{straight.runs['sgd'].losses[75]:.4g}") == 2 and "(0.1, 0.1)" in answer
    assert right("adam") == "Only Adam's"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_noise_floor_goes_with_rate_over_batch_size(seed):
    small, slower, larger, decaying = run("noise", seed=seed)
    for lower in slower, larger:
        assert 6 < measures.floor(small, 0.8) / measures.floor(lower, 0.8) < 20
    assert measures.floor(decaying, 0.05) < measures.floor(small, 0.8) / 30
    assert right("noise") == "Jittering around the best line"


def test_only_a_balanced_start_ends_on_the_saddle():
    (balanced, *offset), answer = answered("saddle")
    assert balanced.run.theta == pytest.approx([0, 0], abs=1e-9)
    assert [measures.steps_to_y(race, 1) for race in offset] == [26, 51, 102]
    assert "102 from 1e-08" in answer
    assert right("saddle") == "It stops in the middle"


@pytest.mark.parametrize("data_seed", [None, 1, 2, 3])
def test_cross_entropy_corrects_a_confident_mistake_sooner(data_seed):
    entropy, squared, held = run("cross_entropy", data_seed=data_seed)
    quick, slow = (measures.steps_to_accuracy(fit, 0.95) for fit in (entropy, squared))
    assert series.accuracy(entropy).values[0] < 0.05 and 5 * quick < (slow or np.inf)
    free, bounded = (
        measures.weight_size_at(fit, 1000) - measures.weight_size_at(fit, 500)
        for fit in (entropy, held)
    )
    assert free > 0.3 / np.sqrt(2) and bounded == pytest.approx(0, abs=0.005 / np.sqrt(2))
    assert round(measures.loss_gradient(entropy, 6) / measures.loss_gradient(squared, 6)) == 405
    assert right("cross_entropy") == "Cross-entropy"


def test_finite_differences_find_the_wrong_derivative():
    broken, sound = run("chain_rule")
    assert broken.disagreeing and not sound.disagreeing
    assert broken.module_at_fault == right("chain_rule")


@pytest.mark.parametrize("seed", SEEDS)
def test_only_random_units_learn_xor(seed):
    line, random, equal, _ = run("xor", seed=seed)
    assert line.accuracy <= 0.75 and equal.accuracy <= 0.75 and random.accuracy == 1
    assert measures.unit_gap(equal) < 1e-6
    assert right("xor") == "Only the random one"


def test_two_units_need_luck_and_four_do_not():
    _, four, _, two = run("xor")
    assert 15 < measures.seeds_solved(two, 50) < 45 < measures.seeds_solved(four, 50)


@pytest.mark.parametrize("seed", SEEDS)
def test_ten_sigmoids_lose_the_signal_and_a_huge_rate_kills_relus(seed):
    sigmoid, relu, blasted = run("vanishing", seed=seed)
    assert measures.signal_left(sigmoid) < 1e-4 and sigmoid.accuracy < 0.6
    assert 0.1 < measures.signal_left(relu) < 10 and relu.accuracy > 0.9
    assert measures.dead_units(blasted) >= 8
    assert right("vanishing") == "Only the ReLUs"


@pytest.mark.parametrize("seed", [LESSONS["overfitting"].experiments["32 units"].seed, *SEEDS])
def test_the_validation_loss_falls_and_then_climbs(seed):
    free, *mended = run("overfitting", seed=seed)
    losses = free.validation_loss(free.run.path)
    assert losses[0] > losses.min() < losses[-1] / 2
    assert free.accuracy >= 0.95
    assert all(measures.validation_loss(fit) < losses[-1] / 2 for fit in mended)
    assert right("overfitting") == "It falls, then climbs"


def test_lessons_give_the_figures_that_their_labs_give():
    def says(key, figure, *, of=0, pattern):
        results, answer = answered(key)
        verdict = results[of].run.verdict
        [found] = re.findall(pattern, f"{verdict.sentence} {verdict.evidence}")
        return figure.format(found) in answer

    assert says("noise", "It ends {} from", pattern=r"jittering (\S+) from")
    assert says("vanishing", "{} of it is left", pattern=r"only (\S+) of the backward")
    assert says("vanishing", "factor is {},", of=1, pattern=r"first layer': '(.*?)'")
    assert says("vanishing", "left {} of 16", of=2, pattern=r"(\d+) of the 16")
    assert says("overfitting", "lowest at step {},", pattern=r"at step (\d+) to")
    assert says("overfitting", "at {}, and then rose", pattern=r"rose from (\S+)")


def test_the_ball_slows_stops_in_the_nearer_valley_and_can_overshoot():
    (gentle, bold, other), answer = answered("downhill")
    x = gentle.places
    assert np.diff(x) == pytest.approx(-0.3 * (np.cos(x) + x / 5)[:-1])
    assert (np.diff(np.abs(np.diff(x))) < 0).all()
    bottom = 3.83746711  # where cos x + x/5 = 0
    assert bottom < x[-1] < bottom + 0.02 and bold.places[1] < bottom
    assert other.run.losses[-1] < gentle.run.losses[-1] - 1 and "0.3 × 1.9 = 0.569" in answer
    assert right("downhill") == "In the nearer valley"


def test_three_paths_add_up_and_a_max_picks_one():
    (added, switched), answer = answered("paths_add")
    assert added.graph.gradients == {"x": 2 * 3 + 1} and right("paths_add") == "7"
    assert switched.graph.gradients == {"a": 1, "b": 0}
    assert "3 + 3 + 1 = 7" in answer


@pytest.mark.parametrize("angle", [20, -75, 130])
def test_newton_takes_one_step_on_a_ravine_and_walks_to_a_saddle(angle):
    ravine, narrow, plain, safe = run("newton", angle=angle)
    assert ravine.run.steps == narrow.run.steps == 1 and right("newton") == "One"
    assert 200 <= ravine.steps_to_goal(ravine.runs["sgd"]) < 1000
    assert plain.run.theta == pytest.approx([0.0866775, 2.8842547])  # Himmelblau's upper saddle
    assert diagnose(plain.run).kind == "saddle" and safe.run.losses[-1] < 1e-12


@pytest.mark.parametrize("seed", SEEDS)
def test_clipping_saves_a_rate_that_wrecks_the_network(seed):
    free, clipped = run("clipping", seed=seed)
    assert free.validation_accuracy < 0.15 and measures.dead_units(free) > 24
    assert clipped.validation_accuracy > 0.9 and len(clipped.run.clipped_steps) > 100
    assert right("clipping") == "It learns well"


@pytest.mark.parametrize("seed", range(3))
def test_either_normalisation_or_residuals_rescue_ten_sigmoids(seed):
    plain, batch, residual = run("depth", seed=seed)
    assert plain.validation_accuracy < 0.35
    assert min(batch.validation_accuracy, residual.validation_accuracy) > 0.9
    assert right("depth") == "Either one"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_sharpness_climbs_to_two_over_the_rate_and_stays(seed):
    [fit] = run("edge", seed=seed)
    sharpness, limit = series.sharpnesses(fit).values, 2 / fit.experiment.lr
    assert sharpness[0] < 0.7 * limit
    assert np.percentile(sharpness[-20:], [15, 85]) == pytest.approx(limit, rel=0.15)
    assert (np.diff(fit.run.losses) > 0).mean() > 0.1 and fit.run.losses[-1] < fit.run.losses[0] / 5
    assert right("edge") == "It climbs to the line, and stays"


@pytest.mark.parametrize("seed", SEEDS)
def test_muon_evens_out_the_singular_values_and_wins_nothing_clear(seed):
    muon, adam = run("muon", seed=seed)
    assert measures.singular_values(muon, 100)[0] == "W1"
    assert measures.spread_before(muon, 100) > 5 and measures.spread_after(muon, 100) < 1.6
    assert muon.validation_accuracy == pytest.approx(adam.validation_accuracy, abs=0.02)
    assert right("muon") == "It evens them out"


@pytest.mark.parametrize("data_seed", SEEDS)
def test_a_high_accuracy_hides_a_low_recall(data_seed):
    [fit] = run("accuracy", data_seed=data_seed)
    assert measures.baseline_accuracy(fit) == pytest.approx(0.92)
    assert 0.9 < measures.accuracy_at(fit, 0.5) < 0.93
    assert measures.recall_at(fit, 0.5) < 0.2 and measures.recall_at(fit, 0.08) > 0.65
    assert right("accuracy") == "Hardly any"


@pytest.mark.parametrize("measured", [series.accuracy, series.sharpnesses])
def test_a_costly_curve_is_measured_evenly_from_the_first_step_to_the_last(measured, monkeypatch):
    monkeypatch.setattr(series, "QUICK_WORK", 0)
    fit = NetworkExperiment(batch_size=0, epochs=590, lr=0.01).run()
    steps = measured(fit).steps
    assert (steps[0], steps[-1], len(steps)) == (0, 590, series.MOMENTS)
    assert np.ptp(np.diff(np.searchsorted(fit.run.path_steps, steps))) <= 1


def test_late_sharpness_is_of_the_second_half_of_the_steps(monkeypatch):
    steps = np.array([0, 1, 2, 3, 4, 5, 6, 50, 75, 100])  # a run is recorded more often early
    monkeypatch.setattr(series, "sharpnesses", lambda fit: series.Line(steps, 1.0 * steps))
    assert measures.late_sharpness(NetworkExperiment(batch_size=0, epochs=100, lr=0.01).run()) == 75
