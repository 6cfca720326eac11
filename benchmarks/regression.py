"""`gd.fit` with its defaults against scikit-learn's fastest solver, from the same DataFrame."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import gd
from benchmarks.harness import Row, fastest
from gd.arrays import Array

PRECISION = 1e-7  # of the coefficients, as a share of the largest: what `gd.fit` stops at
SHAPES = [(20_000, 20), (100_000, 20), (100_000, 200)]


def table_of(rows: int, features: int, classes: int, correlation: float) -> pd.DataFrame:
    """With no classes, the target is a number."""
    random = np.random.default_rng(0)
    own, shared = random.normal(size=(rows, features)), random.normal(size=(rows, 1))
    x = np.sqrt(1 - correlation) * own + np.sqrt(correlation) * shared
    scores = own @ random.normal(0, 1.5 / np.sqrt(features), (features, classes or 1))
    scores += random.gumbel(size=scores.shape)
    return pd.DataFrame(x).add_prefix("x").assign(y=scores.argmax(1) if classes else scores[:, 0])


def solved(model: Any, table: pd.DataFrame) -> Array:
    """Standardise and fit, as `gd.fit` does. Returns the coefficients in the table's units."""
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    with warnings.catch_warnings(action="ignore"):
        model.fit(scaler.fit_transform(table.drop(columns="y")), table["y"])
    return np.atleast_2d(model.coef_) / scaler.scale_


def error(found: Array, best: Array) -> float:
    difference = found - best
    if len(best) > 1:
        difference -= difference.mean(axis=0)  # a shift that all classes share means nothing
    return float(np.abs(difference).max() / np.abs(best).max())


def rivals(table: pd.DataFrame, classes: int) -> tuple[Array, dict[str, Callable[[], object]]]:
    """The best coefficients, and each solver at the loosest tolerance that comes near enough."""
    from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

    if not classes:
        models = {"lstsq": LinearRegression(), "cholesky": Ridge(0, solver="cholesky")}
        return solved(models["lstsq"], table), {
            name: partial(solved, model, table) for name, model in models.items()
        }
    logistic = partial(LogisticRegression, C=np.inf, max_iter=1000)
    best, jobs = solved(logistic(solver="newton-cg", tol=1e-13), table), {}
    for solver in ("lbfgs", "newton-cg", "newton-cholesky"):
        for tol in 10.0 ** np.arange(-4, -13, -1):
            job = partial(solved, logistic(solver=solver, tol=tol), table)
            if error(job(), best) <= PRECISION:
                break
        jobs[solver] = job  # one that never comes near enough is timed at its tightest
    return best, jobs


def against_scikit_learn(shapes: list[tuple[int, int]] = SHAPES) -> Iterator[Row]:
    yield "Fit", "Table", "Correlation", "gd.fit", "Steps", "Error", "Fastest solver", "Ratio"
    for name, classes in ("Linear", 0), ("Logistic", 2), ("Softmax, 10 classes", 10):
        for rows, features in shapes:
            for correlation in (0, 0.7):
                table = table_of(rows, features, classes, correlation)
                ours = partial(gd.fit, table, "y", model="logistic" if classes else "linear")
                best, jobs = rivals(table, classes)
                seconds = fastest({"gd": ours, **jobs}, 3)
                solver, fit = min(jobs, key=seconds.__getitem__), ours()
                yield (
                    name,
                    f"{rows:,} × {features}",
                    f"{correlation:g}",
                    f"{seconds['gd']:.3f} s",
                    str(fit.run.steps),
                    f"{error(fit.in_own_units(fit.run.theta)[:, 1:], best):.0e}",
                    f"{solver}, {seconds[solver]:.3f} s",
                    f"{seconds[solver] / seconds['gd']:.1f}×",
                )
