"""Optimizers racing over a surface, from the same start and on the same budget."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from gd.diagnosis import VerdictKind, diagnose
from gd.diagnosis.places import GOAL
from gd.experiments import programs
from gd.experiments.base import OPTIMIZER, RATE, Experiment, StopRules
from gd.experiments.limits import MAX_STEPS_ON_A_SURFACE
from gd.experiments.line_surface import line_loss
from gd.experiments.rates import can_be_tuned, for_a_surface
from gd.experiments.recipe import Recipe
from gd.experiments.settings import FORMULA_TEXT, Automatic, Table, setting
from gd.kinds import Choice, DoesNotApply, Flag, Number, Record, SettingError, Several
from gd.objectives import surfaces
from gd.objectives.surfaces import Surface, Terrain
from gd.optimizers import OPTIMIZERS, Optimizer, as_optimizer, entry_for
from gd.optimizers.own import Stepper
from gd.training.plan import Plan
from gd.training.run import Run

ARRIVED = VerdictKind.CONVERGED, VerdictKind.NEARLY_CONVERGED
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
        "Plot range ±",
        "The plot runs from minus this to plus this, on both axes.",
        needs=TYPED,
    )
    condition: float = setting(
        100.0,
        Number(1, 1e6),
        "Condition number",
        "The largest curvature (across the ravine) over the smallest (along it).",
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
        False, Flag(), "Estimate the gradient", "Use forward differences, not the exact gradient."
    )
    h: float = setting(
        1e-5,
        Number(1e-16, 1),
        "Difference step h",
        "The h in (f(x + h) − f(x)) / h.",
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
        "Rivals' learning rates",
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

    def prepare(self, table: Table = None) -> Race:
        chosen, terrain = self._placed()
        rates = dict(self.rival_rates) | {chosen.optimizer: self.lr}
        runs = {}
        for key in dict.fromkeys([chosen.optimizer, *self.rivals]):
            is_main = key == chosen.optimizer
            as_main = {"optimizer": key, "lr": rates.get(key), "tuning": ()}
            alone = chosen.changed(rivals=(), rival_rates=(), **{} if is_main else as_main)
            optimizer = alone.build_optimizer()
            if reason := optimizer.refusal(terrain, len(chosen.start)):
                raise DoesNotApply("optimizer" if is_main else "rivals", reason)
            if alone.lr is None and can_be_tuned(optimizer):
                optimizer = optimizer.changed(lr=_fair_rate(alone))
            runs[key] = Run(replace(alone._plan(terrain, optimizer), stop=self.build_stop()))

        main, *rivals = runs
        tuned = {key: runs[key].plan.optimizer for key in rivals}
        chosen = chosen.settled(runs[main].plan.optimizer).changed(
            rivals=rivals,
            rival_rates={key: rival.lr for key, rival in tuned.items() if not rival.searches},
        )
        runs[main].origin = Recipe(self, chosen)
        for key in rivals:
            as_main = {"optimizer": key, "lr": rates.get(key), "tuning": ()}
            runs[key].origin = Recipe(self, chosen, always=as_main)
        return Race(chosen, terrain, runs)

    def _placed(self) -> tuple[Self, Terrain]:
        """These settings with their start and optimizer chosen, and the surface to walk on."""
        surface = self.build_surface()
        typed = self.surface == "formula" and self.start is None
        start = _sloping_start(surface) if typed else surface.start
        chosen = self.filled(**self.usual, start=start)
        if len(chosen.start) != len(surface.start):
            raise DoesNotApply("start", f"This surface needs {len(surface.start)} start values.")
        sign = -1.0 if self.maximize else 1.0
        terrain = Terrain(surface, sign, self.h * self.estimated, self.gradient_noise)
        if not np.isfinite(np.append(*terrain.evaluate(np.array(chosen.start)))).all():
            raise DoesNotApply("start", "The surface or its gradient is undefined at that start.")
        return chosen, terrain

    def _plan(self, terrain: Terrain, optimizer: Optimizer) -> Plan:
        return Plan(
            terrain,
            np.array(self.start),
            optimizer,
            self.steps,
            None if optimizer.searches else self.build_schedule(self.steps),
            seed=self.seed,
            loss_scale=terrain.sign,
            clip=self.clip,
        )


@lru_cache(256)  # a rival's rate stays the same while a visitor tries out her own
def _fair_rate(alone: SurfaceExperiment) -> float:
    _, terrain = alone._placed()
    return for_a_surface(alone._plan(terrain, alone.build_optimizer()), terrain)


def _sloping_start(surface: Surface) -> tuple[float, ...]:
    """The surface's own start or, where that is too flat to get going, one nearer the middle."""
    with np.errstate(all="ignore"):
        heights, window = surface.heights(21), surface.window
        spread = np.ptp(heights[np.isfinite(heights)]) if np.isfinite(heights).any() else 0
        starts = np.outer([1, 0.7, 0.5, 0.35, 0.25, 0.15, 0.1, 0.05], surface.start)
        values, gradients = surface.objective.evaluate(starts)
        slopes = np.linalg.norm(gradients, axis=-1) * (window.right - window.left)
    sloping = np.isfinite(values + slopes) & (slopes > 0.05 * spread)
    return tuple(starts[sloping.argmax()].tolist())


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

    def enter(self, **guests: Optimizer | Stepper) -> Self:
        """Race your own optimizers too, at their own rates: same start, budget and noise."""
        if taken := guests.keys() & OPTIMIZERS.keys():
            raise ValueError(f"{min(taken)} is a built-in optimizer. Give yours another name.")
        for name, guest in guests.items():
            self.runs[name] = Run(replace(self.run.plan, optimizer=as_optimizer(guest))).finish()
        return self

    @cached_property
    def goal(self) -> float | None:
        """The loss at which all but a millionth of the way down is done, if the bottom is known."""
        if not len(self.terrain.minima):
            return None
        bottom = float(self.terrain.loss(self.terrain.minima[0]))
        return bottom + GOAL * (self.run.objective_losses[0] - bottom)

    @property
    def goal_in_words(self) -> str:
        if self.goal is None:
            return "The goal is to converge."
        return "The goal is to get all but a millionth of the way down to the minimum, and stay."

    def steps_to_goal(self, run: Run) -> int | None:
        """The step from which the run stays at the goal. Its verdict says whether it got there."""
        return self._arrival(run) if diagnose(run).kind in ARRIVED else None

    def _arrival(self, run: Run) -> int:
        if self.goal is None:
            return run.steps
        outside = np.flatnonzero(run.objective_losses > self.goal)
        arrival = outside[-1] + 1 if len(outside) else 0
        return int(run.loss_steps[arrival]) if arrival < len(run.loss_steps) else run.steps

    def table(self) -> pd.DataFrame:
        """One row for each optimizer, in the words of its verdict."""
        rows = []
        for key, run in self.runs.items():
            verdict, optimizer = diagnose(run), run.plan.optimizer
            arrived = verdict.kind in ARRIVED
            rows.append(
                {
                    "Optimizer": entry_for(key).label,
                    "Rate": "its own" if optimizer.searches else f"{optimizer.lr:g}",
                    "Outcome": verdict.title,
                    "Steps to the goal": f"{self._arrival(run):,}" if arrived else "not reached",
                    "Steps taken": f"{run.steps:,}",
                    "Final value": f"{run.losses[-1]:.6g}",
                    "Final point": f"({', '.join(f'{value:.7g}' for value in run.theta)})",
                }
            )
        return pd.DataFrame(rows)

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

    def export(self, folder: str | PathLike[str]) -> list[Path]:
        """Write its own run as train_numpy.py, train_torch.py and exercise.ipynb."""
        return programs.write(programs.files(self.run), folder)

    def _repr_html_(self) -> str:
        return self.run.summary(self)
