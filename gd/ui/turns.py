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

SHORT = 0.35  # seconds of computing, after which a job counts as long
OVERDUE = 0.3  # a turn that is held longer than this, say to read a big file, holds no one up


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._tickets = itertools.count()
        self._waiting: set[tuple[bool, int]] = set()
        self._holder: int | None = None
        self._since = 0.0
        self._mine = threading.local()

    @contextmanager
    def turn(self) -> Iterator[None]:
        self._take(is_long=False)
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
            self._take(is_long=True)

    def _take(self, is_long: bool) -> None:
        with self._changed:
            ticket = (is_long, next(self._tickets))
            self._waiting.add(ticket)
            while ticket != min(self._waiting) or (
                self._holder is not None and time.monotonic() - self._since < OVERDUE
            ):
                self._changed.wait(OVERDUE / 4)
            self._waiting.remove(ticket)
            self._holder, self._since = threading.get_ident(), time.monotonic()

    def _release(self) -> None:
        with self._changed:
            if self._holder == threading.get_ident():
                self._holder = None
            self._changed.notify_all()


TURNS = Turns()
