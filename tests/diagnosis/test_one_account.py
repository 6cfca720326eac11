"""The status, the verdict, the tables and early stopping tell one story of a run."""

import numpy as np
import pytest

import gd
from gd import NetworkExperiment as Network
from gd import SurfaceExperiment as Surface
from gd.diagnosis import VerdictKind, best_step, diagnose, kept
from gd.experiments import exports, studies

OVERFITTED = [
    {"dataset": "moons", "optimizer": "rmsprop", "size": 60, "noise": 1, "epochs": 500},
    {"dataset": "wave", "size": 30, "noise": 0.5, "epochs": 3000},
]


@pytest.mark.parametrize(
    "settings",
    [{}, {"surface": "rosenbrock", "optimizer": "adam", "start": (-1.1, 0.4)}, {"lr": 1e-5}],
)
def test_the_race_table_says_what_each_verdict_says(settings):
    race = Surface(**settings).run()
    for run, (_, row) in zip(race.runs.values(), race.table().iterrows(), strict=True):
        verdict = diagnose(run)
        assert verdict.sentence.startswith(row["Outcome"]) and verdict.step == run.steps
        assert (row["Outcome"] == "Converged") == (run.status == "converged")
        assert (row["Steps to the goal"] != "not reached") == ("onverged" in row["Outcome"])


@pytest.mark.parametrize("settings", OVERFITTED)
def test_early_stopping_keeps_the_step_that_the_verdict_named(settings):
    fit = Network(**settings).run()
    step, loss = best_step(fit.run)
    assert fit.verdict.kind == VerdictKind.OVERFITTING and f"step {step:,} " in str(fit.verdict)
    assert loss <= fit.validation_loss(fit.run.path).min() * 1.02
    assert not any("epochs" in fix.settings for fix in fit.verdict.fixes)
    [stop] = [fix for fix in fit.verdict.fixes if "early_stopping" in fix.settings]
    stopped = fit.experiment.changed(**stop.settings).run()
    assert kept(stopped.run).step == step and kept(stopped.run).validation_loss == loss
    assert stopped.verdict.healthy and f"step {step:,}:" in str(stopped.verdict)


def test_a_comparison_gives_the_figures_of_the_kept_step():
    fit = Network(**OVERFITTED[0], early_stopping=150).run()
    [row] = studies.comparison({"it": fit}, "Run").to_dict("records")
    own = fit.objective.error(fit.run.theta, fit.objective.data)
    assert float(row["Training loss"]) == pytest.approx(own, rel=1e-3) != fit.run.losses[-1]
    assert row["Step kept"] == str(fit.run.kept_step)


def test_stopping_before_anything_is_learned_is_an_alarm():
    fit = Network(**OVERFITTED[1], early_stopping=20).run()
    assert fit.verdict.kind == VerdictKind.STOPPED_SHORT
    assert diagnose(fit.experiment.changed(**fit.verdict.fixes[0].settings).run().run).healthy


def test_a_linear_network_trains_and_is_told_that_it_cannot_bend():
    fit = Network(dataset="wave", optimizer="sgd", activation="linear").run()
    x, y, _ = fit.objective.data
    best = np.polyval(np.polyfit(x[:, 0], y[:, 0], 1), x[:, 0])
    assert (
        fit.objective.loss(fit.run.theta)
        < 1.1 * fit.objective.criterion.each(best[None], y.T).mean()
    )
    assert "cannot bend" in str(fit.verdict)


@pytest.mark.parametrize(("dataset", "layers"), [("spirals", 6), ("digits", 8)])
def test_a_deep_stack_of_sigmoids_is_told_that_its_gradients_vanish(dataset, layers):
    fit = Network(dataset=dataset, activation="sigmoid", hidden=(16,) * layers).run()
    assert fit.verdict.kind == VerdictKind.VANISHING_GRADIENTS
    assert fit.experiment.changed(**fit.verdict.fixes[0].settings).run().accuracy > 0.95


def test_a_poor_fit_among_many_columns_is_not_taken_for_noise():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 80))
    y = x @ random.normal(size=80)
    fit = gd.fit(x, y, model="mlp", hidden=(8,), l2=0.75, epochs=60)
    assert 0.1 < fit.quality["r2"] < 0.5 and not diagnose(fit.run).healthy


def test_the_script_prints_the_loss_of_the_kept_step(capsys):
    fit = Network(**OVERFITTED[0], early_stopping=50).run()
    exec(exports.script(fit.experiment), {})
    step, loss, _ = kept(fit.run)
    assert step < fit.run.steps and f"step kept: {step} loss: {loss}" in capsys.readouterr().out


def test_a_run_that_was_thrown_out_at_once_is_not_said_to_diverge_at_its_end():
    run = Network(dataset="wave", lr=1e9).run().run
    assert run.losses.argmax() < 30 and f"step {run.steps:,}" not in diagnose(run).sentence
    assert f"by step {run.losses.argmax()}," in diagnose(run).sentence


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"warmup": 100_000}, "warm-up"), ({"schedule": "cosine", "schedule_steps": 3}, "schedule")],
)
def test_a_rate_that_is_not_the_one_in_the_box_is_explained(settings, cause):
    run = Surface(surface="bowl", lr=0.1, rivals=(), **settings).run().run
    assert f"The {cause} holds the rate down from 0.1." in diagnose(run).sentence
