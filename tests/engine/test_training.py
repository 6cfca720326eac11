"""The one training loop: its contract with every optimizer, and its bookkeeping."""

import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gd
from gd.optimizers import OPTIMIZERS
from gd.training.batches import batches
from gd.training.plan import frame_steps
from gd.training.run import Run
from gd.training.schedules import SHAPES

WITHOUT_A_MATRIX = [key for key in OPTIMIZERS if key != "muon"]
NOISY = gd.NetworkExperiment(
    size=60, hidden=(4,), epochs=6, batch_size=8, dropout=0.2, schedule="cosine", warmup=3
)


def rosenbrock(v):
    return (1 - v[0]) ** 2 + 100 * (v[1] - v[0] ** 2) ** 2


def test_importing_gd_loads_no_drawing_library(root):
    code = "import sys, gd; sys.exit(bool({'streamlit', 'altair'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=root).returncode == 0


@pytest.mark.parametrize("key", OPTIMIZERS)
def test_a_resumed_run_equals_an_unbroken_one(key):
    plan = NOISY.changed(optimizer=key).prepare().run.plan
    whole, pieces = Run(plan).finish(), Run(replace(plan, steps=1)).finish()
    while pieces.steps < whole.steps:
        pieces.resume(min(4, whole.steps - pieces.steps))
    assert np.array_equal(pieces.theta, whole.theta)
    assert whole.losses[-1] < whole.losses[0]


@pytest.mark.parametrize("key", WITHOUT_A_MATRIX)
def test_any_step_replays_with_the_runs_own_numbers(key):
    run = gd.SurfaceExperiment(optimizer=key, rivals=(), steps=90, gradient_noise=0.1).run().run
    for step in 0, run.steps // 2, run.steps - 1:
        update = run.update_at(step)
        assert np.array_equal(update.theta, run.path[step])
        assert np.array_equal(update.theta + update.move, run.path[step + 1])


@pytest.mark.parametrize("key", WITHOUT_A_MATRIX)
def test_a_sweep_equals_separate_runs_diverged_ones_included(key):
    run = gd.SurfaceExperiment(surface="himmelblau", optimizer=key, rivals=(), steps=8).run().run
    sweep = gd.sweep(run, [1e-3, 0.01, 30])
    for lane, rate in enumerate(sweep.rates):
        alone = Run(
            replace(
                sweep.run.plan, start=run.plan.start, optimizer=run.plan.optimizer.changed(lr=rate)
            )
        ).finish()
        assert sweep.run.theta[lane] == pytest.approx(alone.theta, rel=1e-9)
        assert (sweep.run.status[lane], sweep.run.steps[lane]) == (alone.status, alone.steps)


