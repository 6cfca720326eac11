"""Widgets made from an experiment's own declarations, so each has its label, range and help."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from gd.kinds import Choice, Flag, Number, Several
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.lab import Panel


def named_by(labels: Mapping[str, str]) -> Callable[[str], str]:
    return lambda key: labels.get(key, key)


def offered(lab: Panel, key: str) -> bool:
    """A setting with no effect has no control, and a presenter sees only those she picked."""
    if not lab.matters(key):
        return False
    lab.offered.append(key)
    presented = lab.visitor.state.presented
    return presented is None or key in presented


def remark(lab: Panel, key: str) -> None:
    """Call under a setting's control: it says there why its value is refused, or waits."""
    if key in lab.refusals:
        show.problem(lab.refusals[key])
    elif key in lab.waiting:
        reason = lab.waiting[key].partition("\n")[0]
        st.caption(show.plain(f"What you set is kept for when it fits. {reason}"))


@contextmanager
def fold(title: str, expanded: bool = False) -> Iterator[None]:
    """Its key keeps it open when the controls above it come and go."""
    with st.container() if show.presenting() else st.expander(title, expanded, key=f"fold {title}"):
        yield


def lazy_fold(title: str, key: str, icon: str, view: Callable[[], None]) -> None:
    """It is computed only while it is open."""
    with st.expander(
        title, key=f"fold {key}", icon=f":material/{icon}:", on_change="rerun"
    ) as place:
        if place.open:
            view()


def number_options(allowed: Number) -> dict[str, Any]:
    """Ranges are left to the experiment, whose refusal says what is allowed."""
    return {"step": 1} if allowed.whole else {"format": "%g", "step": 0.01}


def typed_number(
    label: str, key: str, value: Any, on_change: Callable[[str | None], object], **options: Any
) -> None:
    """A box for a number that spans decades, where a fixed step up or down makes no sense."""

    def changed(text: str) -> None:
        st.session_state[f"typed {key}"] = text
        on_change(text.strip() or None)

    widget(st.text_input, label, key, _as_typed(key, value), changed, **options)


def _as_typed(key: str, value: Any) -> str:
    """Numbers as text: in the visitor's own spelling, if that is what they were read from."""
    if isinstance(value, str):
        return value
    numbers = value if isinstance(value, tuple) else () if value is None else (value,)
    typed = st.session_state.get(f"typed {key}", "")
    try:
        if typed and Several(Number(), len(numbers)).parse(typed) == numbers:
            return typed
    except ValueError:
        pass
    return ", ".join(f"{number:.10g}" for number in numbers)


def control(
    lab: Panel,
    key: str,
    among: Mapping[Any, str] | Iterable[str] | None = None,
    slider: tuple[Any, Any, Any] | None = None,
    **options: Any,
) -> None:
    """The control for one setting. `among` narrows its choices; `slider` is (low, high, step)."""
    if not offered(lab, key):
        return
    declared, value = lab.kind.declared()[key], lab.value(key)
    kind, label, options = declared.kind, declared.label, {"help": declared.help} | options
    item = kind.item if isinstance(kind, Several) else kind

    def choose(new: Any) -> None:
        lab.choose(**{key: new})

    if among is not None or isinstance(item, Choice):
        names = item.labels if isinstance(item, Choice) else {}
        if not isinstance(among, Mapping):
            among = {k: names.get(k, k) for k in (names if among is None else among)}
        options |= {"options": list(among), "format_func": named_by(among)}
        if isinstance(kind, Several):
            chosen = [each for each in value or () if each in among]
            widget(st.multiselect, label, key, chosen, choose, **options)
        else:
            widget(st.selectbox, label, key, value if value in among else None, choose, **options)
    elif isinstance(kind, Flag):
        widget(st.toggle, label, key, value, choose, **options)
    elif isinstance(kind, Number) and slider and value is not None:
        low, high, step = slider
        options |= {"min_value": min(low, value), "max_value": max(high, value), "step": step}
        widget(st.slider, label, key, value, choose, **options)
    elif isinstance(kind, Number) and (kind.whole or "step" in options or _spans_little(kind)):
        widget(st.number_input, label, key, value, choose, **number_options(kind) | options)
    elif isinstance(item, Number):
        # An empty list of layers is a choice. Any other empty box is automatic.
        empty = () if isinstance(kind, Several) and item.whole else None
        typed_number(label, key, value, lambda text: choose(text or empty), **options)
    else:
        widget(st.text_input, label, key, value or "", choose, **options)
    remark(lab, key)


def _spans_little(allowed: Number) -> bool:
    return math.isfinite(allowed.high) and not 0 < allowed.low < 1e-3


def view_toggle(lab: Panel, label: str, key: str, default: bool, help: str) -> bool:
    """A switch for how a run is shown. It is no part of the experiment."""
    is_on = lab.view(key, str(default)) == "True"
    widget(st.toggle, label, key, is_on, lambda on: lab.show(**{key: str(on)}), help=help)
    return is_on
