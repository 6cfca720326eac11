"""Training through `gd.fit` against its peers, and a sweep against a single run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import gd
from benchmarks.harness import Row, fastest
from gd.training.plan import Stop
from gd.training.sweep import rates_around


def wide_table(rows: int, columns: int) -> pd.DataFrame:
    x = np.random.default_rng(0).normal(size=(rows, columns))
    return pd.DataFrame(x).add_prefix("x").assign(y=(x[:, 0] * x[:, 1] + x[:, 2] > 0).astype(int))


def against_peers() -> Iterator[Row]:
    from benchmarks import peers  # only this table needs them installed

    moons, digits = gd.datasets.load("moons", size=500), gd.datasets.load("digits")
    work = [
        ("500 points, 2-8-8-1", moons, (8, 8), 10, 200),
        ("500 points, 2-8-8-1", moons, (8, 8), 32, 200),
        ("Digits, 64-64-10", digits, (64,), 32, 50),
        ("50,000 × 20, 20-64-64-1", wide_table(50_000, 20), (64, 64), 256, 10),
        ("800 points, 2-16-16-1", gd.datasets.load("circles", size=800), (16, 16), 16, 100),
        ("Digits, 64-32-32-10", digits, (32, 32), 64, 50),
        ("20,000 × 30, 30-128-1", wide_table(20_000, 30), (128,), 128, 10),
    ]
    rivals = {
        "scikit-learn": peers.scikit_learn,
        "PyTorch": peers.pytorch,
        "JAX, compiling": peers.jax_compiling,
        "JAX, compiled": peers.jax_compiled,
    }
    yield "Work", "Batch", "Epochs", "gd.fit", *rivals
    for name, table, hidden, batch, epochs in work:
        *features, target = table.columns
        x, y = table[features].to_numpy(float), pd.factorize(table[target])[0]
        x = (x - x.mean(0)) / np.where(x.std(0) > 0, x.std(0), 1)
        shape = {"hidden": hidden, "batch_size": batch, "epochs": epochs, "activation": "tanh"}
        ours = partial(gd.fit, table, target, features, "mlp", gd.Adam(peers.RATE), **shape)
        jobs = {key: partial(train, x, y, hidden, batch, epochs) for key, train in rivals.items()}
        # The big libraries' threads spin on after a call, so they are timed apart from the pair.
        seconds = fastest({"gd": ours, "scikit-learn": jobs["scikit-learn"]})
        seconds |= fastest({key: job for key, job in jobs.items() if key not in seconds}, 2)
        cells = [
            f"{seconds[key] / seconds['gd']:.1f}× ({np.mean(job()(x) == y):.1%})"
            for key, job in jobs.items()
        ]
        yield (
            name,
            str(batch),
            str(epochs),
            f"{seconds['gd']:.2f} s ({ours().accuracy:.1%})",
            *cells,
        )


def sweeps() -> Iterator[Row]:
    yield "Sweep", "One run", "Cost, in runs"
    for name, experiment, count in [
        ("64 rates on the ravine", gd.SurfaceExperiment(), 64),
        (
            "64 rates on Rosenbrock, Adam",
            gd.SurfaceExperiment(surface="rosenbrock", optimizer="adam"),
            64,
        ),
        ("16 rates on the default network", gd.NetworkExperiment(), 16),
    ]:
        run = experiment.prepare().run
        plan = replace(run.plan, stop=Stop())  # so that both take every step
        rates = rates_around(plan.optimizer.lr, count)
        seconds = fastest(
            {"one": lambda plan=plan: gd.Run(plan).finish(), "all": partial(gd.sweep, run, rates)},
            9,
        )
        yield name, f"{seconds['one'] * 1e3:.0f} ms", f"{seconds['all'] / seconds['one']:.1f}"


def presets() -> Iterator[Row]:
    yield "Network preset", "Seeds of 10 at 95% validation accuracy", "Lowest", "Time"
    for key, dataset in gd.datasets.DATASETS.items():
        if dataset.task == "classification" and key != "xor4":
            scores = [
                gd.NetworkExperiment(dataset=key, seed=s).run().validation_accuracy
                for s in range(10)
            ]
            seconds = fastest({key: gd.NetworkExperiment(dataset=key).run}, 2)[key]
            yield (
                dataset.label,
                str(sum(s >= 0.95 for s in scores)),
                f"{min(scores):.1%}",
                f"{seconds:.2f} s",
            )
