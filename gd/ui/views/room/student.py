"""A student's phone. A whole class is redrawn at once, so it has no pictures until she asks."""

from contextlib import suppress

import streamlit as st

from gd.lessons import Lesson, LessonError, catalogue
from gd.ui.rooms.limits import Refused
from gd.ui.rooms.room import Board, Poll, Room
from gd.ui.session.events import Complain
from gd.ui.views.lessons import page, pieces, place
from gd.ui.views.lessons.scene import shown_lesson
from gd.ui.views.room.entering import compete
from gd.ui.widgets import address, tile
from gd.ui.widgets.visitor import visitor


def follow(room: Room, who: str) -> None:
    address.write(place.PAGE, {"room": room.code})
    now = room.now
    if isinstance(now, Board):
        compete(room, who, now)
    elif now and (lesson := catalogue().lessons.get(now.lesson)):
        _lesson(room, who, now, lesson)
    else:
        st.markdown(f"#### You are in room {room.code}\nThis page follows your teacher.")
    st.button(
        f"Leave room {room.code}",
        key="leave_room",
        type="tertiary",
        on_click=leave,
        help="Your votes and entries stay. The code brings you back.",
    )


def leave() -> None:
    visitor().send(Complain(place.PAGE, ()))
    place.show(room=None, lesson=None, view=None)


def _lesson(room: Room, who: str, poll: Poll, lesson: Lesson) -> None:
    def vote(guess: str) -> None:
        try:
            room.vote(who, poll.lesson, guess)
        except Refused as refusal:
            st.toast(str(refusal))

    guess, phase = poll.votes.get(who), poll.phase
    is_out = phase == "revealed" or not lesson.question
    if is_out:
        place.mark_done(poll.lesson)
    if is_out and place.shown("watching") == poll.lesson:
        st.html(f"<style>{tile.STYLE}{page.STYLE}</style>")
        tile.load_player()
        st.markdown(f"#### {lesson.heading}")
        page.teach(lesson, pieces.Progress(lambda: None, guess, plays=True, revealed=True))
        return
    st.markdown(f"#### {lesson.heading}\n\n{lesson.question}")
    if is_out:
        if guess:
            st.caption(f"You predicted: {guess}")
        with suppress(LessonError):  # the teacher's page reports it
            pieces.answer(lesson, shown_lesson(lesson), guess)
        help = "Play it on this screen."
        st.button("Watch the run", on_click=place.show, kwargs={"watching": poll.lesson}, help=help)
    elif not lesson.guesses:
        st.caption("Think it over. Your teacher will show the run.")
    else:
        pieces.prediction(lesson, guess, vote, disabled=phase != "open")
        counted = "Your vote is in. You can change it until the vote closes."
        unvoted = "Pick one. Nobody sees who voted for what."
        st.caption("The vote has closed." if phase != "open" else counted if guess else unvoted)
