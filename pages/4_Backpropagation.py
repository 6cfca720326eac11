from collections.abc import Callable
from typing import Any

import streamlit as st

from gd.experiments.backprop import EXAMPLES, BackpropExperiment
from gd.ui.views.backprop.controls import network_controls
from gd.ui.views.backprop.expression import expression_controls, graph_part
from gd.ui.views.backprop.network import passes_part, training_part
from gd.ui.views.backprop.practice import practice_part
from gd.ui.widgets.controls import control
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page

PARTS: dict[str, Callable[[Any], None]] = {
    "passes": passes_part,
    "training": training_part,
    "graph": graph_part,
}

with lab_page(BackpropExperiment) as lab:
    with st.sidebar:
        control(lab, "practice")
        (expression_controls if lab.value("part") == "graph" else network_controls)(lab)
    with room_for_header():
        header(lab, EXAMPLES, with_parts=True)
    (practice_part if lab.experiment.practice else PARTS[lab.experiment.part])(lab)
