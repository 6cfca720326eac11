"""An experiment: all that decides a run. It is the cache key, the link and the saved file."""

from dataclasses import dataclass
from typing import Any, Self

from gd.experiments.limits import (
    MAX_STEPS,
)
from gd.experiments.settings import FORMULA_TEXT, Automatic, Result, Settings, setting
from gd.kinds import POSITIVE, Choice, Number, Record, SettingError, Several, Text
from gd.optimizers import OPTIMIZERS, Optimizer, Rule
from gd.optimizers.catalogue import FIRST_RULE
from gd.training.plan import Stop
from gd.training.schedules import FINAL_SHARE, SHAPE, Schedule

FRAMES = 240  # four seconds at sixty a second

OPTIMIZER = Choice({key: entry.label for key, entry in OPTIMIZERS.items()})
RATE = Number(1e-30, 1e12)
SEED = Number(0, 10**12, whole=True)


@dataclass(frozen=True, kw_only=True)
class Experiment[R: Result[Any]](Settings[R]):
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
    rule: str = setting(
        FIRST_RULE,
        FORMULA_TEXT,
        "Your update rule",
        "One step, in theta, g, lr and t, which counts from 1. Any other name that you read before "
        "you set it is memory, and starts at 0.",
    )
    clip: float = setting(
        0.0,
        Number(0, 1e12),
        "Gradient clipping",
        "A gradient with a larger norm is shortened to this. 0 is off.",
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

    def optimizer_named(self, key: str) -> Optimizer:
        """With its usual settings, as a rival or a successor has them."""
        usual = OPTIMIZERS[key].optimizer
        try:
            return usual.changed(text=self.rule) if isinstance(usual, Rule) else usual
        except ValueError as error:
            raise SettingError("rule", str(error)) from None

    def build_optimizer(self, fallback_rate: float | None = None) -> Optimizer:
        usual, tuning = self.optimizer_named(self.optimizer), dict(self.tuning)
        try:
            if foreign := tuning.keys() - usual.knobs.keys():
                label = OPTIMIZERS[self.optimizer].label
                raise ValueError(f"{label} has no setting called {min(foreign)!r}.")
            rate = usual.lr if usual.searches else self.lr or fallback_rate or usual.lr
            return usual.changed(lr=rate, **tuning)
        except ValueError as error:
            raise SettingError("tuning", str(error)) from None

    def build_schedule(self, steps: int) -> Schedule | None:
        if self.schedule == "constant" and not self.warmup:
            return None
        return Schedule(self.schedule, self.schedule_steps or steps, self.final_share, self.warmup)

    def settled(self, optimizer: Optimizer) -> Self:
        """The settings that give this optimizer, with its rate and all its knobs written out."""
        rate, tuning = max(optimizer.lr, RATE.low), optimizer.settings()
        text = optimizer.maths()
        family = [
            key
            for key, entry in OPTIMIZERS.items()
            if isinstance(optimizer, type(entry.optimizer)) and key != "rule"
        ]
        # The present choice comes first, and then those whose usual lines are the same.
        family.sort(key=lambda key: (key != self.optimizer, _lines(key) != optimizer.lines()))
        for key in family:
            usual = OPTIMIZERS[key].optimizer
            knobs = {name: tuning[name] for name in usual.knobs if name in tuning}
            if usual.changed(**knobs).maths() == text:
                return self.changed(optimizer=key, lr=rate, tuning=knobs)
        # An option that has no knob, such as amsgrad, can still be written as a rule.
        rule = text or f"# {type(optimizer).__name__}, as it was given in Python"
        return self.changed(optimizer="rule", rule=rule, lr=rate, tuning=())


def _lines(key: str) -> list[str]:
    return OPTIMIZERS[key].optimizer.lines()


@dataclass(frozen=True, kw_only=True)
class StopRules[R: Result[Any]](Settings[R]):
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
