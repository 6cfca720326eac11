"""A run's best step and its kept step, each worked out in one place."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.diagnosis.origin import SLICE, TRIAL_SECONDS, origin_of
from gd.models.supervised import Supervised
from gd.training.patience import Patience
from gd.training.run import Run


class BestStep(NamedTuple):
    step: int
    loss: float  # on the validation rows, in training units
    longest_wait: int = 0  # the most epochs between one new best and the next, on the way there


class Kept(NamedTuple):
    """In the user's units."""

    step: int
    loss: float
    validation_loss: float | None


def kept(run: Run) -> Kept:
    """The weights that a run ends with: after early stopping, the best and not the last."""
    objective, scale = run.plan.objective, run.plan.loss_scale
    step, loss = run.kept_step, float(run.kept_loss)
    if isinstance(objective, Supervised) and objective.validation:
        return Kept(step, loss, scale * float(objective.held_out_loss(run.theta)))
    return Kept(step, loss, None)


def best_step(run: Run, pause: Callable[[], object] | None = None) -> tuple[int, float]:
    """The step that early stopping can keep, and its validation loss in the user's units."""
    best = best_epoch(run, pause)
    return best.step, run.plan.loss_scale * best.loss


def best_epoch(run: Run, pause: Callable[[], object] | None = None) -> BestStep:
    """A run records only some epochs, so replay it to see them all, unless it is too large."""
    plan, model = run.plan, _validated(run)
    if (best := run.now.best) and plan.patience and plan.patience.watch == model.held_out_loss:
        return BestStep(int(best.step), float(best.loss))
    if run.steps * origin_of(run).step_seconds(plan) > TRIAL_SECONDS:
        return _lowest(run, run.visited())
    losses: list[float] = []

    def watch(theta: Array) -> Array:
        losses.append(float(loss := model.held_out_loss(theta)))
        return loss

    patience = Patience(watch, run.steps + 1, 1)
    replay = Run(replace(plan, steps=run.steps, patience=patience, marks=frozenset()))
    while not replay.done:
        replay.advance(seconds=SLICE)
        if pause:
            pause()
    return _first_lowest(run, plan.steps_per_epoch * np.arange(len(losses)), losses)


def best_of_a_few(run: Run) -> BestStep:
    """A quick look. The turn often comes early, so it looks more closely there."""
    visited = run.visited()
    steps = [step for step, _ in visited]
    looks = np.searchsorted(steps, np.geomspace(1, max(steps[-1], 1), 16).round())
    return _lowest(run, [visited[i] for i in np.unique([0, *looks.clip(max=len(steps) - 1)])])


def _validated(run: Run) -> Supervised:
    model = run.plan.objective
    if not (isinstance(model, Supervised) and model.validation):
        raise ValueError("A best step needs a validation share above 0.")
    return model


def _lowest(run: Run, points: list[tuple[int, Array]]) -> BestStep:
    losses = [float(_validated(run).held_out_loss(theta)) for _, theta in points]
    return _first_lowest(run, np.array([step for step, _ in points]), losses)


def _first_lowest(run: Run, steps: Array, losses: list[float]) -> BestStep:
    so_far = np.fmin.accumulate(losses)
    records = np.flatnonzero(np.diff(so_far, prepend=np.inf) != 0)
    wait = np.diff(steps[records], prepend=0).max() / run.plan.steps_per_epoch
    return BestStep(int(steps[records[-1]]), float(so_far[-1]), math.ceil(wait))
