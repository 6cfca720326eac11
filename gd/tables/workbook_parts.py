"""What must be looked up in a workbook's own parts, before or besides loading its cells.

A sheet is loaded as a full rectangle, so one far-off cell could take all the memory.
"""

import io
import re
import struct
import zipfile
from xml.etree import ElementTree

import olefile

MAX_AREA = 10_000_000

Cell = tuple[int, int]  # row and column, from 0
Merge = tuple[Cell, Cell]  # its first and its last cell

# A cell that is not closed at once, as in <c r="B7"/>, holds a value.
_FILLED_CELL = rb"""r=["']%s["'][^>/]*>"""
_FORMULA_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})(\d+)"([^<>]*)><f\b[^<>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?'
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*|/)?>")
_XLS_SHEET, _XLS_SIZE = 0x0809, 0x0200
_XLS_CELLS = {0x0006, 0x00BD, 0x00D6, 0x00FD, 0x0203, 0x0204, 0x0205, 0x027E}


def check_xlsx(archive: zipfile.ZipFile) -> None:
    for part in archive.namelist():
        xml = archive.read(part)
        if b"sheetData" in xml:
            columns = set(re.findall(_FILLED_CELL % rb"([A-Z]+)\d+", xml))
            width = max(map(_column_number, columns), default=1)
            digits = len(str(MAX_AREA // width))  # a shorter row number is within the limit
            low_rows = re.findall(_FILLED_CELL % (rb"[A-Z]+(\d{%d,})" % digits), xml)
            _check_area(max(map(int, low_rows), default=0), width)


def check_xls(data: bytes) -> None:
    if data[30:34] not in (b"\x09\0\x06\0", b"\x0c\0\x06\0"):
        raise OSError("The sizes of its sectors are not those of the format.")
    with olefile.OleFileIO(io.BytesIO(data)) as document:
        name = next(filter(document.exists, ("Workbook", "Book")), None)
        if name is None:
            raise ValueError(
                "The file is an Office document or a password-protected workbook, not a table. "
                "Save the table as CSV or xlsx."
            )
        records = document.openstream(name).read()
    place = earlier = height = width = 0
    while place + 16 <= len(records):
        kind, size, row, column = struct.unpack_from("<4H", records, place)
        if kind == _XLS_SHEET:
            earlier, height, width = earlier + height * width, 0, 0
        elif kind == _XLS_SIZE and size == 14:
            first, last, left, right = struct.unpack_from("<2I2H", records, place + 4)
            _check_area(last - first, right - left)
        elif kind in _XLS_CELLS:
            run = (size - 6) // 6 if kind == 0x00BD else 1
            height, width = max(height, row + 1), max(width, column + run)
            _check_area(height, width, earlier)
        place += 4 + size


def check_ods(archive: zipfile.ZipFile) -> list[list[Merge]]:
    """Also gives each sheet's merged cells, which the reader does not know in this format."""

    def count(attributes: bytes, name: bytes) -> int:
        found = name in attributes and re.search(name + rb"""\s*=\s*["'](\d+)""", attributes)
        return int(found[1]) if found else 1

    merges: list[list[Merge]] = []
    earlier = height = width = row = rows = column = 0
    for found in _ODS_TAG.finditer(archive.read("content.xml")):
        tag, attributes = found.groups(b"")
        if tag == b"table":
            merges.append([])
            earlier, height, width, row, rows = earlier + height * width, 0, 0, 0, 0
        elif tag == b"table-row":
            row, rows, column = row + rows, count(attributes, b"rows-repeated"), 0
        else:
            if merges and (span := count(attributes, b"rows-spanned")) > 1:
                merges[-1].append(((row, column), (row + span - 1, column)))
            column += count(attributes, b"columns-repeated")
            if b"value" in attributes or b"formula" in attributes:
                height, width = row + rows, max(width, column)
                _check_area(height, width, earlier)
    return merges


def uncalculated_cells(archive: zipfile.ZipFile, sheet: str) -> list[Cell]:
    """Formulas that a program wrote, and no spreadsheet has worked out yet."""
    book = archive.read("xl/workbook.xml")
    formulas = _FORMULA_CELL.findall(archive.read(_sheet_part(archive, book, sheet)))
    # Some programs store a 0 for each, and ask the spreadsheet to work them all out.
    are_zeros = b'fullCalcOnLoad="1"' in book and all(value == b"0" for *_, value in formulas)
    return [
        (int(row) - 1, _column_number(column) - 1)
        for column, row, attributes, value in formulas
        if are_zeros or not (value or b't="str"' in attributes)
    ]


def _sheet_part(archive: zipfile.ZipFile, book: bytes, sheet: str) -> str:
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    attributes = next(each.attrib for each in sheets if each.get("name") == sheet)
    key = next(value for name, value in attributes.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _check_area(height: int, width: int, earlier: int = 0) -> None:
    """`earlier` is the area of the sheets that are loaded along with this one."""
    if earlier + height * width > MAX_AREA:
        raise ValueError(
            f"A sheet reaches row {height:,} and column {width:,}, past the limit of "
            f"{MAX_AREA:,} cells. Copy the table alone into a new workbook."
        )


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"AB")
    28
    """
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
