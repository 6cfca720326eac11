"""Controls that move the pictures while they are dragged, with no trip to the server.

A `dial` can stand only at its stops. `send_ahead` trains the run at every stop at once, and the
browser picks among those runs as it picks among frames.
"""

import threading
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import streamlit as st
from cachetools import LRUCache, cached

from gd.charts.preview import Sketch, preview
from gd.ui.server.turns import TURNS
from gd.ui.widgets.lab import Lab, Panel
from gd.ui.widgets.tile import using

SOURCE = {
    name: (Path(__file__).parent / name).read_text(encoding="utf-8")
    for name in ("dial.html", "dial.css", "dial.js")
}
CROWD = 3  # pages waiting


class Dial(NamedTuple):
    name: str  # the optimizer's own word for it: "lr" or "momentum"
    label: str
    help: str
    stops: Sequence[float]
    others: Hashable  # all else that decides the run


# The dials that a page has drawn so far. A panel lasts for one drawing.
_DRAWN: WeakKeyDictionary[Panel, list[Dial]] = WeakKeyDictionary()
_PREVIEWS: LRUCache[Hashable, bytes] = LRUCache(4_000_000, lambda packed: len(packed) + 5000)


def dial(
    lab: Panel,
    shown: Dial,
    value: Any,
    on_change: Callable[[str | None], object],
    automatic: bool | None = None,
    limit: tuple[float, str] = (0, ""),
) -> None:
    """`on_change` is told the text that was typed, or None. `limit` is a place, and its words."""
    key, heard = f"dial_{shown.name}", st.session_state.setdefault("heard", {})

    def changed() -> None:
        if said := st.session_state[key].get("set"):
            heard[key] = said["time"]
            on_change(str(said["text"]).strip() or None)

    data = {
        "name": shown.name,
        "label": shown.label,
        "dragged": "Drag the rate" if shown.name == "lr" else f"Drag the {shown.name}",
        "help": shown.help,
        "stops": list(shown.stops),
        "log": shown.name == "lr",
        "value": value if isinstance(value, str) else "" if value is None else f"{value:.10g}",
        "automatic": automatic,
        "limit": limit[0],
        "limit_words": limit[1],
        "heard": heard.get(key, 0),
    }
    parts = {part: SOURCE[f"dial.{part}"] for part in ("html", "css", "js")}
    mount = st.components.v2.component("dial", html=parts["html"], css=parts["css"], js=parts["js"])
    mount(key=key, data=data, on_set_change=changed)
    _DRAWN.setdefault(lab, []).append(shown)


def send_ahead(lab: Lab[Any], sketch: Sketch) -> None:
    """Call after the pictures, on a page whose figures name a `preview` that `sketch` draws."""
    plan = next(iter(lab.result.runs.values())).plan
    mount = st.components.v2.component("previews", js=using("keepPreview"))
    with st.container(key="previews"):
        for name, label, _, stops, others in [] if lab.refusals else _DRAWN.get(lab, []):
            build = partial(preview, plan, name, label, stops, sketch)
            key = name, tuple(stops), others
            if TURNS.waiting > CROWD and key not in _PREVIEWS:
                continue  # a preview costs as much as a run, and others are waiting for theirs
            # As with jobs, only what comes of the built-in data is shared among visitors.
            packed = lab.job.keep(key, build) if lab.job.source else _shared(key, build)
            if packed:
                mount(key=f"preview_{name}", data=packed)


@cached(_PREVIEWS, lambda key, _: key, threading.Lock())
def _shared(key: Hashable, build: Callable[[], bytes]) -> bytes:
    return build()
