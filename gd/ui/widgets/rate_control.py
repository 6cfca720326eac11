"""The learning rate and the momentum: typed, or dragged while the pictures follow."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from gd.diagnosis import diagnose
from gd.experiments import NetworkExperiment
from gd.training.run import Run
from gd.ui.widgets.controls import remark
from gd.ui.widgets.lab import Lab, Panel
from gd.ui.widgets.rate_drag import Dial, dial

# Twenty round numbers a decade, each about 12% above the last.
DECADE = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3.2, 3.6, 4, 4.5, 5, 5.6, 6.3, 7, 8, 9)
MOMENTA = (
    *(hundredths / 100 for hundredths in range(0, 90, 2)),
    *(n / 100 for n in range(90, 100)),
)
NO_LIMIT = (0.0, "")


def rate_control(lab: Panel, key: str = "lr") -> None:
    """`key` is the setting that holds the rate."""
    declared, others = lab.kind.declared()[key], _all_but(lab, key)
    is_automatic = None if declared.default is not None else not lab.is_set(key)
    limit = _limit(lab, others)
    running = getattr(lab.result.experiment, key) if isinstance(lab, Lab) else None
    shown = Dial("lr", "Learning rate", declared.help, _rates(running, limit[0], others), others)
    dial(lab, shown, lab.value(key), lambda text: lab.choose(**{key: text}), is_automatic, limit)
    remark(lab, key)


def momentum_control(
    lab: Panel, key: str, value: Any, help: str, on_change: Callable[[str | None], object]
) -> None:
    """`key` is the setting that holds the momentum, alone or among others."""
    held = lab.value(key)
    beside = tuple(pair for pair in held if pair[0] != "momentum") if key == "tuning" else ()
    shown = Dial("momentum", "Momentum", help, MOMENTA, (_all_but(lab, key), beside))
    dial(lab, shown, value, on_change)


def _all_but(lab: Panel, key: str) -> Any:
    running = vars(lab.result.experiment) if isinstance(lab, Lab) else {}
    return lab.kind.page, *((name, value) for name, value in running.items() if name != key)


def _rates(rate: float | None, limit: float, others: Any) -> list[float]:
    """Four decades that hold the rate and, if they can, its limit.

    They stay while only the rate changes, so that the handle stays where it was put.
    """
    known_for, middle = st.session_state.get("rate_scale", (None, -2))
    if rate:
        power = math.log10(rate)
        if known_for != others or abs(power - middle) > 2:
            middle = round(power - 0.2)
            if limit > rate:
                middle = min(max(middle, math.ceil(math.log10(limit) - 1.7)), math.floor(power + 2))
        st.session_state["rate_scale"] = others, middle
    rates = [float(f"{digits}e{middle + i}") for i in range(-2, 3) for digits in DECADE]
    return rates[: 4 * len(DECADE) + 1]


def _limit(lab: Panel, others: Any) -> tuple[float, str]:
    """The limit at the minimum that was last reached. A network has no one limit."""
    known_for, limit = st.session_state.get("rate_limit", (None, NO_LIMIT))
    if isinstance(lab, Lab) and lab.job.done and lab.kind is not NetworkExperiment:
        run = next(iter(lab.result.runs.values()))
        if (found := lab.job.keep("limit", lambda: _limit_of(run))) != NO_LIMIT:
            known_for, limit = st.session_state["rate_limit"] = others, found
    return limit if known_for == others else NO_LIMIT


def _limit_of(run: Run) -> tuple[float, str]:
    if not run.plan.exact:  # a mini-batch has its own curvature
        return NO_LIMIT
    verdict, is_exact = diagnose(run), run.plan.objective.quadratic
    if not (verdict.rate_limit and (is_exact or verdict.kind in ("converged", "nearly_converged"))):
        return NO_LIMIT
    words = f"Stable below {verdict.rate_limit:.3g}" + " at the minimum" * (not is_exact)
    return float(verdict.rate_limit), words
