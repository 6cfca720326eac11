"""The race on the stage: playing, or paused at one step."""

from functools import partial

import numpy as np
import streamlit as st

from gd.charts.figure import Axis
from gd.charts.film import Scene, SceneOptions
from gd.charts.preview import path_and_loss
from gd.charts.race_scene import race_scene
from gd.charts.step import parabola_figure, step_layers
from gd.experiments import Race
from gd.ui.server.scenes import scene_of
from gd.ui.views.optimizers import arithmetic
from gd.ui.widgets import show, stage
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.rate_drag import send_ahead
from gd.ui.widgets.theatre import Picture


def show_race(lab: Lab[Race]) -> None:
    race, typed = lab.result, arithmetic.typed_step(lab)
    scene = race_scene(lab.job, SceneOptions(), also_at=typed) if typed else scene_of(lab.job)
    seek = None if typed is None else int(scene.frames.searchsorted(typed))
    paused = stage.play(lab, scene, report=True, gentle=True, seek=seek)
    step = int(scene.frames[paused]) if paused is not None and lab.job.done else None

    newton = {}
    if step is not None:
        _, update = arithmetic.paused_update(lab, step)
        above, legend = step_layers(update, race.terrain.surface.window)
        scene = race_scene(lab.job, SceneOptions(), above, legend, also_at=typed or 0)
        if "curvature" in update.after:
            parabola = parabola_figure(update, race.terrain, scene.loss_title)
            newton["parabola"] = Picture("Parabola", parabola)
    pictures = {
        "map": Picture("Map", scene.figures[0], partial(_start_at, lab)),
        **newton,
        "loss": stage.loss_picture(
            lab, scene, True, y=_value_axis(race, scene), title=scene.loss_title
        ),
    }
    beside = stage.pictures(lab, pictures, small=1)
    send_ahead(lab, partial(path_and_loss, colour=scene.curves[0].colour))
    # At the end of the run the verdict comes first. Before it, it only keeps its room.
    first, second = beside.container(), beside.container()
    details, ending = (second, first) if paused == len(scene.frames) - 1 else (first, second)
    if not show.presenting():
        with details:
            if step is None:
                _about_the_surface(race, scene)
            else:
                arithmetic.arithmetic(lab, step)
    with ending:
        stage.verdict(lab, scene)


def _about_the_surface(race: Race, scene: Scene) -> None:
    if latex := getattr(race.terrain.surface.objective, "latex", None):
        st.markdown(rf"$\displaystyle f = {latex}$")
    st.caption(f"Click the surface to move the start. Pause to see a step's sums. {scene.note}")


def _start_at(lab: Lab[Race], pick: str) -> None:
    lab.choose(start=(*map(float, pick.split(",")), *lab.experiment.start[2:]))


def _value_axis(race: Race, scene: Scene) -> Axis | None:
    """Where there is no known bottom, show the picture's range, and let a runaway leave it."""
    if len(race.terrain.minima):
        return None
    seen = Axis.around(scene.loss_title, race.terrain.surface.heights(40), race.run.losses[0])
    losses = np.concatenate([run.losses for run in race.runs.values()])
    return seen if np.ptp(losses) > 5 * (seen.high - seen.low) else None
