"""A box that takes a file and hands it on."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st


def file_box(label: str, name: str, take: Callable[[str, bytes], object], **options: Any) -> None:
    """It is empty again once `take` has had the file, and so never shows one that is gone."""
    keys = st.session_state.setdefault("file boxes", {})
    key = keys.setdefault(name, f"{name}_{secrets.token_hex(4)}")

    def arrived() -> None:
        if file := st.session_state[key]:
            del keys[name]
            take(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=arrived, **options)
