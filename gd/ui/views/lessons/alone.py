"""Taking a lesson at one's own pace: a prediction starts the run, and a switch shows the answer."""

import streamlit as st

from gd.lessons import Lesson
from gd.ui.views.lessons import place
from gd.ui.views.lessons.pieces import RUN_IT, Progress, prediction
from gd.ui.widgets.binding import widget


def alone(name: str, lesson: Lesson) -> Progress:
    if not lesson.question:
        place.mark_done(name)
        return Progress(lambda: None, plays=True, revealed=True)
    guessed, revealed = f"guess_{name}", f"reveal_{name}"
    guess = place.shown(guessed) if place.shown(guessed) in (*lesson.guesses, RUN_IT) else None
    is_revealed = bool(guess) and place.shown(revealed) == "True"
    if is_revealed:
        place.mark_done(name)

    def ask() -> None:
        prediction(lesson, guess, lambda new: place.show(**{guessed: new, revealed: None}))
        widget(
            st.toggle,
            "Show the answer",
            revealed,
            is_revealed,
            lambda on: place.show(**{revealed: str(on)}),
            disabled=guess is None,
            help="Predict first. The answer appears when the run has played.",
        )

    return Progress(ask, guess, plays=bool(guess), revealed=is_revealed, was_seen=is_revealed)
