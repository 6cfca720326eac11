"""Optimizers racing over a surface, from the same start and on the same budget."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from gd.experiments.base import OPTIMIZER, RATE, Experiment, StopRules
from gd.experiments.limits import (
    MAX_STEPS_ON_A_SURFACE,
)
from gd.experiments.line_surface import line_loss
from gd.experiments.settings import FORMULA_TEXT, Automatic, Table, setting
from gd.kinds import Choice, DoesNotApply, Flag, Number, Record, SettingError, Several
from gd.objectives import surfaces
from gd.objectives.surfaces import Surface, Terrain
from gd.optimizers import OPTIMIZERS
from gd.training.plan import Plan
from gd.training.run import Run
from gd.training.sweep import rates_around, tune

TUNING_STEPS = 150
TYPED, RAVINE = {"surface": ["formula"]}, {"surface": ["ravine"]}


@dataclass(frozen=True, kw_only=True)
class SurfaceExperiment(StopRules["Race"], Experiment["Race"]):
    page = "Optimizers"
    usual: ClassVar = {"optimizer": "sgd"}

    surface: str = setting("ravine", Choice(surfaces.LABELS), "Surface", "The landscape to cross.")
    formula: str = setting(
        "sin(x)*cos(y) + (x^2 + y^2)/20",
        FORMULA_TEXT,
        "f(x, y)",
        "Write it as on paper, such as x^2 + 10y^2. It knows sin, exp, ln, sqrt, abs and more.",
        needs=TYPED,
    )
    half_width: float = setting(
        5.0,
        Number(1e-3, 1e6),
        "Shown from − to +",
        "How far the picture reaches from the origin.",
        needs=TYPED,
    )
    condition: float = setting(
        100.0,
        Number(1, 1e6),
        "Condition number",
        "How much sharper the walls are than the floor.",
        needs=RAVINE,
    )
    angle: float = setting(
        20.0, Number(-180, 180), "Angle", "Turns the ravine, in degrees.", needs=RAVINE
    )
    start: tuple[float, ...] | Automatic = setting(
        None, Several(Number(-1e9, 1e9), 3), "Start", "Or click the surface.", per=("surface",)
    )
    maximize: bool = setting(False, Flag(), "Maximize", "Climb, by minimizing the negative.")
    estimated: bool = setting(
        False, Flag(), "Estimate the gradient", "Use forward quotients, not the exact gradient."
    )
    h: float = setting(
        1e-5,
        Number(1e-16, 1),
        "Nudge h",
        "How far each quotient looks ahead.",
        needs={"estimated": [True]},
    )
    gradient_noise: float = setting(
        0.0, Number(0, 1e6), "Gradient noise", "The spread of the noise added to each entry."
    )
    steps: int = setting(
        400, Number(1, MAX_STEPS_ON_A_SURFACE, whole=True), "Steps", "Each optimizer's budget."
    )
    rivals: tuple[str, ...] = setting(
        ("sgd", "momentum", "adam"),
        Several(OPTIMIZER, len(OPTIMIZERS)),
        "Race against",
        "They start from the same point, each at its own rate.",
    )
    rival_rates: tuple[tuple[str, float], ...] = setting(
        (),
        Several(Record((OPTIMIZER, RATE)), len(OPTIMIZERS)),
        "Their rates",
        "Tuned unless set.",
        gathers="lr",
    )

    def build_surface(self) -> Surface:
        if self.surface == "ravine":
            return surfaces.ravine(self.condition, self.angle)
        if self.surface == "line20":
            return line_loss()
        if self.surface != "formula":
            return surfaces.FIXED[self.surface]
        try:
            return surfaces.typed(self.formula, self.half_width)
        except ValueError as error:
            raise SettingError("formula", str(error)) from None

    def prepare(self, table: Table = None) -> "Race":
        surface = self.build_surface()
        chosen = self.filled(**self.usual, start=surface.start)
        start = np.array(chosen.start)
        if len(start) != len(surface.start):
            raise DoesNotApply("start", f"This surface needs {len(surface.start)} start values.")
        sign = -1.0 if self.maximize else 1.0
        terrain = Terrain(surface, sign, self.h * self.estimated, self.gradient_noise)
        if not np.isfinite(np.append(*terrain.evaluate(start))).all():
            raise DoesNotApply("start", "The surface or its slope is undefined at that start.")

        optimizers = {chosen.optimizer: chosen.build_optimizer()}
        rates = dict(self.rival_rates) | {chosen.optimizer: self.lr}
        for key in self.rivals:
            optimizers.setdefault(key, OPTIMIZERS[key].optimizer)
        runs = {}
        for key, optimizer in optimizers.items():
            plan = Plan(terrain, start, optimizer, self.steps, seed=self.seed, loss_scale=sign)
            if not optimizer.searches:
                plan = replace(plan, schedule=self.build_schedule(self.steps))
                rates[key] = rates.get(key) or _fair_rate(plan, terrain)
                plan = replace(plan, optimizer=optimizer.changed(lr=rates[key]))
            runs[key] = Run(replace(plan, stop=self.build_stop()))

        rivals = list(runs)[1:]
        chosen = chosen.settled(runs[chosen.optimizer].plan.optimizer).changed(
            rivals=rivals,
            rival_rates={key: rates[key] for key in rivals if not optimizers[key].searches},
        )
        return Race(chosen, terrain, runs)


def _fair_rate(plan: Plan, terrain: Terrain) -> float:
    """Every optimizer gets the same sweep. A first step may not cross half the picture."""
    heights = terrain.sign * terrain.surface.heights(30)
    floor = -np.inf if len(terrain.minima) else np.nanmin(heights, initial=np.inf)
    window = terrain.surface.window
    plan = replace(plan, steps=min(plan.steps, TUNING_STEPS))
    return tune(plan, rates_around(1, 97, 8, 4), (window.right - window.left) / 2, floor)


@dataclass(eq=False)
class Race:
    experiment: SurfaceExperiment
    terrain: Terrain
    runs: dict[str, Run]  # by optimizer; the experiment's own comes first

    @property
    def run(self) -> Run:
        return self.runs[self.experiment.optimizer]

    def finish(self) -> Self:
        for run in self.runs.values():
            run.finish()
        return self

    @cached_property
    def goal(self) -> float | None:
        """The loss at which all but a millionth of the way down is done, if the bottom is known."""
        if not len(self.terrain.minima):
            return None
        bottom = float(self.terrain.loss(self.terrain.minima[0]))
        return bottom + 1e-6 * (self.run.objective_losses[0] - bottom)

    def steps_to_goal(self, run: Run) -> int | None:
        """The step from which the run stays at the goal or, without one, at which it converged."""
        if self.goal is None:
            return run.steps if run.status == "converged" else None
        outside = np.flatnonzero(run.objective_losses > self.goal)
        arrival = outside[-1] + 1 if len(outside) else 0
        return int(run.loss_steps[arrival]) if arrival < len(run.loss_steps) else None

    def history(self) -> pd.DataFrame:
        """Every step of every optimizer."""
        axes = self.terrain.surface.axes
        return pd.concat(
            [
                run.history().assign(**dict(zip(axes, run.path.T, strict=True)), optimizer=key)
                for key, run in self.runs.items()
            ],
            ignore_index=True,
        )
