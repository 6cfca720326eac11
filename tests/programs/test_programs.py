"""Exported programs and the filled-in exercise arrive at their run's loss."""

import importlib.util
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import gd
from gd.experiments import programs
from gd.objectives.formula.operations import FUNCTIONS
from gd.objectives.surfaces import LABELS

# NumPy programs do the run's own arithmetic, and PyTorch rounds float32 in another order. The
# largest gaps measured over these cases were 1.3e-7 and 8.2e-6; the rest is for other processors.
NUMPY, TORCH = 1e-5, 1e-3

needs_torch = pytest.mark.skipif(
    not importlib.util.find_spec("torch"), reason="PyTorch is not installed (pip install torch)"
)


def network(**settings):
    return gd.NetworkExperiment(**{"epochs": 4} | settings)


def surface(**settings):
    return gd.SurfaceExperiment(**{"rivals": (), "steps": 40, "lr": 0.003} | settings)


def formula(text, **settings):
    return surface(surface="formula", formula=text, **{"start": (0.3, 0.6)} | settings)


RATED = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adadelta", "adamw", "lion", "muon"]
SEARCHES = ["search", "backtracking", "lbfgs"]
ONE_INPUT = sorted(FUNCTIONS.keys() - {"min", "max"})
EXPERIMENTS = {
    "default network": gd.NetworkExperiment(),
    **{key: network(optimizer=key) for key in RATED + SEARCHES},
    **{key: network(activation=key) for key in ["relu", "leaky_relu", "gelu", "sigmoid", "linear"]},
    **{key: network(dataset="wave", loss=key) for key in ["squared", "absolute", "huber"]},
    **{
        key: network(schedule=key, warmup=5) for key in ["step", "exponential", "inverse", "cosine"]
    },
    "three classes": network(dataset="species"),
    "squared probability": network(loss="squared"),
    "squared probabilities": network(dataset="blobs3", loss="squared"),
    "no hidden layer": network(hidden=(), dropout=0.3, normalisation="batch"),
    "penalties": network(l1=0.003, l2=0.02, with_replacement=True),
    "dropout": network(dropout=0.3, batch_size=0, epochs=20),
    "clipping": network(optimizer="sgd", clip=0.05, warmup=9),
    "tuning": network(optimizer="muon", tuning={"momentum": 0.8, "weight_decay": 0.1}),
    "batch norm": network(normalisation="batch", activation="relu"),
    "a lone row": network(normalisation="batch", batch_size=299, dropout=0.1),
    "deep": network(
        hidden=(6,) * 9 + (4,), residual=True, normalisation="layer", dropout=0.1, activation="gelu"
    ),
    "a sampled loss": network(size=3000, batch_size=256, epochs=2),
    "early stopping": network(noise=0.4, size=60, epochs=300, early_stopping=3, lr=0.1),
    "early stopping with batch norm": network(
        noise=0.4, size=60, epochs=300, early_stopping=3, lr=0.1, normalisation="batch", dropout=0.2
    ),
    "changes": network(
        optimizer="momentum",
        schedule="cosine",
        changes=[(5, "nesterov", 0.02), (12, "adam", 0.01), (20, "adam", 0.03), (31, "lion", 1e-3)],
    ),
    "a change to a search": network(batch_size=0, epochs=12, changes=[(6, "lbfgs", 1)]),
    "a typed rule": network(
        optimizer="rule",
        lr=0.01,
        rule="X = max(0.9 X, abs(g)); lambda = 0.01; rows = theta\n"
        "theta = rows - lr g / (max(0.001, X) sqrt(t)) - lr lambda theta",
    ),
    "a rule that counts": network(
        optimizer="rule", lr=0.1, rule="t = t + 1; old = 0.5 old + g; theta -= lr old / t"
    ),
    "default regression": gd.RegressionExperiment(),
    "polynomial": gd.RegressionExperiment(dataset="wave", degree=7, l2=1e-4),
    "logistic": gd.RegressionExperiment(dataset="moons", epochs=50),
    "softmax": gd.RegressionExperiment(dataset="species", optimizer="lbfgs", l2=0.01),
    "stochastic": gd.RegressionExperiment(dataset="engel", batch_size=16, epochs=3),
    "patience": gd.RegressionExperiment(dataset="line20", patience=True, epochs=12, lr=0.3),
    "a stop rule": gd.RegressionExperiment(gtol=0.1),
    "divergence": gd.RegressionExperiment(lr=5),
    **{key: surface(surface=key) for key in LABELS},
    "climbing": surface(surface="plateau", maximize=True, optimizer="adam", schedule="cosine"),
    "estimated": surface(estimated=True, h=0.1, optimizer="momentum", clip=1),
    "noise": surface(gradient_noise=2, optimizer="rmsprop", seed=4),
    "a noisy search": surface(gradient_noise=0.1, optimizer="backtracking", steps=8),
    "L-BFGS on a surface": surface(surface="rosenbrock", optimizer="lbfgs", steps=8),
    "every function": formula(" + ".join(f"{name}(x y + 0.2)" for name in ONE_INPUT)),
    "named steps": formula("np = x^2 + y^2; q = tan(x); 2^x / (1 + np) - (2 + x)^y + e^-y"),
    "a tie": formula("max(x, y)^2 + min(1, y) + relu(x - y)", start=(1, 1)),
}


