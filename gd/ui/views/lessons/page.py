"""A lesson on the page: the question, a prediction, the run, the answer, and a way to the lab."""

import streamlit as st

from gd.experiments.settings import Settings
from gd.experiments.sharing import to_query
from gd.lessons import LESSONS, Lesson
from gd.ui.session.events import Complain, View
from gd.ui.views.lessons.scene import shown_lesson
from gd.ui.widgets import address, shell, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import named_by
from gd.ui.widgets.header import complaints, present_switch
from gd.ui.widgets.playbar import play_bar
from gd.ui.widgets.visitor import visitor

PAGE = "Lessons"


def pick_lesson() -> Lesson:
    """The lesson that the link names. Picking another rewrites the link."""
    keys = list(LESSONS)
    asked = _shown("lesson", keys[0]).lower()
    key = {str(number): key for number, key in enumerate(keys, 1)}.get(asked, asked)
    if key not in LESSONS:
        unknown = f"There is no lesson called {asked[:60]!r}. Here is the first."
        visitor().send(Complain(PAGE, (unknown,)))
        key = keys[0]
    _show(lesson=key)
    address.write(PAGE, address.view_query(PAGE, ["lesson"]))
    complaints(PAGE)
    titles = {key: f"{number}. {LESSONS[key].title}" for number, key in enumerate(keys, 1)}

    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(titles[key], anchor=False, width="stretch")
        options = {
            "options": keys,
            "format_func": named_by(titles),
            "label_visibility": "collapsed",
        }
        widget(
            st.selectbox,
            "Lesson",
            "lesson",
            key,
            _open,
            width=300,
            help="Each has its own link.",
            **options,
        )
        present_switch("Present", "Larger text and marks.")
    return LESSONS[key]


def _open(key: str) -> None:
    visitor().send(Complain(PAGE, ()))
    _show(lesson=key)


def _shown(key: str, default: str = "") -> str:
    return visitor().state.page(PAGE).view.get(key, default)


def _show(**values: str | None) -> None:
    visitor().send(View(PAGE, values))


def teach(lesson: Lesson) -> None:
    st.markdown(f"**{lesson.question}**")
    with st.spinner("Running the lesson"):
        scene, answer, experiments = shown_lesson(lesson.key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        guessed, revealed = f"guess_{lesson.key}", f"reveal_{lesson.key}"
        guess, reveal = _shown(guessed) or None, _shown(revealed) == "True"
        widget(
            st.segmented_control,
            "Your prediction",
            guessed,
            guess,
            lambda new: _show(**{guessed: new}),
            options=lesson.guesses,
            help="Commit to one, and the run starts.",
            wrap=True,
        )
        widget(
            st.toggle,
            "Show the answer",
            revealed,
            reveal,
            lambda on: _show(**{revealed: str(on)}),
            disabled=guess is None,
            help="Predict first.",
        )

    # Until there is a prediction, the bar holds one frame: the starting picture.
    readouts = scene.readouts if guess else ["Make a prediction to start the run"]
    play_bar(f"{lesson.key} {guess}", readouts, rate=scene.rate)
    columns = st.columns(scene.widths)
    for column, heading, figure in zip(columns, scene.headings, scene.figures, strict=False):
        with column:
            st.text(heading)
            show.chart(figure)
    if (checks := scene.checks) is not None:
        shown = checks if guess and reveal else checks.drop(columns=["Module", "Check"])
        columns[-1].dataframe(shown, hide_index=True, height=390)
    if guess and reveal:
        _answer(lesson, guess, answer, experiments)


def _answer(lesson: Lesson, guess: str, answer: str, experiments: list[Settings]) -> None:
    right = lesson.guesses[lesson.right]
    tell, verdict = (st.success, "Yes") if guess == right else (st.info, "The answer is")
    tell(f"**{verdict}: “{right}”.** {show.plain(answer)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, experiment in zip(lesson.experiments, experiments, strict=True):
            label = "Open in the lab" + (f": {name}" if len(experiments) > 1 else "")
            query = to_query(experiment, lesson.experiments[name])
            shell.page_link(experiment.page, f":blue[{show.plain(label)} →]", query)
        keys = list(LESSONS)
        if later := keys[keys.index(lesson.key) + 1 :]:
            st.button(
                "Next lesson",
                on_click=_open,
                args=[later[0]],
                type="primary",
                help=LESSONS[later[0]].title,
            )
