"""A box that takes a file and hands it on, the name of one in use, and questions about it."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gd.tables import AmbiguousTable
from gd.ui.widgets import show


def file_box(label: str, name: str, take: Callable[[str, bytes], object], **options: Any) -> None:
    """It is empty again once `take` has had the file, and so never shows one that is gone."""
    keys = st.session_state.setdefault("file boxes", {})
    key = keys.setdefault(name, f"{name}_{secrets.token_hex(4)}")

    def arrived() -> None:
        if file := st.session_state[key]:
            del keys[name]
            if context := get_script_run_ctx():  # or Streamlit would keep its own copy
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            take(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=arrived, **options)


def file_name(name: str, action: str, remove: Callable[[], None], help: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(name)
        st.button(
            action,
            key=f"remove {help}",
            on_click=remove,
            help=help,
            icon=":material/close:",
            type="tertiary",
        )


def questions(doubt: AmbiguousTable, settle: Callable[[dict[str, Any]], None]) -> None:
    """`settle` is told the option that the visitor chooses."""
    st.warning(show.plain(doubt.problem), icon=":material/help:")
    with st.container(horizontal=True):
        for label, value in doubt.choices.items():
            answer = {doubt.option: value}
            st.button(
                show.plain(label), on_click=settle, args=[answer], help="Read the file this way."
            )
