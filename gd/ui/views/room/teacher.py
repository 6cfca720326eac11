"""The teacher's screen, which the class sees on the projector."""

from functools import partial

import streamlit as st

from gd.experiments.exports import to_csv
from gd.lessons import Catalogue, Lesson, catalogue
from gd.ui.rooms import records
from gd.ui.rooms.directory import ROOMS
from gd.ui.rooms.limits import IDLE_HOURS
from gd.ui.rooms.room import Board, Poll, Room
from gd.ui.views.lessons import place
from gd.ui.views.lessons.overview import overview
from gd.ui.views.lessons.page import teach
from gd.ui.views.lessons.pieces import Progress
from gd.ui.views.room import contest, invitation, steering
from gd.ui.views.room.student import leave
from gd.ui.widgets import show


def keep_in_step(room: Room, who: str) -> None:
    """If she has moved, the room follows. Otherwise, as after a reload, she follows the room."""
    lessons, asked = catalogue().lessons, place.shown("lesson")
    code, last = st.session_state.get("room_step", (None, None))
    if code == room.code and asked != last:
        name = asked if asked in lessons else None
        room.move(who, name, lessons[name].guesses if name else ())
    name = room.now.lesson if isinstance(room.now, Poll) and room.now.lesson in lessons else None
    if name != asked:
        place.open_lesson(name)
    st.session_state["room_step"] = room.code, name


def heading(room: Room) -> str:
    return "Challenge" if isinstance(room.now, Board) else "Your room"


def conduct(room: Room, who: str, offered: Catalogue, name: str | None) -> None:
    if isinstance(now := room.now, Board):
        contest.run(room, who, now)
    elif now and name:
        teach(offered.lessons[name], _progress(room, who, now, offered.lessons[name]))
    else:
        _lobby(room, who)
        overview(offered)


def _progress(room: Room, who: str, poll: Poll, lesson: Lesson) -> Progress:
    is_out = poll.phase == "revealed" or not lesson.question
    if is_out:
        place.mark_done(poll.lesson)

    def ask() -> None:
        if poll.guesses and poll.phase == "open":
            st.markdown("\n".join(f"- {guess}" for guess in poll.guesses))
            with st.container(key="live_count"):
                st.markdown(f"**{len(poll.votes)}** of {len(room.members)} voted")
        elif poll.guesses:
            _bars(poll, lesson.right if is_out else None)
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            if poll.guesses and poll.phase == "open":
                steering.step(room, who, "Close the vote", "closed", "Show the bars.")
            elif not is_out:
                steering.step(room, who, "Reveal", "revealed", "Play the run, and answer.")
            if poll.guesses and poll.phase == "closed":
                steering.step(room, who, "Reopen", "open", "Let them vote again.", "secondary")
            steering.way_back(room, who)

    return Progress(ask, plays=is_out, revealed=is_out, waiting="The run plays when you reveal it")


def _bars(poll: Poll, right: int | None) -> None:
    """The right choice is ticked once the run has got to the answer."""
    tally = poll.tally()
    total = sum(tally.values()) or 1
    styles = [
        f".st-key-tally li:nth-child({row}) {{ --share: {votes / total:.0%} }}"
        for row, votes in enumerate(tally.values(), 1)
    ]
    if right is not None:
        bar = f".st-key-beside:has([data-reached]) .st-key-tally li:nth-child({right + 1})"
        styles.append(f'{bar}::before {{ content: "✓ "; font-weight: 700 }}')
    st.html(f"<style>{''.join(styles)}</style>")
    with st.container(key="tally"):
        rows = (f"- **{n} vote{'s' * (n != 1)}** {guess}" for guess, n in tally.items())
        st.markdown("\n".join(rows))


def _lobby(room: Room, who: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="lobby"):
        invitation.qr_code(room, 380 if show.presenting() else 260)
        with st.container():
            st.markdown(f"## Room {room.code}", anchors=False)
            invitation.short_address(room)
            st.markdown(f"**{invitation.joined(room)}** here. Pick a lesson, and they follow.")
            with st.container(horizontal=True, gap="xsmall"):
                contest.offer(room, who)
                _keep_and_end(room, who)
    contest.set_up(room, who)


def _keep_and_end(room: Room, who: str) -> None:
    def end() -> None:
        ROOMS.end(who, room)
        leave()

    with st.popover("Results", help="Download the tallies and the board, or end the room."):
        st.caption(
            "The room lives in the server's memory. It is lost when the server restarts, or "
            f"{IDLE_HOURS} hours after you leave, so download what you want to keep."
        )
        for name, table in ("tallies", records.tallies), ("board", records.boards):
            st.download_button(
                f"Download the {name}",
                partial(lambda table: to_csv(table(room)), table),
                f"room-{room.code}-{name}.csv",
                "text/csv",
                on_click="ignore",
                help="As CSV, for a spreadsheet.",
            )
        is_sure = st.checkbox("I have all that I want to keep", help="Ending cannot be undone.")
        help = "Its votes and boards are deleted."
        st.button("End the room", on_click=end, disabled=not is_sure, help=help)
