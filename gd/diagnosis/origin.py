"""How a run was made, so that a diagnosis can try it again with other settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from gd.objectives.functions import Function
from gd.optimizers import OPTIMIZERS
from gd.training.plan import Plan, Stop
from gd.training.run import Run
from gd.training.schedules import Schedule

# These seconds are reckoned from a run's size and never timed, so a verdict is always the same.
TRIAL_SECONDS = 2.0  # a longer trial is cut short
SLICE = 0.02  # real seconds of training between pauses


class Origin(Protocol):
    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting that can be changed, with the value that the run used."""

    def again(self, changes: Mapping[str, Any]) -> Run:
        """A fresh run with these changes, not yet trained. A ValueError if they are refused."""

    def spelled_out(self, changes: Mapping[str, Any], trial: Run) -> dict[str, Any]:
        """The changes, and any automatic setting that has to follow them to give that run."""

    def step_seconds(self, plan: Plan) -> float:
        """Roughly how long a step takes."""


def origin_of(run: Run) -> Origin:
    return run.origin or BarePlan(run.plan)


@dataclass(frozen=True)
class BarePlan:
    """A run with no experiment behind it, as from `minimize`. A fix names that call's arguments."""

    plan: Plan

    @property
    def settings(self) -> Mapping[str, Any]:
        plan = self.plan
        parts = {"optimizer": plan.optimizer, "schedule": plan.schedule, "stop": plan.stop}
        return parts | {"steps": plan.steps, "start": tuple(plan.start)}

    def again(self, changes: Mapping[str, Any]) -> Run:
        plan, left = self.plan, dict(changes)
        optimizer = plan.optimizer
        if "optimizer" in left:
            optimizer, _ = OPTIMIZERS[left.pop("optimizer")].optimizer, left.pop("tuning")
        elif "tuning" in left:
            knobs = dict(left.pop("tuning")) or type(optimizer)().settings()
            optimizer = optimizer.changed(**knobs)
        if rate := left.pop("lr", None):
            optimizer = optimizer.changed(lr=rate)
        plan = replace(plan, optimizer=optimizer, steps=left.pop("steps", plan.steps))
        if "start" in left:
            plan = replace(plan, start=np.array(left.pop("start")))
        if "schedule" in left:
            schedule = Schedule(left.pop("schedule"), plan.steps, warmup=left.pop("warmup", 0))
            plan = replace(plan, schedule=schedule)
        if "gtol" in left:
            plan = replace(plan, stop=Stop(left.pop("gtol"), left.pop("xtol"), left.pop("ftol")))
        if left or (optimizer.searches and not plan.exact):
            raise ValueError("Only an experiment can make this change.")
        return Run(replace(plan, schedule=None) if optimizer.searches else plan)

    def spelled_out(self, changes: Mapping[str, Any], trial: Run) -> dict[str, Any]:
        return dict(changes)

    def step_seconds(self, plan: Plan) -> float:
        estimated = isinstance(plan.objective, Function) and plan.objective.grad is None
        return 4e-5 * (1 + estimated * plan.start.size) * (3 if plan.optimizer.searches else 1)
