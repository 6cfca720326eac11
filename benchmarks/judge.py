"""Whether a run failed, worked out with SciPy and scikit-learn and without `gd.diagnosis`."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.ensemble import ExtraTreesRegressor

import gd

FAILED = 0.05  # of the way down from the start is still left, on a surface or a regression
POOR = 0.5  # a network explains under this share of what a forest explains of unseen rows


def diverged(result: Any) -> bool:
    return result.run.status == "diverged" or not np.isfinite(result.run.kept_loss)


def failed(result: Any) -> bool:
    if diverged(result):
        return True
    if isinstance(result.experiment, gd.NetworkExperiment):
        x, y, _ = result.objective.data
        forest = ExtraTreesRegressor(30, bootstrap=True, oob_score=True, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            reachable = forest.fit(x, y.squeeze(-1) if y.shape[1] == 1 else y).oob_score_
        return _explained(result) < max(POOR * reachable, 0.02)
    return _left(result) > FAILED


def as_good(result: Any, automatic: Any, fault: str) -> bool:
    """Whether a run is about as good as the same settings at the automatic rate."""
    if diverged(automatic):
        return True
    if not isinstance(result.experiment, gd.NetworkExperiment):
        return _left(result) <= 2 * _left(automatic) + 1e-3  # each against its own optimum
    sets = [True] * bool(result.problem.validation) + [False] * (fault != "overfitting")
    return any(
        _explained(result, unseen) >= _explained(automatic, unseen) - 0.05 for unseen in sets
    )


def _explained(fit: Any, unseen: bool = False) -> float:
    """R², of a number or of the classes' probabilities."""
    x, y, _ = fit.objective.validation if unseen else fit.objective.data
    answers = fit.objective.outputs(fit.run.theta, x).T.astype(float)
    if fit.classes:
        logits = np.hstack([answers, 0 * answers]) if y.shape[1] == 1 else answers
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        answers = (odds / odds.sum(axis=1, keepdims=True))[:, : y.shape[1]]
    return float(1 - np.square(answers - y).sum() / np.square(y - y.mean(axis=0)).sum())


def _left(result: Any) -> float:
    """The share of the way from the start to the lowest loss that the run has not come."""
    plan = result.run.plan
    objective, starts = plan.objective, [plan.start, result.run.theta]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if isinstance(result, gd.Race):
            grid = result.terrain.surface.window.grid(150).reshape(-1, 2)
            grid = np.pad(grid, [(0, 0), (0, len(plan.start) - 2)])
            starts.append(grid[np.nanargmin(objective.loss(grid))])
        ends = [minimize(objective.evaluate, start, jac=True, tol=1e-10).fun for start in starts]
        first, last = objective.loss(plan.start), objective.loss(result.run.theta)
        lowest = np.nanmin([*ends, last])
    # Where there is next to nothing to learn, measure against the loss itself.
    way = first - lowest if isinstance(result, gd.Race) else max(first - lowest, 0.1 * lowest)
    return float((last - lowest) / way) if way else 0.0
