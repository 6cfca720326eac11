import streamlit as st

from gd.experiments.gradients import EXAMPLES, GradientsExperiment
from gd.ui import frame
from gd.ui.header import header
from gd.ui.lab import Lab
from gd.ui.views import gradients, gradients_line, stage
from gd.ui.views.gradients_scene import gradients_scene
from gd.ui.views.lecture_parts import part_picker

PARTS = {
    "slope": gradients.slope_part,
    "derivative": gradients.derivative_part,
    "plane": gradients.plane_part,
    "line": gradients_line.line_part,
}

with frame.page("Gradients"):
    lab = Lab(GradientsExperiment)
    with st.sidebar:
        gradients.controls(lab)
    header(lab, EXAMPLES)
    part_picker(lab)

    scene = gradients_scene(lab.job)
    stage.play(lab, scene)
    PARTS[lab.experiment.part](lab, scene)
    lab.keep_training(st.empty())
