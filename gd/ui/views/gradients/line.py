"""Why fitting is minimising, and the line's gradient derived down to the update rule."""

from functools import partial
from typing import Any

import streamlit as st

from gd.charts.film import Scene
from gd.charts.gradients import line_sketch
from gd.experiments.gradients.experiment import Descent
from gd.ui.widgets import show, stage
from gd.ui.widgets.equations import aligned, number
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.playbar import from_frame
from gd.ui.widgets.rate_drag import send_ahead
from gd.ui.widgets.theatre import Picture

HEADROOM = r"\vphantom{\Bigg|}"  # or the foot of a fraction is cut off
ENDINGS = {
    "converged": "The gradient has all but vanished after {steps:,} steps",
    "diverged": "The steps overshoot, so lower the rate. It blew up within {steps:,} steps",
}


def line_part(lab: Lab[Any], scene: Scene) -> None:
    descent, (errors, valley) = lab.result, scene.figures
    stage.play(lab, scene, gentle=True)

    def start_at(pick: str) -> None:
        intercept, slope = pick.split(",")
        lab.choose(intercept=intercept, slope=slope)

    pictures = {
        "line": Picture("Line", errors),
        "map": Picture("Map of J", valley, start_at),
        "loss": stage.loss_picture(lab, scene, True),
    }
    beside = stage.pictures(lab, pictures, small=1)
    send_ahead(lab, partial(line_sketch, descent))
    if show.presenting():
        return
    with beside:
        st.markdown(
            "**To fit is to make the errors small.** Their squares add up to one loss, *J*. Each "
            "line is a point on the map of *J*, and the best is the lowest."
        )
        if lab.job.done:
            with from_frame(len(scene.frames) - 1):
                _ending(descent)
    if lab.job.done:
        _derivation(descent)


def _ending(descent: Descent) -> None:
    run = descent.run
    ending = ENDINGS.get(run.status, "After {steps:,} steps").format(steps=run.steps)
    tell = st.warning if run.status == "diverged" else st.info
    intercept, slope = run.theta
    tell(f"{ending}: intercept {intercept:.10g}, slope {slope:.10g}, J = {run.losses[-1]:.10g}.")


def _derivation(descent: Descent) -> None:
    line, first = descent.line, descent.run.update_at(0)
    by_intercept, by_slope = (number(value) for value in line.gradient(first.theta))
    before, after = (
        [number(value) for value in theta] for theta in (first.theta, first.theta + first.move)
    )
    rate = number(first.lr)
    steps = {
        "**The error** at one point, for intercept *b* and slope *w*.": [r"e &= wx + b - y"],
        f"**The loss** over all *m* = {len(line.x)} points, with its value for the first line.": [
            rf"J &= \frac{{1}}{{2m}} \sum e^2 = {number(float(line.loss(first.theta)))}"
        ],
        "**The likelihood** of the points, under normal noise of spread 1, rises as *J* falls.": [
            r"\ln \prod \frac{\exp(-e^2/2)}{\sqrt{2\pi}} &= -mJ - \tfrac{m}{2} \ln 2\pi"
            f" = {number(float(line.log_likelihood(first.theta)))}"
        ],
        "**The chain rule.** The square brings down a 2, which the ½ cancels.": [
            r"\frac{\partial J}{\partial \theta} &= "
            r"\frac{1}{m} \sum e \, \frac{\partial e}{\partial \theta}"
        ],
        "**The gradient.** An error moves by 1 with *b*, and by *x* with *w*.": [
            rf"\frac{{\partial J}}{{\partial b}} &= \frac{{1}}{{m}} \sum e = {by_intercept}",
            rf"\frac{{\partial J}}{{\partial w}} &= \frac{{1}}{{m}} \sum e\,x = {by_slope}",
        ],
        "**The update.** Step against the gradient. These are the first step's numbers.": [
            r"\theta &\leftarrow \theta - \alpha \nabla J",
            rf"b &\leftarrow {before[0]} - {rate} \cdot ({by_intercept}) = {after[0]}",
            rf"w &\leftarrow {before[1]} - {rate} \cdot ({by_slope}) = {after[1]}",
        ],
    }
    st.markdown("##### From the error to the update rule", anchors=False)
    for words, lines in steps.items():
        left, right = st.columns(2, vertical_alignment="center")
        left.markdown(words)
        right.latex(
            aligned([line + HEADROOM * ("frac" in line) for line in lines]), width="content"
        )
