"""The first part of the Gradients page: a ball that steps down a curve."""

from typing import Any

import streamlit as st

from gd.charts.ball import STEPS_A_SECOND, ball_sketch
from gd.charts.film import Scene
from gd.diagnosis import diagnose
from gd.ui.widgets import show, stage
from gd.ui.widgets.controls import control, fold, offered, remark
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.rate_control import momentum_control, rate_control
from gd.ui.widgets.rate_drag import send_ahead
from gd.ui.widgets.theatre import Picture


def ball_controls(lab: Lab[Any]) -> None:
    if offered(lab, "lr"):
        rate_control(lab)
    if offered(lab, "momentum"):
        value, help = lab.value("momentum"), lab.kind.declared()["momentum"].help
        momentum_control(lab, "momentum", value, help, lambda text: lab.choose(momentum=text))
        remark(lab, "momentum")
    with fold("Start and picture"):
        control(lab, "drop", step=0.5)
        control(lab, "ball_steps", step=5)
        control(lab, "between")


def ball_part(lab: Lab[Any], scene: Scene) -> None:
    stage.play(lab, scene, rate=max(STEPS_A_SECOND, len(scene.frames) / 15))
    pictures = {
        "ball": Picture("Ball", scene.figures[0], lambda at: lab.choose(drop=at.split(",")[0])),
        "loss": stage.loss_picture(lab, scene, False, title="Height"),
    }
    beside = stage.pictures(lab, pictures)
    send_ahead(lab, ball_sketch)
    if show.presenting():
        return
    with beside:
        st.markdown(
            "**The ball feels only the slope where it is.** It steps downhill by that slope times "
            "the **learning rate**, again and again. That is **gradient descent**.\n\n"
            "Click to drop the ball elsewhere. Drag the rate to see it crawl, or overshoot."
        )
        if lab.job.done:
            found = lab.job.keep("verdict", lambda: diagnose(lab.result.run))
            with stage.once_reached(scene, found.step):
                stage.say(found)
