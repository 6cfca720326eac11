"""From an xlsx workbook to rows of cells."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .limits import MARGIN_ROWS, MAX_UNPACKED_BYTES, MEGABYTE, check_bytes, check_shape
from .rows import Rows

# A cell that is not closed at once, as in <c r="B7"/>, holds a value.
_FILLED_CELL = rb"""r=["']%s["'][^>/]*>"""
_MAX_SHEET_AREA = 10_000_000
# One string a row is far cheaper than one a cell. This character is not allowed in XML.
_JOINT = "\uffff"


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def sheet_names(data: bytes) -> list[str]:
    """The sheets of a workbook, hidden ones last. A text file has none."""
    if not is_workbook(data):
        return []
    with _opened(data) as (_, workbook):
        sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return [sheet.name for sheet in sheets]


def check_areas(data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell could take all the memory."""
    with _opened(data) as (archive, _):
        for part in archive.namelist():
            xml = archive.read(part)
            if b"sheetData" not in xml:
                continue
            columns = set(re.findall(_FILLED_CELL % rb"([A-Z]+)\d+", xml))
            width = max(map(_column_number, columns), default=1)
            digits = len(str(_MAX_SHEET_AREA // width))  # a shorter row number is within the limit
            low_rows = re.findall(_FILLED_CELL % (rb"[A-Z]+(\d{%d,})" % digits), xml)
            height = max(map(int, low_rows), default=0)
            if width * height > _MAX_SHEET_AREA:
                raise ValueError(
                    f"A sheet reaches row {height:,} and column {width:,}, past the limit of "
                    f"{_MAX_SHEET_AREA:,} cells. Copy the table alone into a new workbook."
                )


def read_sheet(data: bytes, name: str) -> Rows:
    with _opened(data) as (_, workbook):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        texts, lines = [], []
        # Rows come from the top of the sheet, so they are numbered as the user sees them.
        for line, row in enumerate(sheet.iter_rows() if sheet.height else [], start=1):
            if row.count("") < len(row):
                texts.append(_JOINT.join(map(_as_text, row)))
                lines.append(line)
                check_shape(len(lines), margin=MARGIN_ROWS)
    lists = pc.split_pattern(pa.array(texts, pa.string()), _JOINT)
    return Rows.from_lists(lists, np.array(lines, dtype=int))


@contextmanager
def _opened(data: bytes) -> Iterator[tuple[zipfile.ZipFile, CalamineWorkbook]]:
    check_bytes(len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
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
            yield archive, CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (zipfile.BadZipFile, zlib.error, CalamineError, EOFError, RuntimeError) as error:
        raise ValueError("The workbook is damaged or locked. Save it again as xlsx.") from error


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"AB")
    28
    """
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _as_text(value: object) -> str:
    """A cell as text that reads back as exactly the same value."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps a stored 1.234 from ever being taken for a thousand and more.
    return text + "0" if text[-4:-3] == "." else text
