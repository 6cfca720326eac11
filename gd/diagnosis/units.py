"""Faults inside a network: units that are alike, dead or saturated, and signals that fade."""

import numpy as np

from gd.arrays import Array
from gd.diagnosis import fixes
from gd.diagnosis.instruments import RECTIFIERS, SQUASHERS
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, found, number
from gd.models.modules import ReLU

POOR = 0.5  # a fault is blamed only if this share of a blind guess's loss is left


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
    if not (model.l1 or model.l2) or case.unlearned < 0.9:
        return None
    first, last = (np.abs(t[case.network.is_weight]).mean() for t in (case.plan.start, case.theta))
    if not last < 0.2 * first:
        return None
    return found(
        VerdictKind.OVER_PENALISED,
        f"The penalty has pulled the weights down to about {number(last, 2)}, "
        f"and the network is left with {case.score}",
        fixes.rebuild(case, "Turn the penalty off", l1=0.0, l2=0.0),
    )


def dead_units(case: NetworkFacts) -> Verdict | None:
    if not (case.hidden and isinstance(case.network.activation, ReLU)) or case.unlearned < POOR / 2:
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
    if share < 0.75 or case.unlearned < POOR or case.narrow:
        return None
    return found(
        VerdictKind.VANISHING_GRADIENTS,
        f"Gradients vanish: {round(share * units)} of the {units} units in hidden layer "
        f"{layer + 1} are saturated, out where their slope is almost 0",
        *fixes.usual_suspects(case),
        _use_relu(case),
    )


def fading_signal(case: NetworkFacts) -> Verdict | None:
    signal = case.health.signal
    if len(case.hidden) < 2 or case.unlearned < POOR or not signal[0] < 1e-3 * signal[-1]:
        return None
    return found(
        VerdictKind.VANISHING_GRADIENTS,
        f"Gradients vanish: only {number(signal[0] / signal[-1], 2)} of the backward signal "
        f"is left at the first of {len(case.hidden)} hidden layers",
        fixes.fresh_weights(case) if case.first_spread < 0.3 else None,
        _use_relu(case),
        fixes.rebuild(case, "Use two tanh layers", hidden=case.hidden[:2], activation="tanh")
        if case.hidden[2:]
        else None,
    )


def _use_relu(case: NetworkFacts) -> Fix | None:
    if isinstance(case.network.activation, RECTIFIERS):
        return None
    return fixes.rebuild(case, "Use ReLU with He weights", activation="relu", initialisation="he")
