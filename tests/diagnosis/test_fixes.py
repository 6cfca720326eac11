"""Every fix was tried: it is accepted, it changes the run, and it gives what the verdict said."""

import pickle

import numpy as np
import pytest

import gd
from benchmarks import judge
from benchmarks.fixes import survey_one
from benchmarks.random_settings import random_experiment
from gd import NetworkExperiment as Network
from gd import RegressionExperiment as Regression
from gd import SurfaceExperiment as Surface
from gd.diagnosis import VerdictKind, diagnose, explain, trials
from gd.experiments.recipe import Recipe


def pressed(result, table=None):
    return result.experiment.changed(**result.run.verdict.fixes[0].settings).run(table)


@pytest.mark.parametrize("seed", [*range(24), 401])
def test_a_part_of_the_survey(seed):
    result, notes = survey_one(seed)
    if result.run.verdict.kind != VerdictKind.BOTTOMLESS:
        assert set(notes) <= {"runs", "alarms", "fixes", "cured"}, result.run.verdict
    asked = result.run.origin.asked
    for fix in result.run.verdict.fixes:
        either = (one.changed(**fix.settings).prepare() for one in (asked, result.experiment))
        assert next(either).experiment == next(either).experiment


def test_the_surveys_judge_can_tell_a_failure():
    for kind in Surface, Regression, Network:
        assert judge.failed(kind(lr=1e-7).run()) and not judge.failed(kind().run())
    assert random_experiment(5)[0] == random_experiment(5)[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"surface": "rosenbrock", "lr": 0.01},
        {"surface": "beale", "lr": 0.1},
        {"surface": "line20", "lr": 0.02},
        {"surface": "himmelblau", "optimizer": "momentum", "lr": 0.00095, "steps": 20},
        {"surface": "himmelblau", "lr": 4.7, "estimated": True, "steps": 1000},
    ],
)
def test_the_first_fix_is_healthy_and_as_good_as_the_automatic_rate(settings):
    race = Surface(rivals=(), **settings).run()
    automatic, mended = race.experiment.changed(lr=None).run().run, pressed(race).run
    assert not race.run.verdict.healthy and diagnose(mended).healthy
    assert mended.losses[-1] <= automatic.losses[-1] + 1e-6 * mended.losses[0]
    assert f"{mended.losses[-1]:.3g}" in race.run.verdict.reached[0]


def test_a_run_that_ends_far_above_the_minimum_is_not_called_healthy():
    assert not Surface(surface="rosenbrock", lr=0.00026, rivals=()).run().run.verdict.healthy


def test_lower_ground_is_reached():
    assert pressed(Surface(surface="formula").run()).run.losses[-1] == pytest.approx(-0.888, 1e-3)


def test_a_narrow_hill_is_climbed_from_its_own_start_and_mended_from_a_flat_one():
    hill = Surface(surface="formula", formula="exp(-x^2-y^2)", maximize=True, rivals=())
    for race in hill.run(), pressed(hill.changed(start=(-3.5, 2.5)).run()):
        assert race.run.theta == pytest.approx([0, 0], abs=1e-6)


def test_where_nothing_helps_the_verdict_says_so():
    verdict = Surface(surface="saddle", rivals=()).run().run.verdict
    assert not verdict.fixes and "Nothing helped" in verdict.sentence


def test_a_rivals_fix_makes_it_the_main_run():
    race = Surface(surface="bowl", rivals=["momentum"], rival_rates={"momentum": 9}).run()
    mended = race.experiment.changed(**race.runs["momentum"].verdict.fixes[0].settings).run()
    assert mended.experiment.optimizer == "momentum" and mended.run.status == "converged"


def test_a_fix_past_the_work_limit_is_not_offered(monkeypatch):
    short = Network(dataset="hills", epochs=30)
    assert "epochs" in short.run().verdict.fixes[0].settings
    fit = short.prepare()
    work = fit.run.plan.steps * fit.experiment.step_cost(fit.objective.network, 300)
    monkeypatch.setattr("gd.experiments.data.MAX_WORK", 1.1 * work)
    assert not any("epochs" in fix.settings for fix in short.run().verdict.fixes)


