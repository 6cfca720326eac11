import streamlit as st

from gd.charts.film import SceneOptions
from gd.experiments import NetworkExperiment, presets
from gd.ui.server.scenes import scene_of
from gd.ui.views.network import compare, digits, inside, settings
from gd.ui.widgets import data_controls, rates, show, stage
from gd.ui.widgets.controls import view_toggle
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

with lab_page(NetworkExperiment) as lab:
    with st.sidebar:
        data_controls.dataset_controls(lab)
        optimizer_controls(lab)
    top = room_for_header()

    scene = scene_of(lab.job, SceneOptions(lab.view("with_validation") != "False"))
    paused = stage.play(lab, scene, report=True)
    data, diagram, loss = st.columns([10, 9, 8])
    with data:
        show.chart(scene.figures[0])
    with diagram:
        show.chart(scene.figures[1])
        if lab.result.problem.validation and scene.has_points:
            view_toggle(
                lab,
                "Show validation points",
                "with_validation",
                True,
                "They are hollow, and never trained on.",
            )
    with loss:
        stage.loss_chart(lab, scene, False, compare.pinned_curves(lab), settings.change_labels(lab))

    with st.sidebar:
        settings.network_settings(lab)
        optimizer_settings(lab)
        data_controls.data_settings(lab)
    with top:
        header(lab, presets.NETWORKS)
    stage.verdict(lab)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        compare.pin_buttons(lab, scene)
        settings.go_on(lab, None if paused is None else int(scene.frames[paused]))
    views = {
        "Inside the layers": lambda: inside.inside_view(lab),
        "Find the rate": lambda: rates.rate_view(lab),
        "Race optimizers": lambda: compare.race_view(lab, scene),
        "Other seeds": lambda: compare.seeds_view(lab, scene),
        "Curvature": lambda: inside.sharpness_view(lab),
    }
    if (
        lab.experiment.dataset == "digits"
        and lab.experiment.target == "digit"
        and lab.result.classes
    ):
        views = {"The digits": lambda: digits.digits_view(lab, paused)} | views
    stage.deeper(lab, views)
    data_controls.data_notes(lab, scene.note)
