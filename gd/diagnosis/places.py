"""Where a run ended: at a minimum, on a saddle or a plateau, or on a slope that has no end."""

import numpy as np

from gd.arrays import Array
from gd.diagnosis import fixes
from gd.diagnosis.blowups import no_bottom
from gd.diagnosis.categories import has_one_sided_category
from gd.diagnosis.landscape import Landscape
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, apart, count, found, number
from gd.objectives.curvature import first_change
from gd.optimizers import AdamW
from gd.training.referee import Status

GOAL = 1e-6  # a run has reached the goal when only this share of the fall is left


def separable(case: Landscape) -> Verdict | None:
    line = case.line
    if line is None or not line.may_be_separable or line.optimum is not None:
        return None
    if not (line.separable(case.theta) or has_one_sided_category(line.data)):
        return None
    return found(
        VerdictKind.SEPARABLE,
        "The classes are separable, at least in part, so no finite optimum exists: the loss of "
        f"{case.shown(case.loss)} can always be lowered by larger weights",
        Fix("Add an L2 penalty of 0.01", {"l2": 0.01}),
        evidence={"Largest weight": number(np.abs(case.theta).max())},
    )


def minimum(case: Landscape) -> Verdict | None:
    if not case.at_rest:
        return None
    return _local_optimum(case, case.theta, "Caught in") or _arrived(case)


def all_but_there(case: Landscape) -> Verdict | None:
    """A millionth of the fall is left. This also holds at a corner, where there is no curvature."""
    if case.lowest is None or case.status == Status.CONVERGED or not case.steps:
        return None
    floor = case.measure(case.lowest)
    close = np.linalg.norm(case.theta - case.lowest) <= 0.01 * case.size
    if not (close and case.last_loss - floor <= GOAL * (case.losses[0] - floor)):
        return None
    around = 0.02 * case.size * np.vstack([np.eye(len(case.theta)), -np.eye(len(case.theta))])
    return None if (case.objective.loss(case.lowest + around) < floor).any() else _arrived(case)


def _arrived(case: Landscape) -> Verdict:
    """Only a run whose status is "converged" is called that."""
    where = case.how_far if case.distance is not None else f"at a {case.goal}"
    result = f"the {'loss' if case.model else 'value'} is {case.shown(case.loss, 4)}, {where}"
    steps = count(case.steps, "step")
    if case.status == Status.CONVERGED:
        return found(VerdictKind.CONVERGED, f"Converged in {steps}: {result}", healthy=True)
    seen = f"Nearly converged after {steps}: {result}"
    return found(VerdictKind.NEARLY_CONVERGED, seen, healthy=True)


def wrong_valley(case: Landscape) -> Verdict | None:
    """However it moves there, a run that is down in a local minimum is not doing well."""
    if case.bottom is None or not case.within(0.02):
        return None
    return _local_optimum(case, case.bottom, "Settling in")


def _local_optimum(case: Landscape, point: Array, verb: str) -> Verdict | None:
    if (lower := _lower_ground(case, point)) is None:
        return None
    better = "higher" if case.climbing else "lower"
    here, there = apart(*case.plan.loss_scale * case.objective.loss(np.array([point, lower])))
    return found(
        VerdictKind.LOCAL_MINIMUM,
        f"{verb} a local {case.goal} at {here}: nothing nearby is {better}, "
        f"but elsewhere the surface reaches {there}",
        fixes.start_near(case, lower, f"Start on {better} ground"),
    )


def _lower_ground(case: Landscape, point: Array) -> Array | None:
    """The lowest point of the picture, if it is clearly below this one."""
    if case.terrain is None or case.lowest is None or case.objective.quadratic:
        return None
    window, height = case.terrain.surface.window, case.measure(point)
    apart_enough = np.linalg.norm(case.lowest - point) > 0.01 * (window.right - window.left)
    margin = 1e-6 * abs(case.losses[0] - height) + 1e-12 * abs(height)
    return case.lowest if apart_enough and case.measure(case.lowest) < height - margin else None


def saddle(case: Landscape) -> Verdict | None:
    """The slope vanishes close by, yet some direction leads on down."""
    bend = case.curvature
    if case.line or bend is None or not bend.eigenvalues.any():
        return None
    level = np.linalg.norm(case.gradient) <= 0.01 * case.size * np.abs(bend.eigenvalues).max()
    if not (level and np.linalg.norm(bend.newton_step) <= 0.01 * case.size):
        return None
    if bend.smallest > -1e-6 * abs(bend.largest):
        return None
    downhill = bend.directions[0]
    rungs = case.size * np.geomspace(0.02, 0.2, 4)[:, None]
    if first_change(case.objective, case.theta, rungs * downhill) >= 0:
        downhill = -downhill
        if first_change(case.objective, case.theta, rungs * downhill) >= 0:
            return None
    down, summit = ("up", "in a hollow") if case.climbing else ("down", "on a summit")
    return found(
        VerdictKind.SADDLE,
        f"Ended {'on a saddle' if bend.largest > 0 else summit} at {case.shown(case.loss)}: "
        f"the gradient is 0 here, but the surface curves {down} in at least one direction",
        fixes.start_at(case.plan.start + 0.1 * case.size * downhill, "Start a little to one side"),
    )


