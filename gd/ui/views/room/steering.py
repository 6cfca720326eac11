"""The teacher's buttons that a vote and a challenge share."""

from typing import Literal

import streamlit as st

from gd.ui.rooms.room import Phase, Room
from gd.ui.views.room import invitation


def step(
    room: Room,
    who: str,
    label: str,
    phase: Phase,
    help: str,
    look: Literal["primary", "secondary"] = "primary",
) -> None:
    st.button(label, f"to_{phase}", help, room.set_phase, (who, phase), type=look)


def way_back(room: Room, who: str) -> None:
    """The code stays in sight for latecomers."""
    st.button(
        f"Room {room.code}",
        "to_lobby",
        f"{invitation.joined(room)}. Go to the QR code, challenges and results. Votes are kept.",
        room.move,
        (who, None),
        icon=":material/qr_code_2:",
        type="tertiary",
    )
