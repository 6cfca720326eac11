"""Run the experiment again with a change, within a fixed amount of work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.case import Case
from gd.diagnosis.examination import examine, open_case
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.origin import SLICE, TRIAL_SECONDS, origin_of
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, count
from gd.objectives.functions import Function
from gd.training.referee import Status
from gd.training.run import Run

MOST_TRIALS = 16
ALL_TRIALS_SECONDS = 5 * TRIAL_SECONDS
THOROUGH = 100  # when asked, the trials may take this many times as long
SECONDS_A_CELL = 5e-8  # to scale a table again, and to judge a run on it


@dataclass(frozen=True, eq=False)
class Outcome:
    """What is remembered of a run. Its losses are in the user's units, and lower is better."""

    verdict: Verdict
    loss: float
    held_out: float  # the validation loss, where there is one
    failed: bool  # it left the numbers behind
    ideas: tuple[Fix, ...]  # what to try next from here, if the verdict's own are not enough

    @classmethod
    def of(cls, case: Case, verdict: Verdict) -> Outcome:
        blown = verdict.kind in (VerdictKind.DIVERGED, VerdictKind.UNDEFINED)
        losses = abs(case.plan.loss_scale) * np.array([case.last_loss, case.held_out])
        loss, held_out = np.where(blown | np.isnan(losses), np.inf, losses).tolist()
        ideas = tuple(filter(None, fixes.other_methods(case)))
        return cls(verdict, loss, held_out, blown or case.status == Status.DIVERGED, ideas)


@dataclass(frozen=True, eq=False)
class Trial:
    parts: tuple[Fix, ...]  # the ideas that were tried together
    fix: Fix
    outcome: Outcome
    reached: str
    whole: bool  # it was run to its end


class Trials:
    def __init__(self, case: Case, pause: Callable[[], object] | None, thorough: bool) -> None:
        self.case, self.pause, self.origin = case, pause, origin_of(case.run)
        self.most_seconds = TRIAL_SECONDS * (THOROUGH if thorough else 1)
        self.seconds_left = ALL_TRIALS_SECONDS * (THOROUGH if thorough else 1)
        self.most = MOST_TRIALS
        self.made: list[Trial] = []
        self.cut_short = False
        self._asked: list[dict[str, Any]] = []
        self._seen = [self.origin.settings]

    def last_resort(self) -> None:
        """Allow a few more trials, however many were made."""
        self.most = len(self.made) + 6
        self.seconds_left = max(self.seconds_left, self.most_seconds)

    def attempt(self, *parts: Fix) -> Trial | None:
        """None if the changes are refused, change nothing, were tried already or cost too much."""
        idea = fixes.together(*parts)
        if idea.settings in self._asked or len(self.made) >= self.most:
            return None
        self._asked.append(idea.settings)
        try:
            trial = self._attempt(parts, idea)
        except Exception as error:
            # A caller's own function may fail in any way at points that the run never tried.
            if not (isinstance(error, ValueError) or isinstance(self.case.objective, Function)):
                raise
            return None
        if trial:
            self.made.append(trial)
        return trial

    def _attempt(self, parts: tuple[Fix, ...], idea: Fix) -> Trial | None:
        table = self.case.model.data.x.size * SECONDS_A_CELL if self.case.model else 0
        seconds = min(self.most_seconds, self.seconds_left) - table
        if seconds <= 0:
            self.cut_short = True
            return None
        run = self.origin.again(idea.settings)
        if (settings := origin_of(run).settings) in self._seen:
            return None
        self._seen.append(settings)
        fix = Fix(idea.label, self.origin.spelled_out(idea.settings, run))

        plan, each = run.plan, self.origin.step_seconds(run.plan)
        if (steps := int(seconds / each)) < plan.steps:
            only_longer = idea.settings.keys() <= {"steps", "epochs"}
            if steps < 10 or (only_longer and steps <= self.case.steps):
                self.cut_short = True
                return None
            origin, run = run.origin, Run(replace(plan, steps=steps))
            run.origin = origin
        self._finish(run)
        self.seconds_left -= table + each * run.steps
        partly = steps < plan.steps and run.status == Status.MAX_STEPS
        self.cut_short |= partly

        case = open_case(run)
        verdict = examine(case)
        return Trial(
            parts, fix, Outcome.of(case, verdict), _reached(case, verdict, partly), not partly
        )

    def _finish(self, run: Run) -> None:
        while not run.done:
            if self.pause:
                self.pause()
            run.advance(seconds=SLICE)


def _reached(case: Case, verdict: Verdict, partly: bool) -> str:
    steps, result = count(case.steps, "step"), case.shown(case.loss)
    if isinstance(case, NetworkFacts):
        result = (
            f"a training loss of {case.shown(case.error)}" if case.accuracy is None else case.right
        )
        unseen = f" (validation loss {case.shown(case.held_out)})" * bool(case.model.validation)
        if case.plan.patience and not partly:
            return f"kept step {case.run.kept_step:,}{unseen}"
        result += unseen
    elif case.model:
        result = f"a loss of {result}"
    if partly:
        return f"reached {result} in its first {steps}"
    if verdict.kind == VerdictKind.CONVERGED:
        return f"converged to {result} in {steps}"
    if verdict.kind == VerdictKind.BOTTOMLESS:
        return f"got away, to {result}, along a slope that has no end"
    return f"reached {result}" + ("" if verdict.healthy else ", though not yet a healthy run")
