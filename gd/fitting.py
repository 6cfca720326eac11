"""Fit a model to a table."""

import sys
from collections.abc import Callable
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from gd.experiments import Fit, NetworkExperiment, RegressionExperiment
from gd.optimizers import Optimizer, as_optimizer
from gd.tables import as_table, read_table
from gd.tables.frames import Frame, is_default_name

TASK_OF = {"linear": "regression", "logistic": "classification", "mlp": None, None: None}


def fit(
    table: Any,
    target: Any = None,
    features: Any = None,
    model: str | None = None,
    optimizer: Optimizer | Callable[..., Any] | str | None = None,
    *,
    progress: bool | Callable[[int, int], object] = False,
    **settings: Any,
) -> Fit:
    """Train a "linear", "logistic" or "mlp" model by descent. What is not given, the data decides.

    `table` is a pandas or polars DataFrame, a file's path, a dictionary of columns or an array.
    `target` is a column's name, or the values themselves, and then every column is a feature.
    `settings` are those of `RegressionExperiment` or `NetworkExperiment`, such as `epochs`,
    `batch_size`, `hidden`, `activation`, `seed`, `task` and `validation`.
    Every usable row is trained on unless `validation` is given.

    >>> line = fit({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, target="y", model="linear")
    >>> round(line.intercept, 6), round(line.coefficients["x"], 6)
    (1.0, 2.0)
    """
    if model not in TASK_OF:
        raise ValueError(f"model must be 'linear', 'logistic' or 'mlp', not {model!r}.")
    if (task := TASK_OF[model]) and settings.get("task") not in (None, task):
        raise ValueError(f"A {model} model does {task}; it cannot take task={settings['task']!r}.")
    table = as_table(
        read_table(table, limited=False) if isinstance(table, str | PathLike) else table
    )
    if isinstance(features, str | int) or _is_column(features, table):
        features = [features]
    if np.ndim(target) and not _is_column(target, table):
        table, target = _with_target(table, target)
        if features is None:  # a given X is used whole
            features = [name for name in table.columns if name != target]

    given = None if isinstance(optimizer, str | None) else as_optimizer(optimizer)
    if given and "lr" in settings:
        given = given.changed(lr=settings.pop("lr"))
    kind = NetworkExperiment if model == "mlp" else RegressionExperiment
    basics = {
        "dataset": "upload",
        "target": None if target is None else str(target),
        "features": None if features is None else [str(name) for name in features],
        "task": task,
        "validation": 0.0,
        "optimizer": None if given else optimizer,
    }
    experiment = kind.of(**basics | {key: v for key, v in settings.items() if v is not None})
    result = experiment.prepare(table, given, for_playback=False)
    return result.finish(_print_progress if progress is True else progress or None)


def _is_column(name: Any, table: pd.DataFrame) -> bool:
    """Under a header of several rows, a column's name is a tuple."""
    return isinstance(name, tuple) and str(name) in map(str, table.columns)


def _with_target(table: pd.DataFrame, values: Any) -> tuple[pd.DataFrame, str]:
    column = as_table(values)
    if column.shape != (len(table), 1):
        raise ValueError(f"The target must be one value for each of the {len(table):,} rows.")
    table, y = table.set_axis(Frame(table).names, axis=1), column.iloc[:, 0]
    name = y.name if isinstance(y.name, str) and not is_default_name(y.name) else ""
    if name in table and table[name].array.equals(y.array):
        return table, name  # as in fit(table, table["y"])
    name = name or "target"
    while name in table:
        name += "_"
    return table.assign(**{name: y.array}), name


def _print_progress(step: int, steps: int) -> None:
    print(f"\rStep {step:,} of at most {steps:,}", end="\n" * (step == steps), file=sys.stderr)
