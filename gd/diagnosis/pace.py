"""How a run that has not arrived is moving: jittering, swinging, crawling or just on its way."""

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.case import Case
from gd.diagnosis.landscape import Landscape
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, apart, count, found, number
from gd.optimizers import LBFGS, SGD, Adam, Lion, Newton
from gd.training.referee import Status

ILL_CONDITIONED, BEYOND_ANY_RATE = 30, 1e5  # condition numbers


def _circling(case: Landscape) -> bool:
    """Whether the late path goes to and fro, and the swings are what keeps it from the bottom."""
    _, path = case.late_path
    if len(path) < 4:
        return False
    walked = np.linalg.norm(np.diff(path, axis=0), axis=1).sum()
    if not walked > 2.5 * np.linalg.norm(path[-1] - path[0]):
        return False
    scatter = np.linalg.norm(path.std(axis=0))
    if scatter <= 1e-9 * case.size:  # round-off
        return False
    if case.bottom is None:
        return bool(np.diff(case.late).max() >= 0)
    centre, floor = path.mean(axis=0), case.measure(case.bottom)
    mostly_swings = case.measure(centre) - floor < (case.late.mean() - floor) / 2
    return bool(mostly_swings or np.linalg.norm(centre - case.bottom) <= 3 * scatter)


def noise_floor(case: Landscape) -> Verdict | None:
    if not (case.noisy and _circling(case) and (np.diff(case.late) > 0).mean() > 0.2):
        return None
    if case.rate_limit and case.rate > case.rate_limit:
        return None
    source = "noise in the gradient" if case.terrain else "the luck of each batch"
    return found(
        VerdictKind.NOISE_FLOOR,
        f"At the noise floor: at rate {number(case.rate)}, {source} keeps the run "
        f"jittering {case.how_far}",
        fixes.decay_rate(case) or fixes.train_longer(case),
        None if case.nearly_down else fixes.use_rate(case, case.optimizer.lr / 4),
        healthy=case.nearly_down,
    )


def oscillating(case: Landscape) -> Verdict | None:
    # Momentum's swings die down steadily. Those of RMSprop and its kin come back in bursts.
    steady = isinstance(case.optimizer, SGD | Adam)
    dying_down = case.on_course if steady else case.steps_left <= case.steps / 2
    if case.optimizer.searches or not _circling(case) or (dying_down and case.nearly_down):
        return None
    limit, rate = case.rate_limit, case.rate
    if limit and rate > limit / 2:
        rate_text, limit_text = apart(rate, limit)
        side = "above" if rate > limit else "too close to"
        cause = f"rate {rate_text} is {side} the limit of {limit_text} here"
        offered = fixes.use_rate(case, _safe_limit(case) / 2), fixes.less_momentum(case)
    elif case.momentum > 0.9:
        cause = f"momentum {case.momentum:g} carries it past the bottom again and again"
        offered = fixes.less_momentum(case), None
    else:
        cause = f"at rate {number(rate)} it swings to and fro without settling"
        if isinstance(case.optimizer, Lion):
            cause += ", as Lion's steps do not shrink with the gradient"
        offered = fixes.decay_rate(case), fixes.use_rate(case, case.optimizer.lr / 4)
        if case.late.mean() > case.losses[0]:
            offered = fixes.automatic_rate(case), None
    return found(
        VerdictKind.OSCILLATING,
        f"Oscillating {case.how_far}: {cause}",
        *offered,
        healthy=case.nearly_down and case.remaining <= 0.02 * case.size,
    )


def _safe_limit(case: Landscape) -> float:
    """The curvature may be larger at the start, or at the minimum, than where the run ended."""
    assert case.rate_limit
    goal = case.lowest if case.bottom is None else case.bottom
    places = [] if case.objective.quadratic else [case.plan.start, goal]
    bends = [case.curvature_at(place) for place in places if place is not None]
    limits = [case.optimizer.stable_rate(b.largest) for b in bends if b and b.largest > 0]
    return min([case.rate_limit, *filter(None, limits)])


def _held_down(case: Case) -> str:
    """Why the rate that a verdict names is not the one that was set."""
    if not (case.plan.schedule and case.rate < 0.99 * case.optimizer.lr):
        return ""
    by = "warm-up" if case.settings.get("warmup", 0) >= case.steps else "schedule"
    return f". The {by} holds the rate down from {number(case.optimizer.lr)}"


