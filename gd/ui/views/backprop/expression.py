"""The part on any expression: its controls, its graph, and descent on its variables."""

from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from gd.experiments.backprop.experiment import MOST_STEPS, WorkedExpression
from gd.experiments.expression_graph import MOST_NODES, point_of, starting_point
from gd.objectives.formula import FormulaError
from gd.objectives.formula.graph import variables_in
from gd.ui.views.backprop import scene as scenes
from gd.ui.views.backprop.passes import check_summary, play_passes
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import control, fold, offered, remark
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.theatre import Picture


def expression_controls(lab: Lab[Any]) -> None:
    if offered(lab, "expression"):
        _, _, label, help = lab.kind.declared()["expression"][:4]
        text = lab.value("expression")
        options = {"help": help, "height": "content"}
        widget(st.text_area, label, "expression", text, lambda new: _retype(lab, new), **options)
        remark(lab, "expression")
    point = _point(lab)
    if offered(lab, "at"):
        _value_boxes(lab, point)
    if not lab.value("practice"):
        with fold("Descent"):
            control(lab, "rate")
            _held_control(lab, list(point))
            control(lab, "descents")


def _now(lab: Lab[Any], key: str) -> Any:
    return lab.visitor.state.asked_on(lab.kind.page).get(key, lab.kind.declared()[key].default)


def _retype(lab: Lab[Any], text: str) -> None:
    """A line such as `a = 2` that she has just changed is newer than the number in a's box."""
    at, before = _now(lab, "at"), dict[str, float | None]()
    with suppress(FormulaError):
        before = variables_in(_now(lab, "expression"))
    with suppress(FormulaError):
        lines = variables_in(text)
        at = tuple(pair for pair in at if lines.get(pair[0]) in (None, before.get(pair[0])))
    lab.choose(expression=text if text.strip() else None, at=at)


def _point(lab: Lab[Any]) -> dict[str, float]:
    """The variables of the text in the box or, if that cannot be read, of the graph on screen."""
    with suppress(FormulaError):
        point = starting_point(lab.value("expression"), dict(lab.value("at")))
        if len(point) <= MOST_NODES:
            return point
    return point_of(lab.result.path[0]) if isinstance(lab.result, WorkedExpression) else {}


def _value_boxes(lab: Lab[Any], point: dict[str, float]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        for name, value in point.items():

            def choose(new: float | None, name: str = name) -> None:
                # The others are held as they are shown, though they may have been chosen for her.
                values = point | dict(_now(lab, "at")) | {name: new}
                lab.choose(at=tuple(pair for pair in values.items() if pair[1] is not None))

            options = {"step": 1.0, "format": "%.8g", "width": 74, "help": None}
            widget(st.number_input, show.plain(name), f"at {name}", float(value), choose, **options)
    remark(lab, "at")


def _held_control(lab: Lab[Any], names: list[str]) -> None:
    if not offered(lab, "held"):
        return
    _, _, label, help = lab.kind.declared()["held"][:4]
    held = [name for name in lab.value("held") if name in names]
    options = {"options": names, "help": help, "placeholder": "None"}
    widget(st.multiselect, label, "held", held, lambda new: lab.choose(held=new), **options)


def graph_part(lab: Lab[WorkedExpression]) -> None:
    result, taken = lab.result, len(lab.result.path) - 1
    others = {}
    if taken:
        curve = lab.job.keep("descent", lambda: scenes.descent_figure(result))
        others["descent"] = Picture("Descent", curve)
    with play_passes(lab, others):
        _descent_buttons(lab, taken)
    st.markdown("It was read as:")
    st.latex(result.graph.latex, width="content")
    st.markdown(
        "**Backward**, each edge multiplies the gradient from above by its local derivative, and "
        "passes the product on. A node's gradient is the sum of what reaches it."
    )
    check_summary(result.checks, "Here the expression jumps, ends, or hides a corner.")
    show.table(lab.job.keep("checks", lambda: scenes.checks_table(lab.job)))
    if taken:
        show.table(lab.job.keep("history", lambda: _history(result)))


def _descent_buttons(lab: Lab[WorkedExpression], taken: int) -> None:
    is_stuck = taken < lab.experiment.descents
    can_move = lab.result.graph.gradients.keys() - lab.experiment.held
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Take a descent step",
            on_click=lambda: lab.choose(descents=min(_now(lab, "descents") + 1, MOST_STEPS)),
            disabled=is_stuck or not can_move or taken == MOST_STEPS or bool(lab.refusals),
            help="Move the variables against their gradients. The sidebar's Descent says which.",
        )
        if lab.experiment.descents:
            st.button(
                f"Undo all {taken}" if taken > 1 else "Undo",
                key="undo_descent",
                type="tertiary",
                on_click=lab.choose,
                kwargs={"descents": None},
                help="Go back to the values in the sidebar.",
            )
    if is_stuck:
        st.warning(
            f"Step {taken + 1} would lead to where the expression is undefined, or too large to "
            "compute. Lower the learning rate, or start elsewhere."
        )


def _history(result: WorkedExpression) -> pd.DataFrame:
    rows = [
        {"Steps taken": step, "The result": graph.value} | point_of(graph)
        for step, graph in enumerate(result.path)
    ]
    return pd.DataFrame(rows).map("{:.7g}".format)
