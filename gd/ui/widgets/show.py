"""Putting things on the page: figures, and text that may hold a user's own words."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from gd.charts.figure import Figure
from gd.charts.spec import build_spec
from gd.ui.widgets.visitor import visitor

_MARKUP = re.compile(r"[][\\`*_<>#$~|&]|^[-+=](?=\W|$)|(?<=\d)[.)](?= )")
# Addresses, :emoji: and arrows are picked out after escapes are undone; a joiner keeps them text.
_PICKED_OUT = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[-<])(?=[->])", re.IGNORECASE)


def plain(text: object) -> str:
    """Markdown that shows this text as it is."""
    return _MARKUP.sub(r"\\\g<0>", _PICKED_OUT.sub("\u2060", " ".join(str(text).split())))


def problem(error: object) -> None:
    """A message whose further lines, if any, point at a place in the user's text."""
    message, _, pointer = str(error).partition("\n")
    st.error(plain(message), icon=":material/error:")
    if pointer:
        st.code(pointer, language=None)


def table(rows: pd.DataFrame, hide_header: bool = False) -> None:
    """A table of text. A long one scrolls."""
    if len(rows) > 25:
        st.dataframe(rows, hide_index=True)
    else:
        st.table(rows.map(plain), border="horizontal", hide_index=True, hide_header=hide_header)


def presenting() -> bool:
    return visitor().state.presented is not None


def chart(figure: Figure, key: str = "", on_pick: Callable[[str], None] | None = None) -> None:
    """Draw a figure. `on_pick` is given the `pick` column of a clicked mark."""
    clicks = _clicks(key, on_pick) if on_pick else {}
    spec = build_spec(figure.outline, presenting()) | {"datasets": figure.datasets}
    st.vega_lite_chart(spec=spec, width="stretch", alt=figure.description, **clicks)


def _clicks(name: str, on_pick: Callable[[str], None]) -> dict[str, Any]:
    """A chart reports only a new pick. Once the settings have moved on, it is made to forget."""
    picks = st.session_state.setdefault("picks", {})
    count, picked_in = picks.get(name, (0, None))
    if picked_in is not None and picked_in != visitor().state.values:
        picks[name] = (count := count + 1), None
    key = f"{name}_{count}"

    def picked() -> None:
        for row in st.session_state[key]["selection"].get("click") or []:
            on_pick(row["pick"])
        picks[name] = count, visitor().state.values

    return {"key": key, "on_select": picked}
