import streamlit as st

from gd.experiments import RegressionExperiment, presets
from gd.ui.server.scenes import scene_of
from gd.ui.views.regression import model
from gd.ui.widgets import data_controls, rates, show, stage
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

with lab_page(RegressionExperiment) as lab:
    with st.sidebar:
        data_controls.dataset_controls(lab)
        optimizer_controls(lab)
    top = room_for_header()

    scene = scene_of(lab.job)
    stage.play(lab, scene)
    *columns, last = st.columns(
        [11, 9, 8] if len(scene.figures) > 1 else [2, 3] if scene.figures[0].outline.square else 2
    )
    for column, figure in zip(columns, scene.figures, strict=True):
        with column:
            show.chart(figure)
    with last:
        stage.loss_chart(lab, scene, log_by_default=False)

    with st.sidebar:
        optimizer_settings(lab)
        model.model_settings(lab)
        data_controls.data_settings(lab)
    with top:
        header(lab, presets.REGRESSION)
    stage.verdict(lab)
    model.coefficients(lab)
    stage.deeper(lab, {"Find the rate": lambda: rates.rate_view(lab)})
    data_controls.data_notes(lab, scene.note)
