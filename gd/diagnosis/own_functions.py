"""Faults in a caller's own `f` or `grad`. They would mislead every other rule, so they go first."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gd.arrays import Array
from gd.diagnosis import fixes, pace
from gd.diagnosis.landscape import CLOSE, MOST_TO_FOLLOW, Landscape
from gd.diagnosis.verdict import Verdict, VerdictKind, apart, count, found, number
from gd.objectives.checking import gradient_slip
from gd.objectives.comparison import Comparison, compare_gradient, suspects
from gd.objectives.curvature import curvature, own_size
from gd.objectives.functions import Function
from gd.objectives.precision import relative_errors
from gd.optimizers.yardstick import newton_descent
from gd.training.referee import Status


def wrong_gradient(case: Landscape) -> Verdict | None:
    """A slip can hide at one point, such as a start of 0, so look in several."""
    function = case.objective
    if not isinstance(function, Function) or function.grad is None or function.grad_noise:
        return None
    steps, points = case.visited
    places = {"At the start": case.plan.start}
    if case.steps:
        places[f"At step {steps[1]:,}"] = points[1]
        if not case.blew_up:
            places["At the end"] = case.theta
    # At a bottom, a gradient with the wrong sign or factor is 0 too.
    aside = case.plan.start + 1e-3 * np.asarray(function.start_sizes)
    places["Just beside the start"] = aside
    looks = {where: _compare(function, point, case.plan.start) for where, point in places.items()}
    faults = [(where, *look) for where, look in looks.items() if look]
    if not faults:
        return None
    where, entries, compared = faults[0]
    entry, worst = entries[compared.worst], compared.worst
    said, seen = apart(*(function.sign * s[worst] for s in (compared.claimed, compared.measured)))
    # At one point any error may look like a factor of two. A real slip is the same everywhere.
    slips = {gradient_slip(fault) for _, _, fault in faults}
    is_clear = len(slips) == 1 and len(faults) > 2 and len(entries) == len(case.theta)
    return found(
        VerdictKind.WRONG_GRADIENT,
        f"The gradient does not match f in entry {entry}. {where}, grad gives {said} for it, but "
        f"the slope of f is {seen}. "
        + f"{slips.pop() * is_clear} Mend grad, or leave it out".lstrip(),
        evidence={"Entry, counted from 0": str(entry), "grad": said, "Slope of f": seen},
    )


def _compare(function: Function, point: Array, start: Array) -> tuple[Array, Comparison] | None:
    """The entries that were compared and what was found, if any is wrong."""
    claimed = function.gradient(point)
    entries = suspects(function.value, claimed, point)

    def of_suspects(values: Array) -> float:
        moved = point.copy()
        moved[entries] = values
        return function.value(moved)

    compared = compare_gradient(of_suspects, claimed[entries], point[entries])
    # Near the bottom even round-off in `grad` is a large share of the slope. It does no harm
    # unless it would move the bottom.
    size = np.maximum(own_size(function, point, start), 1e-8 * np.abs(point))[entries]
    harmless = 1e-3 * np.abs(compared.measured) + 1e-5 * size * np.abs(compared.bends)
    compared = compared.allowing(np.nan_to_num(harmless))
    if compared.ok or not np.isfinite(compared.claimed).all():
        return None
    return entries, compared


def _confirmed(case: Landscape) -> bool:
    """Whether the referee found a minimum. A caller's own stop rule proves nothing."""
    return case.status == Status.CONVERGED and case.plan.stop.at_minimum


def noisy(case: Landscape) -> Verdict | None:
    """Says only what was recorded, since any fresh look at the function would differ."""
    function = case.objective
    if not isinstance(function, Function) or case.blew_up:
        return None
    name, noise = ("f", function.noise) if function.noise else ("grad", function.grad_noise)
    if not noise:
        return None
    seen = f"{name} is noisy: repeated calls at the start differ by about {number(noise, 1)}"
    went = (
        f"The value went from {case.shown(case.losses[0])} to {case.shown(case.loss)} "
        f"in {count(case.steps, 'step')}"
    )
    confirmed = _confirmed(case)
    if confirmed:
        seen += f", but the gradient confirms a {case.goal}. {went}"
    else:
        seen += f", so no {case.goal} can be confirmed. {went}. Fix its seed, or average many calls"
    evidence = {f"Standard deviation of {name}": number(noise, 2)}
    return found(VerdictKind.NOISY_FUNCTION, seen, healthy=confirmed, evidence=evidence)


def no_slope(case: Landscape) -> Verdict | None:
    """A search does not step into the undefined, so it stalls where another would diverge."""
    if case.status != Status.STALLED or (defined := np.isfinite(case.gradient)).all():
        return None
    return found(
        VerdictKind.UNDEFINED,
        f"Stopped at step {case.steps:,}: the slope in entry {defined.argmin()} is undefined at "
        "that point. If it is the edge of where f has values, start inside it",
    )


def unsettled(case: Landscape) -> Verdict | None:
    """Close to a bottom by the way that it came, but not to every parameter's own digits."""
    if _confirmed(case) or case.blew_up or not case.at_rest:
        return None
    # In a curved valley, one Newton step is far shorter than the way that is left.
    small = len(case.theta) <= MOST_TO_FOLLOW
    further = newton_descent(case.objective, case.theta) if small else case.theta
    if (bend := curvature(case.objective, further, twice=True)) is None:
        return pace.unclear(case)
    bend = replace(bend, newton_step=further + bend.newton_step - case.theta)
    errors = relative_errors(case.objective, case.theta, case.plan.start, bend)
    # The referee would have stopped a search that had arrived.
    if errors.max() <= CLOSE and not (case.plan.stop.at_minimum and case.optimizer.searches):
        return None
    entry = int(errors.argmax())
    left = f"entry {entry} seems to have {number(100 * errors[entry], 1)}% or more still to go"
    seen = f"at step {case.steps:,}, on nearly level ground at {case.shown(case.loss, 4)}: " + (
        left if errors.any() else f"the values of f cannot confirm a {case.goal} here"
    )
    if case.status == Status.MAX_STEPS:
        longer = fixes.train_longer(case)
        return found(VerdictKind.STOPPED_SHORT, f"Out of steps {seen}", longer)
    opening = "Stalled" if case.status == Status.STALLED else "The stop rule ended the run"
    return found(VerdictKind.STOPPED_SHORT, f"{opening} {seen}")


ASKED_FIRST: tuple[Callable[[Landscape], Verdict | None], ...] = (
    wrong_gradient,
    noisy,
    no_slope,
    unsettled,
)
