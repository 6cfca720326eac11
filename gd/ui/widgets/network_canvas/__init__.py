"""The network's diagram, on which layers and units are added and removed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from gd.charts.film import Diagram
from gd.charts.packing import pack
from gd.experiments.limits import MAX_LAYERS, MAX_UNITS
from gd.ui.widgets.canvas import SHADING_SCRIPT


def _read(*names: str) -> str:
    return "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in names)


HTML, CSS = _read("diagram.html"), _read("diagram.css")
SCRIPT = SHADING_SCRIPT + _read("layout.js", "paint.js", "pointing.js", "editing.js", "diagram.js")


def network_canvas(
    diagram: Diagram,
    key: str,
    hidden: Sequence[int] | None = None,
    on_edit: Callable[[Any], None] | None = None,
) -> None:
    """Given `hidden`, it has buttons that change those widths and hand them all to `on_edit`."""

    def last_edit() -> dict[str, Any]:
        edit = (st.session_state.get(key) or {}).get("edit")
        return edit if isinstance(edit, dict) else {}

    def edited() -> None:
        if on_edit and "hidden" in last_edit():
            on_edit(last_edit()["hidden"])

    # Until the page has `heard` its last edit, the browser counts on from its own widths.
    about = {"hidden": hidden, "heard": last_edit().get("stamp")}
    about |= {"mostLayers": MAX_LAYERS, "mostUnits": MAX_UNITS, "description": diagram.description}
    component = st.components.v2.component("network_canvas", html=HTML, css=CSS, js=SCRIPT)
    data = pack(about | {"diagram": np.frombuffer(diagram.packed, np.uint8)})
    component(key=key, data=data, height="stretch", on_edit_change=edited)
