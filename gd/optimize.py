"""Minimize or maximize your own function."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gd.arrays import Array, as_vector
from gd.kinds import COUNT, require
from gd.objectives.functions import Function, RowFunction
from gd.objectives.objective import Batch
from gd.optimizers import LBFGS, SGD, Optimizer
from gd.optimizers.own import Stepper, as_optimizer
from gd.training.patience import Patience
from gd.training.plan import Plan, Stop
from gd.training.run import Run
from gd.training.schedules import Schedule


def minimize(
    f: Callable[[Array], Any],
    start: ArrayLike,
    grad: Callable[[Array], Any] | None = None,
    optimizer: Optimizer | Stepper | None = None,
    steps: int = 1000,
    gtol: float | None = None,
    xtol: float | None = None,
    ftol: float | None = None,
    *,
    schedule: Schedule | None = None,
    maximize: bool = False,
) -> Run:
    """Walk downhill on `f`, a function of one vector. Without `grad`, the gradient is estimated.

    The default optimizer is L-BFGS, which needs no learning rate. With no stop rule given, the
    run stops where the curvature confirms a minimum; setting a rule to 0 takes every step.

    >>> run = minimize(lambda v: (v[0] - 3) ** 2 + (v[1] + 1) ** 2, [0, 0])
    >>> run.theta.round(6), run.status == "converged"
    (array([ 3., -1.]), True)
    """
    stop = Stop(gtol or 0, xtol or 0, ftol or 0, at_minimum=(gtol, xtol, ftol) == (None,) * 3)
    plan = _plan(Function(f, grad), start, as_optimizer(optimizer or LBFGS()), steps, maximize)
    return Run(replace(plan, stop=stop, schedule=schedule)).finish()


def maximize(*arguments: Any, **options: Any) -> Run:
    """Walk uphill, by minimizing the negative. Takes what `minimize` takes."""
    return minimize(*arguments, **options, maximize=True)


def minimize_stochastic(
    f: Callable[[Any, Any, Array], Any],
    x: ArrayLike,
    y: ArrayLike,
    start: ArrayLike,
    grad: Callable[[Any, Any, Array], Any] | None = None,
    lr: float = 0.01,
    patience: int = 100,
    epochs: int = 10_000,
    seed: int = 0,
    *,
    maximize: bool = False,
) -> Run:
    """Descend on `f(x_row, y_row, theta)` one row at a time, and return the best epoch.

    An epoch without a new best multiplies the rate by 0.9, a new best restores it, and
    `patience` misses in a row end the run. `run.losses` holds the mean over the rows.
    """
    rows, targets = np.asarray(x), np.asarray(y)
    if not (rows.ndim and targets.ndim and len(rows) == len(targets) > 0):
        raise ValueError("x and y must have the same number of rows, and at least one.")
    require("patience", patience, COUNT)
    require("epochs", epochs, COUNT)
    objective = RowFunction(f, grad, data=Batch(rows, targets))
    plan = _plan(objective, start, SGD(lr), epochs * len(rows), maximize)
    waiting = Patience(objective.loss, patience)
    return Run(replace(plan, batch_size=1, seed=seed, patience=waiting)).finish()


def maximize_stochastic(*arguments: Any, **options: Any) -> Run:
    """Takes what `minimize_stochastic` takes."""
    return minimize_stochastic(*arguments, **options, maximize=True)


def _plan(
    objective: Function, start: ArrayLike, optimizer: Optimizer, steps: int, maximize: bool
) -> Plan:
    theta = as_vector(start, "start")
    objective.sign = -1.0 if maximize else 1.0
    # Later, an error only marks a point as undefined. Here it is more likely a mistake in the code.
    for name, function in ("f", objective.f), ("grad", objective.grad):
        if function is None:
            continue
        try:
            with np.errstate(all="ignore"):
                objective.call(function, theta.copy(), None)
        except (ArithmeticError, ValueError, IndexError, TypeError) as error:
            raise ValueError(f"{name} fails at the start: {error}") from error
    with np.errstate(all="ignore"):
        objective.get_acquainted(theta)
    return Plan(objective, theta, optimizer, steps, loss_scale=objective.sign)
