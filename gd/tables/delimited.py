"""From the bytes of a text file to rows of cells."""

import csv
import re
from collections.abc import Iterator

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .limits import MARGIN_ROWS, check_shape
from .messages import quoted
from .rows import Rows
from .separators import ONE_COLUMN, delimiter_of, find_separator, with_delimiter

_BATCH_ROWS = 500
_ROW_TYPE = pa.list_(pa.string())


def decode(data: bytes) -> str:
    # The library also rates how much the result looks like prose, which a table of signs and
    # numbers does not. With that turned down, it takes the first encoding that fits every byte.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, steps=1, chunk_size=1
    ).best()
    text = str(match or "")
    start = text[:2000]
    if match is None or len(re.findall("[\x01-\x08\x0e-\x19]", start)) > len(start) / 100:
        raise ValueError(
            "The file is binary, or text in an unknown encoding. Save it as CSV (UTF-8) or xlsx."
        )
    return text


def split_text(text: str, separator: str | None) -> tuple[Rows, str]:
    """The rows of the text, and the separator that gave them."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
    if re.match(r'\s*(<(!doctype|html|\?xml|svg|table)|\[\s*[\[{]|\{\s*")', text[:200], re.I):
        raise ValueError("The file holds HTML, XML or JSON. Save the table as CSV or xlsx.")
    if hint := re.match(r'"?sep=(.)"?[,;\t ]*(?=\n)', text, re.I):  # a line meant for Excel
        text, separator = text[hint.end() :], separator or hint[1]
    separator = separator or find_separator(text)
    rows = _split(text, separator)
    if separator == ONE_COLUMN and re.match(r'"[^"\d\n][^\n]*[,;\t]', text):
        # A spreadsheet that did not split the lines saves each of them as one quoted cell.
        inner = "\n".join(rows.column(0).to_pylist())
        if (inner_separator := find_separator(inner)) in (",", ";", "\t"):
            return _split(inner, inner_separator), inner_separator
    if separator == "\t" and "\t\t" in text and len(set(rows.widths)) > 1:
        # Tabs that only line columns up: every row has the same cells once they count as one.
        aligned = _split(re.sub("\t+", "\t", text), separator)
        if (aligned.extents == rows.extents.min()).all() and rows.extents[0] < rows.extents.max():
            rows = aligned
    return rows, separator


def _split(text: str, separator: str) -> Rows:
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    # Past the last quote, a plain split gives the same cells as a CSV parser, much faster.
    quoted_lines = text.count("\n", 0, text.rfind('"')) + 1 if '"' in text else 0
    batches, numbers = _parse_quoted(lines[:quoted_lines], separator)

    delimiter = delimiter_of(separator)
    lengths = pc.binary_length(pc.utf8_trim(lines[quoted_lines:], delimiter + " ")).to_numpy()
    check_shape(len(numbers) + int(np.count_nonzero(lengths)), margin=MARGIN_ROWS)
    plain = quoted_lines + np.flatnonzero(lengths)
    batches.append(pc.split_pattern(with_delimiter(lines.take(plain), separator), delimiter))
    line_numbers = np.append(np.array(numbers, dtype=int), plain + 1)
    return Rows.from_lists(pa.concat_arrays(batches), line_numbers)


def _parse_quoted(lines: pa.Array, separator: str) -> tuple[list[pa.Array], list[int]]:
    """Batches of rows, and the line that each row starts on."""

    def source(start: int, stop: int) -> Iterator[str]:
        for first in range(start, stop, _BATCH_ROWS):
            some = with_delimiter(lines[first : min(first + _BATCH_ROWS, stop)], separator)
            yield from (line + "\n" for line in some.to_pylist())
        yield "\n"  # so that a quote left open on the last line also spans lines

    reader = csv.reader(
        source(0, len(lines)), delimiter=delimiter_of(separator), skipinitialspace=True
    )
    batches, batch, numbers, done = [], [], [], 0
    try:
        for row in reader:
            if reader.line_num > done + 1:  # a line break in a cell, or a stray quote?
                next(csv.reader(source(done, reader.line_num), reader.dialect, strict=True))
            if any(row):
                batch.append(row)
                numbers.append(done + 1)
            if len(batch) == _BATCH_ROWS:
                check_shape(len(numbers), margin=MARGIN_ROWS)
                batches.append(pa.array(batch, _ROW_TYPE))
                batch = []
            done = reader.line_num
    except csv.Error:
        raise ValueError(
            f"Line {done + 1} opens a quote that is not closed, or has a cell of more than "
            f"{csv.field_size_limit():,} characters: {quoted(lines[done].as_py())}."
        ) from None
    return [*batches, pa.array(batch, _ROW_TYPE)], numbers
