"""From the text of a file to rows of cells."""

import csv
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .limits import Limits
from .messages import quoted
from .rows import RowBatch, Rows
from .separators import ONE_COLUMN, delimiter_of, find_separator, with_delimiter

_BATCH_ROWS, _BATCH_CHARACTERS = 500, 1 << 20
_ROW_TYPE = pa.list_(pa.string())


def split_text(text: str, separator: str | None, limits: Limits) -> tuple[Rows, str]:
    """The rows of the text, and the separator that gave them."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    if re.match(r'\s*(<(!doctype|html|\?xml|svg|table)|\[\s*[\[{]|\{\s*")', text[:200], re.I):
        raise ValueError("The file holds HTML, XML or JSON. Save the table as CSV or xlsx.")
    if hint := re.match(r'"?sep=(.)"?[,;\t ]*(?=\n)', text, re.I):  # a line meant for Excel
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or find_separator(text)
    rows = _split(text, separator, limits)
    if separator == ONE_COLUMN and re.match(r'"[^"\d\n][^\n]*[,;\t]', text):
        # A spreadsheet that did not split the lines saves each of them as one quoted cell.
        breaks = np.diff(rows.lines, prepend=1)  # each line keeps its number
        inner = "".join(
            "\n" * n + cell for n, cell in zip(breaks, rows.column(0).to_pylist(), strict=True)
        )
        if (inner_separator := find_separator(inner)) in (",", ";", "\t"):
            return _split(inner, inner_separator, limits), inner_separator
    if separator == "\t" and "\t\t" in text and len(set(rows.widths)) > 1:
        # Tabs that only line columns up: every row has the same cells once they count as one.
        aligned = _split(re.sub("\t+", "\t", text), separator, limits)
        if (aligned.extents == rows.extents.min()).all() and rows.extents[0] < rows.extents.max():
            rows = aligned
    return rows, separator


def _split(text: str, separator: str, limits: Limits) -> Rows:
    # Past the last quote, a plain split gives the same cells as a CSV parser, much faster.
    plain = (text.find("\n", text.rfind('"')) + 1 or len(text)) if '"' in text else 0
    batches = chain(
        _parse_quoted(_lines(text[:plain]), separator),
        _parse_plain(text, plain, separator),
    )
    return Rows.from_batches(batches, limits)


def _lines(text: str) -> pa.Array:
    return pc.split_pattern(pa.array([text]), "\n").flatten()


def _parse_plain(text: str, start: int, separator: str) -> Iterator[RowBatch]:
    delimiter, line = delimiter_of(separator), text.count("\n", 0, start) + 1
    while start < len(text):
        stop = text.find("\n", start + _BATCH_CHARACTERS) + 1 or len(text)
        lines = _lines(text[start:stop])
        filled = np.flatnonzero(pc.binary_length(pc.utf8_trim(lines, delimiter + " ")))
        cells = pc.split_pattern(with_delimiter(lines.take(filled), separator), delimiter)
        yield cells, line + filled
        start, line = stop, line + len(lines) - 1


def _parse_quoted(lines: pa.Array, separator: str) -> Iterator[RowBatch]:
    def source(start: int, stop: int) -> Iterator[str]:
        for first in range(start, stop, _BATCH_ROWS):
            some = with_delimiter(lines[first : min(first + _BATCH_ROWS, stop)], separator)
            yield from (line + "\n" for line in some.to_pylist())
        yield "\n"  # so that a quote left open on the last line also spans lines

    reader = csv.reader(
        source(0, len(lines)), delimiter=delimiter_of(separator), skipinitialspace=True
    )
    batch, numbers, done = [], [], 0
    try:
        for row in reader:
            if reader.line_num > done + 1:  # a line break in a cell, or a stray quote?
                next(csv.reader(source(done, reader.line_num), reader.dialect, strict=True))
            if any(row):
                batch.append(row)
                numbers.append(done + 1)
            if len(batch) == _BATCH_ROWS:
                yield pa.array(batch, _ROW_TYPE), np.array(numbers, int)
                batch, numbers = [], []
            done = reader.line_num
    except csv.Error:
        raise ValueError(
            f"Line {done + 1} opens a quote that is not closed, or has a cell of more than "
            f"{csv.field_size_limit():,} characters: {quoted(lines[done].as_py())}."
        ) from None
    yield pa.array(batch, _ROW_TYPE), np.array(numbers, int)
