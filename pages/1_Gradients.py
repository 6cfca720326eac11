import streamlit as st

from gd.experiments.gradients.experiment import EXAMPLES, GradientsExperiment
from gd.ui.views.gradients import line, parts
from gd.ui.views.gradients.scene import gradients_scene
from gd.ui.widgets import stage
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.parts import part_picker

PARTS = {
    "slope": parts.slope_part,
    "derivative": parts.derivative_part,
    "plane": parts.plane_part,
    "line": line.line_part,
}

with lab_page(GradientsExperiment) as lab:
    with st.sidebar:
        parts.controls(lab)
    with room_for_header():
        header(lab, EXAMPLES)
    part_picker(lab)

    scene = gradients_scene(lab.job)
    stage.play(lab, scene)
    PARTS[lab.experiment.part](lab, scene)
