import streamlit as st

from gd.experiments.backprop.experiment import EXAMPLES, BackpropExperiment
from gd.ui.views.backprop import parts
from gd.ui.widgets import shell
from gd.ui.widgets.header import header
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.parts import part_picker

PARTS = {"passes": parts.passes_part, "training": parts.training_part}

with shell.page("Backpropagation"):
    lab = Lab(BackpropExperiment)
    with st.sidebar:
        parts.controls(lab)
    header(lab, EXAMPLES)
    part_picker(lab)
    PARTS[lab.experiment.part](lab)
