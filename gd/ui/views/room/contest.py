"""The teacher's side of a challenge: setting it, its board, and the race of the best."""

from functools import lru_cache

import streamlit as st

from gd.lessons import Lesson
from gd.lessons.reading import experiment_in
from gd.ui.rooms.challenge import READY, Challenge, Ready, may_be_free
from gd.ui.rooms.room import Board, BoardEntry, Room
from gd.ui.session.visitor import in_words
from gd.ui.views.lessons import place
from gd.ui.views.lessons.page import teach
from gd.ui.views.lessons.pieces import Progress
from gd.ui.views.room import invitation, steering
from gd.ui.views.room.standings import standings
from gd.ui.widgets import show

OWN = "A link of your own"
RACED = 5
PAGES_TO_COMPETE_ON = ("Optimizers", "Regression", "Neural_network")


def offer(room: Room, who: str) -> None:
    flipped = {"setting": None if place.shown("setting") else "True"}
    help = "Fix a problem, and let the class compete on it."
    st.button("Set a challenge", help=help, on_click=place.show, kwargs=flipped)
    if room.boards:
        help, last = "Return to the last challenge.", (who, room.boards[-1])
        st.button("Back to the board", help=help, on_click=room.return_to, args=last)


def set_up(room: Room, who: str) -> None:
    with st.container(border=bool(place.shown("setting"))):
        if place.shown("setting"):
            try:
                _choices(room, who)
            except ValueError as error:
                show.problem(error)


def _choices(room: Room, who: str) -> None:
    title = st.radio("Problem", [*READY, OWN], horizontal=True, help="What all must solve.")
    ready = READY.get(title)
    if ready is None:
        help = "From Share, on the Optimizers, Regression or Neural network page."
        if not (link := st.text_input("Link", help=help).strip()):
            return
        title, ready = "Challenge", Ready(link, 1000, ("optimizer", "lr"))
    problem = experiment_in(ready.link, PAGES_TO_COMPETE_ON)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        help = "On data, it is rounded down to whole epochs."
        steps = st.number_input("Budget of steps", value=ready.steps, help=help, width=170)
        free = st.multiselect(
            "Free controls",
            keys := may_be_free(problem),
            [key for key in ready.free if key in keys],
            lambda key: problem.declared()[key].label,
            help="Students can change these, and nothing else.",
        )
        is_started = st.button("Start", type="primary", help="The students' pages follow.")
    if is_started:
        try:
            room.start(who, Challenge.of(title, problem, steps, free))
        except ValueError as error:
            show.problem(in_words(type(problem), error))
        else:
            place.show(setting=None)
            st.rerun()


def run(room: Room, who: str, board: Board) -> None:
    ranked = board.ranked()

    def beside() -> None:
        standings(board)
        _buttons(room, who, board, ranked)

    if board.phase == "revealed" and ranked:
        race = _race(tuple(ranked[:RACED]), board.challenge.is_a_race)
        teach(race, Progress(beside, plays=True))
        return
    with st.container(horizontal=True, key="contest"):
        with st.container():
            st.markdown(f"### {show.plain(board.challenge.title)}", anchors=False)
            st.markdown(f"{board.challenge.aim} **{len(ranked)}** of {len(room.members)} entered.")
            _buttons(room, who, board, ranked)
            standings(board, with_settings=board.phase != "open")
        with st.container(width=280):
            invitation.qr_code(room, 280)
            invitation.short_address(room)


def _buttons(room: Room, who: str, board: Board, ranked: list[BoardEntry]) -> None:
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        if board.phase == "open":
            steering.step(room, who, "Close entries", "closed", "Show everyone's settings.")
        elif board.phase == "closed" and ranked:
            steering.step(room, who, "Race the best", "revealed", f"Play the top {RACED}.")
        if board.phase != "open":
            steering.step(room, who, "Reopen", "open", "Take more entries.", "secondary")
        with st.popover("Remove", disabled=not ranked, help="Take an entry off the board."):
            names = {entry.number: entry.nickname for entry in ranked}
            key = f"unwanted_{room.boards.index(board)}"
            number = st.selectbox("Entry", names, None, names.__getitem__, key, "By its nickname.")
            st.button(
                "Remove it",
                help="Its student is told, and may enter again under another nickname.",
                on_click=room.remove,
                args=(who, board, number),
                disabled=number is None,
            )
        steering.way_back(room, who)


@lru_cache(8)
def _race(top: tuple[BoardEntry, ...], is_on_a_surface: bool) -> Lesson:
    """A lesson made on the spot. Nicknames reach only its legends, which are text."""
    return Lesson(
        key="race",
        title="The best entries",
        question="",
        guesses=(),
        right=None,
        experiments={f"{i}. {entry.nickname}": entry.attempt for i, entry in enumerate(top, 1)},
        answer=lambda *_: "",
        names=tuple(f"entry{entry.number}" for entry in top),
        pictures=("paths", "curves") if is_on_a_surface else ("curves",),
        plot="loss" if is_on_a_surface else "validation",
    )
