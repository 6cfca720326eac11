"""The top of a lab page: its title, worked examples, ways to share, and what went wrong."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from gd.ui.session.events import Complain, Load, Present
from gd.ui.widgets import show
from gd.ui.widgets.data_controls import upload_questions
from gd.ui.widgets.lab import Lab, Panel
from gd.ui.widgets.parts import part_picker
from gd.ui.widgets.share import share
from gd.ui.widgets.shell import FIRST_PRESENTED, PAGES
from gd.ui.widgets.visitor import visitor

ALWAYS_IN_VIEW = ("part", "file", "digest", "reading")
AT_THE_END: dict[str, Any] = {"vertical_alignment": "center", "horizontal_alignment": "right"}


def room_for_header() -> Any:
    """The charts show sooner if they are sent before the header and the folded controls."""
    return st.container(key="header")


def header(lab: Panel, examples: Mapping[str, Mapping[str, Any]], with_parts: bool = False) -> None:
    """Call after the sidebar is drawn, so that the presenter can pick among its controls.

    The buttons for a page's parts take the place of its title, which is then only read aloud.
    """
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if with_parts:
            part_picker(lab)
        with st.container(horizontal=True, key="off_stage", gap="xsmall", **AT_THE_END):
            st.title(PAGES[lab.kind.page].title, anchor=False, width="stretch")
            if examples:
                _examples(lab, examples)
            with st.popover("Share", icon=":material/share:"):
                share(lab)
        with st.popover("Present", icon=":material/present_to_all:", key="present_menu"):
            _present(lab)
    if other := st.session_state.pop("open_page", None):
        st.switch_page(PAGES[other].script)
    with st.container():  # always there, so that a message does not rebuild the charts below it
        complaints(lab.kind.page)
        _refusals(lab)
        if "dataset" in lab.kind.declared():
            upload_questions(lab)
    if not show.presenting():
        with st.sidebar:
            _what_is_set(lab)


def _examples(lab: Panel, examples: Mapping[str, Mapping[str, Any]]) -> None:
    # A new key closes the menu.
    menu = st.popover("Examples", icon=":material/auto_stories:", key=f"examples_{lab.page.loads}")
    for label, values in examples.items():
        menu.button(
            label,
            type="tertiary",
            on_click=lab.visitor.send,
            args=[Load(lab.kind.page, values, example=label)],
            help="Load these settings.",
        )


def complaints(page: str) -> None:
    """What a link or a file held that could not be used."""
    if said := visitor().state.page(page).complaints:
        for complaint in said:
            st.warning(show.plain(complaint), icon=":material/link_off:")
        st.button(
            "Dismiss",
            type="tertiary",
            on_click=visitor().send,
            args=[Complain(page, ())],
            help="Hide these messages.",
        )


def _refusals(lab: Panel) -> None:
    """Each also stands at its control, which may be folded away."""
    if not lab.refusals:
        return
    reasons = " ".join(
        reason.partition("\n")[0].rstrip(".") + "." for reason in lab.refusals.values()
    )
    old = " The greyed results are from before." * isinstance(lab, Lab)
    with st.container(key="refusal", horizontal=True, vertical_alignment="center"):
        st.warning(f"**Not run.** {show.plain(reasons)}{old}", icon=":material/block:")
        st.button(
            "Undo",
            on_click=lab.visitor.take_back,
            args=[lab.kind.page],
            help="Go back to the settings of the last run that could be made.",
        )


def _what_is_set(lab: Panel) -> None:
    """Whatever is set stays until it is changed, so it must be easy to see and to let go."""
    declared = lab.kind.declared()
    if not (keys := [key for key in lab.set_values() if key not in ALWAYS_IN_VIEW]):
        return
    with (
        st.expander("What you have set", key="fold set"),
        st.container(horizontal=True, gap="xxsmall"),
    ):
        for key in keys:
            st.button(
                declared[key].label,
                key=f"release_{key}",
                icon=":material/close:",
                on_click=lab.choose,
                kwargs={key: None},
                help="Make this automatic again.",
            )
        st.button(
            "Start afresh",
            type="tertiary",
            on_click=lab.choose,
            kwargs=dict.fromkeys(keys),
            help="Make everything on this page automatic again.",
        )


def present_switch(label: str, help: str) -> None:
    """Its key follows its value, as a closed popover's widgets cannot be sent one."""
    is_on = show.presenting()
    event = Present(None if is_on else FIRST_PRESENTED)
    st.toggle(label, is_on, f"presenter_{is_on}", help, visitor().send, [event])


def _present(lab: Panel) -> None:
    present_switch(
        "Presenter view",
        "Larger text and marks for a projector, and only the controls that you pick.",
    )
    if (presented := lab.visitor.state.presented) is None:
        return
    declared = lab.kind.declared()
    keys = [key for key in declared if key in lab.offered]
    others = tuple(key for key in presented if key not in keys)
    name = f"presented {keys}"
    st.multiselect(
        "Controls to show",
        keys,
        [key for key in presented if key in keys],
        lambda key: declared[key].label,
        name,
        "The rest are hidden.",
        lambda: lab.visitor.send(Present((*others, *st.session_state[name]))),
        width=360,
    )
