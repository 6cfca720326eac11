"""Adding your own points to the data: by a click on its picture, or by typing them."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from gd.charts.data import OWN_POINT, takes_points
from gd.charts.figure import Figure
from gd.experiments import Fit
from gd.experiments.own_points import MOST_POINTS, POINTS, Point
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import offered, remark
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.theatre import Picture

MOST_LETTERS = 12  # of a class's name on its button


def _answers(fit: Fit[Any]) -> dict[str, tuple[str, float]]:
    """What a new point's target can be, by a key: its name and its number.

    With one feature and a number to predict there is no choice, as the click's height gives it.
    """
    encoded = fit.problem.encoded
    if fit.classes:
        return {str(i): (str(label), i) for i, label in enumerate(fit.classes)}
    if encoded.width == 1:
        return {}
    low, high = (float(f"{end:.3g}") for end in (encoded.y.min(), encoded.y.max()))
    return {"low": (f"Low, {low:g}", low), "high": (f"High, {high:g}", high)}


def _brush(lab: Lab[Fit[Any]]) -> str | None:
    answers = _answers(lab.result)
    return lab.view("brush") if lab.view("brush") in answers else next(iter(answers), None)


def data_picture(lab: Lab[Fit[Any]], figure: Figure) -> Picture:
    return Picture("Data", figure, partial(_on_click, lab) if takes_points(lab.result) else None)


def _on_click(lab: Lab[Fit[Any]], pick: str) -> None:
    """Remove the visitor's point that was clicked, or add one at "x,y"."""
    fit = lab.result
    # Several clicks may arrive before the page is drawn again, and each builds on the last.
    asked = lab.visitor.state.asked_on(lab.kind.page).get("points") or ()
    with suppress(ValueError):  # typed points that are refused, as the sidebar says
        points = POINTS.parse(asked)
        if pick.startswith(OWN_POINT):
            gone = Point().parse(pick.removeprefix(OWN_POINT))
            lab.choose(points=tuple(point for point in points if point != gone))
        elif len(points) >= MOST_POINTS:
            st.session_state["too_many_points"] = True
        else:
            place, brush = Point().parse(pick.split(",")), _brush(lab)
            if brush:
                features = fit.problem.encoded.width
                place = (*place[:features], _answers(fit)[brush][1])
            lab.choose(points=(*points, place))


def brush_controls(lab: Lab[Fit[Any]]) -> None:
    if st.session_state.pop("too_many_points", False):
        st.toast(f"A link holds at most {MOST_POINTS} of your points. Click one to remove it.")
    if not (takes_points(lab.result) and offered(lab, "points")):
        return
    help = "Your points are trained on, and go into the link. Click one to remove it."
    if answers := _answers(lab.result):
        widget(
            st.segmented_control,
            "A click on the data adds",
            "brush",
            _brush(lab),
            lambda key: lab.show(brush=key),
            options=list(answers),
            format_func=lambda key: show.plain(answers.get(key, [key])[0][:MOST_LETTERS]),
            required=True,
            help=help,
        )
    else:
        st.caption("Click the data to add a point.", help=help)
    remark(lab, "points")
    if count := len(lab.experiment.points):
        label = "Remove your point" if count == 1 else f"Remove your {count} points"
        st.button(
            label, on_click=lambda: lab.choose(points=None), help="Go back to the data alone."
        )


def typed_points(lab: Lab[Fit[Any]]) -> None:
    """The same points as text, for the keyboard and for exact places."""
    if (takes_points(lab.result) or lab.is_set("points")) and offered(lab, "points"):
        points = lab.value("points")
        widget(
            st.text_input,
            "Your points",
            "points",
            points if isinstance(points, str) else POINTS.text(points).replace(",", ", "),
            lambda text: lab.choose(points=text.strip(", ") or None),
            placeholder="Such as 1:2, 3:4"
            if lab.result.problem.encoded.width == 1
            else "Such as 1:2:0, 3:4:1",
            help="Each has its features, then its target or the number of its class (from 0), "
            "with colons between.",
        )
        remark(lab, "points")
