"""Tells a visitor's change from the late echo of an old value.

With every change, the browser reports all of its widgets as it has them. On a slow network it may
not yet have a value that the server has sent, and the old one would look like a change. So each
drawing of the page has a number, which the browser reports back once it has had all of it.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

MOST_ON_THE_WAY = 50


class Held(NamedTuple):
    drawing: int  # the one that sent it; 0 if it came from the browser
    value: Any


@dataclass
class Echoes:
    drawing: int = 1
    _may_hold: dict[str, list[Held]] = field(default_factory=dict)  # for each widget, oldest first

    def _since(self, widget: str, received: int) -> list[Held]:
        """The last value that the browser surely had, and those that were on their way."""
        values = self._may_hold.get(widget, [])
        sure = max((i for i, held in enumerate(values) if held.drawing <= received), default=0)
        return values[sure:]

    def is_change(self, widget: str, value: Any, received: int) -> bool:
        values = self._since(widget, received)
        if any(value == held.value for held in values):
            return False
        self._may_hold[widget] = [Held(0, value), *(h for h in values if h.drawing > received)]
        return True

    def must_send(self, widget: str, value: Any, received: int, is_new: bool) -> bool:
        """A value that the browser has is not sent again: it would undo what is being typed."""
        values = [] if is_new else self._may_hold.get(widget, [])[-MOST_ON_THE_WAY:]
        self._may_hold[widget] = values
        if not values or values[-1].value != value:
            values.append(Held(self.drawing, value))
        return values[-1].drawing > received
