"""The play bar: the one clock that all of a page's charts follow."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from gd.charts.spec import FRAME_EVENT

SOURCE = {
    part: (Path(__file__).parent / f"bar.{part}").read_text(encoding="utf-8")
    for part in ("html", "css", "js")
}
SECONDS = 4  # a run with few frames is slowed down to last about this long


def play_bar(
    run: str,
    readouts: Sequence[str],
    *,
    growing: bool = False,
    start: int = 0,
    autoplay: bool = True,
    loop: bool = False,
    report: bool = False,
    rate: float | None = None,
) -> int | None:
    """Play one frame for each readout. A new `run` restarts the clock; more frames do not.

    With `report`, a pause reruns the page, and this returns the frame at which it stands.
    """
    bar = st.components.v2.component(
        "play_bar", html=SOURCE["html"], css=SOURCE["css"], js=SOURCE["js"]
    )
    data = {"run": run, "readouts": list(readouts), "event": FRAME_EVENT, "start": start}
    data |= {"growing": growing, "autoplay": autoplay, "loop": loop, "report": report}
    data["rate"] = rate or (30 if growing else min(max(len(readouts) / SECONDS, 2), 60))
    paused = bar(key="play_bar", data=data, on_paused_change=lambda: None).paused
    if isinstance(paused, dict) and paused.get("run") == run and type(paused.get("frame")) is int:
        return min(max(paused["frame"], 0), len(readouts) - 1)
    return None
