"""Linear, logistic and softmax regression, with the rate and the budget chosen from the data."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.experiments.base import StopRules
from gd.experiments.data import DataExperiment
from gd.experiments.fit import Fit
from gd.experiments.problem import Problem
from gd.experiments.settings import Table, setting
from gd.kinds import DoesNotApply, Flag, Number, Several
from gd.models.linear import LinearModel
from gd.models.losses import CrossEntropy, SquaredError
from gd.models.network import Network
from gd.models.supervised import sample
from gd.objectives.curvature import curvature
from gd.optimizers import LBFGS, SGD, Optimizer
from gd.tables import MAX_FEATURES
from gd.tables.scaling import polynomial_terms
from gd.training.patience import Patience
from gd.training.plan import Plan
from gd.training.run import Run
from gd.training.sweep import rates_around, tune

EASY_CONDITION = 60  # up to here plain descent arrives in about a thousand steps


@dataclass(frozen=True, kw_only=True)
class RegressionExperiment(
    StopRules["Fit[RegressionExperiment]"], DataExperiment["Fit[RegressionExperiment]"]
):
    page = "Regression"
    usual: ClassVar = {"dataset": "penguins", "optimizer": "sgd"}

    degree: int = setting(
        1, Number(1, 12, whole=True), "Polynomial degree", "1 is a straight line; more can bend."
    )
    start: tuple[float, ...] = setting(
        (),
        Several(Number(-1e12, 1e12), MAX_FEATURES + 1),
        "Start",
        "The intercept, then each coefficient, in the data's units. Empty starts flat.",
        per=("dataset",),
    )
    patience: bool = setting(
        False,
        Flag(),
        "Stochastic with patience",
        "One row a step. An epoch with no new best shrinks the rate; 100 in a row end the run.",
    )

    def guess_task(self, target: pd.Series | None) -> str | None:
        """Here a score from 1 to 10 is a quantity; only a number with two values is a class."""
        is_quantity = target is not None and target.dtype.kind in "iuf" and target.nunique() > 2
        return "regression" if is_quantity else None

    def prepare(
        self, table: Table = None, optimizer: Optimizer | None = None, for_playback: bool = True
    ) -> "Fit[RegressionExperiment]":
        chosen, source, encoded = self.with_data(table)
        chosen = chosen.filled(validation=0.0, batch_size=int(self.patience))
        try:
            terms = polynomial_terms(encoded.x, self.degree) if self.degree > 1 else None
        except ValueError as error:
            raise DoesNotApply("degree", str(error)) from None
        split = chosen.data_seed if chosen.validation else 0
        problem = source.reuse(
            Problem, encoded, chosen.validation, split, self.scaling, terms, np.float64, True
        )
        model = source.reuse(_model, problem, self.l2)
        network = model.network

        sharpest, gentlest = _bends(model)
        chosen = chosen.filled(optimizer=chosen._suited_optimizer(model, sharpest, gentlest))
        descent = optimizer or chosen.build_optimizer()
        if descent.searches:  # a search on one batch would only find what suits that batch
            chosen = chosen.changed(batch_size=0, patience=False)
        if isinstance(descent, LBFGS) and not optimizer:
            # With a memory for every direction, even nearly equal columns are told apart.
            descent = descent.changed(history_size=min(network.size + 30, 250))
        rows = model.rows if chosen.batch_size else len(model.full_batch().x)
        plan = Plan(
            model,
            self._start(problem, network),
            descent,
            steps=200,
            batch_size=chosen.batch_size,
            with_replacement=self.with_replacement,
            seed=self.seed,
            loss_scale=float(problem.target.spread[0] ** 2),
        )
        if not (optimizer or self.lr or descent.searches):
            rate = 0.01 if chosen.patience else _suited_rate(plan, model, sharpest, gentlest)
            plan = replace(plan, optimizer=descent.changed(lr=rate))

        wanted = chosen._suited_epochs(plan, gentlest, for_playback)
        share = 1 if descent.searches else 0.2  # a search ends by itself once it has arrived
        chosen = chosen.filled(epochs=chosen.affordable(wanted, network, rows, share))
        steps = chosen.budget(network, rows)
        plan = replace(
            plan,
            steps=steps,
            schedule=None if descent.searches else self.build_schedule(steps),
            stop=self.build_stop(),
            patience=Patience(model.loss) if chosen.patience else None,
            marks=None if plan.exact else chosen.marks(plan.start, steps, for_playback),
        )
        return Fit(chosen.settled(plan.optimizer), problem, model, Run(plan))

    def _start(self, problem: Problem, network: Network) -> Array:
        if not self.start:
            return np.zeros(network.size)
        if len(self.start) != network.size or network.sizes[-1] > 1:
            raise DoesNotApply(
                "start",
                f"The start needs {network.size} numbers: the intercept, then each coefficient."
                if network.sizes[-1] == 1
                else "A start can be set for a number or for two classes only.",
            )
        line = np.array(self.start)
        line[0] -= problem.target.mean[0]
        return np.linalg.solve(problem.features.to_own_units(), line / problem.target.spread)

    def _suited_optimizer(self, model: LinearModel, sharpest: float, gentlest: float) -> str:
        """Plain descent wherever it will arrive, or is evidently what is being tried out."""
        if self.lr or self.batch_size or not self.scaling or self.schedule != "constant":
            return "sgd"
        if self.dataset != "upload" and not gentlest:
            return "sgd"  # built-in classes that separate: there is nowhere to arrive
        return "sgd" if sharpest <= EASY_CONDITION * gentlest else "lbfgs"

    def _suited_epochs(self, plan: Plan, gentlest: float, for_playback: bool) -> float:
        if self.patience:
            return max(100_000 / plan.steps_per_epoch, 20)
        if not plan.exact:
            return max(2000 / plan.steps_per_epoch, 5)
        if plan.optimizer.searches:
            return 5000
        if not for_playback:
            return 20_000
        if isinstance(plan.optimizer, SGD) and gentlest:
            # Each step removes a share of about rate × gentlest bend of what is left.
            return float(np.clip(round(25 / (plan.optimizer.lr * gentlest), -2), 1000, 20_000))
        return 1000


def _model(problem: Problem, l2: float) -> LinearModel:
    network = Network([len(problem.names), problem.training.y.shape[1]])
    criterion = CrossEntropy() if problem.classes else SquaredError()
    return LinearModel(network, criterion, problem.training, problem.validation, l2=l2)


def _bends(model: LinearModel) -> tuple[float, float]:
    """The sharpest curvature on the way, and the gentlest at the optimum (0 if not known)."""
    enough = model if model.quadratic else replace(model, data=sample(model.data, 10_000))
    at_start = curvature(enough, np.zeros(model.network.size), directions=12)
    if at_start is None:
        raise DoesNotApply("scaling", "These numbers are too large to use without standardising.")
    if model.quadratic:
        return at_start.largest, at_start.gentlest
    small = model.rows * model.network.size <= 20_000
    at_end = curvature(model, model.optimum) if small and model.optimum is not None else None
    return at_start.largest, at_end.gentlest if at_end else 0.0


def _suited_rate(plan: Plan, model: LinearModel, sharpest: float, gentlest: float) -> float:
    limit = plan.optimizer.stable_rate(sharpest)
    if limit is None:
        few = model if model.quadratic else replace(model, data=sample(model.data, 200))
        return tune(replace(plan, objective=few), rates_around(1, 19, 4, 5))
    # Half the limit is safe. On an easy problem go slower still, so that there is a way to watch.
    inertia = 1 / (1 - min(plan.optimizer.settings()["momentum"], 0.999))
    rate = min(limit / 2, 0.02 / (gentlest or 1e-300) / inertia**0.5)
    if not plan.exact:  # a single row can bend far more sharply than the mean of all
        longest_row = 1 + np.square(model.data.x).sum(axis=1).max()
        rate = min(rate, 0.1 * plan.batch_size / longest_row / inertia)
    return float(f"{rate:.2g}")
