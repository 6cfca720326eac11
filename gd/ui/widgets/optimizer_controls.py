"""The optimizer, its rate and its own settings."""

from typing import Any

import streamlit as st

from gd.optimizers import OPTIMIZERS
from gd.ui.widgets import equations, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import control, fold, number_options, offered, remark, typed_number
from gd.ui.widgets.lab import Panel
from gd.ui.widgets.rate_control import rate_control


def optimizer_controls(lab: Panel) -> None:
    control(lab, "optimizer")
    optimizer = OPTIMIZERS[lab.value("optimizer")].optimizer
    if not show.presenting():
        help = f"θ is the parameters, g the gradient and α the rate. {optimizer.source}."
        st.latex(equations.in_symbols(optimizer), help=help)
    if optimizer.searches:
        st.caption("It finds its own step size, on all the rows at once.")
    elif offered(lab, "lr"):
        rate_control(lab)


def optimizer_settings(lab: Panel) -> None:
    optimizer = OPTIMIZERS[lab.value("optimizer")].optimizer
    own = optimizer.settings()
    tuning = own | {name: value for name, value in lab.value("tuning") if name in own}
    with fold("Optimizer settings"):
        for name, knob in optimizer.knobs.items() if offered(lab, "tuning") else ():

            def choose(new: Any, name: str = name) -> None:
                now = tuning | dict(lab.visitor.state.set_on(lab.kind.page).get("tuning", ()))
                lab.choose(tuning=tuple((now | {name: own[name] if new is None else new}).items()))

            key, value = f"tuning_{name}", tuning[name]
            if name == "eps":
                typed_number(knob.label, key, value, choose, help=knob.help)
            else:
                options = number_options(knob.allowed) | {"help": knob.help}
                widget(st.number_input, knob.label, key, float(value), choose, **options)
        remark(lab, "tuning")
        if not optimizer.searches:
            for key in ("schedule", "final_share", "warmup"):
                control(lab, key)
            if lab.is_set("schedule_steps"):
                control(lab, "schedule_steps")


def stop_rules(lab: Panel) -> None:
    for key in ("gtol", "xtol", "ftol"):
        control(lab, key)
