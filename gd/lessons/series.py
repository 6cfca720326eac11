"""What a lesson can plot against the step."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gd.arrays import Array, evenly
from gd.diagnosis import sharpness
from gd.experiments import Fit, Race
from gd.experiments.limits import step_work
from gd.models.linear import LinearModel

MOMENTS = 60  # at which a costly quantity is measured
QUICK_WORK = 2e9  # in the units of `step_work`


class Line(NamedTuple):
    steps: Array
    values: Array
    name: str = ""  # among one run's several lines
    is_reference: bool = False


class Series(NamedTuple):
    title: str
    lines: Callable[[Any], list[Line]]
    log: bool = True


def a_fit(result: Any) -> Fit[Any]:
    if not isinstance(result, Fit):
        raise ValueError("It needs a run from Regression or Neural network.")
    return result


def a_classifier(result: Any) -> Fit[Any]:
    if not a_fit(result).classes:
        raise ValueError("It needs a dataset with classes.")
    return result


def excess(result: Any) -> Array:
    """How far above the least-squares loss each point of the path lies."""
    model, run = a_fit(result).objective, result.run
    if not isinstance(model, LinearModel) or model.optimum is None:
        raise ValueError("It needs a regression whose best fit is known.")
    with np.errstate(all="ignore"):
        losses = np.concatenate([model.watched_loss(block) for block in _blocks(run.path)])
        return run.plan.loss_scale * (losses - model.watched_loss(model.optimum))


def accuracy(result: Any) -> Line:
    """The share of training rows that are right along the path; if that is costly, at moments."""
    model, run = a_classifier(result).objective, result.run
    affordable = int(QUICK_WORK / step_work(model.network, len(model.watched.x)))
    kept = evenly(len(run.path_steps), max(affordable, MOMENTS))
    shares = [model.accuracy(block, model.watched) for block in _blocks(run.path[kept])]
    return Line(run.path_steps[kept], np.concatenate(shares))


def validation_loss(result: Any) -> list[Line]:
    """The loss on the rows that were held out, at some moments of the run."""
    if a_fit(result).problem.validation is None:
        raise ValueError("It needs a validation share above 0.")
    steps, path = result.run.path_steps, result.run.path
    kept = evenly(len(steps), MOMENTS)
    with np.errstate(all="ignore"):
        return [Line(steps[kept], np.array([result.validation_loss(at) for at in path[kept]]))]


def _blocks(path: Array) -> list[Array]:
    """Every layer's values for a whole path would not fit in memory."""
    at_once = int(np.clip(2000 // path.shape[-1], 1, 100))
    return [path[first : first + at_once] for first in range(0, len(path), at_once)]


def weight_size(result: Any, theta: Array) -> Array:
    """The root mean square of the weights, without the biases."""
    weights = theta[..., a_fit(result).objective.network.is_weight]
    return np.sqrt(np.square(weights, dtype=float).mean(-1))


def sharpnesses(result: Any) -> Line:
    """The Hessian's largest eigenvalue, at some moments of the run."""
    visited = a_fit(result).run.visited()
    moments = [visited[i] for i in evenly(len(visited), MOMENTS)]
    with np.errstate(all="ignore"):
        values = [sharpness(result.objective, theta) for _, theta in moments]
    return Line(np.array([step for step, _ in moments]), np.array(values))


def _against_the_limit(result: Any) -> list[Line]:
    line = sharpnesses(result)
    rates = np.array([result.run.plan.rate_at(step) for step in line.steps])
    return [line, Line(line.steps, 2 / np.maximum(rates, 1e-30), "2 ÷ rate", is_reference=True)]


def _height(result: Any) -> Array:
    if not isinstance(result, Race):
        raise ValueError("It needs a run from Optimizers.")
    return np.abs(result.run.path[:, 1])


def _smoothed_excess(result: Any) -> Array:
    return pd.Series(excess(result)).rolling(12, min_periods=1).mean().to_numpy()


def _along_the_path(values: Callable[[Any], Array]) -> Callable[[Any], list[Line]]:
    def lines(result: Any) -> list[Line]:
        found = values(result)
        return [Line(result.run.path_steps, found)]

    return lines


SERIES = {
    "loss": Series("", lambda result: []),  # the curves of the run's own page
    "validation": Series("Validation loss", validation_loss),
    "excess": Series("Loss above the best possible", _along_the_path(excess)),
    "smoothed_excess": Series("Loss above the best, smoothed", _along_the_path(_smoothed_excess)),
    "accuracy": Series("Training accuracy", lambda fit: [accuracy(fit)], log=False),
    "sharpness": Series("Sharpness", _against_the_limit, log=False),
    "distance_y": Series("Distance from y = 0", _along_the_path(_height)),
    "weight_size": Series(
        "Size of the weights",
        _along_the_path(lambda fit: weight_size(fit, a_fit(fit).run.path)),
        log=False,
    ),
}
