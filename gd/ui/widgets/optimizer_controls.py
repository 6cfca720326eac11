"""The optimizer, its rate and its own settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from gd.optimizers import GROUPS, OPTIMIZERS, Optimizer, suitable
from gd.optimizers.base import SWITCH, Knob
from gd.training import clipping
from gd.ui.widgets import equations, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import (
    control,
    fold,
    named_by,
    number_options,
    offered,
    remark,
    typed_number,
)
from gd.ui.widgets.lab import Lab, Panel
from gd.ui.widgets.own_rule import own_rule_controls, rewrite_button, rule_is_used
from gd.ui.widgets.rate_control import momentum_control, rate_control


def optimizer_controls(lab: Panel) -> None:
    _grouped_list(lab)
    optimizer = _tuned(lab)
    if not show.presenting() and lab.value("optimizer") != "rule":
        letters = f"θ is the parameters, g the gradient and α the rate. {optimizer.legend}"
        help = f"{letters.strip()} {optimizer.source}."
        st.latex(equations.in_symbols(optimizer), help=help)
    if lab.value("optimizer") == "rule":
        own_rule_controls(lab)
    if optimizer.searches:
        st.caption("It finds its own step size, on all the rows at once.")
    elif offered(lab, "lr"):
        rate_control(lab)
    if _rolls(lab) and offered(lab, "tuning"):
        value, help = _tuning(lab)["momentum"], optimizer.knobs["momentum"].help
        momentum_control(lab, "tuning", value, help, partial(_tune, lab, "momentum"))
        remark(lab, "tuning")


def _grouped_list(lab: Panel) -> None:
    """A select box has no headings, so each is a row of its own that picks the first below it."""
    if not offered(lab, "optimizer"):
        return
    chosen, keys = lab.value("optimizer"), list(OPTIMIZERS)
    if isinstance(lab, Lab):
        plan = next(iter(lab.result.runs.values())).plan
        keys = [chosen, *suitable(plan.objective, plan.start.shape[-1])]
    labels, first_below = dict[str, str](), {}
    for title, group in GROUPS.items():
        if members := {key: entry.label for key, entry in group.items() if key in keys}:
            labels |= {title: f"── {title} ──"} | members
            first_below[title] = next(iter(members))
    declared = lab.kind.declared()["optimizer"]
    widget(
        st.selectbox,
        declared.label,
        "optimizer",
        chosen,
        lambda key: lab.choose(optimizer=first_below.get(key, key)),
        options=list(labels),
        format_func=named_by(labels),
        help=declared.help,
    )
    remark(lab, "optimizer")


def _usual(lab: Panel) -> Optimizer:
    return OPTIMIZERS[lab.value("optimizer")].optimizer


def _rolls(lab: Panel) -> bool:
    """Whether momentum is its main setting, which then stands beside the rate."""
    return bool(_usual(lab).settings().get("momentum"))


def _tuning(lab: Panel) -> dict[str, Any]:
    own = _usual(lab).settings()
    return own | {name: value for name, value in lab.value("tuning") if name in own}


def _tune(lab: Panel, name: str, new: Any) -> None:
    now = _tuning(lab) | dict(lab.visitor.state.set_on(lab.kind.page).get("tuning", ()))
    now[name] = _usual(lab).settings()[name] if new is None else new
    lab.choose(tuning=tuple(now.items()))


def _tuned(lab: Panel) -> Optimizer:
    """The chosen optimizer with its knobs as they are set or, if those are refused, as usual."""
    try:
        return _usual(lab).changed(**{name: float(value) for name, value in _tuning(lab).items()})
    except ValueError:
        return _usual(lab)


def optimizer_settings(lab: Panel) -> None:
    if rule_is_used(lab) and lab.value("optimizer") != "rule":
        own_rule_controls(lab)
    optimizer, tuning = _usual(lab), _tuning(lab)
    with fold("Optimizer settings"):
        for name, knob in optimizer.knobs.items() if offered(lab, "tuning") else ():
            if not (name == "momentum" and _rolls(lab)):
                _knob(name, knob, tuning[name], partial(_tune, lab, name))
        if not _rolls(lab):
            remark(lab, "tuning")
        if not optimizer.searches:
            for key in ("schedule", "final_share", "warmup"):
                control(lab, key)
            if lab.is_set("schedule_steps"):
                control(lab, "schedule_steps")
        if "clip" in lab.kind.declared():
            control(lab, "clip", step=0.25)
            if lab.value("clip") and not show.presenting():
                st.latex(clipping.EQUATION, help=f"c is the largest norm. {clipping.SOURCE}.")
        if optimizer.lines() and not show.presenting():
            rewrite_button(lab, _tuned(lab))


def _knob(name: str, knob: Knob, value: Any, choose: Callable[[Any], None]) -> None:
    key = f"tuning_{name}"
    if knob.allowed == SWITCH:
        widget(st.toggle, knob.label, key, bool(value), lambda on: choose(int(on)), help=knob.help)
    elif name == "eps":
        typed_number(knob.label, key, value, choose, help=knob.help)
    else:
        options = number_options(knob.allowed) | {"help": knob.help}
        widget(st.number_input, knob.label, key, float(value), choose, **options)


def stop_rules(lab: Panel) -> None:
    for key in ("gtol", "xtol", "ftol"):
        control(lab, key)
