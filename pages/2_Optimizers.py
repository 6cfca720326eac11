import streamlit as st

from gd.experiments import SurfaceExperiment, presets
from gd.ui.views.optimizers import race
from gd.ui.views.optimizers.pictures import show_race
from gd.ui.widgets import rates, stage
from gd.ui.widgets.header import header, room_for_header
from gd.ui.widgets.lab_page import lab_page
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

with lab_page(SurfaceExperiment) as lab:
    with st.sidebar:
        race.surface_controls(lab)
        optimizer_controls(lab)
    top = room_for_header()
    show_race(lab)

    with st.sidebar:
        race.rival_controls(lab)
        optimizer_settings(lab)
        race.surface_settings(lab)
    with top:
        header(lab, presets.SURFACES)
    stage.deeper(
        lab,
        {
            "Results": lambda: race.results(lab),
            "Find the rate": lambda: rates.rate_view(lab),
            "Rate against momentum": lambda: rates.momentum_view(lab),
        },
    )
