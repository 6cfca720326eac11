import streamlit as st

from gd.experiments.backprop import EXAMPLES
from gd.experiments.backprop.experiment import BackpropExperiment
from gd.ui.views.backprop import parts
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.parts import part_picker

PARTS = {"passes": parts.passes_part, "training": parts.training_part}

with lab_page(BackpropExperiment) as lab:
    with st.sidebar:
        parts.controls(lab)
    with room_for_header():
        header(lab, EXAMPLES)
    part_picker(lab)
    PARTS[lab.experiment.part](lab)
