"""How good a fitted model is, judged on rows that did not train it.

A fit that holds rows out is judged on those. One that uses every row is judged by
cross-validation: its training is repeated without a fifth of the rows, and tried on that fifth.
"""

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from math import ceil
from typing import Any

import numpy as np

from gd.arrays import Array, spread_out
from gd.experiments.limits import step_work
from gd.experiments.problem import Problem, likeliest
from gd.models.linear import LinearModel
from gd.models.supervised import Supervised
from gd.objectives.objective import Batch
from gd.tables.encoded import row_blocks
from gd.training.run import Run

FOLDS = 5
FEWEST_HELD_OUT, FEWEST_TO_SPLIT = 5, 10
ENOUGH_TRIED = 2000  # more folds than it takes to try this many rows add little
MANY_ROWS = 25_000
QUICK_WORK = 4e9  # about a second
STEP_OVERHEAD = 1e5  # what the smallest step costs, in the units of `step_work`


class Basis(StrEnum):
    HELD_OUT = auto()
    CROSS_VALIDATION = auto()
    TRAINING = auto()


@dataclass(frozen=True, eq=False)
class Assessment:
    """A model's answers for some rows, beside the truth and the answers of the baseline."""

    basis: Basis
    classes: tuple[Any, ...] | None
    actual: Array
    outputs: Array  # (units, rows): numbers in the target's units, or logits
    baseline: Array  # the training rows' mean, or their commonest class

    def errors(self, threshold: float = 0.5) -> tuple[Array, Array]:
        """For each row, the model's and the baseline's squared error, or 1 for a wrong class."""
        if self.classes:
            answers = likeliest(self.outputs, threshold)
            return 1.0 * (answers != self.actual), 1.0 * (self.baseline != self.actual)
        with np.errstate(over="ignore"):
            return (self.outputs[0] - self.actual) ** 2, (self.baseline - self.actual) ** 2

    def figures(self, threshold: float = 0.5) -> dict[str, Any]:
        own, baseline = self.errors(threshold)
        if self.classes:
            tried = np.bincount(self.actual, minlength=len(self.classes))
            with np.errstate(invalid="ignore"):  # a rare class may have no row here
                recall = np.bincount(self.actual, 1 - own, len(self.classes)) / tried
            return {
                "accuracy": float((1 - own).mean()),
                "baseline_accuracy": float((1 - baseline).mean()),
                "recall": dict(zip(self.classes, recall.tolist(), strict=True)),
            }
        with np.errstate(all="ignore"):
            return {
                "r2": float(1 - own.mean() / (self.actual.var() or np.nan)),
                "rmse": float(np.sqrt(own.mean())),
                "baseline_rmse": float(np.sqrt(baseline.mean())),
            }

    @property
    def measured_on(self) -> str:
        rows = f"{len(self.actual):,} rows"
        return {
            Basis.HELD_OUT: f"Measured on the {rows} held out of training.",
            Basis.CROSS_VALIDATION: f"Measured on {rows}, each predicted by the same model "
            "trained again without that row (cross-validation).",
            Basis.TRAINING: f"Measured on the {rows} that trained it, which flatters it.",
        }[self.basis]


def assess(problem: Problem, objective: Supervised, run: Run) -> Assessment:
    if not needs_repeats(problem):
        return assess_at_hand(problem, objective, run)
    trials = []
    for trained, tried in _folds(problem):
        x, y = problem.training.x, problem.training.y
        twin = replace(objective, data=Batch(x[trained], y[trained]))
        outputs = _outputs(twin, _train_again(twin, run), x[tried])
        trials.append((problem.trained[trained], problem.trained[tried], outputs))
    return _judged(Basis.CROSS_VALIDATION, problem, trials)


def assess_at_hand(problem: Problem, objective: Supervised, run: Run) -> Assessment:
    """With no more training: on the held-out rows, however few, or else on the training rows."""
    if problem.validation and len(problem.validation.x) > 1:
        outputs = _outputs(objective, run.theta, problem.validation.x)
        return _judged(Basis.HELD_OUT, problem, [(problem.trained, problem.held_out, outputs)])
    return assess_on_training_rows(problem, objective, run)


def assess_on_training_rows(problem: Problem, objective: Supervised, run: Run) -> Assessment:
    outputs = _outputs(objective, run.theta, problem.training.x)
    return _judged(Basis.TRAINING, problem, [(problem.trained, problem.trained, outputs)])


