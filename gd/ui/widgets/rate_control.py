"""The learning rate: typed, or picked on a log scale."""

import math

import streamlit as st

from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import remark
from gd.ui.widgets.lab import Panel

RATES = [float(f"{digit}e{power}") for power in range(-6, 3) for digit in (1, 1.5, 2, 3, 5, 7)]


def rate_control(lab: Panel) -> None:
    declared, rate = lab.kind.declared()["lr"], float(lab.value("lr"))

    def choose(new: float | None) -> None:
        lab.choose(lr=new)

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        options = {"help": declared.help, "format": "%g", "step": 0.001}
        widget(st.number_input, declared.label, "lr", rate, choose, **options)
        st.button(
            "Auto",
            on_click=choose,
            args=[None],
            disabled=not lab.is_set("lr"),
            help="Choose a rate that suits this problem and this optimizer.",
        )
    remark(lab, "lr")
    nearest = min(RATES, key=lambda each: abs(math.log(each / max(rate, RATES[0]))))
    scale = {"options": RATES, "format_func": "{:g}".format, "label_visibility": "collapsed"}
    label = "Rate on a log scale"
    widget(st.select_slider, label, "lr_slider", nearest, choose, help=declared.help, **scale)
