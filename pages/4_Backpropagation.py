import streamlit as st

from gd.experiments.backprop import EXAMPLES, BackpropExperiment
from gd.ui import frame
from gd.ui.header import header
from gd.ui.lab import Lab
from gd.ui.views import backprop
from gd.ui.views.lecture_parts import part_picker

PARTS = {"passes": backprop.passes_part, "training": backprop.training_part}

with frame.page("Backpropagation"):
    lab = Lab(BackpropExperiment)
    with st.sidebar:
        backprop.controls(lab)
    header(lab, EXAMPLES)
    part_picker(lab)
    PARTS[lab.experiment.part](lab)
