"""How large a table may be. Each limit is checked before the memory for it is taken."""

import math
from typing import NamedTuple

MEGABYTE = 1024 * 1024

MAX_BYTES = 50 * MEGABYTE
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELLS = MAX_BYTES // 2  # the most that a full text file holds: one digit, one separator
MAX_FEATURES = 200
MAX_CLASSES = 100

# Titles and footnotes are not rows of the table, but they are told apart only later.
MARGIN_ROWS = 200


class Limits(NamedTuple):
    size: int
    rows: float = math.inf
    columns: float = math.inf
    cells: float = math.inf

    def check_bytes(self, size: int) -> None:
        if size > self.size:
            raise ValueError(f"The file is larger than the limit of {self.size // MEGABYTE:,} MB.")

    def check_shape(self, rows: int, columns: int = 1, margin: int = 0) -> None:
        if rows > self.rows + margin:
            raise ValueError(f"The table has more rows than the limit of {self.rows:,}.")
        if columns > self.columns:
            raise ValueError(f"The table has {columns:,} columns; the limit is {self.columns:,}.")
        if rows * columns > self.cells:
            raise ValueError(
                f"The table has {rows * columns:,} cells; the limit is {self.cells:,}."
            )


SERVER_LIMITS = Limits(MAX_BYTES, MAX_ROWS, MAX_COLUMNS, MAX_CELLS)
OWN_MACHINE_LIMITS = Limits(1000 * MEGABYTE)  # a file's text is one Arrow string, which has an end
