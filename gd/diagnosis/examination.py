"""The order in which the diagnoses are tried, and the evidence that goes with the first to fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from gd.diagnosis import blowups, generalising, learning, own_functions, pace, places, units
from gd.diagnosis.case import Case
from gd.diagnosis.landscape import Landscape
from gd.diagnosis.methods import with_method
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Verdict, VerdictKind, number
from gd.models.linear import LinearModel
from gd.models.supervised import Supervised
from gd.objectives.functions import Function
from gd.training.run import Run

# Causes come before their symptoms, and what can be proved before what is only seen.
ON_A_LANDSCAPE = (
    blowups.off_the_map,
    blowups.diverged,
    places.separable,
    places.minimum,
    places.all_but_there,
    places.saddle,
    places.bottomless,
    places.held_off,
    places.stopped_short,
    places.plateau,
    places.wrong_valley,
    pace.noise_floor,
    pace.oscillating,
    pace.crawling,
    pace.improving,
)
IN_A_NETWORK = (
    blowups.diverged,
    units.identical_units,
    units.over_penalised,
    units.dead_units,
    learning.thrashing,
    units.saturated_units,
    generalising.overfitting,
    generalising.stopped_early,
    learning.timid,
    units.fading_signal,
    learning.fitted,
    learning.still_learning,
    learning.stuck,
    learning.levelled_off,
)


def diagnose(run: Run) -> Verdict:
    """What happened, from the run's own numbers alone. It makes no trial, so it offers no fix."""
    with np.errstate(all="ignore"):  # a run that overflowed is a case like any other
        return examine(open_case(run))


def examine(case: NetworkFacts | Landscape) -> Verdict:
    if isinstance(case, NetworkFacts):
        verdict = _with_network_evidence(_first_to_fit(IN_A_NETWORK, case), case)
    else:
        verdict = _on_a_landscape(case)
    return replace(with_method(verdict, case), step=case.steps)


def _on_a_landscape(case: Landscape) -> Verdict:
    try:
        if isinstance(case.objective, Function):
            for rule in own_functions.ASKED_FIRST:
                if fault := rule(case):
                    return fault
        verdict = _with_curvature(_first_to_fit(ON_A_LANDSCAPE, case), case)
    except Exception:
        # A caller's own function may fail in any way at points that the run never tried.
        if not isinstance(case.objective, Function):
            raise
        return pace.unclear(case)
    if case.distance is None or not np.isfinite(case.distance):
        return verdict
    distance = {"Distance to the optimum": number(case.distance)}
    return replace(verdict, evidence=verdict.evidence | distance, distance=case.distance)


def rate_limit(run: Run) -> float | None:
    """The largest stable rate, for plain descent and momentum; theory gives none for the rest.

    It is exact for a quadratic loss. For any other, it holds near where the run ended.
    """
    with np.errstate(all="ignore"):
        return open_case(run).rate_limit


def open_case(run: Run) -> NetworkFacts | Landscape:
    objective = run.plan.objective
    is_network = isinstance(objective, Supervised) and not isinstance(objective, LinearModel)
    return NetworkFacts(run) if is_network else Landscape(run)


def _first_to_fit[Facts: Case](
    rules: Sequence[Callable[[Facts], Verdict | None]], case: Facts
) -> Verdict:
    return next(filter(None, (rule(case) for rule in rules)), None) or pace.unclear(case)


def _with_curvature(verdict: Verdict, case: Case) -> Verdict:
    bend, limit, evidence = case.curvature, case.rate_limit, {}
    if bend:
        # Eigenvalues are of the loss as it is trained, since that is what limits the rate.
        evidence["Largest eigenvalue"] = number(bend.largest, 4)
        if bend.complete:
            evidence["Smallest eigenvalue"] = number(bend.smallest, 4)
        if bend.complete and bend.is_bowl:
            evidence["Condition number"] = number(bend.condition)
    if limit:
        evidence["Stable-rate limit"] = number(limit, 4)
    return replace(verdict, evidence=evidence | verdict.evidence, curvature=bend, rate_limit=limit)


def _with_network_evidence(verdict: Verdict, case: NetworkFacts) -> Verdict:
    if verdict.kind == VerdictKind.DIVERGED:  # only here is a network's curvature worth its cost
        return _with_curvature(verdict, case)
    evidence = {"Training loss": case.shown(case.error)}
    if case.model.validation:
        evidence["Validation loss"] = case.shown(case.held_out)
    evidence["Loss when ignoring the inputs"] = case.shown(case.blind_error)
    if case.hidden:
        _, signal, inactive = case.health
        evidence["Dead or saturated units"] = f"{inactive @ case.hidden / sum(case.hidden):.0%}"
        if signal[-1] > 0:
            evidence["Backward signal left at the first layer"] = number(signal[0] / signal[-1], 2)
    return replace(verdict, evidence=evidence | verdict.evidence)
