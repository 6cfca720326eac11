import streamlit as st

from gd.charts.film import SceneOptions
from gd.experiments import NetworkExperiment, presets
from gd.ui.server.scenes import scene_of
from gd.ui.views.network import landscape, pictures, pins, settings
from gd.ui.widgets import data_controls, point_clicks, quality, show, stage
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

with lab_page(NetworkExperiment) as lab:
    with st.sidebar:
        data_controls.dataset_controls(lab)
        point_clicks.brush_controls(lab)
        optimizer_controls(lab)
    top = room_for_header()

    scene = scene_of(lab.job, SceneOptions(pictures.shows_validation(lab)))
    paused = stage.play(lab, scene, report=True)
    with stage.pictures(lab, pictures.network_pictures(lab, scene)):
        stage.verdict(lab, scene, lambda: quality.beside_verdict(lab))

    with st.sidebar:
        settings.network_settings(lab)
        optimizer_settings(lab)
        data_controls.data_settings(lab)
    with top:
        header(lab, presets.NETWORKS)
    if not show.presenting():
        if lab.view("view") in ("landscape", "3d"):
            st.caption(landscape.about_the_landscape(lab.result))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            pictures.validation_switch(lab)
            pins.pin_buttons(lab, scene)
            settings.go_on(lab, None if paused is None else int(scene.frames[paused]))
    stage.deeper(lab, pictures.deeper_views(lab, scene, paused))
    if not show.presenting():
        data_controls.data_notes(lab, scene.note)