def crawling(case: Landscape) -> Verdict | None:
    bend, limit = case.curvature, case.rate_limit
    if bend is None or case.on_course or not case.steps:
        return None
    _, path = case.late_path
    if case.bottom is None and np.linalg.norm(path[-1] - path[0]) > 0.02 * case.size:
        return None
    narrow = bend.is_bowl and bend.condition > ILL_CONDITIONED
    faster = fixes.keep_rate(case)
    if limit:
        # Momentum lengthens the steps by itself, so it wants less of the limit.
        safe = _safe_limit(case) * (1 - min(case.momentum, 0.99)) ** (1 if case.noisy else 0.5)
        # A ravine that no stable rate could cross in time is not the rate's fault.
        hopeless = narrow and bend.condition > case.steps
        too_slow = case.rate < safe / (100 if hopeless else 10 if narrow else 3)
        if case.optimizer.lr < safe / (20 if case.noisy else 3):
            faster = fixes.use_rate(case, safe / (10 if case.noisy else 2))
        cause = f"rate {number(case.rate)} is far below the limit of {number(_safe_limit(case))}"
    else:
        too_slow = _longer_steps_would_help(case)
        tenfold = fixes.use_rate(case, 10 * case.optimizer.lr)
        faster = faster or (fixes.automatic_rate(case) if case.model or case.terrain else tenfold)
        cause = f"at rate {number(case.rate)} the steps are far shorter than they could be"
    if too_slow and not (case.unscaled and narrow and bend.condition > BEYOND_ANY_RATE):
        seen = f"Crawling, still {case.how_far}: {cause}{_held_down(case)}"
        faster = faster or fixes.train_longer(case)
        return found(VerdictKind.CRAWLING_RATE, seen, faster, fixes.standardise(case))
    copes = isinstance(case.optimizer, LBFGS) and not case.unscaled
    if not narrow or copes or case.steps < 10:
        return None
    return found(
        VerdictKind.CRAWLING_CONDITIONING,
        f"Crawling, still {case.how_far}: the condition number is {number(bend.condition)}, "
        "so steps that are safe across the valley barely move along it",
        fixes.standardise(case),
        *_ravine_optimizers(case),
    )


def _longer_steps_would_help(case: Landscape) -> bool:
    steps, path = case.late_path
    if case.optimizer.searches or case.run.next_update is None or case.sampled or len(steps) < 2:
        return False
    stride = (path[-1] - path[0]) / (steps[-1] - steps[0])
    first_stride = (case.visited[1][1] - case.plan.start) / case.visited[0][1]
    if 10 * np.abs(first_stride).max() > max(case.size, np.nan_to_num(case.remaining)):
        return False  # ten times the rate would overshoot at the start
    slowed = np.linalg.norm(stride) < 0.2 * np.linalg.norm(first_stride)
    if slowed and isinstance(case.optimizer, Adam) and case.rate == case.optimizer.lr:
        return False  # on a steady slope Adam keeps its stride, so the ground has slowed it
    straight = np.linalg.norm(stride) > 0.5 * np.linalg.norm(case.run.next_update.move)
    here, ahead = case.objective.loss(case.theta + np.outer([0, 30], stride))
    return bool(straight and ahead < here) or case.rate == 0


def _ravine_optimizers(case: Landscape) -> list[Fix]:
    offered = []
    if not (isinstance(case.optimizer, LBFGS) or (case.terrain and case.noisy)):
        offered.append(fixes.switch_to("lbfgs", "L-BFGS"))
    if isinstance(case.optimizer, SGD) and not case.momentum:
        rate = _safe_limit(case) / 2 if case.rate_limit and not case.noisy else None
        offered.append(fixes.switch_to("momentum", "momentum", rate))
    if not (isinstance(case.optimizer, Newton) or (case.terrain and case.noisy)):
        offered.append(fixes.switch_to("newton", "Newton's method"))
    return offered


def improving(case: Landscape) -> Verdict | None:
    if case.status == Status.STALLED or not case.loss < case.losses[0]:
        return None
    if not (case.on_course or case.loss < case.late[0] or case.steps < 10):
        return None
    more = case.steps_left if case.on_course else None
    seen = f"Still improving after {count(case.steps, 'step')}"
    longer = fixes.train_longer(case, more)
    way = np.linalg.norm(case.plan.start - case.bottom) if case.bottom is not None else np.nan
    well_on = case.within(0.01) and case.on_course and case.remaining <= way / 4
    if well_on or case.within(1e-4) or np.isnan(case.floor):
        return found(VerdictKind.IMPROVING, f"{seen}, {case.how_far}", longer, healthy=True)
    seen += f", but far from done: it is at {case.shown(case.loss)}"
    seen += f", where {case.shown(case.floor)} can be reached"
    return found(
        VerdictKind.IMPROVING, seen, longer, fixes.keep_rate(case), fixes.standardise(case)
    )


def unclear(case: Case) -> Verdict:
    first, last = (case.shown(loss, 4) for loss in (case.losses[0], case.loss))
    if not case.steps:
        return found(
            VerdictKind.UNCLEAR,
            f"No step has been taken: the loss is {first}",
            healthy=not (case.run.done and case.plan.steps),
        )
    opening = "Stalled" if case.status == Status.STALLED else "Ended"
    return found(
        VerdictKind.UNCLEAR,
        f"{opening} at step {case.steps:,}, having gone from {first} to {last}: "
        "the numbers confirm no optimum and show no clear cause",
        fixes.standardise(case),
        fixes.automatic_rate(case) if case.loss > case.losses[0] else None,
    )
