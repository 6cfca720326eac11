"""From an xlsx, xls or ods workbook to rows of cells."""

import io
import struct
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from . import workbook_parts
from .kinds import UNCALCULATED
from .limits import MAX_UNPACKED_BYTES, MEGABYTE, SERVER_LIMITS, Limits
from .rows import RowBatch, Rows
from .workbook_parts import Cell, Merge

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, CalamineError, ParseError, struct.error),
    *(EOFError, RuntimeError, OSError, LookupError, StopIteration, UnicodeError),
)
# One string a row is far cheaper than one a cell. This character is not allowed in XML.
_JOINT = "\uffff"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def sheet_names(data: bytes) -> list[str]:
    """The sheets of a workbook, hidden ones last. A text file has none."""
    return Workbook(data).names if is_workbook(data) else []


def unpacked_size(data: bytes) -> int:
    """No more than the limit, past which a workbook is refused unread."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist() if data.startswith(_ZIP) else []
    except _DAMAGE:
        parts = []
    return min(sum(part.file_size for part in parts), MAX_UNPACKED_BYTES) or len(data)


class Workbook:
    def __init__(self, data: bytes, limits: Limits = SERVER_LIMITS) -> None:
        limits.check_bytes(len(data))
        self._limits = limits
        self._xlsx: zipfile.ZipFile | None = None
        self._ods_merges: list[list[Merge]] | None = None
        with _damage_named():
            if data.startswith(_ZIP):
                self._open_archive(zipfile.ZipFile(io.BytesIO(data)))
            else:
                workbook_parts.check_xls(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.hidden = [s.name for s in sheets if s.visible != SheetVisibleEnum.Visible]
        self.names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] + self.hidden
        self._is_checked = self._xlsx is None  # the sheets of an xlsx file are loaded one by one

    def _open_archive(self, archive: zipfile.ZipFile) -> None:
        parts = archive.namelist()
        is_ods = "mimetype" in parts and b"spreadsheet" in archive.open("mimetype").read(100)
        if not (is_ods or "xl/workbook.xml" in parts):
            raise ValueError(
                "The file is a zip archive or a document, not an xlsx workbook. "
                "Unpack it, or save the table as CSV or xlsx."
            )
        unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise ValueError(
                f"The workbook unpacks to {unpacked / MEGABYTE:,.0f} MB; the limit is "
                f"{MAX_UNPACKED_BYTES // MEGABYTE} MB. Save the sheet that you need as CSV."
            )
        if is_ods:
            self._ods_merges = workbook_parts.check_ods(archive)
        else:
            self._xlsx = archive

    def rows(self, name: str) -> Rows:
        with _damage_named():
            return Rows.from_batches(self._batches(name), self._limits)

    def _batches(self, name: str) -> Iterator[RowBatch]:
        numbered = enumerate(self._cells(name), start=1)
        filled = ((line, row) for line, row in numbered if row.count("") < len(row))
        while True:
            texts = {line: _JOINT.join(map(_as_text, row)) for line, row in islice(filled, 2000)}
            cells = pc.split_pattern(pa.array(texts.values(), pa.string()), _JOINT)
            yield cells, np.array(list(texts), int)
            if not texts:
                return

    def _cells(self, name: str) -> Iterator[list[Any]]:
        if self._xlsx and not self._is_checked:
            workbook_parts.check_xlsx(self._xlsx)
            self._is_checked = True
        uncalculated = workbook_parts.uncalculated_cells(self._xlsx, name) if self._xlsx else []
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=self._ods_merges is None)
        if self._ods_merges is None:
            merges = sheet.merged_cell_ranges
        else:
            merges = self._ods_merges[self._book.sheet_names.index(name)]
        if not sheet.height:
            return iter([[UNCALCULATED]] * bool(uncalculated))
        return _completed(sheet, merges, uncalculated)


def _completed(
    sheet: CalamineSheet, merges: list[Merge], uncalculated: list[Cell]
) -> Iterator[list[Any]]:
    """Every row from the top, as its user sees it: a merged cell stands in each of its rows."""
    left = sheet.start[1] if sheet.start else 0
    starting, marked = defaultdict(list), defaultdict(list)
    for (top, column), (bottom, _) in merges:
        if bottom > top and 0 <= column - left < sheet.width:
            starting[top].append((column - left, bottom))
    for top, column in uncalculated:
        if 0 <= column - left < sheet.width:
            marked[top].append(column - left)
    spanning: dict[int, tuple[int, Any]] = {}  # by column: down to which row, and the value
    row: list[Any]
    for index, row in enumerate(sheet.iter_rows()):
        for column in marked.get(index, ()):
            row[column] = UNCALCULATED
        if spanning and row.count("") < len(row):
            for column, (bottom, value) in spanning.items():
                row[column] = value if index <= bottom else row[column]
        for column, bottom in starting.get(index, ()):
            spanning[column] = bottom, row[column]
        yield row


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The reader is written in Rust, whose panics have no class that could be imported.
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise ValueError("The workbook is damaged or locked. Save it again as xlsx.") from error


def _as_text(value: object) -> str:
    """A cell as text that reads back as exactly the same value."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from ever being taken for a thousand and more.
    return text + "0" if text[-4:-3] == "." else text
