"""How students get in: a QR code, a short address and the room's code."""

from functools import lru_cache
from urllib.parse import urlsplit

import segno
import streamlit as st

from gd.ui.rooms.limits import MOST_ROOMS
from gd.ui.rooms.room import Room
from gd.ui.server.addresses import THIS_MACHINE
from gd.ui.views.lessons.place import PAGE
from gd.ui.widgets import address, show


def link(room: Room) -> str:
    return address.link_to(PAGE, {"room": room.code})


def qr_code(room: Room, width: int) -> None:
    st.image(_drawn(link(room)), width=width, alt=f"A QR code that opens room {room.code}")


def short_address(room: Room) -> None:
    short = link(room).replace(f"{PAGE}?", "?").removeprefix("http://")
    with st.container(key="short_address"):
        st.text(short)
    if urlsplit(link(room)).hostname in THIS_MACHINE:
        show.problem(
            "Phones cannot reach this address: it works on this machine only. Join the class's "
            "network, start the app with “gd-lab --classroom”, and open a room there."
        )


def joined(room: Room) -> str:
    return f"{len(room.members)} student{'s' * (len(room.members) != 1)}"


@lru_cache(MOST_ROOMS)
def _drawn(url: str) -> str:
    return segno.make_qr(url).svg_data_uri(scale=8, border=4, light="white")
