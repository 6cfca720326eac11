"""What a room allows, and to whom."""

import math
from unittest.mock import Mock

import pytest

from gd.experiments.exports import to_csv
from gd.lessons import catalogue
from gd.lessons.reading import experiment_in
from gd.ui.rooms import limits, records
from gd.ui.rooms.challenge import READY, Challenge
from gd.ui.rooms.directory import ROOMS, Directory
from gd.ui.rooms.limits import Refused

BOWL = "/Optimizers?surface=bowl&optimizer=sgd&lr=0.1"


def challenge(link=BOWL, steps=200, free=("lr",)):
    return Challenge.of("Test", experiment_in(link), steps, free)


@pytest.fixture
def directory():
    return Directory()


@pytest.fixture
def room(directory):
    room = directory.open("teacher")
    for student in "ann", "bob":
        room.attend(student, Mock())
    room.move("teacher", "lesson", ("yes", "no"))
    return room


@pytest.fixture
def board(room):
    room.start("teacher", challenge())
    return room.now


@pytest.fixture
def visit_as(visit):
    def visit_as(who, room):
        app = visit("Lessons", room=room.code)
        app.session_state["room_secret"] = who
        assert not app.run().exception
        return app

    return visit_as


def test_a_student_cannot_reveal_or_steer(directory, room, board):
    room.submit("bob", board, "Bob", {"lr": 0.2})
    for steer in (
        lambda: room.set_phase("ann", "revealed"),
        lambda: room.move("ann", None),
        lambda: room.start("ann", board.challenge),
        lambda: room.return_to("ann", board),
        lambda: room.remove("ann", board, board.entries["bob"].number),
        lambda: directory.end("ann", room),
    ):
        with pytest.raises(Refused, match="Only the teacher"):
            steer()
    assert directory.find(room.code.lower()).now is board
    assert (board.phase, len(board.entries)) == ("open", 1)


def test_a_browser_has_one_vote_which_it_can_change_until_the_close(room):
    room.vote("ann", "lesson", "yes")
    room.attend("ann", Mock())  # another tab
    room.vote("ann", "lesson", "no")
    for who, guess in ("stranger", "yes"), ("bob", "maybe"):
        with pytest.raises(Refused):
            room.vote(who, "lesson", guess)
    room.set_phase("teacher", "closed")
    with pytest.raises(Refused, match="closed"):
        room.vote("ann", "lesson", "yes")
    assert records.tallies(room).to_numpy().tolist() == [["lesson", "yes", 0], ["lesson", "no", 1]]


def test_students_are_redrawn_only_by_the_teacher(room):
    room.attend("ann", screen := Mock())
    room.vote("bob", "lesson", "yes")
    screen.redraw.assert_not_called()
    room.set_phase("teacher", "closed")
    screen.redraw.assert_called_once()


@pytest.mark.parametrize(
    "values",
    [{"start": "0,0"}, {"steps": 999}, {"optimizer": "adam"}, {"rule": "theta = 0"}, {"lr": None}],
)
def test_a_fixed_setting_stays_fixed_and_no_rate_is_automatic(room, board, values):
    with pytest.raises(Refused):
        room.submit("ann", board, "Ann", values)
    assert not board.entries


def test_the_board_keeps_each_best_and_its_scores_are_the_closed_form(room, board):
    for rate in 0.25, 0.1:
        room.submit("ann", board, "=1+1", {"lr": rate})
    room.submit("bob", board, "Bob", {"lr": 5})
    # On x² + y², a step at rate 0.25 leaves a quarter of the loss.
    steps = math.ceil(math.log(1e-6) / math.log(0.25))
    assert [one.score.in_words for one in board.ranked()] == [f"{steps} steps", "Diverged"]
    assert b'"\'=1+1"' in to_csv(records.boards(room))
    with pytest.raises(Refused, match="Someone else"):
        room.submit("ann", board, " BOB ", {"lr": 0.1})


