"""Many learning rates at once, as one run with a leading axis."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gd.arrays import Array, as_vector
from gd.training.plan import Plan, Stop, frame_steps
from gd.training.referee import Status
from gd.training.run import Run

MOST_NUMBERS = 4_000_000  # runs × parameters


@dataclass(frozen=True)
class Sweep:
    rates: Array
    momenta: Array | None
    run: Run

    @property
    def diverged(self) -> Array:
        return self.run.status == Status.DIVERGED

    @property
    def losses(self) -> Array:
        """Where each run ended."""
        return self.run.losses[-1]

    @property
    def best(self) -> int:
        """The position of the run that ended lowest or, within round-off, got there soonest."""
        losses = np.where(self.diverged, np.inf, self.run.objective_losses)
        lowest = losses[-1].min()
        arrived = losses <= lowest + 1e-13 * abs(lowest)
        return int(np.where(arrived[-1], arrived.sum(axis=0), -1).argmax())

    @property
    def best_rate(self) -> float:
        return float(self.rates[self.best])

    def table(self) -> pd.DataFrame:
        momentum = {} if self.momenta is None else {"momentum": self.momenta}
        status = [str(status) for status in self.run.status]
        return pd.DataFrame({"lr": self.rates, **momentum, "loss": self.losses, "status": status})


def start_sweep(plan: Plan, rates: ArrayLike, momenta: ArrayLike | None = None) -> Sweep:
    """The plan at every rate, or at every pair of rate and momentum; not yet trained."""
    lanes = {"lr": as_vector(rates, "rates")}
    if momenta is not None:
        if "momentum" not in plan.optimizer.knobs:
            raise ValueError(f"{type(plan.optimizer).__name__} has no momentum to sweep.")
        grid = np.meshgrid(lanes["lr"], as_vector(momenta, "momenta"))
        lanes = {"lr": grid[0].ravel(), "momentum": grid[1].ravel()}
    count = len(lanes["lr"])
    if count * plan.start.size > MOST_NUMBERS:
        raise ValueError(f"A sweep holds at most {MOST_NUMBERS:,} parameters. Use fewer rates.")
    columns: dict[str, Any] = {k: v[:, None].astype(plan.start.dtype) for k, v in lanes.items()}
    wide = replace(
        plan,
        start=np.tile(plan.start, (count, 1)),
        optimizer=plan.optimizer.changed(**columns),
        stop=Stop(),  # every rate gets the same budget
        changes={},
        marks=frozenset(frame_steps(plan.steps, 24).tolist()),
    )
    return Sweep(lanes["lr"], lanes.get("momentum"), Run(wide))


def rates_around(rate: float, count: int = 48, below: float = 3, above: float = 2) -> Array:
    """Rates evenly spaced in the logarithm, so many decades either side, in three digits."""
    rates = (rate or 0.01) * np.logspace(-below, above, count)
    return np.array([float(f"{rate:.3g}") for rate in rates])


def sweep(run: Run, rates: ArrayLike | None = None, momenta: ArrayLike | None = None) -> Sweep:
    """Repeat a run at many learning rates, from the same start and on the same batches."""
    rates = rates_around(run.plan.optimizer.lr) if rates is None else rates
    result = start_sweep(run.plan, rates, momenta)
    result.run.finish()
    return result


def tune(
    plan: Plan, rates: Array, longest_first_step: float = np.inf, floor: float = -np.inf
) -> float:
    """The rate that keeps the loss lowest over the whole run, so that arriving early counts.

    Falling below `floor` earns nothing more, which keeps a bottomless surface from deciding.
    """
    run = start_sweep(plan, rates).run
    run.advance(until=0)
    assert run.next_update is not None
    with np.errstate(all="ignore"):
        allowed = ~(np.linalg.norm(run.next_update.move, axis=-1) > longest_first_step)
        losses = run.finish().objective_losses
        allowed &= (run.status != Status.DIVERGED) | (losses[-1] <= floor)
        allowed[0] |= not allowed.any()
        score = np.where(allowed, _area_under(np.maximum(losses, floor), allowed), np.inf)
        # A run that hops between valleys may look good for a while. Prefer one that settles.
        late, fall = losses[-max(len(losses) // 5, 2) :], losses[0] - losses[-1]
        restless = np.diff(late, axis=0).max(axis=0, initial=0) > 0.003 * fall
        restless &= late.max(axis=0) - losses[:, allowed].min() > 0.02 * fall
        settled = allowed & (np.ptp(late, axis=0) < 0.001 * fall)
        settled &= fall > 0.3 * fall[score.argmin()]
        if restless[score.argmin()] and settled.any():
            score[~settled] = np.inf
    tied = np.flatnonzero(score <= score.min())
    return float(rates[tied[len(tied) // 2]])


def _area_under(losses: Array, allowed: Array) -> Array:
    """Of each run's curve on a log scale, with extra weight on its end."""
    # Judge each moment by the worst that is still to come: a lucky swing is no arrival.
    losses = np.maximum.accumulate(losses[::-1])[::-1]
    excess = losses - losses[:, allowed].min()
    heights = np.log(excess + 1e-10 * excess[0].min() + 1e-300)
    return np.nan_to_num(heights.mean(axis=0) + heights[-1], nan=1e9, posinf=1e9)