def test_a_longer_run_keeps_its_mid_run_changes():
    fit = Network(dataset="hills", epochs=30, changes=[(100, "momentum", 0.05)]).run()
    longer = pressed(fit)
    assert longer.run.steps > fit.run.steps
    assert np.array_equal(longer.run.update_at(fit.run.steps).theta, fit.run.theta)


@pytest.mark.parametrize("kind", [Surface, Regression, Network])
def test_a_default_run_needs_no_trial(kind, monkeypatch):
    monkeypatch.delattr(Recipe, "again")
    assert kind().run().run.verdict.healthy


def test_a_large_run_is_tried_in_part_until_asked(monkeypatch):
    monkeypatch.setattr(trials, "TRIAL_SECONDS", 0.02)
    run, pauses = Network(lr=1e-6).run().run, []
    assert run.verdict.more_to_try and "in its first" in run.verdict.reached[0]
    whole = explain(run, lambda: pauses.append(1), thorough=True)
    assert pauses and not whole.more_to_try and "in its first" not in whole.reached[0]


def test_a_fit_on_own_data_gives_the_same_verdict_in_another_process():
    table = {"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}
    fit = gd.fit(table, "y", model="linear", lr=5)
    assert (
        pickle.loads(pickle.dumps(fit.run.origin)).again({"lr": 1}).finish().status == "converged"
    )
    race = Surface(lr=5).run()
    assert pickle.loads(pickle.dumps(race)).run.verdict == race.run.verdict


def test_a_rule_that_climbs_is_told_so_and_keeps_its_rate():
    race = Surface(optimizer="rule", rule="theta += lr g", rivals=()).run()
    assert race.run.verdict.kind == VerdictKind.UPHILL and race.experiment.lr > 1e-4
    deaf = Surface(optimizer="rule", rule="theta -= g", rivals=()).run()
    assert "never uses lr" in diagnose(deaf.run).sentence


@pytest.mark.parametrize(
    ("settings", "cause", "label"),
    [
        ({"surface": "bowl", "lr": 0.1, "clip": 0.001}, "Clipping cut", "Turn clipping off"),
        (
            {"surface": "himmelblau", "optimizer": "newton", "tuning": {"safeguarded": 0}},
            "Plain Newton",
            "Safeguard its steps",
        ),
        ({"surface": "bowl", "optimizer": "lion", "lr": 1}, "Lion's steps", "Let the rate"),
        ({"condition": 1e5}, "condition number is 100,000", "Switch to Newton"),
    ],
)
def test_the_newer_methods_are_blamed_and_offered(settings, cause, label):
    verdict = Surface(rivals=(), **settings).run().run.verdict
    assert cause in verdict.sentence and any(fix.label.startswith(label) for fix in verdict.fixes)


def test_a_callers_own_function_is_not_offered_a_crawl_first():
    def rosenbrock(v):
        return (1 - v[0]) ** 2 + 100 * (v[1] - v[0] ** 2) ** 2

    assert not diagnose(gd.minimize(rosenbrock, [-1.2, 1], optimizer=gd.SGD(0.00033))).healthy
    assert (
        "converged" in gd.minimize(rosenbrock, [-1.2, 1], optimizer=gd.SGD(0.1)).verdict.reached[0]
    )


def test_running_away_downhill_is_no_fix_for_running_away_uphill():
    race = Surface(surface="saddle", optimizer="nesterov", lr=3.1, rivals=()).run()
    assert race.run.verdict.kind == VerdictKind.DIVERGED and not race.run.verdict.fixes


@pytest.mark.parametrize(
    ("lr", "first"), [(None, "Start on lower ground"), (0.1, "Start a little to one side")]
)
def test_a_saddle_without_a_minimum_is_promised_none_and_no_fix_twice(lr, first):
    verdict = Surface(surface="saddle", start=(1, 0), lr=lr, rivals=()).run().run.verdict
    labels = [fix.label for fix in verdict.fixes]
    assert labels[0] == first and len(set(labels)) == len(labels)
    assert "minimum" not in verdict.sentence and "has no end" in verdict.sentence