def test_the_seed_decides_the_run():
    first, again, other = (NOISY.changed(seed=seed).run().run.theta for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@given(st.integers(0, 60), st.integers(1, 50))
def test_each_epoch_holds_every_row_once_and_any_step_can_be_entered(first, size):
    objective = NOISY.prepare().objective
    stream = [batch.x for batch in itertools.islice(batches(objective, size, 7), 110)]
    epoch = np.vstack(stream[: -(-objective.rows // size)])
    assert sorted(epoch.tolist()) == sorted(objective.data.x.tolist())
    assert np.array_equal(next(batches(objective, size, 7, first)).x, stream[first])


def test_schedules_follow_their_formulas():
    halfway = {
        "constant": 1,
        "step": 0.01 ** (2 / 3),
        "exponential": 0.1,
        "inverse": 1 / 50.5,
        "cosine": 0.505,
    }
    for shape in SHAPES:
        schedule = gd.Schedule(shape, steps=104, final=0.01, warmup=4)
        run = gd.minimize(lambda v: v[0], [0], lambda v: [1], gd.SGD(1), 105, schedule=schedule)
        rates = -np.diff(run.path[:, 0])
        assert rates[:5] == pytest.approx([0.25, 0.5, 0.75, 1, 1])
        assert rates[[54, 104]] == pytest.approx(
            [halfway[shape], 1 if shape == "constant" else 0.01]
        )


@pytest.mark.parametrize(
    ("rule", "steps"), [({"gtol": 0.25}, 3), ({"xtol": 0.1}, 3), ({"ftol": 0.1}, 2)]
)
def test_the_step_that_trips_a_rule_is_not_taken(rule, steps):
    run = gd.minimize(lambda v: v @ v, [1], lambda v: 2 * v, gd.SGD(0.25), **rule)
    assert (run.steps, run.status, run.theta[0]) == (steps, "converged", 0.5**steps)
    assert len(run.losses) == len(run.path) == steps + 1


def test_with_every_rule_off_all_steps_are_taken():
    run = gd.minimize(lambda v: v @ v, [0], optimizer=gd.SGD(0.1), steps=30, gtol=0, xtol=0, ftol=0)
    assert (run.steps, run.status) == (30, "max_steps")


def test_the_default_lbfgs_crosses_rosenbrock_quickly_without_a_gradient():
    run = gd.minimize(rosenbrock, [-1.2, 1])
    assert run.status == "converged"
    assert run.steps < 80
    assert run.theta == pytest.approx([1, 1], abs=1e-6)


def test_backtracking_never_goes_uphill():
    run = gd.minimize(rosenbrock, [-1.2, 1], optimizer=gd.Backtracking(), steps=200)
    assert (np.diff(run.losses) < 0).all()


def test_a_diverged_run_keeps_what_it_had():
    run = gd.minimize(rosenbrock, [-1.2, 1], optimizer=gd.SGD(0.5))
    assert run.status == "diverged"
    assert np.isfinite(run.losses).all()
    assert len(run.path) == run.steps + 1 > 1


def test_a_long_path_is_thinned_but_its_losses_are_all_kept():
    run = gd.minimize(lambda v: v @ v, np.ones(50_000), lambda v: 2 * v, gd.SGD(1e-4), steps=300)
    assert len(run.losses) == 301
    assert run.path.nbytes < 33e6
    assert (run.path_steps[0], run.path_steps[-1]) == (0, 300)


@given(st.integers(0, 10**6), st.integers(2, 500))
def test_frames_rise_strictly_from_the_first_step_to_the_last(steps, frames):
    chosen = frame_steps(steps, frames)
    assert (chosen[0], chosen[-1], len(chosen)) == (0, steps, min(frames, steps + 1))
    assert (np.diff(chosen) > 0).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gd.SGD(lr=-1), "lr"),
        (lambda: gd.Adam(lr="fast"), "lr"),
        (lambda: gd.Adam(betas=(0.9, 1)), "beta2"),
        (lambda: gd.Adam(betas=0.9), "betas"),
        (lambda: gd.Schedule("zigzag"), "cosine"),
        (lambda: gd.minimize(rosenbrock, []), "start"),
        (lambda: gd.minimize(rosenbrock, [1, np.nan]), "start"),
        (lambda: gd.minimize(rosenbrock, [1]), "f fails at the start"),
        (lambda: gd.minimize(rosenbrock, [0, 0], steps=-1), "steps"),
        (lambda: gd.minimize(rosenbrock, [0, 0], optimizer="adam"), "optimizer"),
        (lambda: gd.minimize(rosenbrock, [0, 0], lambda v: [1, 2, 3]), "grad must return 2"),
        (lambda: gd.minimize(lambda v: v, [0, 0]), "f must return 1"),
        (lambda: gd.minimize(lambda v: np.log(v[0]), [-1]), "undefined"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_notebook_gets_a_table_a_chart_and_progress():
    seen = []
    fit = gd.fit(
        gd.datasets.load("moons"),
        "class",
        model="mlp",
        epochs=3,
        progress=lambda *at: seen.append(at),
    )
    assert fit.run.history()["epoch"].tolist() == [0, 1, 2, 3]
    assert fit.run.chart().to_dict()["encoding"]["y"]["field"] == "loss"
    assert seen[-1] == (39, 39)


def test_of_rates_that_all_arrive_the_quickest_is_the_best():
    run = gd.RegressionExperiment(dataset="line20", epochs=2000).run().run
    assert gd.sweep(run, [0.05, 0.3, 1, 1.7, 3]).best_rate == 1
