"""One room. Every caller gives her browser's secret, and only the teacher's steers."""

import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gd.ui.rooms import limits
from gd.ui.rooms.audience import Audience, Screen
from gd.ui.rooms.challenge import Challenge, Score
from gd.ui.rooms.limits import Refused

Phase = Literal["open", "closed", "revealed"]
COUNT_EVERY = 0.7  # seconds between redrawings of the teacher's page


@dataclass(eq=False)
class Poll:
    lesson: str
    guesses: tuple[str, ...]
    phase: Phase = "open"
    votes: dict[str, str] = field(default_factory=dict)  # by member

    def tally(self) -> dict[str, int]:
        counts = Counter(self.votes.copy().values())
        return {guess: counts[guess] for guess in self.guesses}


class BoardEntry(NamedTuple):
    score: Score
    number: int  # of equal scores, the earlier wins
    nickname: str
    attempt: Any


@dataclass(eq=False)
class Board:
    challenge: Challenge
    phase: Phase = "open"
    entries: dict[str, BoardEntry] = field(default_factory=dict)  # each member's best
    removed_from: set[str] = field(default_factory=set)  # members who have lost an entry

    def ranked(self) -> list[BoardEntry]:
        return sorted(self.entries.copy().values())


class Room:
    def __init__(self, code: str, teacher: str) -> None:
        self.code, self._teacher = code, teacher
        self.now: Poll | Board | None = None  # None is the lobby
        self.polls: dict[str, Poll] = {}
        self.boards: list[Board] = []
        self.members: set[str] = set()
        self.last_taught = time.monotonic()
        self._students, self._teachers = Audience(), Audience()
        self._submissions: list[tuple[float, str]] = []  # in the last minute
        self._entered = 0
        self._removed_names: set[str] = set()
        self._lock = threading.RLock()

    def is_teacher(self, who: str) -> bool:
        return secrets.compare_digest(who.encode(), self._teacher.encode())

    def attend(self, who: str, screen: Screen) -> None:
        """Join, or come back. The screen is redrawn once, when there is next news for it."""
        with self._lock:
            if self.is_teacher(who):
                self.last_taught = time.monotonic()
                self._teachers.add(who, screen)
                return
            if who not in self.members:
                if len(self.members) >= limits.MOST_MEMBERS:
                    raise Refused(f"This room is full: it holds {limits.MOST_MEMBERS} students.")
                self.members.add(who)
                self._teachers.redraw_in(COUNT_EVERY)
            self._students.add(who, screen)

    def vote(self, who: str, lesson: str, guess: str) -> None:
        with self._lock:
            poll = self.polls.get(lesson)
            self._require_open(who, poll, "The vote has closed.")
            assert poll
            if guess not in poll.guesses:
                raise Refused("That is not one of the choices.")
            poll.votes[who] = guess
            self._teachers.redraw_in(COUNT_EVERY)

    def submit(self, who: str, board: Board, nickname: str, values: Mapping[str, Any]) -> Score:
        """Score these settings. The board keeps each member's best."""
        nickname = " ".join("".join(c if c.isprintable() else " " for c in nickname).split())
        attempt = board.challenge.attempt(values)
        with self._lock:
            self._require_open(who, board, "The challenge has closed.")
            self._require_free(nickname, who, board)
            self._count_submission(who)
            number = self._entered = self._entered + 1
        score = board.challenge.score(attempt)  # slow, so the room is not held
        with self._lock:
            self._require_free(nickname, who, board)
            entry = BoardEntry(score, number, nickname, attempt)
            best = min(entry, board.entries.get(who, entry))
            board.entries[who] = best._replace(nickname=nickname)
            self._teachers.redraw_in(COUNT_EVERY)
        return score

    def move(self, who: str, lesson: str | None, guesses: Sequence[str] = ()) -> None:
        """To a lesson, whose vote is as it was left; or, with None, to the lobby."""
        with self.steered_by(who):
            poll = self.polls.get(lesson or "")
            if lesson and not (poll and poll.guesses == tuple(guesses)):
                poll = self.polls[lesson] = Poll(lesson, tuple(guesses))
            self.now = poll

    def set_phase(self, who: str, phase: Phase) -> None:
        with self.steered_by(who):
            if self.now:
                self.now.phase = phase

    def start(self, who: str, challenge: Challenge) -> None:
        with self.steered_by(who):
            if len(self.boards) >= limits.MOST_CHALLENGES:
                raise Refused(f"A room holds {limits.MOST_CHALLENGES} challenges. Open another.")
            self.now = Board(challenge)
            self.boards.append(self.now)

    def return_to(self, who: str, board: Board) -> None:
        with self.steered_by(who):
            self.now = board

    def remove(self, who: str, board: Board, number: int) -> None:
        """Its nickname cannot come back, on this board or a later one."""
        with self.steered_by(who):
            for member in [m for m, entry in board.entries.items() if entry.number == number]:
                self._removed_names.add(board.entries.pop(member).nickname.casefold())
                board.removed_from.add(member)

    @contextmanager
    def steered_by(self, who: str) -> Iterator[None]:
        """Around a change that only the teacher may make. Then everyone is shown it."""
        if not self.is_teacher(who):
            raise Refused("Only the teacher can do that.")
        with self._lock:
            yield
            self._teachers.redraw_in(COUNT_EVERY)  # she may have a second window
            self._students.redraw()

    def _require_open(self, who: str, what: Poll | Board | None, closed: str) -> None:
        if who not in self.members:
            raise Refused("Join the room first.")
        if what is None or what is not self.now or what.phase != "open":
            raise Refused(closed)

    def _count_submission(self, who: str) -> None:
        now = time.monotonic()
        self._submissions = [(when, by) for when, by in self._submissions if when > now - 60]
        for times, most, whose in (
            ([t for t, by in self._submissions if by == who], limits.MEMBER_SUBMISSIONS, "You"),
            ([t for t, _ in self._submissions], limits.ROOM_SUBMISSIONS, "A room"),
        ):
            if len(times) >= most:
                wait = f"Try again in {times[0] + 61 - now:.0f} s."
                raise Refused(f"{whose} may submit {most} times a minute. {wait}")
        self._submissions.append((now, who))

    def _require_free(self, nickname: str, who: str, board: Board) -> None:
        if not 1 <= len(nickname) <= limits.LONGEST_NICKNAME:
            raise Refused(f"Give a nickname of 1 to {limits.LONGEST_NICKNAME} characters.")
        if nickname.casefold() in self._removed_names:
            raise Refused("Your teacher has removed that nickname. Choose another.")
        others = (entry.nickname for member, entry in board.entries.items() if member != who)
        if nickname.casefold() in map(str.casefold, others):
            raise Refused("Someone else has that nickname. Choose another.")
