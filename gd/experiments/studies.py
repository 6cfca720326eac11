"""More runs around one result, ready to train: a sweep of rates, a fair race, other seeds."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.diagnosis import diagnose, kept, rate_limit
from gd.experiments.fit import Fit
from gd.experiments.limits import MAX_BATCH_VALUES, MAX_WORK, batch_rows, step_work
from gd.experiments.source import Source
from gd.models.supervised import Supervised
from gd.training.plan import Plan
from gd.training.run import Run
from gd.training.sweep import Sweep, rates_around, start_sweep

SWEEP_WORK, SWEEP_STEPS = MAX_WORK / 25, 3000
MOMENTA = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99])
SEEDS, RIVAL_RATES = 5, 9


def _step_cost(plan: Plan) -> float:
    if not isinstance(plan.objective, Supervised):
        return 0.0
    return step_work(plan.objective.network, batch_rows(plan))


def budgeted_sweep(plan: Plan, rates: Array, momenta: Array | None = None) -> Sweep:
    """A sweep that ends in a few seconds: on a large problem, every rate gets fewer steps."""
    if plan.optimizer.searches:
        raise ValueError("This optimizer finds its own step size, so there is no rate to sweep.")
    steps = min(plan.steps, SWEEP_STEPS)
    if isinstance(plan.objective, Supervised):
        units = len(rates) * sum(plan.objective.network.sizes[1:])
        if units * batch_rows(plan) > MAX_BATCH_VALUES:
            most = int(MAX_BATCH_VALUES / units)
            raise ValueError(f"A sweep would not fit in memory. Reduce the batch size to {most:,}.")
        steps = min(steps, max(int(SWEEP_WORK / len(rates) / _step_cost(plan)), 10))
    return start_sweep(replace(plan, steps=steps, patience=None), rates, momenta)


def rate_sweep(run: Run, with_momentum: bool = False) -> Sweep:
    """Dozens of rates around the theoretical limit or, where there is none, around the run's."""
    size = run.plan.start.size
    count = 48 if size < 100 else 24 if size < 50_000 else 13  # each holds many copies of the model
    if limit := rate_limit(run):
        rates = rates_around(limit, count, 3.05, 0.95)
    else:
        rates = rates_around(10 ** round(np.log10(run.plan.optimizer.lr)), count, 3, 3)
    return budgeted_sweep(run.plan, rates, MOMENTA if with_momentum else None)


def check_total(fit: Fit, runs: int) -> None:
    plan = fit.run.plan
    if runs * plan.steps * max(_step_cost(plan), 1e6) > MAX_WORK:
        raise ValueError(
            f"{runs} such runs are past the work limit. Reduce the epochs or the network."
        )


def rival_sweep(fit: Fit, key: str, source: Source | None) -> Sweep:
    """The same sweep for any optimizer, from the fit's own weights and batches."""
    plan = rival(fit, key, None, source).run.plan
    return budgeted_sweep(plan, rates_around(plan.optimizer.lr, RIVAL_RATES, 1, 1))


def rival(fit: Fit, key: str, lr: float | None, source: Source | None) -> Fit:
    tuning = fit.experiment.tuning if key == fit.experiment.optimizer else ()
    return fit.experiment.changed(optimizer=key, lr=lr, tuning=tuning, changes=()).prepare(source)


def other_seeds(fit: Fit, source: Source | None) -> list[Fit]:
    """The same data and split, with other first weights and batch orders."""
    check_total(fit, SEEDS)
    first = (
        max(fit.experiment.seed - SEEDS, 0) if fit.experiment.seed > 10**9 else fit.experiment.seed
    )
    return [fit.experiment.changed(seed=first + i).prepare(source) for i in range(SEEDS)]


def comparison(fits: dict[str, Fit], heading: str) -> pd.DataFrame:
    """One row for each fit. After early stopping, every figure is of the step that was kept."""
    rows = []
    for name, fit in fits.items():
        step, loss, validation_loss = kept(fit.run)
        row = {heading: name, "Rate": f"{fit.experiment.lr:g}", "Outcome": diagnose(fit.run).title}
        if fit.run.plan.patience:
            row["Step kept"] = f"{step:,}"
        row["Training loss"] = f"{loss:.4g}"
        if validation_loss is not None:
            row["Validation loss"] = f"{validation_loss:.4g}"
        if (accuracy := fit.validation_accuracy) is not None:
            row["Validation accuracy"] = f"{accuracy:.1%}"
        rows.append(row)
    return pd.DataFrame(rows)
