"""The sidebar's common parts: the optimizer, its rate and its settings."""

from typing import Any

import streamlit as st

from gd.experiments.base import RATE
from gd.optimizers import OPTIMIZERS
from gd.ui.widgets import equations, show
from gd.ui.widgets.controls import control, fold, number_options, offered, widget
from gd.ui.widgets.lab import Lab

RATES = [float(f"{digit}e{power}") for power in range(-6, 2) for digit in (1, 1.5, 2, 3, 5, 7)]


def optimizer_controls(lab: Lab) -> None:
    control(lab, "optimizer")
    optimizer = OPTIMIZERS[lab.value("optimizer")].optimizer
    if not show.presenting():
        help = f"θ is the parameters, g the gradient and α the rate. {optimizer.source}."
        st.latex(equations.in_symbols(optimizer), help=help)
    if optimizer.searches:
        st.caption("It finds its own step size, on all the rows at once.")
    elif offered("lr"):
        _rate(lab)


def _rate(lab: Lab) -> None:
    _, _, label, help = lab.kind.declared()["lr"][:4]
    rate = float(lab.value("lr"))

    def choose(new: float | None) -> None:
        lab.choices.choose(lr=new)

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        widget(st.number_input, label, "lr", rate, choose, help=help, **number_options(RATE))
        st.button(
            "Auto",
            on_click=choose,
            args=[None],
            disabled="lr" not in lab.choices.values,
            help="Choose a rate that suits this problem and this optimizer.",
        )
    scale = {"options": sorted({*RATES, 100.0, rate}), "format_func": "{:g}".format}
    hint = {"help": help, "label_visibility": "collapsed"}
    widget(
        st.select_slider, "Learning rate on a log scale", "lr_slider", rate, choose, **scale, **hint
    )


def optimizer_settings(lab: Lab) -> None:
    optimizer = OPTIMIZERS[lab.value("optimizer")].optimizer
    own = optimizer.settings()
    tuning = own | {name: value for name, value in lab.value("tuning") if name in own}
    with fold("Optimizer settings"):
        for name, knob in optimizer.knobs.items() if offered("tuning") else ():

            def choose(new: Any, name: str = name) -> None:
                lab.choices.choose(tuning=tuple((tuning | {name: new}).items()))

            options = number_options(knob.allowed)
            widget(
                st.number_input,
                knob.label,
                f"tuning_{name}",
                float(tuning[name]),
                choose,
                help=knob.help,
                **options,
            )
        if not optimizer.searches:
            control(lab, "schedule")
            if lab.value("schedule") != "constant":
                control(lab, "final_share")
            control(lab, "warmup")


def stop_rules(lab: Lab) -> None:
    for key in ("gtol", "xtol", "ftol"):
        control(lab, key)
