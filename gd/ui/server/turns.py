"""Visitors take turns to compute.

Threads that all make tiny NumPy calls spend most of their time fighting over the interpreter
lock, so one page at a time is several times faster. Short jobs go first, in order of arrival; a
long one runs in slices, whenever no short one is waiting.
"""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

SHORT = 0.35  # seconds of computing, after which a job counts as long
OVERDUE = 0.5  # a turn that is held longer than this, say to read a big file, holds no one up


class Ticket(NamedTuple):
    """The lowest goes first."""

    is_long: bool
    number: int


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._waiting: dict[Ticket, threading.Condition] = {}
        self._holder: int | None = None
        self._since = 0.0
        self._mine = threading.local()

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._take(Ticket(False, next(self._numbers)))
        self._mine.began = time.thread_time()
        try:
            yield
        finally:
            self._mine.began = None
            self._release()

    def give_way(self, is_long: bool = False) -> None:
        """Call between slices of work. Once the job is long, it lets everyone else go first."""
        began = getattr(self._mine, "began", None)
        if began is not None and (is_long or time.thread_time() - began > SHORT):
            self._mine.began = -SHORT
            self._release()
            self._take(Ticket(True, next(self._numbers)))

    @property
    def has_queue(self) -> bool:
        """Whether any short job is waiting."""
        with self._lock:
            return not all(ticket.is_long for ticket in self._waiting)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Let others go while waiting for something, and keep one's place in the queue."""
        began, self._mine.began = getattr(self._mine, "began", None), None
        self._release()
        try:
            yield
        finally:
            self._mine.began = began
            if began is not None:
                self._take(self._mine.ticket)

    @contextmanager
    def holding(self, lock: threading.RLock) -> Iterator[None]:
        """Hold a lock. While another visitor has it, stand aside so that they can finish."""
        if not lock.acquire(blocking=False):
            with self.aside():
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _take(self, ticket: Ticket) -> None:
        self._mine.ticket = ticket
        with self._lock:
            called = self._waiting[ticket] = threading.Condition(self._lock)
            while not (is_next := ticket == min(self._waiting)) or (
                self._holder is not None and time.monotonic() - self._since < OVERDUE
            ):
                called.wait(OVERDUE / 4 if is_next else None)
            del self._waiting[ticket]
            self._holder, self._since = threading.get_ident(), time.monotonic()
            self._call_the_next()  # to watch for this turn being overdue

    def _release(self) -> None:
        with self._lock:
            if self._holder == threading.get_ident():
                self._holder = None
            self._call_the_next()

    def _call_the_next(self) -> None:
        """Only one: to wake a whole class at every turn takes longer than to draw their pages."""
        if self._waiting:
            self._waiting[min(self._waiting)].notify()


TURNS = Turns()
