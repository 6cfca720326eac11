"""Putting things on the page: figures, and text that may hold a user's own words."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial

import pandas as pd
import streamlit as st

from gd.charts.figure import Figure
from gd.ui.widgets.tile import AROUND_THE_PLOT, next_key, tile
from gd.ui.widgets.visitor import visitor

_MARKUP = re.compile(r"[][\\`*_<>#$~|&]|^[-+=](?=\W|$)|(?<=\d)[.)](?= )")
# Addresses, :emoji: and arrows are picked out after escapes are undone; a joiner keeps them text.
_PICKED_OUT = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=[-<])(?=[->])", re.IGNORECASE)
# While it is set, it is shown how to draw each chart, and says what enlarging that chart does.
Enlarger = Callable[[Callable[..., None]], Callable[[], object]]
ENLARGER: ContextVar[Enlarger | None] = ContextVar("enlarger", default=None)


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


def zoom() -> float:
    """How much larger text and marks are drawn."""
    return 1.35 if presenting() else 1.0


def chart(figure: Figure, key: str = "", on_pick: Callable[[str], object] | None = None) -> None:
    """Draw a figure off the stage. `on_pick` is told a clicked mark's `pick`, or "x,y"."""
    key = key or next_key()
    height = (380 if figure.square else figure.height) + AROUND_THE_PLOT
    draw = partial(tile, figure, zoom=zoom(), on_pick=on_pick)
    draw(key, height=height, on_enlarge=(offer := ENLARGER.get()) and offer(draw))
