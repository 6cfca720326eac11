"""How large a table may be. Each limit is checked before the memory for it is taken."""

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


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"The file is larger than the limit of {MAX_BYTES // MEGABYTE} MB.")


def check_shape(rows: int, columns: int = 1, margin: int = 0) -> None:
    if rows > MAX_ROWS + margin:
        raise ValueError(f"The table has more rows than the limit of {MAX_ROWS:,}.")
    if columns > MAX_COLUMNS:
        raise ValueError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise ValueError(f"The table has {rows * columns:,} cells; the limit is {MAX_CELLS:,}.")
