"""The Gradients page's controls, and its parts about measuring slopes."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from gd.charts.film import Scene
from gd.charts.gradients_scene import spell
from gd.experiments.gradients.experiment import Graph, Plane
from gd.experiments.gradients.slopes import QUOTIENTS
from gd.ui.views.gradients.ball import ball_controls
from gd.ui.widgets import show, stage
from gd.ui.widgets.controls import control, offered
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.rate_control import rate_control
from gd.ui.widgets.theatre import Picture

IN_SYMBOLS = {
    "forward": r"\frac{f(x + h) - f(x)}{h}",
    "central": r"\frac{f(x + h) - f(x - h)}{2h}",
}


def controls(lab: Lab[Any]) -> None:
    for key in "curve", "function", "formula":
        control(lab, key)
    if not (show.presenting() or lab.refusals):
        _as_read(lab.result)
    if lab.matters("curve"):
        ball_controls(lab)
    if offered(lab, "rate"):
        rate_control(lab, "rate")
    for key, step in ("intercept", 0.5), ("slope", 0.1), ("steps", 100), ("x", 0.25):
        control(lab, key, step=step)
    for key in "start", "quotient":
        control(lab, key)
    if lab.matters("quotient") and not show.presenting():
        st.latex(IN_SYMBOLS[lab.value("quotient")])
    control(lab, "h")
    control(lab, "half_width", step=0.5)


def _as_read(result: Any) -> None:
    """A typed formula can be read in two ways, as e^2x can. This is the way that was taken."""
    typed: Any
    if isinstance(result, Graph | Plane):
        typed = (result.slope if isinstance(result, Graph) else result.partials[0]).function
    else:
        typed = getattr(result, "curve", None)
    if latex := getattr(typed, "latex", None):
        st.markdown(rf"$\displaystyle f = {latex}$")


def _show(
    lab: Lab[Any], scene: Scene, pictures: Mapping[str, Picture], words: str, rows: dict[str, Any]
) -> None:
    stage.play(lab, scene)
    beside = stage.pictures(lab, pictures)
    if not show.presenting():
        beside.markdown(words)
        with st.expander("The numbers"):
            show.table(pd.DataFrame(rows))


def slope_part(lab: Lab[Any], scene: Scene) -> None:
    graph: Graph = lab.result
    h, slope, (secant, error) = graph.experiment.h, graph.slope, scene.figures
    words = (
        "**A slope is rise over run.** Go a **step size** *h* along the curve, and join the two "
        "points: that is a **secant**. As *h* shrinks, it becomes the **tangent**, whose slope is "
        "the derivative.\n\n**Smaller is better, up to a point.** A computer keeps about 16 "
        "digits. When the two heights share nearly all of them, their difference is mostly "
        "**round-off**."
    )
    rows = {
        "Quotient": [name.capitalize() for name in QUOTIENTS],
        f"Estimate at h = {h:g}": [spell(slope.estimate(name, h)) for name in QUOTIENTS],
        "Exact": spell(slope.exact()),
        "Error": [spell(error, 2) for error in graph.errors(h).values()],
    }
    pictures = {"secant": Picture("Secant", secant), "error": Picture("Error", error)}
    _show(lab, scene, pictures, words, rows)


def derivative_part(lab: Lab[Any], scene: Scene) -> None:
    graph: Graph = lab.result
    slope, places, (secant, slopes) = graph.slope, graph.places, scene.figures
    words = (
        "**One secant gives one slope.** It is positive where the curve climbs, negative where it "
        "falls, and zero in a valley or on a hilltop.\n\n**Measure at twenty points, and the "
        "derivative appears.** The dots use only values of *f*. The line comes from calculus."
    )
    measured = graph.experiment.quotient, graph.experiment.h, places
    rows = {
        "x": map(spell, places),
        f"Estimate at h = {graph.experiment.h:g}": map(spell, slope.estimate(*measured)),
        "Exact": map(spell, slope.exact(places)),
        "Error": [spell(error, 2) for error in slope.error(*measured)],
    }
    pictures = {"derivative": Picture("Derivative", slopes), "secant": Picture("Secant", secant)}
    _show(lab, scene, pictures, words, rows)


def plane_part(lab: Lab[Any], scene: Scene) -> None:
    plane: Plane = lab.result
    quotient, h, (field, across, up) = plane.experiment.quotient, plane.experiment.h, scene.figures
    words = (
        "**Change one coordinate and hold the other still:** each cut gives a **partial** "
        "derivative. Together they are the **gradient**, an arrow that points straight uphill. "
        "Descent goes the opposite way. Click the map to move."
    )
    rows = {
        "Partial": ["∂f/∂x", "∂f/∂y"],
        f"Estimate at h = {h:g}": map(spell, plane.estimate(h)),
        "Exact": [spell(partial.exact()) for partial in plane.partials],
        "Error": [spell(partial.error(quotient, h), 2) for partial in plane.partials],
    }
    pictures = {
        "map": Picture("Map", field, lambda pick: lab.choose(start=pick)),
        "x": Picture("Cut along x", across),
        "y": Picture("Cut along y", up),
    }
    _show(lab, scene, pictures, words, rows)
