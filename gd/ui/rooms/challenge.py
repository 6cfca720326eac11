"""A fixed problem with a few free settings, and how an attempt at it is scored."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from gd.experiments import Race, SurfaceExperiment
from gd.experiments.data import DataExperiment
from gd.experiments.limits import step_seconds
from gd.experiments.settings import Settings
from gd.optimizers import OPTIMIZERS
from gd.ui.rooms.limits import ENTRY_SECONDS, LONGEST_RULE, Refused
from gd.ui.server.jobs import Job

# None of these changes the problem, or the number of steps.
MAY_BE_FREE = (
    *("optimizer", "lr", "tuning", "rule", "schedule", "warmup", "clip"),
    *("hidden", "activation", "initialisation", "normalisation", "l2", "dropout"),
)


class Ready(NamedTuple):
    link: str
    steps: int
    free: tuple[str, ...]


READY = {
    "Fewest steps down Rosenbrock": Ready(
        "/Optimizers?surface=rosenbrock&optimizer=momentum&lr=0.0005",
        3000,
        ("optimizer", "lr", "tuning", "rule"),
    ),
    "Best validation loss on the spirals": Ready(
        "/Neural_network?dataset=spirals&optimizer=adam&lr=0.003",
        1000,
        ("optimizer", "lr", "hidden", "activation"),
    ),
}


class Score(NamedTuple):
    """The lowest wins."""

    steps: float  # to the goal; infinite if it was missed, or if there is none
    loss: float
    in_words: str


@dataclass(frozen=True)
class Challenge:
    title: str
    problem: Any  # an experiment, with nothing left automatic
    steps: int
    free: tuple[str, ...]

    @classmethod
    def of(cls, title: str, asked: Settings[Any], steps: int, free: Collection[str]) -> Self:
        """On data, the budget is rounded down to whole epochs."""
        if not free or set(free) - set(may_be_free(asked)):
            raise Refused(f"Free one or more of these: {', '.join(may_be_free(asked))}.")
        if isinstance(asked, SurfaceExperiment):
            asked = asked.changed(steps=steps, rivals=(), rival_rates=())
        elif isinstance(asked, DataExperiment) and asked.dataset != "upload":
            asked = asked.changed(validation=asked.validation or 0.25)
            fit = Job(asked).result
            if fit.problem.validation is None:
                raise Refused("This dataset has no rows to hold out, so there can be no score.")
            per_epoch = fit.run.plan.steps_per_epoch
            if steps < per_epoch:
                raise Refused(f"The budget must cover one epoch, which is {per_epoch:,} steps.")
            asked = asked.changed(epochs=steps // per_epoch)
        else:
            raise Refused("A challenge needs a surface, or a model on built-in data.")
        result = _admitted(asked, "Lower the budget, or use a smaller model.").result
        return cls(title, result.experiment, result.run.plan.steps, tuple(free))

    @property
    def is_a_race(self) -> bool:
        return isinstance(self.problem, SurfaceExperiment)

    @property
    def aim(self) -> str:
        if self.is_a_race:
            return f"Reach the bottom, and stay, in the fewest steps. You have {self.steps:,}."
        return f"Get the lowest validation loss after {self.steps:,} steps."

    @property
    def optimizers(self) -> list[str]:
        """Not those that search for their step size, as that is an automatic rate."""
        return [
            key
            for key, entry in OPTIMIZERS.items()
            if key == self.problem.optimizer
            or (
                (("rule" if key == "rule" else "optimizer") in self.free)
                and not entry.optimizer.searches
            )
        ]

    def attempt(self, values: Mapping[str, Any]) -> Settings[Any]:
        """The problem with a student's settings, if they are hers to set."""
        declared = self.problem.declared()
        for key in values.keys() - {*self.free, "optimizer"}:
            raise Refused(f"{declared[key].label if key in declared else key} is fixed.")
        if "lr" in values and values["lr"] in (None, ""):
            raise Refused("Type a learning rate: automatic rates are off in a challenge.")
        given = {key: declared[key].kind.check(key, value) for key, value in values.items()}
        optimizer = given.get("optimizer", self.problem.optimizer)
        if optimizer not in self.optimizers:
            raise Refused(f"{OPTIMIZERS[optimizer].label} is not allowed in this challenge.")
        if len(given.get("rule", "")) > LONGEST_RULE:
            raise Refused(f"A rule may have {LONGEST_RULE:,} characters at most.")
        usual = {} if optimizer == self.problem.optimizer else {"tuning": ()}
        return self.problem.changed(**usual | given)

    def score(self, attempt: Settings[Any]) -> Score:
        job = _admitted(attempt, "Use a smaller model.")
        job.advance(3 * ENTRY_SECONDS)  # the estimate knows nothing of a typed rule's length
        if not job.done:
            raise Refused("This entry takes too long. Use a shorter rule or a smaller model.")
        result, run = job.result, job.result.run
        if run.status == "diverged":
            return Score(math.inf, math.inf, "Diverged")
        is_race = isinstance(result, Race)
        loss = float(run.objective_losses[-1] if is_race else result.validation_loss(run.theta))
        if not math.isfinite(loss):
            return Score(math.inf, math.inf, "Diverged")
        if not is_race:
            return Score(math.inf, loss, f"Validation loss {loss:.4g}")
        if (steps := result.steps_to_goal(run)) is None:
            return Score(math.inf, loss, f"Not there: ends at {run.losses[-1]:.3g}")
        return Score(steps, loss, f"{steps:,} step{'s' * (steps != 1)}")

    def settings_of(self, attempt: Any) -> str:
        """What a student chose, in a line."""
        declared = self.problem.declared()
        keys = [k for k in self.free if k != "rule" or attempt.optimizer == "rule"]
        texts = {key: declared[key].kind.text(getattr(attempt, key)) for key in keys}
        return ", ".join(f"{k}={'; '.join(text.splitlines())}" for k, text in texts.items() if text)


def may_be_free(problem: Settings[Any]) -> list[str]:
    return [key for key in MAY_BE_FREE if key in problem.declared()]


def _admitted(asked: Settings[Any], advice: str) -> Job[Any]:
    job = Job(asked)
    plan = job.result.run.plan
    if (seconds := plan.steps * step_seconds(plan)) > ENTRY_SECONDS:
        limit = f"an entry has {ENTRY_SECONDS} s"
        raise Refused(f"This may train for {math.ceil(seconds):,} s, and {limit}. {advice}")
    return job
