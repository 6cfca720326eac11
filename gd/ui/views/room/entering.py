"""A student's side of a challenge: the free settings, and what they scored."""

from typing import Any

import streamlit as st

from gd.kinds import Choice
from gd.optimizers import OPTIMIZERS
from gd.ui.rooms.challenge import Challenge
from gd.ui.rooms.room import Board, Room
from gd.ui.session.visitor import in_words
from gd.ui.views.room.standings import standings
from gd.ui.widgets import show


def compete(room: Room, who: str, board: Board) -> None:
    challenge = board.challenge
    st.markdown(f"#### {show.plain(challenge.title)}\n\n{challenge.aim}")
    if board.phase == "open":
        _form(room, who, board)
    else:
        st.caption("The challenge has closed.")
        standings(board)
    ranked = board.ranked()
    if (best := board.entries.get(who)) in ranked:
        place = f"place {ranked.index(best) + 1} of {len(ranked)}"
        st.markdown(f"Your best: **{best.score.in_words}**, in {place}.")
        if board.phase == "open":
            st.caption("Others may have passed you since. The projector has the latest places.")
    elif who in board.removed_from:
        st.warning("Your teacher has removed your entry. Enter again under another nickname.")


def _form(room: Room, who: str, board: Board) -> None:
    """What she types outlasts a pause in the challenge. After a reload it is her best entry."""
    challenge, best = board.challenge, board.entries.get(who)
    prefix = f"entry_{room.code}_{room.boards.index(board)}"
    start, name = (best.attempt, best.nickname) if best else (challenge.problem, "")
    optimizer = st.selectbox(
        "Optimizer",
        challenge.optimizers,
        challenge.optimizers.index(start.optimizer),
        lambda key: OPTIMIZERS[key].label,
        disabled=len(challenge.optimizers) == 1,
        **_kept(f"{prefix}_optimizer", challenge.problem.declared()["optimizer"].help),
    )
    with st.container(horizontal=True, key="entry_fields"):
        values = _fields(challenge, start, optimizer, prefix)
        help = "The class sees it on the board."
        nickname = st.text_input("Nickname", name, live=True, **_kept("nickname", help))
    is_sent = st.button("Submit", type="primary", help="Your best one counts.")
    if is_sent:
        try:
            with st.spinner("Running your entry"):
                st.session_state[f"{prefix}_score"] = room.submit(who, board, nickname, values)
        except ValueError as error:
            show.problem(in_words(type(challenge.problem), error))
            return
    if score := st.session_state.get(f"{prefix}_score"):
        st.info(f"Your last try: {score.in_words}")


def _fields(challenge: Challenge, start: Any, optimizer: str, prefix: str) -> dict[str, Any]:
    values: dict[str, Any] = {"optimizer": optimizer}
    for key in challenge.free:
        declared, value = challenge.problem.declared()[key], getattr(start, key)
        label, kind = declared.label, declared.kind
        options = _kept(f"{prefix}_{key}", declared.help)
        if key == "tuning":
            own = dict(value) if optimizer == start.optimizer else {}
            values[key] = _knobs(optimizer, own, prefix)
        elif key == "optimizer" or (key == "rule" and optimizer != "rule"):
            continue
        elif key == "rule":
            values[key] = st.text_area(label, value, **options)
        elif isinstance(kind, Choice):
            keys = list(kind.labels)
            named = kind.labels.__getitem__
            values[key] = st.selectbox(label, keys, keys.index(value), named, **options)
        else:
            values[key] = st.text_input(label, kind.text(value), live=True, **options)
    return values


def _knobs(optimizer: str, own: dict[str, float], prefix: str) -> dict[str, str]:
    usual = OPTIMIZERS[optimizer].optimizer
    return {
        name: st.text_input(
            usual.knobs[name].label,
            f"{own.get(name, value):.12g}",
            live=True,
            **_kept(f"{prefix}_{optimizer}_{name}", usual.knobs[name].help),
        )
        for name, value in usual.settings().items()
    }


def _kept(key: str, help: str) -> dict[str, Any]:
    return {"key": key, "help": help, "persist_state": "session"}
