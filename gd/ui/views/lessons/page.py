"""A lesson on the page: the question, a prediction, the run, the answer, and a way to the lab."""

import streamlit as st

from gd.experiments.settings import Settings
from gd.experiments.sharing import to_query
from gd.lessons import LESSONS, Lesson
from gd.ui.views.lessons.scene import shown_lesson
from gd.ui.widgets import shell, show
from gd.ui.widgets.controls import named_by, widget
from gd.ui.widgets.playbar import play_bar


def pick_lesson() -> Lesson:
    """The lesson that the link names. Picking another rewrites the link."""
    keys = list(LESSONS)
    asked = st.query_params.get("lesson", st.session_state.get("last_lesson", keys[0])).lower()
    key = {str(number): key for number, key in enumerate(keys, 1)}.get(asked, asked)
    if key not in LESSONS:
        st.warning(show.plain(f"There is no lesson called {asked[:60]!r}. Here is the first."))
        key = keys[0]
    st.session_state["last_lesson"] = key
    if st.query_params.get("lesson") != key:
        st.query_params["lesson"] = key
    titles = {key: f"{number}. {LESSONS[key].title}" for number, key in enumerate(keys, 1)}

    def present(on: bool) -> None:
        st.session_state["presented"] = list(shell.FIRST_PRESENTED) if on else None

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
        widget(
            st.toggle,
            "Present",
            "presenter",
            show.presenting(),
            present,
            help="Larger text and marks.",
        )
    return LESSONS[key]


def _open(key: str) -> None:
    st.query_params["lesson"] = key


def teach(lesson: Lesson) -> None:
    st.markdown(f"**{lesson.question}**")
    with st.spinner("Running the lesson"):
        scene, answer, experiments = shown_lesson(lesson.key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        guess = st.segmented_control(
            "Your prediction",
            lesson.guesses,
            key=f"guess_{lesson.key}",
            help="Commit to one, and the run starts.",
            persist_state="session",
            wrap=True,
        )
        reveal = st.toggle(
            "Show the answer",
            key=f"reveal_{lesson.key}",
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
            shell.page_link(experiment.page, f":blue[{show.plain(label)} →]", to_query(experiment))
        keys = list(LESSONS)
        if later := keys[keys.index(lesson.key) + 1 :]:
            st.button(
                "Next lesson",
                on_click=_open,
                args=[later[0]],
                type="primary",
                help=LESSONS[later[0]].title,
            )
