"""The Gradients page's controls, and its parts about measuring slopes."""

import pandas as pd
import streamlit as st

from gd.charts.film import Scene
from gd.experiments.gradients.experiment import Descent, Graph, Plane
from gd.experiments.gradients.slopes import QUOTIENTS
from gd.ui.views.gradients.scene import spell
from gd.ui.widgets import show
from gd.ui.widgets.controls import control
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import side_by_side

IN_SYMBOLS = {
    "forward": r"\frac{f(x + h) - f(x)}{h}",
    "central": r"\frac{f(x + h) - f(x - h)}{2h}",
}


def controls(lab: Lab[Graph | Plane | Descent]) -> None:
    for key, step in ("intercept", 0.5), ("slope", 0.1), ("steps", 100):
        control(lab, key, step=step)
    for key in "rate", "formula", "start", "function":
        control(lab, key)
    control(lab, "x", step=0.25)
    control(lab, "quotient")
    if lab.matters("quotient") and not show.presenting():
        st.latex(IN_SYMBOLS[lab.value("quotient")])
    control(lab, "h")
    control(lab, "half_width", step=0.5)


def _explained(scene: Scene, *explanations: str) -> None:
    """Each figure over its own words, so that they stay together on a narrow screen."""
    for column, figure, words in zip(st.columns(2), scene.figures, explanations, strict=True):
        with column:
            show.chart(figure)
            st.markdown(words)


def slope_part(lab: Lab[Graph | Plane | Descent], scene: Scene) -> None:
    graph = lab.result
    assert isinstance(graph, Graph)
    _explained(
        scene,
        "**You are on a hillside in fog.** To find the way down, reach out by a nudge *h* and "
        "feel how much the ground rises. Rise over run is the slope of the **secant**. As *h* "
        "shrinks, it turns into the **tangent**, whose slope is the derivative. Step against "
        "that slope, and repeat: that is gradient descent.",
        "**Smaller is better, up to a point.** Read from right to left: a tenth of the nudge "
        "leaves a tenth of the forward error, and a hundredth of the central one. But a computer "
        "keeps about 16 digits. When the two heights share nearly all of them, their difference "
        "is mostly **round-off**.",
    )
    h, slope = graph.experiment.h, graph.slope
    rows = {
        "Quotient": [name.capitalize() for name in QUOTIENTS],
        f"Estimate at h = {h:g}": [spell(slope.estimate(name, h)) for name in QUOTIENTS],
        "Exact": spell(slope.exact()),
        "Error": [spell(error, 2) for error in graph.errors(h).values()],
    }
    show.table(pd.DataFrame(rows))


def derivative_part(lab: Lab[Graph | Plane | Descent], scene: Scene) -> None:
    graph = lab.result
    assert isinstance(graph, Graph)
    _explained(
        scene,
        "**One secant gives one slope.** It is positive where the curve climbs, negative where "
        "it falls, and zero at the bottom of a valley or the top of a hill.",
        "**Measure at twenty points, and the derivative appears.** The dots use only values of "
        "*f*. The line comes from calculus. They meet as *h* shrinks.",
    )
    slope, places = graph.slope, graph.places
    measured = graph.experiment.quotient, graph.experiment.h, places
    rows = {
        "x": map(spell, places),
        f"Estimate at h = {graph.experiment.h:g}": map(spell, slope.estimate(*measured)),
        "Exact": map(spell, slope.exact(places)),
        "Error": [spell(error, 2) for error in slope.error(*measured)],
    }
    show.table(pd.DataFrame(rows))


def plane_part(lab: Lab[Graph | Plane | Descent], scene: Scene) -> None:
    plane = lab.result
    assert isinstance(plane, Plane)
    field, *cuts = scene.figures
    left, right = st.columns([9, 11])
    with left:
        show.chart(field, "gradient_map", lambda pick: lab.choose(start=pick))
    with right:
        side_by_side(cuts)
        st.markdown(
            "**Nudge one coordinate and hold the other still:** each cut gives a **partial** "
            "slope. Together they are the **gradient**, an arrow that points straight uphill, "
            "square to the contours. Descent goes the opposite way. Click the map to move."
        )
        quotient, h = plane.experiment.quotient, plane.experiment.h
        rows = {
            "Partial": ["∂f/∂x", "∂f/∂y"],
            f"Estimate at h = {h:g}": map(spell, plane.estimate(h)),
            "Exact": [spell(partial.exact()) for partial in plane.partials],
            "Error": [spell(partial.error(quotient, h), 2) for partial in plane.partials],
        }
        show.table(pd.DataFrame(rows))
