"""Linear, logistic and softmax regression, with the rate and the budget chosen from the data."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import ClassVar

import numpy as np

from gd.arrays import Array
from gd.experiments.base import StopRules
from gd.experiments.data import DataExperiment
from gd.experiments.fit import Fit
from gd.experiments.problem import Problem
from gd.experiments.rates import can_be_tuned, for_a_regression
from gd.experiments.recipe import Recipe
from gd.experiments.settings import Automatic, Table, setting
from gd.kinds import DoesNotApply, Flag, Number, Several
from gd.models.linear import LinearModel
from gd.models.long_linear import LongLinearModel
from gd.models.long_tables import MANY_ROWS
from gd.models.losses import CrossEntropy, SquaredError
from gd.models.network import Network
from gd.models.supervised import sample
from gd.objectives.curvature import curvature
from gd.optimizers import LBFGS, SGD, Optimizer
from gd.optimizers.whitened import WhitenedLBFGS
from gd.tables import MAX_FEATURES
from gd.training.patience import Patience
from gd.training.plan import Plan
from gd.training.run import Run

EASY_CONDITION = 60  # up to here plain descent arrives in about a thousand steps
USUAL_COLUMNS = "penguins", "body_mass_g", ("flipper_length_mm",)
WRONG_LINE = 10_400, -25  # too high and tilted the wrong way, so both parameters have a way to go


@dataclass(frozen=True, kw_only=True)
class RegressionExperiment(
    StopRules["Fit[RegressionExperiment]"], DataExperiment["Fit[RegressionExperiment]"]
):
    page = "Regression"
    usual: ClassVar = {"dataset": "penguins", "optimizer": "sgd"}

    degree: int = setting(
        1, Number(1, 12, whole=True), "Polynomial degree", "1 is a straight line; more can bend."
    )
    start: tuple[float, ...] | Automatic = setting(
        None,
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

    def prepare(
        self, table: Table = None, optimizer: Optimizer | None = None, for_playback: bool = True
    ) -> Fit[RegressionExperiment]:
        chosen, source, encoded = self.with_data(table)
        chosen = chosen.filled(validation=0.0, batch_size=int(self.patience))
        # The usual line's start stays automatic, as it would not suit another degree or feature.
        chosen = chosen if chosen._is_usual() else chosen.filled(start=())
        try:
            terms = encoded.polynomial(self.degree) if self.degree > 1 else None
        except ValueError as error:
            raise DoesNotApply("degree", str(error)) from None
        split = chosen.data_seed if chosen.validation else 0
        problem = source.reuse(
            Problem, encoded, chosen.validation, split, self.scaling, terms, np.float64, True
        )
        chosen.admit(problem, source)
        model = source.reuse(_model, problem, self.l2, self.scaling)
        network = model.network

        # A line costs the same on any number of rows, so on a page it keeps a way to watch.
        hurried = isinstance(model, LongLinearModel) and not (for_playback and model.quadratic)
        bends = cache(partial(_bends, model))  # dear on a long table, where a search needs none
        chosen = chosen.filled(optimizer=chosen._suited_optimizer(hurried, bends))
        descent = optimizer or chosen.build_optimizer()
        descent.require_suits(model, network.size)
        if descent.searches:  # a search on one batch would only find what suits that batch
            chosen = chosen.changed(batch_size=0, patience=False)
        sharpest, gentlest = (0.0, 0.0) if hurried and descent.searches else bends()
        rows = model.rows if chosen.batch_size else len(model.full_batch().x)
        plan = Plan(
            model,
            chosen._start(problem, network),
            descent,
            steps=200,
            batch_size=chosen.batch_size,
            with_replacement=self.with_replacement,
            seed=self.seed,
            clip=self.clip,
            loss_scale=float(problem.target.spread[0] ** 2),
        )
        if not (optimizer or self.lr) and can_be_tuned(descent):
            rate = chosen._suited_rate(plan, model, sharpest, gentlest)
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
        chosen = chosen.settled(plan.optimizer)
        if isinstance(descent, LBFGS) and not optimizer:
            # With a memory for every direction, even nearly equal columns are told apart.
            memory = dict(self.tuning).get("history_size") or min(network.size + 30, 250)
            search = (WhitenedLBFGS if hurried else LBFGS)(descent.lr, history_size=int(memory))
            plan = replace(plan, optimizer=search)
        fit = Fit(chosen, problem, model, Run(plan))
        fit.run.origin = Recipe.of_fit(self, fit.experiment, source, optimizer, for_playback)
        return fit

    def _is_usual(self) -> bool:
        columns = self.dataset, self.target, self.features
        return self.degree == 1 and self.scaling and columns == USUAL_COLUMNS

    def _start(self, problem: Problem, network: Network) -> Array:
        start = WRONG_LINE if self.start is None else self.start
        if not start:
            return np.zeros(network.size)
        if len(start) != network.size or network.sizes[-1] > 1:
            raise DoesNotApply(
                "start",
                f"The start needs {network.size} numbers: the intercept, then each coefficient."
                if network.sizes[-1] == 1
                else "A start can be set for a number or for two classes only.",
            )
        line = np.array(start, float)
        line[0] -= problem.target.mean[0]
        return np.linalg.solve(problem.features.to_own_units(), line / problem.target.spread)

    def _suited_optimizer(self, hurried: bool, bends: Callable[[], tuple[float, float]]) -> str:
        """Plain descent wherever it will arrive, or is evidently what is being tried out."""
        tried_out = self.lr or self.tuning or self.batch_size or self.clip
        if tried_out or not self.scaling or self.schedule != "constant":
            return "sgd"
        if hurried:
            return "lbfgs"
        sharpest, gentlest = bends()
        if self.dataset != "upload" and not gentlest:
            return "sgd"  # built-in classes that separate: there is nowhere to arrive
        return "sgd" if sharpest <= EASY_CONDITION * gentlest else "lbfgs"

    def _suited_rate(self, plan: Plan, model: LinearModel, *bends: float) -> float:
        steps = self.epochs * plan.steps_per_epoch if self.epochs else 1000
        plan = replace(plan, steps=steps, schedule=self.build_schedule(steps))
        rate = for_a_regression(plan, model, *bends)
        return min(rate, 0.01) if self.patience and isinstance(plan.optimizer, SGD) else rate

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


def _model(problem: Problem, l2: float, standardised: bool) -> LinearModel:
    network = Network([len(problem.names), problem.training.y.shape[1]])
    criterion = CrossEntropy() if problem.classes else SquaredError()
    long = standardised and len(problem.training.x) >= MANY_ROWS
    kind = LongLinearModel if long else LinearModel
    return kind(network, criterion, problem.training, problem.validation, l2=l2)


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
