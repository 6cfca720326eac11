"""Practice: the diagram with boxes to fill in. The solution is sent only when asked for."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import streamlit as st

from gd.charts.flow import Moment
from gd.experiments.backprop.experiment import Backprop, WorkedExpression
from gd.experiments.practice import rules
from gd.experiments.practice.exercises import exercise_of
from gd.experiments.practice.marking import LONGEST_ANSWER, Exercise, Mark
from gd.experiments.practice.new_numbers import new_numbers
from gd.ui.views.backprop.passes import play_passes
from gd.ui.views.backprop.scene import diagram_of
from gd.ui.views.backprop.steps import maths
from gd.ui.widgets import stage
from gd.ui.widgets.flow import Blanks, flow_canvas, workings
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.theatre import Picture

PracticeLab = Lab[Backprop | WorkedExpression]
MOST_KEPT = 20  # exercises whose answers are remembered
LONG = 30  # boxes
TALLIES: dict[Mark, str] = {
    "wrong": ":red[✗ {} wrong]",
    "carried": ":orange[→ {} rightly carried on from a slip]",
    "unreadable": ":gray[? {} not a number: write it as 0.25, or 1/4]",
}


def practice_part(lab: PracticeLab) -> None:
    if not lab.experiment.practises:
        st.info("Practice is on, and training would show the answers to its exercise.")
        st.button(
            "Leave Practice and train",
            on_click=lab.choose,
            kwargs={"practice": False},
            help="Your answers are kept.",
        )
        return
    exercise, name = lab.job.keep("exercise", lambda: _named(exercise_of(lab.result)))
    if lab.view("solved") == name:
        with play_passes(lab):
            _buttons(lab, name, is_solved=True)
        return
    typed = _kept(lab).get(name, {})
    marks = exercise.mark(typed)
    with stage.pictures(lab, {"practice": _picture(lab, exercise, name, typed, marks)}):
        st.markdown("**Fill in the values, then the gradients.** You may round to three digits.")
        st.markdown(_statement(lab.result))
        if len(exercise.questions) > LONG:
            st.caption("This is a long one. Examples has two short exercises.")
        with st.container(key="score"):
            _score(marks, len(exercise.questions))
        with st.expander("Hint for the box that you are in", key="fold hint"):
            workings([question.hint for question in exercise.questions] or ["Nothing is asked."])
        _buttons(lab, name, is_solved=False)


def _named(exercise: Exercise) -> tuple[Exercise, str]:
    """The same problem has the same name, whatever else is set."""
    problem = [exercise.given, exercise.solution(), [q.hint for q in exercise.questions]]
    return exercise, hashlib.sha256(json.dumps(problem).encode()).hexdigest()[:16]


def _kept(lab: PracticeLab) -> dict[str, dict[str, str]]:
    return json.loads(lab.view("answers", "{}"))


def _picture(
    lab: PracticeLab,
    exercise: Exercise,
    name: str,
    typed: dict[str, str],
    marks: Mapping[str, Mark],
) -> Picture:
    diagram = lab.job.keep("blank diagram", lambda: diagram_of(lab.result, blanks=True))
    keys = [question.key for question in exercise.questions]
    labels = {key: f"Gradient of {key[1:]}" if key[0] == "∂" else f"Value of {key}" for key in keys}

    def take(message: Any) -> None:
        if isinstance(message, dict) and message.get("name") == name:
            sent = message["typed"] if isinstance(message.get("typed"), dict) else {}
            answers = {key: str(sent[key])[:LONGEST_ANSWER] for key in keys if key in sent}
            others = [pair for pair in _kept(lab).items() if pair[0] != name][1 - MOST_KEPT :]
            lab.show(answers=json.dumps(dict(others) | {name: answers}))

    given = Moment(diagram.headings | {key: diagram.numbers[key] for key in exercise.given})
    blanks = Blanks(name, labels, typed, marks, take)
    return Picture(diagram.title, flow_canvas(diagram.flow([given]), diagram.legend, blanks))


def _statement(result: Backprop | WorkedExpression) -> str:
    """What the diagram does not say."""
    if isinstance(result, WorkedExpression):
        top = rules.node_symbol(result.graph, result.graph.result)
        return rf"Under each value $v$ goes its gradient, $\partial {top} / \partial v$."
    experiment, y = result.experiment, result.model.data.y[0]
    letters = {"z": rules.symbol(result.stages[-1].input.name), "y": "y", "g": "g"}
    if experiment.loss == "softmax":
        loss = f"$L$ is the cross-entropy, and the right class is {experiment.right_class}"
    else:
        formula = rules.filled_in(rules.LOSS_RULES[experiment.loss][0], **letters)
        targets = ", ".join(map(rules.number, y))
        told = (
            ("g", rules.number(experiment.above)) if experiment.loss == "given" else ("y", targets)
        )
        loss = maths("L", r"\sum " * (len(y) > 1) + formula) + f", with {maths(*told)}"
    return rf"{loss}. Under each value or weight $v$ goes $\partial v = \partial L / \partial v$."


def _score(marks: Mapping[str, Mark], asked: int) -> None:
    counts = Counter(marks.values())
    if counts["right"] == asked:
        st.success(f"**All {asked} are right.**")
        return
    st.markdown(
        "  \n".join(
            [f":green[✓ {counts['right']} of {asked} right]"]
            + [words.format(counts[mark]) for mark, words in TALLIES.items() if counts[mark]]
        )
    )


def _buttons(lab: PracticeLab, name: str, is_solved: bool) -> None:
    def renew() -> None:
        if values := new_numbers(lab.experiment, np.random.default_rng()):
            lab.choose(**values)
        else:
            st.toast("The expression is undefined at all the easy numbers. Type your own.")

    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "New numbers",
            on_click=renew,
            disabled=bool(lab.refusals),
            help="The same problem, with other small numbers. Share gives a link to it.",
        )
        st.button(
            "Back to my answers" if is_solved else "Show the solution",
            on_click=lab.show,
            kwargs={"solved": None if is_solved else name},
            help="The solution plays step by step. Your answers are kept.",
        )
