"""Marking by itself, on exercises whose answers are worked by hand here."""

import numpy as np
import pytest

from gd.charts.flow import brief
from gd.experiments.backprop import EXAMPLES, BackpropExperiment
from gd.experiments.backprop.checks import Corner
from gd.experiments.practice.exercises import exercise_of
from gd.experiments.practice.marking import as_shown, is_close, read_answer
from gd.experiments.practice.new_numbers import new_numbers
from gd.models.modules import ACTIVATIONS
from gd.ui.views.backprop.scene import ROOM

RIGHT = {"n1": "3", "f": "-12", "∂n1": "-4", "∂z": "3", "∂y": "-4", "∂x": "-4"}
SMALL_NETWORK = BackpropExperiment(**EXAMPLES["Practice: a 2-2-1 ReLU network"])
PROBLEMS = [BackpropExperiment(**values | {"practice": True}) for values in EXAMPLES.values()]
PROBLEMS = [problem for problem in PROBLEMS if problem.practises]
PROBLEMS += [
    BackpropExperiment(model="own", sizes=(2, 2, 2), activation=key, output=key)
    for key in ACTIVATIONS
]


def on_graph(expression="(x + y) * z", **at):
    return exercise_of(BackpropExperiment(part="graph", expression=expression, at=at).prepare())


def test_right_answers_are_right_and_empty_boxes_have_no_mark():
    assert on_graph().mark(RIGHT) == dict.fromkeys(RIGHT, "right")
    assert on_graph().mark({"∂x": "-4", "f": " ", "other": "1"}) == {"∂x": "right"}


def test_a_slip_carried_forward_is_counted_once():
    marks = on_graph().mark(RIGHT | {"n1": "7", "f": "-28", "∂z": "7"})
    assert marks == dict.fromkeys(RIGHT, "right") | {"n1": "wrong", "f": "carried", "∂z": "carried"}


def test_a_second_slip_is_counted_too():
    marks = on_graph().mark({"n1": "7", "f": "28", "∂n1": "4", "∂x": "4", "∂y": "5"})
    assert marks == {"n1": "wrong", "f": "wrong", "∂n1": "wrong", "∂x": "carried", "∂y": "wrong"}


def test_a_slip_is_carried_through_a_box_left_empty():
    assert on_graph("(x + 1)^2 * 3", x=1).mark({"n1": "5", "f": "75"})["f"] == "carried"


def test_a_slip_that_turns_a_relu_on_is_carried_back():
    # h₁ is (3, −2) and W₂ is (2, −1). With +2 in its place, the output is 6 − 2, and the target 4.
    marks = exercise_of(SMALL_NETWORK.prepare()).mark(
        {"h₁[1]": "3", "h₁[2]": "2", "z₁[2]": "2", "h₂": "4", "L": "0", "∂W₂[1,1]": "0"}
    )
    assert list(marks.values()) == ["right", "wrong", *["carried"] * 4]


def test_working_on_from_a_rounded_answer_is_right():
    # σ(2) is 0.8808, so the true difference is 0.0308.
    exercise = on_graph("sigmoid(x) - 0.85", x=2)
    assert exercise.mark({"n1": "0.88", "f": "0.03"}) == {"n1": "right", "f": "right"}
    assert exercise.mark({"f": "0.03"}) == {"f": "wrong"}


def test_working_from_the_numbers_as_they_are_printed_is_right():
    exercise = on_graph("a - b", a=1.2345, b=1.2)  # a is shown as 1.23
    assert [exercise.mark({"f": f})["f"] for f in ("0.03", "0.0345", "0.04")] == [
        "right",
        "right",
        "wrong",
    ]
    for value in 1.2345, -0.00012345, 12345.6, -1.2345e-12, 1.2345e8:
        assert read_answer(brief(value, ROOM[True] - 1)) == as_shown(value)


def test_what_cannot_be_read_or_worked_on_harms_no_other_box():
    marks = on_graph("ln(x + 1)", x=1).mark({"n1": "-3", "f": "0.69", "∂n1": "half", "∂x": "9"})
    assert marks == {"n1": "wrong", "f": "right", "∂n1": "unreadable", "∂x": "wrong"}


@pytest.mark.parametrize(
    ("answer", "truth", "verdict"),
    [
        (0.73, 0.7311, True),
        (0.7, 0.7311, False),
        (-0.73, 0.7311, False),
        (0.1, 0.105, True),
        (0.11, 0.105, True),
        (0, 1e-4, False),
        (0, 1e-17, True),
        (120, 124, False),
        (124, 125, False),
        (124, 124.4, True),
    ],
)
def test_the_tolerance(answer, truth, verdict):
    assert is_close(answer, truth) == verdict


@pytest.mark.parametrize(
    ("text", "number"),
    [("−4", -4), (" +3. ", 3), (".5", 0.5), ("0,125", 0.125), ("-3/4", -0.75), ("2E-2", 0.02)]
    + [(text, None) for text in ("1,250", "1 2", "nan", "1/0", "9^9^9", "1" * 99, "-", "f")],
)
def test_answers_are_read_as_people_type_them(text, number):
    assert read_answer(text) == number


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_solution_agrees_with_finite_differences(problem):
    result = problem.prepare()
    exercise = exercise_of(result)
    known, asked = exercise.given | exercise.solution(), exercise.solution()
    checks = [check for check in result.checks if f"∂{check.name}" in asked]
    assert len(checks) == sum(key[0] == "∂" for key in asked)
    for check in checks:
        assert known[check.name] == pytest.approx(check.value)
        assert asked[f"∂{check.name}"] == pytest.approx(check.estimate, abs=1e-7)


@pytest.mark.parametrize("problem", PROBLEMS[3:11])
def test_any_one_slip_is_the_only_wrong_mark(problem):
    exercise = exercise_of(problem.prepare())
    for slip in exercise.questions[::3]:
        known = {key: as_shown(value) for key, value in exercise.given.items()}
        for key, work, _ in exercise.questions:
            known[key] = work(known) * 1.5 + 0.1 if key == slip.key else work(known)
        marks = exercise.mark({key: repr(float(value)) for key, value in known.items()})
        assert [key for key, mark in marks.items() if mark == "wrong"] == [slip.key]


def test_a_hint_names_the_rule_and_does_not_depend_on_the_numbers():
    hints = [{q.key: q.hint for q in on_graph("x*x + x", x=x).questions} for x in (3, 7)]
    assert hints[0] == hints[1]
    assert all(words in hints[0]["∂x"] for words in ("Multiply swaps", "Add copies", "paths meet"))


@pytest.mark.parametrize(
    "problem",
    [SMALL_NETWORK, BackpropExperiment(part="graph", expression="(a + b) max(b, c)")],
)
def test_new_numbers_are_small_whole_and_new(problem):
    random, seen = np.random.default_rng(0), [exercise_of(problem.prepare()).given]
    for _ in range(5):
        result = (problem := problem.changed(**new_numbers(problem, random))).prepare()
        exercise = exercise_of(result)
        numbers = np.array(list(exercise.solution().values()))
        assert (numbers == numbers.round()).all()
        assert np.abs(numbers).max() <= 100
        assert np.mean(numbers == 0) < 0.5
        assert not any(isinstance(check, Corner) for check in result.checks)
        assert exercise.given != seen[-1]
        seen.append(exercise.given)


def test_new_numbers_keep_to_the_domain_and_to_what_the_lines_set():
    problem = BackpropExperiment(part="graph", expression="t = 1; t ln(p) + ln(1 - p)")
    [(name, value)] = new_numbers(problem, np.random.default_rng(0))["at"]
    assert name == "p"
    assert 0 < value < 1