@pytest.fixture(scope="module", params=EXPERIMENTS)
def exported(request, tmp_path_factory):
    """The folder, and the loss that its programs must arrive at."""
    folder, result = tmp_path_factory.mktemp("exported"), EXPERIMENTS[request.param].run()
    result.export(folder)
    return folder, result.run.losses[-1]


@pytest.fixture
def torch():
    import torch

    torch.set_num_threads(1)
    yield
    torch.set_default_dtype(torch.float32)


def last_word(printed):
    return float(printed.split()[-1])


def test_the_numpy_program_arrives_at_the_runs_loss(exported, run_script):
    folder, loss = exported
    assert last_word(run_script(folder / "train_numpy.py")) == pytest.approx(loss, rel=NUMPY)


@needs_torch
def test_so_does_the_pytorch_program(exported, run_script, torch):
    folder, loss = exported
    assert last_word(run_script(folder / "train_torch.py")) == pytest.approx(loss, rel=TORCH)


def test_so_does_the_exercise_once_it_is_filled_in(exported, cells, filled_in, run_cells):
    folder, loss = exported
    printed = run_cells(filled_in(folder), folder)
    assert printed.count("Right.") == sum(" = ...  #" in cell for cell in cells(folder)) >= 2
    assert last_word(printed) == pytest.approx(loss, rel=NUMPY)


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    folder, fit = tmp_path_factory.mktemp("default"), gd.NetworkExperiment().run()
    fit.export(folder)
    return folder, fit


def test_a_program_needs_no_gd(default):
    folder, fit = default
    run = "import runpy, sys; sys.modules['gd'] = None; runpy.run_path('train_numpy.py')"
    printed = subprocess.check_output([sys.executable, "-c", run], cwd=folder, timeout=60)
    assert last_word(printed) == pytest.approx(fit.run.losses[-1], rel=NUMPY)


def test_the_default_program_is_short_and_has_only_what_it_needs(default):
    script = (default[0] / "train_numpy.py").read_text(encoding="utf-8")
    assert len([line for line in script.splitlines() if line]) <= 52
    assert not re.search("dropout|softmax|schedule|normalise|best", script)


def test_a_blank_is_named(default, cells, run_cells):
    with pytest.raises(AssertionError, match="forward still has a blank"):
        run_cells(cells(default[0]), default[0])


@pytest.mark.parametrize(
    ("right", "slip", "named"),
    [
        ("W1 @ x + b1", "W1 @ x", "a1"),
        ("W3 @ a2 + b3", "np.tanh(W3 @ a2 + b3)", "out"),
        ("(1 - 2 * y)", "(2 * y - 1)", "loss"),
        (" / y.shape[1]", "", "dW3"),
        ("(1 - a2**2)", "(1 - a2)", "dW2"),
        ("W2.T @ dh2", "W2 @ dh2", "dW1"),
        ("dh1 @ ones", "dh1.mean(axis=1)", "db1"),
        ("m = beta1 * m + ", "m = ", "m"),
        ("m / (1 - beta1**t)", "m", "move"),
        ("theta - lr", "theta + lr", "move"),
    ],
)
def test_a_check_names_the_first_value_that_a_slip_spoils(
    right, slip, named, default, filled_in, run_cells
):
    sources = [cell.replace(right, slip) for cell in filled_in(default[0])]
    with pytest.raises(AssertionError, match=rf"^{named}\b.* is .*, not "):
        run_cells(sources, default[0])


