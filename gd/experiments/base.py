"""An experiment: all that decides a run. It is the cache key, the link and the saved file."""

from dataclasses import dataclass
from typing import Self

from gd.experiments.limits import (
    MAX_STEPS,
)
from gd.experiments.settings import Automatic, Result_co, Settings, setting
from gd.kinds import POSITIVE, Choice, Number, Record, SettingError, Several, Text
from gd.optimizers import OPTIMIZERS, Optimizer
from gd.training.plan import Stop
from gd.training.schedules import FINAL_SHARE, SHAPE, Schedule

FRAMES = 240  # four seconds at sixty a second

OPTIMIZER = Choice({key: entry.label for key, entry in OPTIMIZERS.items()})
RATE = Number(1e-30, 1e12)
SEED = Number(0, 10**12, whole=True)


@dataclass(frozen=True, kw_only=True)
class Experiment(Settings[Result_co]):
    optimizer: str | Automatic = setting(
        None, OPTIMIZER, "Optimizer", "The rule that turns gradients into steps."
    )
    lr: float | Automatic = setting(
        None,
        RATE,
        "Learning rate",
        "How far each step goes. Too small crawls; too large blows up.",
        per=("optimizer",),
    )
    tuning: tuple[tuple[str, float], ...] = setting(
        (),
        Several(Record((Text(40), Number())), 8),
        "Tuning",
        "The optimizer's own settings.",
        per=("optimizer",),
    )
    schedule: str = setting("constant", SHAPE, "Schedule", "How the rate shrinks over the run.")
    final_share: float = setting(
        0.01,
        FINAL_SHARE,
        "Share left at the end",
        "The last rate, as a share of the first.",
        needs={"schedule": SHAPE.labels.keys() - {"constant"}},
    )
    warmup: int = setting(
        0, Number(0, MAX_STEPS, whole=True), "Warm-up steps", "The rate climbs over these steps."
    )
    schedule_steps: int = setting(
        0, Number(0, MAX_STEPS, whole=True), "Schedule length", "In steps; 0 is the whole run."
    )
    seed: int = setting(0, SEED, "Seed", "Fixes all chance. The same seed gives the same run.")

    def build_optimizer(self, fallback_rate: float | None = None) -> Optimizer:
        entry, tuning = OPTIMIZERS[self.optimizer], dict(self.tuning)
        try:
            if foreign := tuning.keys() - entry.optimizer.knobs.keys():
                raise ValueError(f"{entry.label} has no setting called {min(foreign)!r}.")
            own_rate = entry.optimizer.lr
            rate = own_rate if entry.optimizer.searches else self.lr or fallback_rate or own_rate
            return entry.optimizer.changed(lr=rate, **tuning)
        except ValueError as error:
            raise SettingError("tuning", str(error)) from None

    def build_schedule(self, steps: int) -> Schedule | None:
        if self.schedule == "constant" and not self.warmup:
            return None
        return Schedule(self.schedule, self.schedule_steps or steps, self.final_share, self.warmup)

    def settled(self, optimizer: Optimizer) -> Self:
        """With the optimizer's rate and every one of its settings written out."""
        if type(optimizer) is not type(OPTIMIZERS[self.optimizer].optimizer):
            return self
        return self.changed(lr=max(optimizer.lr, RATE.low), tuning=optimizer.settings())


@dataclass(frozen=True, kw_only=True)
class StopRules(Settings[Result_co]):
    gtol: float = setting(
        0.0, POSITIVE, "Stop at gradient", "Stop when no gradient entry is larger. 0 is off."
    )
    xtol: float = setting(
        0.0, POSITIVE, "Stop at step length", "Stop when the next step is shorter. 0 is off."
    )
    ftol: float = setting(
        0.0, POSITIVE, "Stop at loss change", "Stop when the loss would change less. 0 is off."
    )

    def build_stop(self) -> Stop:
        """With no rule set, the run stops at a minimum that its curvature confirms."""
        rules = self.gtol, self.xtol, self.ftol
        return Stop(*rules, at_minimum=not any(rules))
