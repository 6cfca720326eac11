"""A flow diagram on the stage, and the typeset workings that turn their pages with it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import streamlit as st

from gd.charts.colours import BLUE, GREEN, GREY, ORANGE, RED
from gd.charts.flow import BLANK_LINE, BLANK_WIDTH, Flow
from gd.ui.widgets import show
from gd.ui.widgets.tile import Canvas


def _source(*names: str) -> str:
    return "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


COLOURS = {"value": BLUE, "gradient": RED, "rest": GREY, "right": GREEN, "carried": ORANGE}
STYLE = _source("flow.css") + f":host {{ {''.join(f'--{k}: {v};' for k, v in COLOURS.items())} }}"
HTML, SCRIPT = _source("flow.html"), _source("blanks.js", "flow.js")
STAGE_STYLE, PRESENT_STYLE = _source("stage.css"), _source("present.css")


class Blanks(NamedTuple):
    """Boxes to fill in, in place of some of the diagram's numbers."""

    name: str  # of the exercise; answers are kept under it
    labels: Mapping[str, str]  # by key, in the order of work
    typed: Mapping[str, str]
    marks: Mapping[str, str]
    on_answers: Callable[[Any], object]  # told {"name": …, "typed": {key: text}}, unchecked


def flow_canvas(flow: Flow, legend: Mapping[str, str], blanks: Blanks | None = None) -> Canvas:
    def draw() -> None:
        data = {
            "description": flow.description,
            "drawings": [[d.window, d.wires, d.boxes, d.spots] for d in flow.drawings],
            "moments": flow.moments,
            "zoom": show.zoom(),
            "blanks": blanks and [*blanks[:4], (BLANK_WIDTH, BLANK_LINE - 3)],
        }

        def answered() -> None:
            if blanks:
                blanks.on_answers(st.session_state["flow"].get("answers"))

        diagram = st.components.v2.component("flow", html=HTML, css=STYLE, js=SCRIPT)
        diagram(key="flow", data=data, height="stretch", on_answers_change=answered)

    st.html(f"<style>{STAGE_STYLE}{PRESENT_STYLE * show.presenting()}</style>")
    return Canvas(draw, flow.description, legend)


def workings(pages: Sequence[str]) -> None:
    """Markdown for each frame or, in an exercise, for each box. The diagram shows one at a time."""
    with st.container(key="workings"):
        st.markdown("\n\n".join("> " + page.replace("\n", "\n> ") for page in pages))
