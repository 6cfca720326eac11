import streamlit as st

from gd.charts.film import SceneOptions
from gd.charts.race_scene import race_scene
from gd.experiments import SurfaceExperiment, presets
from gd.ui.server.scenes import scene_of
from gd.ui.views.optimizers import arithmetic, race
from gd.ui.widgets import rates, show, stage
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

with lab_page(SurfaceExperiment) as lab:
    with st.sidebar:
        race.surface_controls(lab)
        optimizer_controls(lab)
    top = room_for_header()

    scene = scene_of(lab.job)
    paused = stage.play(lab, scene, report=True)
    surface, beside = st.columns([9, 10])
    with beside:
        loss, step = st.container(), st.container()
    if paused is not None and lab.job.done:
        with step:
            key, _, update = arithmetic.pick_step(lab.result, int(scene.frames[paused]))
            arrows, arrow_key = arithmetic.arrows(lab.result, update)
            arithmetic.arithmetic(lab.result, key, update)
        scene = race_scene(lab.job, SceneOptions(), arrows)._replace(
            note=f"{arrow_key} {scene.note}"
        )
    elif latex := getattr(lab.result.terrain.surface.objective, "latex", None):
        step.latex(f"f = {latex}")
    with loss:
        y = race.value_axis(lab.result, scene.loss_title)
        stage.loss_chart(
            lab, scene, log_by_default=True, y=y, height=280 if paused is None else 100
        )
    with surface:
        show.chart(scene.figures[0], "surface_map", lambda pick: race.start_at(lab, pick))
        if scene.note:
            st.caption(scene.note)

    with st.sidebar:
        race.rival_controls(lab)
        optimizer_settings(lab)
        race.surface_settings(lab)
    with top:
        header(lab, presets.SURFACES)
    stage.verdict(lab)
    race.results(lab)
    stage.deeper(
        lab,
        {
            "Find the rate": lambda: rates.rate_view(lab),
            "Rate against momentum": lambda: rates.momentum_view(lab),
        },
    )
