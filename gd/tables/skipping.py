"""The lines of a file that are not data, each with its reason."""

from typing import NamedTuple

import numpy as np

from .messages import counted, quoted
from .options import ReadingOptions
from .rows import Rows

_MOST_QUOTED = 100  # skipped lines of one kind whose text is kept


class Skipped(NamedTuple):
    reason: str  # completes "3 lines …"
    lines: np.ndarray
    texts: list[str]  # of the first few

    def __str__(self) -> str:
        return (
            f"Skipped {counted(len(self.lines), 'line')} {self.reason} "
            f"(line {self.lines[0]}: {quoted(self.texts[0])})."
        )


class Sorter:
    """Sets lines aside, each for a reason, and then lets the user have the last word."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.reasons: dict[str, np.ndarray] = {}
        self.header_line: int | None = None

    def drop(self, rows: Rows, unwanted: np.ndarray, reason: str) -> Rows:
        self.reasons[reason] = np.append(rows.lines[unwanted], self.reasons.get(reason, []))
        return rows.select(~unwanted)

    def drop_from(self, rows: Rows, end: int, reason: str) -> Rows:
        return self.drop(rows, np.arange(len(rows)) >= end, reason)

    def overruled(self, body: Rows, options: ReadingOptions) -> Rows:
        lines = self.rows.lines
        body = self.rows.select(
            np.isin(lines, body.lines)
            | (np.isin(lines, options.keep) & (lines != self.header_line))
        )
        return self.drop(body, np.isin(body.lines, options.skip), "by your choice")

    def skipped(self, body: Rows) -> list[Skipped]:
        found, told = [], np.isin(self.rows.lines, body.lines)
        for reason, lines in reversed(self.reasons.items()):  # the last reason is the one that held
            which = np.isin(self.rows.lines, lines) & ~told
            if len(rows := self.rows.select(which)):
                texts = [rows.text(index)[:200] for index in range(min(len(rows), _MOST_QUOTED))]
                found.append(Skipped(reason, rows.lines, texts))
                told |= which
        return sorted(found, key=lambda group: group.lines[0])
