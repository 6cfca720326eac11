import streamlit as st

from gd.experiments import SurfaceExperiment
from gd.ui.server.jobs import job_for
from gd.ui.server.scenes import scene_of
from gd.ui.widgets import shell, show
from gd.ui.widgets.playbar import play_bar

with shell.page(""):
    st.title("GD Lab", anchor=False)
    st.markdown("See how gradient descent and backpropagation work, by watching them run.")
    job = job_for(
        SurfaceExperiment(
            surface="beale", start=(-1.0, -2.0), rivals=("momentum", "adam"), steps=240
        )
    )
    job.advance(5)
    scene = scene_of(job)

    play_bar(job.name, scene.readouts, loop=True)
    picture, ways_in = st.columns([2, 3], gap="large")
    with picture:
        show.chart(scene.figures[0])
    with ways_in:
        st.caption("Three optimizers look for the lowest point, knowing only the slope underfoot.")
        st.markdown(
            " &ensp; ".join(f':color[●]{{foreground="{c.colour}"}} {c.name}' for c in scene.curves)
        )
        for name, page in list(shell.PAGES.items())[1:]:
            with st.container(border=True, horizontal=True, vertical_alignment="center"):
                shell.page_link(name, f"**{page.title}** →")
                st.markdown(page.promise)
