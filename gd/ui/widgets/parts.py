"""The row of buttons that opens one part of the Gradients or the Backpropagation page."""

import streamlit as st

from gd.kinds import Choice
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import named_by, offered
from gd.ui.widgets.lab import Panel


def part_picker(lab: Panel) -> None:
    if not offered(lab, "part"):
        return
    _, kind, label, help = lab.kind.declared()["part"][:4]
    assert isinstance(kind, Choice)
    widget(
        st.segmented_control,
        label,
        f"part_{lab.kind.page}",
        lab.value("part"),
        lambda part: lab.choose(part=part),
        options=list(kind.labels),
        format_func=named_by(kind.labels),
        required=True,
        help=help,
        label_visibility="collapsed",
    )
