"""The pieces of a lesson on the page. They keep no state: a `Progress` says how far it has come."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gd.charts.figure import Figure
from gd.lessons import Lesson
from gd.ui.views.lessons.scene import ShownLesson
from gd.ui.views.lessons.shots import Shot
from gd.ui.widgets import shell, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.flow import workings
from gd.ui.widgets.playbar import from_frame, play_bar
from gd.ui.widgets.theatre import Canvas, Picture, theatre

RUN_IT = "Run it"  # the one choice, where a question has no guesses


class Progress(NamedTuple):
    """How far a lesson has come for one visitor, and who moves it on."""

    ask: Callable[[], object]  # draws what stands under the question, such as the prediction
    guess: str | None = None
    plays: bool = False  # until then the pictures stand still, at their start
    revealed: bool = False
    was_seen: bool = False  # so it opens at its end, with the answer
    waiting: str = "Make a prediction to start the run"


def prediction(
    lesson: Lesson,
    guess: str | None,
    on_guess: Callable[[str], object],
    disabled: bool = False,
) -> None:
    widget(
        st.segmented_control,
        "Your prediction",
        f"guess_{lesson.key}",
        guess,
        on_guess,
        options=lesson.guesses or (RUN_IT,),
        help="Commit to one before you see the run.",
        required=True,  # a second tap, to make sure, must not take it back
        wrap=True,
        disabled=disabled,
    )


def stage(
    lesson: Lesson,
    shown: ShownLesson,
    progress: Progress,
    view: str | None,
    on_view: Callable[[str], object],
) -> None:
    """The runs, with the question and then the answer beside them."""
    if lesson.cover and not progress.plays:
        shown = shown._replace(shots={lesson.cover: shown.shots[lesson.cover]})
    main = shown.shots.get(view or "") or next(iter(shown.shots.values()))
    if view == "3d":
        maps = (one for one in shown.shots.values() if getattr(one.content, "relief", None))
        main = next(maps, main)
    with runs(lesson, shown, main, progress, view, on_view):
        if lesson.question:
            with st.container(key="question"):
                st.markdown(lesson.question)
        with st.container(key="asking"):
            progress.ask()
        if progress.revealed:
            with from_frame(len(main.readouts) - 1), st.container(key="answer"):
                answer(lesson, shown, progress.guess)
            if not show.presenting():
                with st.container(key="to_the_lab"):
                    to_the_lab(lesson, shown)
        if main.pages and progress.plays and not show.presenting():
            workings(main.pages)


def runs(
    lesson: Lesson,
    shown: ShownLesson,
    main: Shot,
    progress: Progress,
    view: str | None,
    on_view: Callable[[str], object],
) -> DeltaGenerator:
    """The play bar and the pictures. Returns the place beside them."""
    readouts = main.readouts if progress.plays else [progress.waiting]
    name = f"{lesson.key} {id(lesson)} {main.clock} {progress.plays and (progress.guess or '')}"
    start = len(readouts) - 1 if progress.was_seen else 0
    play_bar(name, readouts, start=start, rate=main.rate)
    pictures = {key: _picture(shot, main, progress.revealed) for key, shot in shown.shots.items()}
    return theatre(pictures, view, on_view)


def _picture(shot: Shot, main: Shot, revealed: bool) -> Picture:
    """A function is drawn only in the main place, so what keeps another time waits in its tab."""
    content = shot.content
    if isinstance(content, pd.DataFrame):
        rows = content if revealed else content.drop(columns="Check")
        return Picture(shot.title, lambda: Canvas(partial(_table, rows), "The gradients' checks"))
    if isinstance(content, Figure) and shot.clock != main.clock:
        return Picture(shot.title, lambda: content, has_contours=bool(content.relief))
    return Picture(shot.title, content)


def _table(rows: pd.DataFrame) -> None:
    with st.container(key="checks"):
        st.table(rows.map(show.plain), border="horizontal", hide_index=True)


def answer(lesson: Lesson, shown: ShownLesson, guess: str | None) -> None:
    if lesson.right is not None:
        right = lesson.guesses[lesson.right]
        tell, verdict = (st.success, "Yes") if guess == right else (st.info, "The answer is")
        tell(f"**{verdict}: “{right}”.**\n\n{shown.answer}")
    elif shown.answer:
        st.info(shown.answer)


def to_the_lab(lesson: Lesson, shown: ShownLesson) -> None:
    if lesson.try_next:
        st.markdown(f"In the lab: {lesson.try_next}")
    with st.container(horizontal=True, gap="xxsmall", key="lab_links"):
        for i, link in enumerate(shown.links):
            label = "Open in the lab" if len(shown.links) == 1 else show.plain(link.label)
            label = f"Open in the lab: {label}" if i == 0 and len(shown.links) > 1 else label
            shell.page_link(link.page, f":blue[{label} →]", link.query)
