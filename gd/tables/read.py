"""`read_table`: from a file, whatever its name says, to a DataFrame with typed columns."""

from os import PathLike
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from .columns import Column, Style, TextColumn
from .delimited import decode, split_text
from .layout import Layout, NoTable, lay_out
from .limits import MAX_BYTES, check_bytes
from .messages import AmbiguousTable, listed, quoted
from .rows import matches
from .separators import SEPARATORS, SPACES, WIDE_SPACES
from .workbook import check_areas, is_workbook, read_sheet, sheet_names

Source = str | PathLike[str] | bytes | IO[bytes] | IO[str]

_OTHER_FORMATS = {
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"),
    "a PDF document": (b"%PDF-",),
    "an old or password-protected Office file": (b"\xd0\xcf\x11\xe0",),
    "a compressed archive": (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"),
}


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, space-separated text or xlsx, from a path, bytes or an open file.

    The options are worked out from the content. Where that cannot be done, `AmbiguousTable`
    names the one to give. `table.attrs["notes"]` says how the file was read.

    >>> read_table(b"size;price\\n1,5;1.200 EUR\\n2,5;1.850,50 EUR").to_dict("list")
    {'size': [1.5, 2.5], 'price': [1200.0, 1850.5]}
    """
    _check_options(separator, decimal, header, day_first)
    content = content_of(source)
    if isinstance(content, bytes) and is_workbook(content):
        layout, note = _lay_out_workbook(content, sheet, header)
        separator = None
    else:
        text = content if isinstance(content, str) else decode(content)
        rows, separator = split_text(text, separator)
        layout = lay_out(rows, header, blanks_show=separator not in (SPACES, WIDE_SPACES))
        note = f"Columns are separated by {SEPARATORS.get(separator, quoted(separator))}."

    columns = _type_columns(layout, Style(decimal, day_first), separator)
    notes = [note, *layout.notes]
    if commas := [quoted(name) for name, column in columns.items() if column.style.decimal == ","]:
        notes.append(f"The decimal mark is a comma in {listed(commas, most=3)}.")
    strays = {name: column.strays for name, column in columns.items() if column.strays}
    notes += [*strays.values(), *(note for column in columns.values() for note in column.notes)]

    table = pd.DataFrame({name: column.values for name, column in columns.items()})
    # Stray words are missing values by now, so `encode` learns of them from here.
    table.attrs = {"notes": notes, "strays": strays}
    return table


def _check_options(separator: object, decimal: object, header: object, day_first: object) -> None:
    is_character = isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n'
    if not (separator is None or is_character or separator in list(SEPARATORS)):
        raise ValueError(f"separator must be one character or 'none', not {separator!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    for name, value in {"header": header, "day_first": day_first}.items():
        if value is not None and not isinstance(value, bool):
            raise ValueError(f"{name} must be True or False, not {value!r}.")


def content_of(source: Source) -> bytes | str:
    """What the source holds. One byte past the limit is enough to refuse it."""
    content: bytes | str
    if isinstance(source, bytes | bytearray | memoryview):
        content = bytes(source)
    elif isinstance(source, str | PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ValueError(f"Cannot open {quoted(source)}: {error.strerror}.") from error
    elif hasattr(source, "read"):
        if hasattr(source, "seekable") and source.seekable():
            source.seek(0)  # an upload is read again once a question about it is answered
        content = source.read(MAX_BYTES + 1)
    else:
        raise ValueError(f"Expected a path, bytes or an open file, not {type(source).__name__}.")

    check_bytes(len(content))
    if not content:
        raise ValueError("The file is empty.")
    if isinstance(content, bytes):
        formats = [name for name, starts in _OTHER_FORMATS.items() if content.startswith(starts)]
        if content[8:12] == b"WEBP" or content[4:12] in (b"ftypheic", b"ftypavif"):
            formats = ["a picture"]
        if formats:
            raise ValueError(f"The file is {formats[0]}, not a table. Use CSV or xlsx.")
    return content


def _lay_out_workbook(data: bytes, sheet: str | None, header: bool | None) -> tuple[Layout, str]:
    names = sheet_names(data)
    if sheet is not None and sheet not in names:
        raise ValueError(f"There is no sheet {quoted(sheet)}, only {listed(map(quoted, names))}.")
    check_areas(data)
    layouts, problems = {}, []
    for name in names if sheet is None else [sheet]:
        try:
            layouts[name] = lay_out(read_sheet(data, name), header)
        except NoTable as problem:
            problems.append(f"Sheet {quoted(name)}: {problem}")
            continue
        if _holds_data(layouts[name]):
            break
    if not layouts:
        raise ValueError(" ".join(problems[:3]) or "The workbook is empty: it has no sheet.")
    name = max(layouts, key=lambda name: _holds_data(layouts[name]))
    note = f"Read the sheet {quoted(name)}"
    if sheet is None and len(names) > 1:
        note += f", the first of {len(names)} that holds a table"
    return layouts[name], note + "."


def _holds_data(layout: Layout) -> bool:
    """A sheet of notes has one column, or two that are mostly words."""
    columns = layout.columns.values()
    has_numbers = any(matches(cells, r"^\W*\d[\d\W]*$").mean() > 0.7 for cells in columns)
    return len(columns) > 1 and (has_numbers or len(layout.lines) > 20)


def _type_columns(layout: Layout, chosen: Style, separator: str | None) -> dict[str, Column]:
    """Type each column by itself; one that stays ambiguous follows what the others show."""
    line_word = "line" if separator else "row"
    texts = [TextColumn(*column, layout.lines, line_word) for column in layout.columns.items()]
    columns, unsettled = {}, []
    for text in texts:
        try:
            columns[text.name] = text.typed(chosen)
        except AmbiguousTable:
            unsettled.append(text)

    marks = {column.style.decimal for column in columns.values()} - {None}
    orders = {column.style.day_first for column in columns.values()} - {None}
    if separator is None:
        marks -= {"."}  # a workbook's stored numbers do not show how its author writes them
    for text in unsettled:
        decimal = next(iter(marks)) if len(marks) == 1 else None
        if not marks and _has_usual_points(text.cells, separator):
            decimal = "."
        day_first = next(iter(orders)) if len(orders) == 1 else None
        if chosen.day_first is not None:
            day_first = chosen.day_first
        columns[text.name] = text.typed(Style(chosen.decimal or decimal, day_first))
    return {text.name: columns[text.name] for text in texts}


def _has_usual_points(cells: pa.Array, separator: str | None) -> bool:
    """Whether nothing hints that 1.234 is more than a thousand."""
    if matches(cells, "[,€]").any() or separator == ";":
        return False
    # A program that drops the decimals of 850 would also drop the zeros of 1.200.
    return separator == "," or not (
        matches(cells, r"^-?\d+$").any() and matches(cells, r"\.\d\d0$").any()
    )
