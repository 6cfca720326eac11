"""Who a visitor is to a room: the secret that her browser keeps."""

import re
from pathlib import Path

import streamlit as st

from gd.ui.widgets.visitor import visitor

SCRIPT = (Path(__file__).parent / "identity.js").read_text(encoding="utf-8")


def known() -> str | None:
    return st.session_state.get("room_secret")


def ask_the_browser() -> None:
    """Its answer draws the page again."""

    def told() -> None:
        secret = st.session_state["room_identity"].get("secret")
        if isinstance(secret, str) and re.fullmatch("[0-9a-f]{32}", secret):
            st.session_state["room_secret"] = secret

    st.components.v2.component("room_identity", js=SCRIPT)(
        key="room_identity", data=visitor().echoes.drawing, on_secret_change=told
    )
