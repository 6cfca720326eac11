"""Putting things on the page: figures, and text that may hold a user's own words."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from gd.charts.figure import Figure
from gd.charts.spec import build_spec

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
    return st.session_state.get("presented") is not None


def chart(figure: Figure, key: str = "", on_pick: Callable[[str], None] | None = None) -> None:
    """Draw a figure. `on_pick` is given the `pick` column of a clicked mark."""

    def picked() -> None:
        for row in st.session_state[key]["selection"].get("click") or []:
            if on_pick:
                on_pick(row["pick"])

    clicks: dict[str, Any] = {"key": key, "on_select": picked} if on_pick else {}
    spec = build_spec(figure.outline, presenting()) | {"datasets": figure.datasets}
    st.vega_lite_chart(spec=spec, width="stretch", alt=figure.description, **clicks)
