"""The pages that wait for news of a room. Nothing polls, so an idle room costs nothing."""

import threading
from typing import Protocol

from gd.ui.rooms.limits import MOST_TABS


class Screen(Protocol):
    def redraw(self) -> None: ...


class Audience:
    """A screen is told once. Its page adds it again, so one that has left is forgotten."""

    def __init__(self) -> None:
        self._screens: dict[str, list[Screen]] = {}
        self._is_due = False
        self._lock = threading.Lock()

    def add(self, who: str, screen: Screen) -> None:
        with self._lock:
            others = [other for other in self._screens.get(who, []) if other != screen]
            self._screens[who] = [*others, screen][-MOST_TABS:]

    def redraw(self) -> None:
        with self._lock:
            waiting, self._screens, self._is_due = self._screens, {}, False
        for screens in waiting.values():
            for screen in screens:
                screen.redraw()

    def redraw_in(self, seconds: float) -> None:
        """All the news until then shares one redrawing."""
        with self._lock:
            was_due, self._is_due = self._is_due, True
        if not was_due:
            timer = threading.Timer(seconds, self.redraw)
            timer.daemon = True
            timer.start()
