"""Widgets that show a value and report a change. They hold no state of their own."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gd.ui.widgets.visitor import visitor

RECEIPT = "receipt"
SHAPING = ("options", "min_value", "max_value", "step")  # another of these makes another widget


def widget(
    draw: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    on_change: Callable[[Any], object],
    **options: Any,
) -> None:
    """`on_change` hears of the visitor's own changes, and never of a late echo."""
    echoes, among = visitor().echoes, options.get("options")

    def reported() -> None:
        new = st.session_state[key]
        picked = [] if new is None else new if isinstance(new, list) else [new]
        is_on_offer = among is None or all(each in among for each in picked)
        if is_on_offer and echoes.is_change(key, new, _received()):
            on_change(new)

    shapes = st.session_state.setdefault("shapes", {})
    shape = st.session_state["page"], draw.__name__, [options.get(name) for name in SHAPING]
    is_new, shapes[key] = key not in st.session_state or shapes.get(key) != shape, shape
    if echoes.must_send(key, value, _received(), is_new) or st.session_state[key] != value:
        st.session_state[key] = value
    draw(label, key=key, on_change=reported, **_default(draw.__name__, value, options) | options)


def _default(kind: str, value: Any, options: dict[str, Any]) -> dict[str, Any]:
    """A browser builds folded widgets late. One that has missed its value starts from this."""
    if "options" in options:
        among = list(options["options"])
        if kind in ("selectbox", "radio"):
            return {"index": among.index(value) if value in among else None}
        picked = value if isinstance(value, list) else [value]
        return {"default": [each for each in picked if each in among] or None}
    is_decimal = value is not None and isinstance(options.get("step"), float)
    return {"value": float(value) if is_decimal else value}


def _received() -> int:
    return st.session_state.get(RECEIPT, 0)


def close_drawing() -> None:
    """Call after a page's last widget. The browser's next message says that it has had them all."""
    echoes = visitor().echoes
    st.session_state[RECEIPT] = echoes.drawing
    echoes.drawing += 1
    st.slider("Receipt", 0, 10**9, key=RECEIPT, help="Hidden: it numbers the page's drawings.")