def test_a_typed_rule_scores_as_the_optimizer_that_it_spells():
    free = challenge(free=("lr", "rule"))
    typed = free.attempt({"optimizer": "rule", "rule": "theta = theta - lr g", "lr": 0.25})
    assert free.score(typed).steps == free.score(free.attempt({"lr": 0.25})).steps == 10


def test_limits(directory, room, board):
    for _ in range(limits.MEMBER_SUBMISSIONS):
        room.submit("ann", board, "Ann", {"lr": 0.5})
    with pytest.raises(Refused, match="times a minute"):
        room.submit("ann", board, "Ann", {"lr": 0.5})
    with pytest.raises(Refused, match="may train for"):
        challenge("/Neural_network?hidden=128,128&lr=0.01", 20_000)
    for student in range(limits.MOST_MEMBERS - 2):
        room.attend(str(student), Mock())
    with pytest.raises(Refused, match="full"):
        room.attend("late", Mock())
    for teacher in range(limits.MOST_ROOMS - 1):
        directory.open(str(teacher))
    with pytest.raises(Refused, match="limit"):
        directory.open("late")
    room.last_taught -= 3600 * limits.IDLE_HOURS + 1
    with pytest.raises(Refused, match="no room"):
        directory.find(room.code)


def test_a_student_is_sent_no_run_or_answer_before_the_reveal(visit_as):
    room, lesson = ROOMS.open("revealer"), catalogue().lessons["momentum"]
    room.move("revealer", "momentum", lesson.guesses)
    app = visit_as("ann", room)
    for phase in "open", "closed":
        room.set_phase("revealer", phase)
        app.run()
        assert not (app.info or app.success)
        assert [button.key for button in app.button] == ["leave_room"]
        assert len(app.get("bidi_component")) == 1  # which writes the address
    room.set_phase("revealer", "revealed")
    assert lesson.guesses[lesson.right] in app.run().info[0].value


@pytest.mark.parametrize("title", READY)
def test_a_ready_challenge_can_be_entered_and_raced(visit_as, title):
    room = ROOMS.open(title)
    room.start(title, challenge(*READY[title]))
    student = visit_as("ann", room)
    next(box for box in student.text_input if box.label == "Nickname").set_value("Ann")
    assert "Your last try" in student.button[0].click().run().info[0].value
    room.set_phase(title, "revealed")
    teacher = visit_as(title, room)
    assert not teacher.error
    assert teacher.table[0].value["Nickname"].tolist() == ["Ann"]


@pytest.mark.parametrize("link", ["/Neural_network?dataset=xor4", "/Backpropagation"])
def test_a_problem_that_cannot_be_scored_is_refused(link):
    with pytest.raises(Refused):
        challenge(link)


def test_the_form_keeps_her_draft_over_a_pause_and_her_best_over_a_reload(visit_as):
    room = ROOMS.open("reopener")
    room.start("reopener", challenge())
    app = visit_as("ann", room)
    room.submit("ann", room.now, "Ann", {"lr": 0.25})
    for box, text in zip(app.text_input, ["0.4", "Annie"], strict=True):
        box.set_value(text)
    app.run()
    for phase in "closed", "open":
        room.set_phase("reopener", phase)
        app.run()
    assert [box.value for box in app.text_input] == ["0.4", "Annie"]
    assert [box.value for box in visit_as("ann", room).text_input] == ["0.25", "Ann"]


def test_a_removed_nickname_stays_off_every_board(room, board):
    room.submit("ann", board, "Rude", {"lr": 0.25})
    room.remove("teacher", board, board.entries["ann"].number)
    room.start("teacher", challenge())
    with pytest.raises(Refused, match="removed that nickname"):
        room.submit("bob", room.now, "RUDE", {"lr": 0.25})
    room.submit("ann", room.now, "Ann", {"lr": 0.25})
    assert not board.entries and [one.nickname for one in room.now.ranked()] == ["Ann"]


def test_a_decimal_comma_is_named_as_the_fault(room, board):
    with pytest.raises(ValueError, match="no comma"):
        room.submit("ann", board, "Ann", {"lr": "0,001"})
