"""What a run's loop did, and so which lines a program needs to repeat it."""

from itertools import groupby
from typing import NamedTuple

from gd.models.supervised import Supervised
from gd.objectives.surfaces import Terrain
from gd.optimizers import Optimizer
from gd.optimizers.whitened import WhitenedLBFGS
from gd.training.run import Run


class Stretch(NamedTuple):
    """Steps under one optimizer at one rate. They are counted from 1, as t is."""

    first: int
    optimizer: Optimizer
    memory_from: int  # a new rate alone keeps the memory of the stretch before


class Itinerary:
    def __init__(self, run: Run) -> None:
        self.run, self.plan = run, run.plan
        plan, objective, best = run.plan, run.plan.objective, run.now.best
        self.batched = plan.steps_per_epoch > 1
        self.on_data = isinstance(objective, Supervised)
        drops = isinstance(objective, Supervised) and objective.random_loss
        self.random = (drops and len(objective.blocks) > 2) or (
            isinstance(objective, Terrain) and bool(objective.noise)
        )
        self.last_step = int(run.recording.loss_steps[-1])  # that of the last loss
        # Patience is written out, and ends the program by itself. Other stop rules give a count.
        lost_patience = plan.patience and best and best.misses >= plan.patience.epochs
        self.steps = plan.steps if lost_patience else self.last_step
        self.stops_early = bool(plan.patience and plan.patience.shrink == 1)
        self.shrinks_rate = bool(plan.patience) and not self.stops_early

        self.stretches: list[Stretch] = []
        changes = [0, *sorted(step for step in plan.changes if 0 < step < self.last_step)]
        for _, alike in groupby(changes, lambda step: type(plan.optimizer_at(step))):
            steps = list(alike)
            self.stretches += [Stretch(s + 1, plan.optimizer_at(s), steps[0] + 1) for s in steps]
        self.searches = any(stretch.optimizer.searches for stretch in self.stretches)
        # Its guess at the curvature is long to write. Plain L-BFGS goes to the same minimum.
        self.to_the_bottom = isinstance(plan.optimizer, WhitenedLBFGS)

    @property
    def noise_argument(self) -> str:
        """A step's own random numbers depend on its number, so the gradient is told it."""
        return ", t" * self.random

    def own_random(self) -> str:
        return f"random = np.random.default_rng([{self.plan.seed}, t - 1, 1])"
