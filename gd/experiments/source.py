"""A table that several experiments learn from, so that its rows are prepared once."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any
from weakref import WeakValueDictionary

import pandas as pd

from gd.tables import Encoded, encode, guess_columns


class Source:
    """Give one to `prepare` in place of its table. The table must not change from then on."""

    def __init__(self, table: pd.DataFrame, limited: bool = True) -> None:
        self.table = table
        self.limited = limited  # held to the limits that protect a shared server
        # Told the bytes that a fit will take, and how to need fewer. It may raise, to refuse.
        self.reserve: Callable[[int, str], object] = lambda nbytes, advice: None
        self._encode = partial(encode, table, limited=limited)
        self._in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    @cached_property
    def likely_target(self) -> str:
        return guess_columns(self.table)[0]

    def encoded(self, target: str, features: tuple[str, ...] | None, task: str | None) -> Encoded:
        return self.reuse(self._encode, target, features, task)

    def reuse[Made](self, make: Callable[..., Made], *arguments: Hashable) -> Made:
        """`make(*arguments)`, or the very same object if some run still holds it."""
        key = make, arguments
        if (made := self._in_use.get(key)) is None:
            made = self._in_use[key] = make(*arguments)
        return made
