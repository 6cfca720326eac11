"""Automatic learning rates. Where theory gives none, a short sweep finds one."""

from dataclasses import replace

import numpy as np

from gd.diagnosis.yardsticks import lowest_point
from gd.experiments.limits import step_seconds
from gd.models.linear import LinearModel
from gd.models.supervised import Supervised, sample
from gd.objectives.surfaces import Terrain
from gd.training.plan import Plan
from gd.training.sweep import rates_around, start_sweep, tune

STEPS_IN_A_BOWL, STEPS_ELSEWHERE = 150, 400  # a bowl holds no surprises for later
FACTORS = np.array([0.01, 0.03, 0.1, 0.3, 1, 2, 4])  # of a network's usual rate
PROBE_SECONDS, PROBE_STEPS, PROBE_ROWS = 0.25, 300, 500


def for_a_surface(plan: Plan, terrain: Terrain) -> float:
    """Every optimizer gets the same sweep. A first step may not cross half the picture."""
    window, floor = terrain.surface.window, -np.inf
    with np.errstate(all="ignore"):
        if not len(terrain.minima):
            top, floor = terrain.loss(np.array([plan.start, lowest_point(terrain, plan.start)]))
            floor = floor if floor < top else top - abs(top) - 1
    steps = min(plan.steps, STEPS_IN_A_BOWL if terrain.quadratic else STEPS_ELSEWHERE)
    rates, half = rates_around(1, 97, 8, 4), (window.right - window.left) / 2
    rate = tune(replace(plan, steps=steps), rates, half, floor)
    if rate in (rates[0], rates[-1]):  # a formula may be in any units
        further = rates_around(1, 97, 20, -8) if rate == rates[0] else rates_around(1, 65, -4, 12)
        rate = tune(replace(plan, steps=steps), further, half, floor)
    return rate


def for_a_regression(plan: Plan, model: LinearModel, sharpest: float, gentlest: float) -> float:
    limit = plan.optimizer.stable_rate(sharpest)
    if limit is None:
        few = model if model.quadratic else replace(model, data=sample(model.data, 200))
        return tune(
            replace(plan, objective=few, steps=min(plan.steps, 200)), rates_around(1, 25, 7, 5)
        )
    # Half the limit is safe. On an easy problem go slower still, so that there is a way to watch.
    inertia = 1 / (1 - min(plan.optimizer.settings()["momentum"], 0.999))
    leisurely = max(0.02, 20 / plan.steps) / (gentlest or 1e-300) / inertia**0.5
    rate = min(limit / 2, leisurely)
    if not plan.exact:  # a single row can curve far more sharply than the mean of all
        longest_row = 1 + np.vecdot(model.data.x, model.data.x).max()
        rate = min(rate, 0.1 * plan.batch_size / longest_row / inertia)
    return float(f"{rate:.2g}")


def for_a_network(plan: Plan, model: Supervised) -> float:
    """The plan's own rate, unless a short trial shows it to be unsafe or clearly beaten."""
    few = replace(model, data=sample(model.data, PROBE_ROWS), validation=None)
    probe = replace(plan, objective=few, schedule=None, patience=None)
    steps = int(np.clip(PROBE_SECONDS / step_seconds(probe, len(FACTORS)), 10, PROBE_STEPS))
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
            nearest = min(centre, safe[-1])
            beaten = late[best] < 0.8 * late[nearest] - 0.02 * late[safe].max()
            return float(rates[best if beaten else nearest])
        usual *= FACTORS[0] / FACTORS[-1]
    return float(f"{usual:.1g}")
