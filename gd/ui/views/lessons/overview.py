"""All the lessons in their tracks, with a tick on those that are done."""

from collections.abc import Callable

import streamlit as st

from gd.lessons import Catalogue, Course
from gd.ui.views.lessons import place
from gd.ui.widgets import show


def overview(catalogue: Catalogue, also: Callable[[], None] = lambda: None) -> None:
    """`also` draws at the end of the first line."""
    done = set(place.done()) & catalogue.lessons.keys()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("A lesson takes a few minutes: predict, watch the run, then read why.")
        if done:
            st.caption(f"{len(done)} of {len(catalogue.lessons)} done", width="content")
            help = "Clear the ticks and your predictions."
            st.button("Start afresh", type="tertiary", on_click=place.start_afresh, help=help)
        also()
    for mistake in catalogue.own.mistakes.values():
        show.problem(mistake)
    for course, key in (catalogue.own, "own"), (catalogue.built_in, "built_in"):
        if course.lessons:
            _tracks(course, key, done)


def _tracks(course: Course, key: str, done: set[str]) -> None:
    tracks: dict[str, list[str]] = {}
    for name, lesson in course.lessons.items():
        tracks.setdefault(lesson.track or "This course", []).append(name)
    with st.container(key=f"tracks_{key}"):
        for track, names in tracks.items():
            with st.container(border=True, gap=None, height="stretch"):
                st.subheader(track, anchor=False)
                for name in names:
                    heading = course.lessons[name].heading.replace(". ", "\\. ", 1)
                    mark = "check_circle" if name in done else "radio_button_unchecked"
                    st.button(
                        heading + " :green[done]" * (name in done),
                        key=f"open_{name}",
                        icon=f":material/{mark}:",
                        type="tertiary",
                        on_click=place.open_lesson,
                        args=[name],
                    )
