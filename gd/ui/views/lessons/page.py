"""The Lessons page: the overview, or the lesson that the link names."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from gd.lessons import Catalogue, Lesson, LessonError, catalogue
from gd.lessons.course import MOST_LESSONS
from gd.ui.session.events import Complain
from gd.ui.views.lessons import pieces, place
from gd.ui.views.lessons.place import IN_THE_LINK, PAGE
from gd.ui.views.lessons.scene import shown_lesson
from gd.ui.widgets import address, show
from gd.ui.widgets.header import complaints, present_switch
from gd.ui.widgets.visitor import visitor

STYLE, PRESENT_STYLE, SCRIPT = (
    (Path(__file__).parent / name).read_text(encoding="utf-8")
    for name in ("lessons.css", "present.css", "browser.js")
)


def lessons_page(body: Callable[[Catalogue, str | None], None], title: str = "Lessons") -> None:
    """`body` draws the lesson of that name or, for None, what stands under the `title`."""
    offered = catalogue()
    name = _asked_for(offered)
    lesson = offered.lessons.get(name or "")
    st.html(f"<style>{STYLE}{PRESENT_STYLE * show.presenting()}</style>")
    address.write(PAGE, address.view_query(PAGE, IN_THE_LINK), place=name or "")
    _header(offered, name, lesson.heading if lesson else title)
    with st.container():  # always there, so that a message does not rebuild the stage below it
        complaints(PAGE)
        if name and not lesson:
            show.problem(offered.own.mistakes[name])
    if lesson or not name:
        body(offered, name)
    _browser(offered, name)


def teach(lesson: Lesson, progress: pieces.Progress) -> None:
    try:
        with st.spinner("Running the lesson"):
            shown = shown_lesson(lesson)
    except LessonError as mistake:
        show.problem(mistake)
        return
    pieces.stage(lesson, shown, progress, place.shown("view"), lambda view: place.show(view=view))


def _asked_for(offered: Catalogue) -> str | None:
    asked = place.shown("lesson")
    name = offered.name_for(asked) if asked else None
    if asked and not name:
        visitor().send(Complain(PAGE, (f"There is no lesson called {asked[:60]!r}.",)))
    place.show(lesson=name)
    return name


def _header(offered: Catalogue, name: str | None, title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="lesson_header"):
        with st.container(horizontal=True, vertical_alignment="center", key="off_stage"):
            st.title(title, anchor=False, width="stretch")
            if name:
                _ways_on(offered, name)
        with st.container(key="present_menu", width="content"):
            present_switch("Present", "For a projector. Page Down and Page Up change the lesson.")


def _ways_on(offered: Catalogue, name: str) -> None:
    before, after = (offered.neighbour(name, way) for way in (-1, 1))
    for label, icon, other in (
        ("All lessons", "apps", None),
        ("Previous lesson", "arrow_back", before),
        ("Next lesson", "arrow_forward", after),
    ):
        is_overview = icon == "apps"
        st.button(
            label,
            key=f"go_{icon}",
            icon=f":material/{icon}:",
            type="tertiary",
            on_click=place.open_lesson,
            args=[other],
            disabled=not (other or is_overview),
            help=offered.lessons[other].title if other else "The overview." * is_overview,
        )


def _browser(offered: Catalogue, name: str | None) -> None:
    def remembered() -> None:
        names = st.session_state["lessons_browser"].get("done")
        if isinstance(names, list):
            place.mark_done(*(str(name)[:200] for name in names[: 5 * MOST_LESSONS]))

    def turned() -> None:
        for time, way in st.session_state["lessons_browser"].get("turn") or []:
            if time > st.session_state.get("last_turn", 0):
                st.session_state["last_turn"], now = time, place.shown("lesson")
                first = next(iter(offered.lessons)) if way > 0 else None
                place.open_lesson((offered.neighbour(now, way) or now) if now else first)

    data = {"done": place.done(), "afresh": bool(place.shown("afresh")), "lists": not name}
    st.components.v2.component("lessons_browser", js=SCRIPT)(
        key="lessons_browser",
        data=data | {"turns": show.presenting()},
        on_done_change=remembered,
        on_turn_change=turned,
    )
