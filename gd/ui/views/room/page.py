"""The Lessons page for whoever has come: someone on her own, a room's teacher, or a student."""

from functools import partial
from pathlib import Path

import streamlit as st

from gd.lessons import Catalogue
from gd.ui.rooms.directory import ROOMS
from gd.ui.rooms.limits import Refused
from gd.ui.rooms.room import Room
from gd.ui.session.events import Complain
from gd.ui.views.lessons import place
from gd.ui.views.lessons.alone import alone
from gd.ui.views.lessons.overview import overview
from gd.ui.views.lessons.page import lessons_page, teach
from gd.ui.views.lessons.place import IN_THE_LINK, PAGE
from gd.ui.views.room import identity, student, teacher
from gd.ui.widgets import address, shell
from gd.ui.widgets.turn import turn
from gd.ui.widgets.visitor import visitor

STYLE = (Path(__file__).parent / "room.css").read_text(encoding="utf-8")


def lessons_or_room() -> None:
    with turn(PAGE):
        address.follow(PAGE, IN_THE_LINK)
        who = identity.known()
        if not who and (place.shown("room") or place.shown("opening")):
            with shell.bare(PAGE):
                st.caption("Finding the room…")
                identity.ask_the_browser()
        elif not (who and (room := _entered(who))):
            with shell.drawing(PAGE, IN_THE_LINK):
                lessons_page(_on_her_own)
        elif room.is_teacher(who):
            teacher.keep_in_step(room, who)
            with shell.drawing(PAGE, IN_THE_LINK):
                st.html(f"<style>{STYLE}</style>")
                lessons_page(partial(teacher.conduct, room, who), teacher.heading(room))
        else:
            with shell.bare(PAGE, STYLE):
                student.follow(room, who)


def lead_to_a_room() -> None:
    """The short address, /?room=CODE, is on Home. Back from the room stays there."""
    if (code := st.query_params.get("room")) and "page" not in st.session_state:
        st.switch_page(shell.PAGES[PAGE].script, query_params={"room": code})


def _entered(who: str) -> Room | None:
    code, is_opening = place.shown("room"), place.shown("opening")
    if not (code or is_opening):
        return None
    place.show(room=None, opening=None)
    try:
        room = ROOMS.open(who) if is_opening else ROOMS.find(code or "")
        room.attend(who, visitor().browser)
    except Refused as refusal:
        visitor().send(Complain(PAGE, (str(refusal),)))
        return None
    place.show(room=room.code)
    return room


def _on_her_own(offered: Catalogue, name: str | None) -> None:
    if name:
        teach(offered.lessons[name], alone(name, offered.lessons[name]))
    else:
        overview(offered, _door)


def _door() -> None:
    def enter(**how: str | None) -> None:
        place.open_lesson(None)
        place.show(**how)

    with st.popover("Room", icon=":material/groups:", help="Vote and compete as a class."):
        with st.form("join", border=False):
            st.text_input("Room code", key="room_code", help="It is on your teacher's screen.")
            st.form_submit_button(
                "Join",
                on_click=lambda: enter(room=st.session_state["room_code"].strip()[:20] or None),
                help="You need no name to vote.",
            )
        st.button(
            "Open a room",
            key="open_room",
            type="primary",
            on_click=partial(enter, opening="True"),
            help="For teachers: your class follows your lessons, and votes from their phones.",
        )
