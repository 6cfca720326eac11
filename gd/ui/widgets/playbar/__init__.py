"""The play bar: the one clock that all of a page's charts follow."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

SOURCE = {
    part: (Path(__file__).parent / f"bar.{part}").read_text(encoding="utf-8")
    for part in ("html", "css", "js")
}
SECONDS = 4  # a run with few frames is slowed down to last about this long
LONGEST = 10  # and one with many is hurried


def _frames_a_second(frames: int) -> float:
    return max(min(frames / SECONDS, 60), 2, frames / LONGEST)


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
    gentle: bool = False,
    seek: int | None = None,
) -> int | None:
    """Play one frame for each readout. A new `run` restarts the clock; more frames do not.

    With `report`, a pause reruns the page, and this returns the frame at which it stands.
    A `gentle` start is slow, to show the first long steps. A new `seek` pauses at that frame.
    """
    bar = st.components.v2.component(
        "play_bar", html=SOURCE["html"], css=SOURCE["css"], js=SOURCE["js"]
    )
    data = {"run": run, "readouts": list(readouts), "start": start, "seek": seek, "gentle": gentle}
    data |= {"growing": growing, "autoplay": autoplay, "loop": loop, "report": report}
    data["rate"] = rate or (30 if growing else _frames_a_second(len(readouts)))
    paused = bar(key="play_bar", data=data, on_paused_change=lambda: None).paused
    if isinstance(paused, dict) and paused.get("run") == run and type(paused.get("frame")) is int:
        return min(max(paused["frame"], 0), len(readouts) - 1)
    return None


def from_frame(frame: int) -> DeltaGenerator:
    """A container that is seen only once playback has reached a frame. A page may have one."""
    return st.container(key=f"from_frame_{frame}")
