"""Automatic learning rates. Where theory gives none, a short sweep finds one."""

from dataclasses import replace

import numpy as np

from gd.diagnosis.methods import goes_uphill, ignores_rate
from gd.diagnosis.yardsticks import lowest_point
from gd.experiments.limits import step_seconds
from gd.models.linear import LinearModel
from gd.models.supervised import Supervised, sample
from gd.objectives.surfaces import Terrain
from gd.optimizers import SGD, Adam, Optimizer
from gd.training.plan import Plan
from gd.training.sweep import rates_around, start_sweep, tune

TUNING_SECONDS = 0.3  # as `step_seconds` reckons them
FACTORS = np.array([0.01, 0.03, 0.1, 0.3, 1, 2, 4])  # of a network's usual rate
PROBE_STEPS, PROBE_ROWS = 300, 1000


def can_be_tuned(optimizer: Optimizer) -> bool:
    """Otherwise it keeps its usual rate: a sweep would only hide a slip in a student's rule."""
    return not (optimizer.searches or goes_uphill(optimizer) or ignores_rate(optimizer))


def _horizon(plan: Plan) -> int:
    """In a bowl, descent and Adam go on as they began. Anything else has to be watched longer."""
    steady = plan.objective.quadratic and plan.exact and isinstance(plan.optimizer, SGD | Adam)
    return min(plan.steps, 150 if steady else 1000)


def for_a_surface(plan: Plan, terrain: Terrain) -> float:
    """Every optimizer gets the same sweep. A first step may not cross half the picture."""
    window, floor = terrain.surface.window, -np.inf
    with np.errstate(all="ignore"):
        if not len(terrain.minima):
            top, floor = terrain.loss(np.array([plan.start, lowest_point(terrain, plan.start)]))
            floor = floor if floor < top else top - abs(top) - 1
    steps = _horizon(plan)
    rates, half = rates_around(1, 97, 8, 4), (window.right - window.left) / 2
    rate = tune(replace(plan, steps=steps), rates, half, floor)
    if rate in (rates[0], rates[-1]):  # a formula may be in any units
        further = rates_around(1, 97, 20, -8) if rate == rates[0] else rates_around(1, 65, -4, 12)
        rate = tune(replace(plan, steps=steps), further, half, floor)
    return rate


def for_a_regression(plan: Plan, model: LinearModel, sharpest: float, gentlest: float) -> float:
    limit = plan.optimizer.stable_rate(sharpest)
    if limit is None:
        return _swept_for_a_regression(plan, model)
    # Half the limit is safe. On an easy problem go slower still, so that there is a way to watch.
    inertia = 1 / (1 - min(plan.optimizer.settings()["momentum"], 0.999))
    leisurely = max(0.02, 20 / plan.steps) / (gentlest or 1e-300) / inertia**0.5
    rate = min(limit / 2, leisurely)
    if not plan.exact:  # a single row can curve far more sharply than the mean of all
        longest_row = 1 + np.vecdot(model.data.x, model.data.x).max()
        rate = min(rate, 0.1 * plan.batch_size / longest_row / inertia)
    return float(f"{rate:.2g}")


def _swept_for_a_regression(plan: Plan, model: LinearModel) -> float:
    few = model if model.quadratic else replace(model, data=sample(model.data, PROBE_ROWS))
    probe, rates = replace(plan, objective=few), rates_around(1, 31, 6, 4)
    affordable = max(int(TUNING_SECONDS / step_seconds(probe, len(rates))), 50)
    # Classes that nearly separate reward any huge step, so ask only for a hundredth of the loss.
    floor = -np.inf if model.quadratic else 0.01 * float(few.loss(np.zeros_like(plan.start)))
    longest = np.inf if model.quadratic else np.sqrt(plan.start.size) + np.linalg.norm(plan.start)
    return tune(replace(probe, steps=min(_horizon(probe), affordable)), rates, longest, floor)


def for_a_network(plan: Plan, model: Supervised) -> float:
    """The plan's own rate, unless a short trial shows it to be unsafe or clearly beaten."""
    few = replace(model, data=sample(model.data, PROBE_ROWS), validation=None)
    probe = replace(plan, objective=few, schedule=None, patience=None)
    steps = int(np.clip(TUNING_SECONDS / step_seconds(probe, len(FACTORS)), 10, PROBE_STEPS))
    usual, centre = plan.optimizer.lr, FACTORS.tolist().index(1)
    for _ in range(4):
        rates = np.array([float(f"{rate:.1g}") for rate in usual * FACTORS])
        sweep = start_sweep(replace(probe, steps=steps), rates)
        losses = sweep.run.finish().objective_losses
        late = losses[-4:].mean(axis=0)
        blown = sweep.diverged | ~(late < 1.5 * losses[0])
        # The curvature grows as a network learns, so stay a rung below any rate that blew up.
        safe = np.flatnonzero(~np.logical_or.accumulate(blown)[1:])
        if len(safe):
            best = safe[late[safe].argmin()]
            nearest = min(centre, int(safe[-1]))
            beaten = late[best] < 0.8 * late[nearest] - 0.02 * late[safe].max()
            return float(rates[best if beaten else nearest])
        usual *= FACTORS[0] / FACTORS[-1]
    return float(f"{usual:.1g}")
