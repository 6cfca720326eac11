"""A race in 3-D, a picture of each page, and where to start."""

import streamlit as st

from gd.charts.thumbnails import thumbnail
from gd.experiments import SurfaceExperiment
from gd.experiments.sharing import to_query
from gd.ui.server.jobs import job_for
from gd.ui.server.scenes import scene_of
from gd.ui.widgets import address, shell
from gd.ui.widgets.playbar import play_bar
from gd.ui.widgets.theatre import SOLID, Picture, theatre

RACE = SurfaceExperiment(
    surface="formula",
    formula="sin(x)cos(y) + (x^2 + y^2)/20",
    start=(4.2, 4.2),
    optimizer="sgd",
    lr=0.15,
    rivals=("momentum", "adam"),
    rival_rates=(("momentum", 0.12), ("adam", 0.4)),
    steps=150,
)


def home() -> None:
    address.write("", address.view_query("", ()))
    with st.container(horizontal=True, vertical_alignment="bottom", key="welcome"):
        st.title("GD Lab", anchor=False, width="content")
        st.markdown("See how gradient descent and backpropagation work, by watching them run.")
    job = job_for(RACE)
    job.advance(5)
    scene = scene_of(job)
    play_bar(job.name, scene.readouts, loop=True, rate=20)
    race = Picture("Three optimizers race down. Drag to turn.", scene.figures[0])
    with theatre({"race": race}, SOLID):
        _where_to_start()
        with st.container(horizontal=True, key="cards"):
            for name, page in list(shell.PAGES.items())[1:]:
                with st.container(key=f"card_{name}"):
                    st.image(thumbnail(name), width="stretch", alt="")
                    shell.page_link(name, f"**{page.title}**")
                    st.caption(page.promise)
        shell.page_link("Optimizers", ":blue[Change this race →]", to_query(RACE) | {"view": SOLID})


def _where_to_start() -> None:
    with st.container(key="starts"):
        shell.page_link("Gradients", "**New to this?** :blue[Roll a ball down a curve →]")
        shell.page_link("Lessons", "**Teaching?** :blue[Pick a lesson, and press Present →]")
