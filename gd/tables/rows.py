"""Rows of text cells: the form that text files and workbooks share before they get types."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PADDING = " \t\n\u00a0\u202f\u3000\u200b\u200e\u200f\ufeff"


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells hold the regular expression, in any letter case."""
    found = pc.match_substring_regex(cells, pattern, ignore_case=True)
    return found.fill_null(False).to_numpy(zero_copy_only=False)


@dataclass(frozen=True)
class Rows:
    """The rows that hold anything. They may differ in length.

    All cells lie in one Arrow array, as millions of Python strings would be slow and large.
    """

    cells: pa.Array
    starts: np.ndarray  # where each row begins in `cells`
    widths: np.ndarray  # how many cells it has
    extents: np.ndarray  # the same without the blank cells at its end
    lines: np.ndarray  # its line in the file, from 1
    after_gap: np.ndarray  # whether an empty line comes before it

    @classmethod
    def from_lists(cls, lists: pa.Array, lines: np.ndarray) -> "Rows":
        cells = pc.utf8_trim(lists.flatten(), PADDING)
        widths = pc.list_value_length(lists).to_numpy()
        ends = np.cumsum(widths)
        starts = ends - widths
        filled = pc.binary_length(cells).to_numpy() > 0
        # For each cell, how far along the last filled cell up to it is.
        reach = np.maximum.accumulate(filled * np.arange(1, len(cells) + 1, dtype=np.int32))
        extents = reach[ends - 1] - starts
        kept = extents > 0
        steps = np.diff(lines[kept], prepend=lines[kept][:1])
        # In a double-spaced file, one empty line sets nothing apart.
        after_gap = steps > (steps[1:].min() if len(steps) > 1 else 1)
        return cls(cells, starts[kept], widths[kept], extents[kept], lines[kept], after_gap)

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        return self.cells.slice(self.starts[index], self.widths[index]).to_pylist()

    def text(self, index: int) -> str:
        return " ".join(filter(None, self.row(index)))

    def column(self, index: int) -> pa.Array:
        """One cell of each row; blank where the row is too short."""
        positions = pa.array(self.starts + index, mask=self.widths <= index)
        return self.cells.take(positions).fill_null("")

    def select(self, which: np.ndarray | slice) -> "Rows":
        parts = self.starts, self.widths, self.extents, self.lines, self.after_gap
        return Rows(self.cells, *(part[which] for part in parts))
