"""The top of a board."""

import pandas as pd
import streamlit as st

from gd.ui.rooms.room import Board
from gd.ui.widgets import show

SHOWN = 8


def standings(board: Board, with_settings: bool = False) -> None:
    rows = [
        {"Place": str(place), "Nickname": entry.nickname, "Score": entry.score.in_words}
        | ({"Settings": board.challenge.settings_of(entry.attempt)[:200]} if with_settings else {})
        for place, entry in enumerate(board.ranked()[:SHOWN], 1)
    ]
    with st.container(key="standings"):
        if rows:
            show.table(pd.DataFrame(rows))
        else:
            st.caption("No entries yet.")
