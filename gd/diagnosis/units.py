"""Faults inside a network: units that are alike, dead or saturated, and signals that fade."""

import numpy as np

from gd.arrays import Array
from gd.diagnosis import fixes
from gd.diagnosis.instruments import SQUASHERS, layer_health
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Verdict, VerdictKind, found, number
from gd.models.modules import ReLU


def identical_units(case: NetworkFacts) -> Verdict | None:
    def alike(theta: Array) -> list[bool]:
        return [
            len(weights) > 1 and np.ptp(weights, axis=0).max() <= 1e-3 * np.abs(weights).max()
            for weights, _ in case.network.unpack(theta)[:-1]
        ]

    layers = np.flatnonzero(np.logical_and(alike(case.plan.start), alike(case.theta)))
    if not len(layers):
        return None
    return found(
        VerdictKind.IDENTICAL_UNITS,
        f"All {case.hidden[layers[0]]} units of hidden layer {layers[0] + 1} are alike: they "
        "started equal, so they get equal gradients and act as one",
        fixes.fresh_weights(case),
    )


def over_penalised(case: NetworkFacts) -> Verdict | None:
    model = case.model
    if not (model.l1 or model.l2) or not case.poor:
        return None
    first, last = (np.abs(t[case.network.is_weight]).mean() for t in (case.plan.start, case.theta))
    if not (last < 0.2 * first or (last < first and model.penalty(case.theta) > 0.2 * case.error)):
        return None
    return found(
        VerdictKind.OVER_PENALISED,
        f"The penalty has pulled the weights down to about {number(last, 2)}, "
        f"and the network is left with {case.score}",
        fixes.rebuild(case, "Turn the penalty off", l1=0.0, l2=0.0),
    )


def dead_units(case: NetworkFacts) -> Verdict | None:
    if not (case.hidden and isinstance(case.network.activation, ReLU)):
        return None
    if not (case.poor or (case.boldness > 10 and case.unlearned > 0.25)):
        return None
    layer = int(case.health.inactive.argmax())
    share, units = case.health.inactive[layer], case.hidden[layer]
    # Half of a healthy layer may be idle, so that much counts only beside a wild rate.
    if share < (0.5 if case.boldness > 10 else 0.75) or case.narrow:
        return None
    return found(
        VerdictKind.DEAD_UNITS,
        f"{round(share * units)} of the {units} ReLUs in hidden layer {layer + 1} are dead: "
        "they give 0 for every row checked, so no gradient reaches them",
        *fixes.usual_suspects(case),
        fixes.rebuild(case, "Use leaky ReLU", activation="leaky_relu"),
    )


def saturated_units(case: NetworkFacts) -> Verdict | None:
    if not (case.hidden and isinstance(case.network.activation, SQUASHERS)):
        return None
    layer = int(case.health.inactive.argmax())
    share, units = case.health.inactive[layer], case.hidden[layer]
    if share < 0.75 or not case.poor or case.narrow:
        return None
    return found(
        VerdictKind.VANISHING_GRADIENTS,
        f"Gradients vanish: {round(share * units)} of the {units} units in hidden layer "
        f"{layer + 1} are saturated, out where their slope is almost 0",
        *fixes.usual_suspects(case),
        fixes.use_relu(case),
        fixes.normalise(case),
    )


def fading_signal(case: NetworkFacts) -> Verdict | None:
    if len(case.hidden) < 2 or not case.poor:
        return None
    # Weights may grow until some signal passes, long after it has cost the run its chance.
    at_start = layer_health(case.model, case.plan.start).signal
    first, last = (signal[0] / signal[-1] for signal in (at_start, case.health.signal))
    if not (last < 1e-3 or first < 3e-3):
        return None
    left = f"only {number(last, 2)} of the backward signal is left"
    if not last < 1e-3:
        left = f"as training began, only {number(first, 2)} of the backward signal was left"
    return found(
        VerdictKind.VANISHING_GRADIENTS,
        f"Gradients vanish: {left} at the first of {len(case.hidden)} hidden layers, "
        f"and the network ends with {case.score}",
        fixes.fresh_weights(case) if case.first_spread < 0.3 else None,
        *fixes.for_deep_stacks(case),
    )
