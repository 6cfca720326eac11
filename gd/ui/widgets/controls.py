"""Widgets made from an experiment's own declarations, so each has its label, range and help."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from gd.kinds import Choice, Flag, Number, Several
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab


def widget(
    draw: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    on_change: Callable[[Any], object],
    **options: Any,
) -> None:
    """A widget that shows `value` and reports a change. It holds no state of its own."""
    st.session_state[key] = value
    draw(label, key=key, on_change=lambda: on_change(st.session_state[key]), **options)


def named_by(labels: Mapping[str, str]) -> Callable[[str], str]:
    return lambda key: labels.get(key, key)


def offered(key: str) -> bool:
    """A presenter sees only the controls that they picked."""
    st.session_state.setdefault("controls", set()).add(key)
    return not show.presenting() or key in st.session_state["presented"]


@contextmanager
def fold(title: str, expanded: bool = False) -> Iterator[None]:
    with st.container() if show.presenting() else st.expander(title, expanded):
        yield


def number_options(allowed: Number) -> dict[str, Any]:
    """Ranges are left to the experiment, whose refusal says what is allowed."""
    return {"step": 1} if allowed.whole else {"format": "%g", "step": 0.01}


def control(
    lab: Lab,
    key: str,
    among: Mapping[str, str] | Iterable[str] | None = None,
    slider: tuple[Any, Any, Any] | None = None,
    **options: Any,
) -> None:
    """The control for one setting. `among` narrows its choices; `slider` is (low, high, step)."""
    if not offered(key):
        return
    _, kind, label, help = lab.kind.declared()[key][:4]
    value = lab.value(key)
    item = kind.item if isinstance(kind, Several) else kind
    draw: Callable[..., Any]
    if among is not None or isinstance(item, Choice):
        names = item.labels if isinstance(item, Choice) else {}
        names = (
            among
            if isinstance(among, Mapping)
            else {k: names.get(k, k) for k in (names if among is None else among)}
        )
        options |= {"options": list(names), "format_func": named_by(names)}
        if isinstance(kind, Several):
            draw, value = st.multiselect, [chosen for chosen in value if chosen in names]
        else:
            draw, value = st.selectbox, value if value in names else None
    elif isinstance(kind, Flag):
        draw = st.toggle
    elif isinstance(kind, Number) and slider:
        low, high, step = slider
        draw = st.slider
        options |= {"min_value": min(low, value), "max_value": max(high, value), "step": step}
    elif isinstance(kind, Number):
        draw, options = st.number_input, number_options(kind) | options
    else:
        draw = st.text_input
        value = value if isinstance(value, str) else ", ".join(f"{number:.10g}" for number in value)
    widget(
        draw, label, key, value, lambda new: lab.choices.choose(**{key: new}), help=help, **options
    )


def view_toggle(label: str, key: str, default: bool, help: str) -> bool:
    """A switch for how a run is shown. It is no part of the experiment."""
    return st.toggle(label, default, key=key, help=help, persist_state="session")
