"""Rows of text cells: the form that text files and workbooks share before they get types."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .limits import MARGIN_ROWS, OWN_MACHINE_LIMITS, Limits

RowBatch = tuple[pa.Array, np.ndarray]  # a list of cells for each row, and its line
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
    def from_batches(cls, batches: Iterable[RowBatch], limits: Limits) -> Rows:
        """Batch by batch, so that a long file is refused early, and not held many times over."""
        cells, measures, count = [], [], 0
        for lists, lines in batches:
            cells.append(pc.utf8_trim(lists.flatten(), PADDING))
            measures.append(np.stack([*_widths_and_extents(lists, cells[-1]), lines]))
            count += int(np.count_nonzero(measures[-1][1]))
            limits.check_shape(count, margin=MARGIN_ROWS)
        widths, extents, lines = np.concatenate(measures, axis=1)
        starts, kept = np.cumsum(widths) - widths, extents > 0
        steps = np.diff(lines[kept], prepend=lines[kept][:1])
        # In a double-spaced file, one empty line sets nothing apart.
        after_gap = steps > (steps[1:].min() if len(steps) > 1 else 1)
        parts = starts[kept], widths[kept], extents[kept], lines[kept], after_gap
        return cls(pa.concat_arrays(cells), *parts)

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

    def crop(self, columns: range) -> Rows:
        """Only these columns, in the rows that hold anything there."""
        rows = self.select(self.extents > columns.start)
        widths = np.minimum(rows.widths, columns.stop) - columns.start
        offsets = np.append(0, np.cumsum(widths)).astype(np.int32)
        places = np.repeat(rows.starts + columns.start - offsets[:-1], widths) + np.arange(
            offsets[-1]
        )
        lists = pa.ListArray.from_arrays(offsets, self.cells.take(places))
        return Rows.from_batches([(lists, rows.lines)], OWN_MACHINE_LIMITS)

    def select(self, which: np.ndarray | slice) -> Rows:
        parts = self.starts, self.widths, self.extents, self.lines, self.after_gap
        return Rows(self.cells, *(part[which] for part in parts))


def _widths_and_extents(lists: pa.Array, cells: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    widths = pc.list_value_length(lists).to_numpy()
    ends = np.cumsum(widths)
    filled = pc.binary_length(cells).to_numpy() > 0
    # For each cell, how far along the last filled cell up to it is.
    reach = np.maximum.accumulate(filled * np.arange(1, len(cells) + 1, dtype=np.int32))
    return widths, np.maximum(reach[ends - 1] - (ends - widths), 0)
