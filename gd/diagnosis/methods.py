"""Where the method itself is at fault, and not its rate: a typed rule, clipping, plain Newton."""

from dataclasses import replace

from gd.diagnosis.case import Case
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, number
from gd.optimizers import SGD, Newton, Optimizer
from gd.optimizers.checking import climbs
from gd.optimizers.maths import read_maths
from gd.optimizers.own import Rule, StepFunction

SLOW = VerdictKind.CRAWLING_RATE, VerdictKind.IMPROVING, VerdictKind.STUCK, VerdictKind.UNCLEAR


def goes_uphill(optimizer: Optimizer) -> bool:
    return isinstance(optimizer, Rule | StepFunction) and climbs(optimizer)


def ignores_rate(optimizer: Optimizer) -> bool:
    return isinstance(optimizer, Rule) and "lr" not in read_maths(optimizer.text).given


def with_method(verdict: Verdict, case: Case) -> Verdict:
    """The verdict, with whatever the method adds to it."""
    optimizer = case.optimizer
    if verdict.healthy:
        return verdict
    if goes_uphill(optimizer):
        seen = "This rule steps along the gradient, which is uphill: check its sign."
        return replace(verdict, kind=VerdictKind.UPHILL, sentence=seen, ideas=())
    if ignores_rate(optimizer):
        # An unclear run's title says nothing, and the others' sentences would blame the rate.
        is_unclear = verdict.kind == VerdictKind.UNCLEAR
        opening = f"{verdict.sentence} This" if is_unclear else f"{verdict.title}: this"
        seen = f"{opening} rule never uses lr, so the learning rate cannot mend that."
        return replace(verdict, sentence=seen)
    if isinstance(optimizer, Newton) and not optimizer.safeguarded:
        why = "Plain Newton heads for any point where the gradient is 0, even uphill."
        return _adding(verdict, why, Fix("Safeguard its steps", {"tuning": ()}))
    clipped = len(case.run.clipped_steps) / (case.steps + 1)
    if isinstance(optimizer, SGD) and verdict.kind in SLOW and clipped > 0.9:
        why = (
            f"Clipping cut the gradient to {number(case.plan.clip)} on {clipped:.0%} of the steps."
        )
        return _adding(verdict, why, Fix("Turn clipping off", {"clip": 0.0}))
    return verdict


def _adding(verdict: Verdict, why: str, idea: Fix) -> Verdict:
    return replace(verdict, sentence=f"{verdict.sentence} {why}", ideas=(idea, *verdict.ideas))
