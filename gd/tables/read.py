"""`read_table`: from a file, whatever its name says, to a DataFrame with typed columns."""

import json
import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .column_types import type_columns
from .columns import Column
from .decoding import ENCODINGS, decode, guess_encoding
from .delimited import split_text
from .frames import is_date, is_number
from .layout import Layout, lay_out
from .limits import MAX_BYTES, MAX_ROWS, MEGABYTE, OWN_MACHINE_LIMITS, SERVER_LIMITS, Limits
from .messages import listed, quoted
from .options import ReadingOptions
from .separators import SEPARATORS
from .sheets import find_sheet
from .skipping import Skipped
from .spans import spell
from .workbook import Workbook, is_workbook, unpacked_size

File = str | PathLike[str] | bytes | IO[bytes] | IO[str]

_OTHER_FORMATS = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF-",),
    "a compressed archive": (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"),
}
_SPARE_BYTES = 30 * MEGABYTE


@dataclass(frozen=True)
class CellSource:
    """Where a table's cells came from: a sheet, or text in an encoding and with a separator."""

    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, and how it was read."""

    table: pd.DataFrame
    origin: CellSource
    header_line: int | None
    lines: np.ndarray  # each row's line in the file, from 1
    skipped: list[Skipped]
    blocks: int  # how many tables stand side by side
    notes: list[str]  # all else that was done

    @property
    def types(self) -> dict[str, str]:
        """Each column is a "number", a "date" or a "category"."""
        return {
            str(name): "number" if is_number(values) else "date" if is_date(values) else "category"
            for name, values in self.table.items()
        }


def read_table(source: File, *, limited: bool = True, **options: Any) -> pd.DataFrame:
    """Read CSV, TSV, other text, xlsx, xls or ods, from a path, bytes or an open file.

    The `options`, those of `ReadingOptions`, are worked out from the content. Where that cannot be
    done, `AmbiguousTable` names the one to give. `table.attrs["notes"]` says how the file was read.
    `limited` holds the file to the limits that protect a shared server.

    >>> read_table(b"size;price\\n1,5;1.200 EUR\\n2,5;1.850,50 EUR").to_dict("list")
    {'size': [1.5, 2.5], 'price': [1200.0, 1850.5]}
    """
    return read_file(source, ReadingOptions.of(**options), limited).table


def read_file(
    source: File, options: ReadingOptions | None = None, limited: bool = True, fewest_rows: int = 2
) -> Reading:
    """`read_table`, with the record of what it did."""
    options = options or ReadingOptions()
    layout, origin = find_table(source, options, limited, fewest_rows)
    columns = type_columns(layout, options, origin.separator)
    notes = list(layout.notes)
    if commas := [quoted(name) for name, column in columns.items() if column.style.decimal == ","]:
        notes.append(f"The decimal mark is a comma in {listed(commas, most=3)}.")
    strays = {name: column.strays for name, column in columns.items() if column.strays}
    notes += [*strays.values(), *(note for column in columns.values() for note in column.notes)]

    layout.columns.clear()
    pa.default_memory_pool().release_unused()  # or Arrow keeps the room that the text took
    table = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    told = [_origin_note(origin), *map(str, layout.skipped), *notes]
    # How the cells were written is gone from the table by now, so `encode` learns it from here.
    # It is kept as text because pandas makes a deep copy of `attrs` at every step.
    written = json.dumps({name: _writing(column, origin) for name, column in columns.items()})
    table.attrs = {"notes": told, "written": written, "lines": spell(layout.lines)}
    return Reading(
        table, origin, layout.header_line, layout.lines, layout.skipped, layout.blocks, notes
    )


def _writing(column: Column, origin: CellSource) -> dict[str, Any]:
    writing = vars(column.style) | {"strays": column.strays, "units": column.units}
    if origin.separator is None and column.style.decimal == ".":
        del writing["decimal"]  # a workbook's stored numbers do not show how its author writes them
    return writing


def glance(data: bytes, options: ReadingOptions) -> tuple[CellSource, list[str]]:
    """What can be told of a file that holds no table yet: its sheets, or its first lines."""
    try:
        if is_workbook(data):
            return CellSource(tuple(Workbook(data).names)), []
        _refuse_other_formats(data)
    except ValueError:
        return CellSource(), []
    encoding = options.encoding or guess_encoding(data)
    lines = re.split("\r\n?|\n", data[:20_000].decode(encoding, "replace").lstrip("\ufeff"))
    return CellSource(encoding=encoding), [line[:200] for line in lines[:12]]


def bytes_to_read(data: bytes) -> int:
    """At most how much memory it takes to read this file, judged without reading it."""
    if is_workbook(data):
        return _SPARE_BYTES + 2 * unpacked_size(data) + 8 * len(data)
    gaps = sum(map(data.count, (b",", b";", b"\t", b"|", b"\r"))) or data.count(b" ")
    return _SPARE_BYTES + 4 * len(data) + 14 * gaps + 200 * min(data.count(b"\n"), 2 * MAX_ROWS)


def content_of(source: File, limits: Limits = SERVER_LIMITS) -> bytes | str:
    """What the source holds. One byte past the limit is enough to refuse it."""
    content: bytes | str
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif isinstance(source, str | PathLike):
        try:
            path = Path(source).expanduser()
            limits.check_bytes(size := path.stat().st_size)
            with path.open("rb") as file:
                content = file.read(size or MAX_BYTES + 1)  # a pipe has no size
        except OSError as error:
            raise ValueError(f"Cannot open {quoted(source)}: {error.strerror}.") from error
    elif hasattr(source, "read"):
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # an upload is read again once a question about it is answered
        content = source.read(limits.size + 1)
    else:
        raise ValueError(f"Expected a path, bytes or an open file, not {type(source).__name__}.")
    limits.check_bytes(len(content))
    if not content:
        raise ValueError("The file is empty.")
    return content


def find_table(
    source: File, options: ReadingOptions, limited: bool, fewest_rows: int
) -> tuple[Layout, CellSource]:
    limits = SERVER_LIMITS if limited else OWN_MACHINE_LIMITS
    content, encoding = content_of(source, limits), None
    if isinstance(content, bytes):
        if is_workbook(content):
            workbook = Workbook(content, limits)
            layout, sheet = find_sheet(workbook, options, limits, fewest_rows)
            return layout, CellSource(tuple(workbook.names), sheet)
        _refuse_other_formats(content)
        encoding = options.encoding or guess_encoding(content)
        content = decode(content, encoding)
    rows, separator = split_text(content, options.separator, limits)
    del content
    layout = lay_out(rows, options, separator, limits, fewest_rows)
    return layout, CellSource(encoding=encoding, separator=separator)


def _refuse_other_formats(data: bytes) -> None:
    formats = [name for name, starts in _OTHER_FORMATS.items() if data.startswith(starts)]
    if data[8:12] == b"WEBP" or data[4:12] in (b"ftypheic", b"ftypavif"):
        formats = ["a picture"]
    if formats:
        raise ValueError(f"The file is {formats[0]}, not a table. Use CSV or xlsx.")


def _origin_note(origin: CellSource) -> str:
    if origin.separator is None:
        among = f", of {len(origin.sheets)} in the workbook" if len(origin.sheets) > 1 else ""
        return f"Read the sheet {quoted(origin.sheet)}{among}."
    separator = SEPARATORS.get(origin.separator, quoted(origin.separator))
    encoding = origin.encoding and ENCODINGS.get(origin.encoding, origin.encoding)
    return f"Columns are separated by {separator}." + f" The encoding is {encoding}." * bool(
        encoding
    )