def test_a_right_line_written_another_way_passes(default, filled_in, run_cells):
    folder, fit = default
    sources = "\n".join(filled_in(folder))
    for ours, theirs in {
        "dh1 @ ones": "dh1.sum(axis=1)",
        "m = beta1 * m + (1 - beta1) * g": "m *= beta1; m += (1 - beta1) * g",
        "theta = theta - lr": "theta -= lr",
        "np.logaddexp(0, (1 - 2 * y) * out)": "np.log1p(np.exp(np.where(y, -out, out)))",
    }.items():
        assert ours in sources
        sources = sources.replace(ours, theirs)
    printed = run_cells([sources], folder)
    assert printed.count("Right.") == 4
    assert last_word(printed) == pytest.approx(fit.run.losses[-1], rel=TORCH)


def test_the_kept_step_and_the_last_are_told_apart(tmp_path, run_script):
    fit = EXPERIMENTS["early stopping"].run()
    fit.export(tmp_path)
    run, lines = fit.run, run_script(tmp_path / "train_numpy.py").splitlines()
    assert run.kept_step < run.steps < run.plan.steps
    assert {line.rpartition(" ")[0]: last_word(line) for line in lines} == pytest.approx(
        {
            f"Kept step {run.kept_step}: training loss": float(run.kept_loss),
            f"Kept step {run.kept_step}: validation loss": float(fit.validation_loss(run.theta)),
            f"Last step {run.steps}: training loss": run.losses[-1],
        },
        rel=NUMPY,
    )


@pytest.mark.parametrize("script", ["numpy", pytest.param("torch", marks=needs_torch)])
def test_a_long_table_reaches_the_same_minimum(script, tmp_path, run_script):
    random = np.random.default_rng(0)
    x = random.normal(size=(25_000, 3)).cumsum(axis=1)
    table = pd.DataFrame(x, columns=list("abc")).assign(y=x[:, 0] > random.logistic(size=len(x)))
    fit = gd.fit(table, target="y")
    assert type(fit.run.plan.optimizer).__name__ == "WhitenedLBFGS"
    fit.export(tmp_path)
    printed = run_script(tmp_path / f"train_{script}.py")
    assert last_word(printed) == pytest.approx(fit.run.losses[-1], rel=1e-9)


@needs_torch
def test_lbfgs_survives_a_gradient_that_all_but_vanishes(tmp_path, run_script, torch):
    fit = gd.NetworkExperiment(optimizer="lbfgs").run()
    fit.export(tmp_path)
    assert fit.run.losses[-1] < 1e-6
    assert last_word(run_script(tmp_path / "train_torch.py")) < 1e-6


def test_a_users_words_stay_text(tmp_path, run_script, filled_in, run_cells):
    names = ['a\nraise SystemExit("""', "b  #? {x} \\", "größe\r1/0"]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=names)
    table["kind\n1/0"] = ["'''", "$x$\n1/0"] * 20
    fit = gd.fit(table, target=table.columns[-1], epochs=5)
    fit.export(tmp_path)
    for printed in (
        run_script(tmp_path / "train_numpy.py"),
        run_cells(filled_in(tmp_path), tmp_path),
    ):
        assert last_word(printed) == pytest.approx(fit.run.losses[-1])
    with np.load(tmp_path / "data.npz", allow_pickle=False) as data:
        assert data["features"].tolist() == fit.problem.names
        assert data["classes"].tolist() == list(fit.classes)


def test_what_cannot_be_exported_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"Newton's method \(optimizer\) cannot be exported"):
        gd.RegressionExperiment(optimizer="newton").run().export(tmp_path)
    changed = network(batch_size=0, hidden=(2,), changes=[(2, "newton", 1)]).run()
    assert "(changes)" in programs.refusal(changed.run)
    race = surface().run().enter(mine=lambda theta, g, state: theta - 0.001 * g)
    assert "written in Python" in programs.refusal(race.runs["mine"])
    assert not list(tmp_path.iterdir())


def test_exporting_again_keeps_a_students_work(tmp_path):
    network().run().export(tmp_path)
    (tmp_path / "exercise.ipynb").write_text("an evening's work")
    written = network(seed=1).run().export(tmp_path)
    [kept] = {*tmp_path.glob("[!.]*")} - {*written}
    assert (kept.name, kept.read_text()) == ("exercise_yours1.ipynb", "an evening's work")


def test_a_folder_that_cannot_be_written_is_named(default):
    folder, fit = default
    with pytest.raises(ValueError, match=r"Cannot write in .*data\.npz"):
        fit.export(folder / "data.npz")
