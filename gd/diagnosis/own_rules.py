"""Slips in an update rule that a student wrote. No rate would mend them."""

from dataclasses import replace

from gd.diagnosis.verdict import Verdict, VerdictKind
from gd.optimizers import Optimizer
from gd.optimizers.checking import climbs
from gd.optimizers.maths import read_maths
from gd.optimizers.own import Rule, StepFunction


def goes_uphill(optimizer: Optimizer) -> bool:
    return isinstance(optimizer, Rule | StepFunction) and climbs(optimizer)


def ignores_rate(optimizer: Optimizer) -> bool:
    return isinstance(optimizer, Rule) and "lr" not in read_maths(optimizer.text).given


def with_slips(verdict: Verdict, optimizer: Optimizer) -> Verdict:
    if verdict.healthy:
        return verdict
    if goes_uphill(optimizer):
        seen = "This rule steps along the gradient, which is uphill: check its sign."
        return replace(verdict, kind=VerdictKind.UPHILL, sentence=seen, ideas=())
    if ignores_rate(optimizer):
        seen = f"{verdict.title}: this rule never uses lr, so the learning rate cannot mend that."
        return replace(verdict, sentence=seen)
    return verdict
