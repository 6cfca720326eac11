import streamlit as st

from gd.charts.gradients_scene import gradients_scene
from gd.experiments.gradients import EXAMPLES, GradientsExperiment
from gd.ui.views.gradients import ball, line, parts
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page

PARTS = {
    "ball": ball.ball_part,
    "slope": parts.slope_part,
    "derivative": parts.derivative_part,
    "plane": parts.plane_part,
    "line": line.line_part,
}

with lab_page(GradientsExperiment) as lab:
    with st.sidebar:
        parts.controls(lab)
    with room_for_header():
        header(lab, EXAMPLES, with_parts=True)
    scene = lab.job.keep("scene", lambda: gradients_scene(lab.job))
    PARTS[lab.experiment.part](lab, scene)