def outputs_for_every_row(problem: Problem, objective: Supervised, run: Run) -> Array:
    outputs: Array = np.empty((problem.outputs, len(problem.held_out)), problem.dtype)
    network = objective.trained(run.theta)
    sets = (
        (problem.training, problem.trained),
        (problem.validation, np.flatnonzero(problem.held_out)),
    )
    with np.errstate(all="ignore"):
        for batch, rows in sets:
            for block in row_blocks(len(rows), problem.outputs) if batch else ():
                outputs[:, rows[block]] = network.outputs(batch.x[block])  # type: ignore[union-attr]
    return outputs


def needs_repeats(problem: Problem) -> bool:
    return problem.held_out.sum() < FEWEST_HELD_OUT and len(problem.trained) >= FEWEST_TO_SPLIT


def is_quick(problem: Problem, objective: Supervised, run: Run) -> bool:
    """Whether `assess` is over in a moment."""
    if not needs_repeats(problem) or (objective.quadratic and _has_arrived(run)):
        return True
    batch = run.plan.batch_size or len(objective.full_batch().x)
    step = step_work(objective.network, min(batch, objective.rows)) + STEP_OVERHEAD
    return bool(_fold_count(objective.rows) * run.steps * step <= QUICK_WORK)


def repeated_rows(problem: Problem) -> int:
    """The most rows that a repeat copies. A long table lends only some, and a network more."""
    share = 2 if problem.dtype is np.float32 else 8
    return max(MANY_ROWS, len(problem.trained) // share)


def _fold_count(rows: int) -> int:
    return min(FOLDS, ceil(FOLDS * ENOUGH_TRIED / rows))


def _folds(problem: Problem) -> list[tuple[Array, Array]]:
    """Rows to train on and rows to try, as places in `problem.training`. Classes are shared out."""
    rows = len(problem.trained)
    order = np.random.default_rng(0).permutation(rows)
    if problem.classes:
        order = order[np.argsort(problem.encoded.y[problem.trained[order]], kind="stable")]
    fold = np.empty(rows, int)
    fold[order] = np.arange(rows) % FOLDS
    folds = []
    for left_out in range(_fold_count(rows)):
        trained, tried = np.flatnonzero(fold != left_out), np.flatnonzero(fold == left_out)
        most = repeated_rows(problem)
        folds.append(
            (trained[spread_out(len(trained), most)], tried[spread_out(len(tried), most // 4)])
        )
    return folds


def _has_arrived(run: Run) -> bool:
    """At the optimum, whichever rule stopped it. Its rate may be too large for fewer rows."""
    model, optimum = run.plan.objective, getattr(run.plan.objective, "optimum", None)
    if run.status == "converged" and run.plan.stop.at_minimum:
        return True
    if optimum is None or not np.isfinite(run.theta).all():
        return False
    with np.errstate(all="ignore"):
        return bool(model.loss(run.theta) <= (1 + 1e-6) * model.loss(optimum))


def _train_again(twin: Supervised, run: Run) -> Array:
    """Where the same training ends on other rows. If it went all the way, that is their optimum."""
    if isinstance(twin, LinearModel) and _has_arrived(run) and twin.optimum is not None:
        return twin.optimum
    return Run(replace(run.plan, objective=twin, steps=run.steps)).finish().theta


def _outputs(objective: Supervised, theta: Array, x: Array) -> Array:
    with np.errstate(all="ignore"):
        return objective.outputs(theta, x)


def _judged(basis: Basis, problem: Problem, trials: list[tuple[Array, Array, Array]]) -> Assessment:
    """A trial is the rows that trained a model, those that it was tried on, and its outputs."""
    y = problem.encoded.y
    actual = np.concatenate([y[tried] for _, tried, _ in trials])
    outputs = np.concatenate([outputs for *_, outputs in trials], axis=-1)
    if problem.classes:
        # One class for all trials: between equal classes, each fold's own would always be wrong.
        baseline = np.full(len(actual), np.bincount(y[problem.trained]).argmax())
        return Assessment(basis, problem.classes, actual, outputs, baseline)
    means = [np.full(len(y[tried]), y[trained].mean()) for trained, tried, _ in trials]
    with np.errstate(all="ignore"):
        return Assessment(basis, None, actual, problem.target.undo(outputs), np.concatenate(means))
