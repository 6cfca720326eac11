import streamlit as st

from gd.experiments import RegressionExperiment, presets
from gd.ui.server.scenes import scene_of
from gd.ui.views.regression import model, pictures
from gd.ui.widgets import data_controls, point_clicks, quality, rates, show, stage
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

with lab_page(RegressionExperiment) as lab:
    with st.sidebar:
        data_controls.dataset_controls(lab)
        point_clicks.brush_controls(lab)
        optimizer_controls(lab)
    top = room_for_header()

    scene = scene_of(lab.job)
    stage.play(lab, scene)
    with stage.pictures(lab, pictures.regression_pictures(lab, scene)):
        stage.verdict(lab, scene, lambda: quality.beside_verdict(lab))

    with st.sidebar:
        optimizer_settings(lab)
        model.model_settings(lab)
        data_controls.data_settings(lab)
    pictures.follow_the_drag(lab, scene)
    with top:
        header(lab, presets.REGRESSION)
    if not show.presenting():
        model.coefficients(lab)
    stage.deeper(lab, {"Find the rate": lambda: rates.rate_view(lab)})
    if not show.presenting():
        data_controls.data_notes(lab, scene.note)
