"""Fit a model to a table."""

import sys
from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from gd.experiments import Fit, NetworkExperiment, RegressionExperiment
from gd.experiments.problem import as_table
from gd.optimizers import Optimizer
from gd.tables import read_table

TASK_OF = {"linear": "regression", "logistic": "classification", "mlp": None, None: None}


def fit(
    table: Any,
    target: Any = None,
    features: Sequence[Any] | str | None = None,
    model: str | None = None,
    optimizer: Optimizer | str | None = None,
    *,
    progress: bool | Callable[[int, int], object] = False,
    **settings: Any,
) -> Fit:
    """Train a "linear", "logistic" or "mlp" model by descent. What is not given, the data decides.

    `table` is a DataFrame, a file's path, a dictionary of columns or an array. `target` is a
    column's name, or the values themselves. `settings` are those of `RegressionExperiment` or
    `NetworkExperiment`, such as `epochs`, `batch_size`, `hidden`, `activation`, `seed`, `task`
    and `validation`. Every usable row is trained on unless `validation` is given.

    >>> line = fit({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, target="y", model="linear")
    >>> round(line.intercept, 6), round(line.coefficients["x"], 6)
    (1.0, 2.0)
    """
    if model not in TASK_OF:
        raise ValueError(f"model must be 'linear', 'logistic' or 'mlp', not {model!r}.")
    if (task := TASK_OF[model]) and settings.get("task") not in (None, task):
        raise ValueError(f"A {model} model does {task}; it cannot take task={settings['task']!r}.")
    table = read_table(table) if isinstance(table, str | PathLike) else as_table(table)
    if np.ndim(target):
        table, target = _with_target(table, target)
    if isinstance(features, str | int):
        features = [features]

    given = None
    if isinstance(optimizer, Optimizer):
        given = optimizer.changed(lr=settings.pop("lr")) if "lr" in settings else optimizer
    elif not isinstance(optimizer, str | None):
        raise ValueError(f"optimizer must be one like gd.Adam(lr=0.01), not {optimizer!r}.")
    kind = NetworkExperiment if model == "mlp" else RegressionExperiment
    basics = {"dataset": "upload", "target": target, "features": features, "task": task}
    basics |= {"validation": 0.0, "optimizer": None if given else optimizer}
    experiment = kind.of(**basics | {key: v for key, v in settings.items() if v is not None})
    result = experiment.prepare(table, given, for_playback=False)
    return result.finish(_print_progress if progress is True else progress or None)


def _with_target(table: pd.DataFrame, values: Any) -> tuple[pd.DataFrame, str]:
    column = as_table(values)
    if column.shape != (len(table), 1):
        raise ValueError(f"The target must be one value for each of the {len(table):,} rows.")
    name = "target"
    while name in table:
        name += "_"
    return table.assign(**{name: column.iloc[:, 0].to_numpy()}), name


def _print_progress(step: int, steps: int) -> None:
    print(f"\rStep {step:,} of at most {steps:,}", end="\n" * (step == steps), file=sys.stderr)
