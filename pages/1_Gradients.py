import streamlit as st

from gd.experiments.gradients.experiment import EXAMPLES, GradientsExperiment
from gd.ui.views.gradients import line, parts
from gd.ui.views.gradients.scene import gradients_scene
from gd.ui.widgets import shell, stage
from gd.ui.widgets.header import header
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.parts import part_picker

PARTS = {
    "slope": parts.slope_part,
    "derivative": parts.derivative_part,
    "plane": parts.plane_part,
    "line": line.line_part,
}

with shell.page("Gradients"):
    lab = Lab(GradientsExperiment)
    with st.sidebar:
        parts.controls(lab)
    header(lab, EXAMPLES)
    part_picker(lab)

    scene = gradients_scene(lab.job)
    stage.play(lab, scene)
    PARTS[lab.experiment.part](lab, scene)
    lab.keep_training(st.empty())