def bottomless(case: Landscape) -> Verdict | None:
    """Follow the run's heading outwards, to see whether the ground ever turns up again."""
    if case.line or case.curvature is None or case.bottom is not None or case.loss >= case.late[0]:
        return None
    heading, gentlest = case.theta - case.late_path[1][0], case.curvature.directions[0]
    ways = heading / np.linalg.norm(heading), gentlest * np.sign(gentlest @ heading)
    if not any(_falls_for_ever(case, way) for way in ways):
        return None
    return no_bottom(case, "and the slope goes on as far as can be seen")


def _falls_for_ever(case: Landscape, direction: Array) -> bool:
    last = case.loss
    for reach in case.size * np.geomspace(1e-3, 1e12, 100):
        loss = float(case.objective.loss(case.theta + reach * direction))
        if loss == -np.inf or not loss < last:
            return loss == -np.inf
        fall, last = last - loss, loss
    return fall > 1e-6 * (case.loss - last)  # 1/x also falls for ever, but towards a floor


def plateau(case: Landscape) -> Verdict | None:
    bend = case.curvature
    if case.line or bend is None or bend.is_bowl:
        return None
    slope = float(np.linalg.norm(case.gradient))
    lower = _lower_ground(case, case.theta)
    if lower is not None:
        fall = case.loss - float(case.objective.loss(lower))
        is_level = slope * np.linalg.norm(lower - case.theta) < 0.05 * fall
    else:
        first_slope = np.linalg.norm(case.objective.gradient(case.plan.start))
        is_level = slope <= 1e-6 * first_slope
    if not is_level:
        return None
    thrown = case.loss > case.losses.min() + 1e-6 * abs(case.loss)
    return found(
        VerdictKind.PLATEAU,
        f"{'Thrown onto' if thrown else 'On'} a plateau at {case.shown(case.loss)}: "
        f"the gradient is {number(slope, 2)}, and the curvature shows no {case.goal} here",
        fixes.automatic_rate(case) if thrown else None,
        None if lower is None else fixes.start_near(case, lower, "Start off the plateau"),
    )


def held_off(case: Landscape) -> Verdict | None:
    """The optimizer has settled where the gradient that it is given vanishes, not the true one."""
    update, decay = case.run.next_update, case.optimizer.weight_decay
    if update is None or case.noisy:
        return None
    felt = np.linalg.norm(update.gradient) / np.linalg.norm(case.gradient)
    if isinstance(case.optimizer, AdamW):  # its decay is in the move
        felt = np.linalg.norm(update.move) / np.linalg.norm(case.rate * decay * case.theta)
    if not felt < 0.05:
        return None
    if case.terrain and case.terrain.nudge:
        seen = f"Settled {case.how_far}: the estimated gradient is 0 here, but the true one is not"
        return found(
            VerdictKind.HELD_OFF, seen, Fix("Use the exact gradient", {"estimated": False})
        )
    if not decay:
        return None
    seen = f"Settled {case.how_far}: weight decay of {number(decay)} balances the slope here"
    if case.within(0.02) or not (case.terrain or case.model):
        return found(VerdictKind.HELD_OFF, seen, healthy=True)
    return found(VerdictKind.HELD_OFF, seen, fixes.no_weight_decay(case))


def stopped_short(case: Landscape) -> Verdict | None:
    """A small gradient, step or change can be had far from any optimum."""
    if case.status != Status.CONVERGED:
        return None
    if case.plan.patience:
        seen = f"Patience ran out at step {case.steps:,}, with the best epoch {case.how_far}"
        if case.remaining <= 0.05 * case.size or case.within(0.002):
            return found(VerdictKind.NOISE_FLOOR, seen, healthy=True)
        return found(
            VerdictKind.STOPPED_SHORT, seen, fixes.standardise(case), fixes.automatic_rate(case)
        )
    return found(
        VerdictKind.STOPPED_SHORT,
        f"The stop rule ended the run at step {case.steps:,}, {case.how_far}, "
        "before it had converged",
        Fix("Turn the stop rules off", {"gtol": 0.0, "xtol": 0.0, "ftol": 0.0}),
        fixes.standardise(case),
    )
