"""Runs that left the numbers behind: upwards, downwards, or off the function's domain."""

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.case import Case
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, apart, found, number
from gd.optimizers import AdamW
from gd.training.referee import BOTTOMLESS, Status


def off_the_map(case: Case) -> Verdict | None:
    """A function that was falling until it had no value. A model's loss is never undefined."""
    if case.status != Status.DIVERGED or case.model:
        return None
    update = case.run.update_at(case.steps)
    lost = case.run.now.step > case.steps
    beyond = float(case.objective.loss(case.theta + update.move)) if lost else case.loss
    if min(case.loss, beyond) <= BOTTOMLESS:
        return no_bottom(case, "and ran on past the largest numbers")
    exploding = case.loss - case.losses[0] > 1e3 * abs(case.losses[0])
    if not lost or exploding or beyond == np.inf:
        return None
    if not np.isfinite(update.gradient).all():
        return found(
            VerdictKind.UNDEFINED,
            f"Stopped at step {case.steps:,}: the gradient is undefined at that point",
        )
    # Python's own maths raises an error on overflow, which looks the same from here.
    leap = np.abs(update.move).max() > 100 * max(np.abs(case.plan.start).max(), 1)
    return found(
        VerdictKind.UNDEFINED,
        f"Stopped at step {case.steps:,}: from there it stepped to where the function is undefined"
        + " or too large to compute" * bool(leap),
        _safer_rate(case),
    )


def no_bottom(case: Case, proof: str) -> Verdict:
    went = "rose" if case.climbing else "fell"
    return found(
        VerdictKind.BOTTOMLESS,
        f"No {case.goal} this way: the value {went} to {case.shown(case.loss)} "
        f"by step {case.steps:,}, {proof}",
        fixes.turn_round(case),
    )


def diverged(case: Case) -> Verdict | None:
    if not (case.blew_up or _bound_to_diverge(case)):
        return None
    opening, limit, rate = f"Diverged at step {case.steps:,}", case.rate_limit, _top_rate(case)
    if penalty := _penalty_to_blame(case):
        return penalty
    if limit and rate > limit:
        rate_text, limit_text = apart(rate, limit, 4)
        whose = "this problem's limit of" if case.objective.quadratic else "the local limit of"
        seen = f"{opening}: rate {rate_text} is above {whose} {limit_text}"
    elif case.losses.max() > 10 * case.loss > 10 * case.losses[0] > 0:
        top = case.losses.argmax()  # it was thrown out long before it was stopped
        seen = (
            f"Diverged: at rate {number(rate)} the loss went from {case.shown(case.losses[0])} to "
            f"{case.shown(case.losses[top])} by step {int(case.loss_steps[top]):,}, "
            f"and it ends at {case.shown(case.loss)}"
        )
    elif case.loss > case.losses[0]:
        seen = (
            f"{opening}: at rate {number(rate)} the loss went from "
            f"{case.shown(case.losses[0])} to {case.shown(case.loss)}"
        )
    else:
        seen = f"{opening}: at rate {number(rate)} the numbers overflowed"
    offered = [_safer_rate(case), fixes.standardise(case)]
    if isinstance(case, NetworkFacts) or not limit:  # no rate is known to work on the unscaled data
        offered.reverse()
    return found(VerdictKind.DIVERGED, seen, *offered, fixes.clip_gradient(case))


def _bound_to_diverge(case: Case) -> bool:
    """In a bowl, growth above the limit never turns back, however slow it is so far."""
    if not case.objective.quadratic or case.noisy or case.loss <= case.late[0] * (1 + 1e-9):
        return False
    visible = case.loss - case.losses.min() > 1e-9 * (case.losses[0] + case.loss)
    return bool(visible and case.rate_limit and case.rate > case.rate_limit)


def _top_rate(case: Case) -> float:
    return max(case.rate_at(int(step)) for step in np.linspace(0, max(case.steps - 1, 0), 50))


def _penalty_to_blame(case: Case) -> Verdict | None:
    """A penalty adds its strength to the curvature, so it can overshoot zero all by itself."""
    optimizer, rate = case.optimizer, _top_rate(case)
    l2, decay = case.model.l2 if case.model else 0.0, optimizer.weight_decay
    lighter = None
    if isinstance(optimizer, AdamW) and rate * decay > 2:
        limit, l2 = 2 / decay, 0.0
        safer = fixes.use_rate(case, min(limit / 20, 0.02))
        lighter = fixes.no_weight_decay(case)
    elif (l2 or decay) and case.rate_limit and case.curvature and rate > case.rate_limit:
        limit, safer = case.rate_limit, _safer_rate(case)
        spare = limit * (case.curvature.largest + decay) / rate  # the most that this rate can take
        stable_without = case.curvature.largest - l2 < spare
        if not (stable_without or l2 + decay > spare):
            return None
        if stable_without and l2:
            lighter = Fix("Turn the L2 penalty off", {"l2": 0.0})
    else:
        return None
    name = f"the L2 penalty of {number(l2)}" if l2 > decay else f"weight decay of {number(decay)}"
    rate_text, limit_text = apart(rate, limit)
    return found(
        VerdictKind.DIVERGED,
        f"Diverged at step {case.steps:,}: {name} lowers the stable limit to {limit_text}, "
        f"and rate {rate_text} is above it",
        safer,
        lighter,
    )


def _safer_rate(case: Case) -> Fix | None:
    limit, rate = case.rate_limit, case.optimizer.lr
    if not limit or (isinstance(case, NetworkFacts) and case.boldness > 3 and limit > 0.1):
        return fixes.automatic_rate(case)
    if isinstance(case, NetworkFacts):
        return fixes.use_rate(case, min(limit, rate) / 10)
    if case.model and case.noisy:  # one batch can bend far more sharply than all the rows
        longest = 1 + np.einsum("ij,ij->i", *[case.model.data.x] * 2).max()
        limit = min(limit, case.plan.batch_size / longest * (1 - min(case.momentum, 0.99)))
    exact = case.objective.quadratic and rate > limit
    return fixes.use_rate(case, limit / 2 if exact else min(limit, rate) / 4)
