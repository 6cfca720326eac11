"""A tile: one picture with its title, its legend and its downloads."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from gd.charts.colours import legend_entries
from gd.charts.figure import Figure
from gd.charts.packing import pack
from gd.charts.spec import build_spec
from gd.ui.widgets.canvas import SHADING_SCRIPT


def _source(*names: str) -> str:
    return "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


STYLE, HTML = _source("tile.css"), _source("tile.html")
SCRIPT = SHADING_SCRIPT + _source("marks.js", "relief.js", "plot.js", "download.js", "tile.js")
AROUND_THE_PLOT = 100  # pixels of title, axis and legend


class Canvas(NamedTuple):
    """A picture that is a component of its own. `draw` mounts it, and it fills the box it gets."""

    draw: Callable[[], object]
    description: str
    legend: Mapping[str, str] = {}
    square: bool = False


class Switch(NamedTuple):
    """A way of showing one picture, turned on and off beside its title."""

    label: str
    is_on: bool
    help: str
    on_change: Callable[[bool], object]


def load_player() -> None:
    """Call once a page. The script never changes, so a browser keeps it from run to run."""
    st.components.v2.component("player", js=SCRIPT)(key="player")
    st.session_state["tiles"] = 0


def next_key() -> str:
    """For a tile with no name, by its order on the page."""
    st.session_state["tiles"] += 1
    return f"chart{st.session_state['tiles']}"


def using(function: str) -> str:
    """The whole script of a component that hands its work to one of the player's functions."""
    return f"""export default async (component) => {{
      if (!window.gdPlayer) await new Promise((go) => addEventListener("gdplayer", go));
      return window.gdPlayer.{function}(component);
    }}"""


def tile(
    content: Figure | Canvas,
    key: str,
    title: str = "",
    zoom: float = 1.0,
    *,
    height: int | None = None,
    solid: bool = False,
    on_pick: Callable[[str], object] | None = None,
    on_enlarge: Callable[[], Any] | None = None,
    switch: Switch | None = None,
) -> None:
    """Without a `height`, the stage decides it. `solid` shows a contour map in 3-D."""
    data: dict[str, Any] = {
        "title": title,
        "description": content.description,
        "square": content.square,
        "zoom": zoom,
        "picks": bool(on_pick),
        "enlarges": bool(on_enlarge),
        "switch": switch and switch[:3],
        "legend": [] if isinstance(content, Figure) else legend_entries(content.legend),
        "motion": np.frombuffer(getattr(content, "motion", b""), np.uint8),
        "relief": np.frombuffer(getattr(content, "relief", b"") if solid else b"", np.uint8),
    }

    def picked() -> None:
        for number, pick in st.session_state[f"tools_{key}"].get("picks") or []:
            if on_pick and number > st.session_state.get("last_pick", 0):
                st.session_state["last_pick"] = number
                on_pick(pick)

    def switched() -> None:
        if switch:
            switch.on_change(bool(st.session_state[f"tools_{key}"].get("switch")))

    with st.container(key=f"tile_{key}", height=height or "content", border=False):
        with st.container(height="stretch"):
            if isinstance(content, Canvas):
                content.draw()
            elif not solid:
                spec = build_spec(content.outline, zoom) | {"datasets": content.datasets}
                st.vega_lite_chart(spec, width="stretch", height="stretch", alt=content.description)
        tools = st.components.v2.component(
            "tile", html=HTML, js=using("mountTile"), isolate_styles=False
        )
        tools(
            key=f"tools_{key}",
            data=pack(data),
            on_switch_change=switched,
            on_picks_change=picked,
            on_enlarge_change=on_enlarge or (lambda: None),
        )
