"""From the bytes of a text file to rows of cells."""

import csv
import re
from collections import Counter

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .kinds import VALUES, Kind, kind_of
from .limits import MARGIN_ROWS, check_shape
from .messages import AmbiguousTable, quoted
from .rows import ROW_TYPE, Rows

SPACES, WIDE_SPACES, ONE_COLUMN = " ", "  ", "none"
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    ",": "commas",
    "|": "vertical bars",
    SPACES: "spaces",
    WIDE_SPACES: "runs of spaces",
    ONE_COLUMN: "nothing: there is one column",
}
# Spaces also stand inside labels, so they must explain a file clearly better to be chosen.
_HANDICAP = {SPACES: 0.25, WIDE_SPACES: 0.25, ONE_COLUMN: 0.3}
_NEVER_IN_TEXT = "\0"
_SAMPLE_LINES, _SAMPLE_CHARACTERS, _BATCH_ROWS = 120, 60_000, 500


def decode(data: bytes) -> str:
    # The default threshold takes a short file full of currency signs for noise.
    match = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10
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
    separator = separator or _find_separator(text)
    return _split(text, separator), separator


def _split(text: str, separator: str) -> Rows:
    if separator in (SPACES, WIDE_SPACES):
        gap = r"[ \t]+" if separator == SPACES else r"[ \t]{2,}|\t"
        lines = pc.ascii_trim(pc.split_pattern(pa.array([text]), "\n").flatten(), " \t")
        text = "\n".join(pc.replace_substring_regex(lines, gap, "\t").to_pylist())
        separator = "\t"
    elif separator == ONE_COLUMN:
        separator = _NEVER_IN_TEXT

    # Past the last quote, a plain split gives the same cells as a CSV parser, much faster.
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    quoted_lines = text.count("\n", 0, text.rfind('"')) + 1 if '"' in text else 0
    filled = pc.not_equal(pc.utf8_trim(lines, separator + " "), "").to_numpy(zero_copy_only=False)
    batches, numbers = _parse_quoted(lines[:quoted_lines], separator)
    plain = quoted_lines + np.flatnonzero(filled[quoted_lines:])
    check_shape(len(numbers) + len(plain), margin=MARGIN_ROWS)
    batches.append(pc.split_pattern(lines.take(plain), separator))
    line_numbers = np.append(np.array(numbers, dtype=int), plain + 1)
    return Rows.from_lists(pa.concat_arrays(batches), line_numbers)


def _parse_quoted(lines: pa.Array, separator: str) -> tuple[list[pa.Array], list[int]]:
    # With an empty line after it, a quote left open on the last line also spans lines.
    source = [line + "\n" for line in lines.to_pylist()] + ["\n"]
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    batches, batch, numbers, done = [], [], [], 0
    try:
        for row in reader:
            if reader.line_num > done + 1:  # a line break in a cell, or a stray quote?
                record = source[done : reader.line_num]
                next(csv.reader(record, reader.dialect, strict=True))
            if any(row):
                batch.append(row)
                numbers.append(done + 1)
            if len(batch) == _BATCH_ROWS:
                check_shape(len(numbers), margin=MARGIN_ROWS)
                batches.append(pa.array(batch, ROW_TYPE))
                batch = []
            done = reader.line_num
    except csv.Error:
        raise ValueError(
            f"Line {done + 1} opens a quote that is not closed: {quoted(source[done])}. "
            "Close it or remove it."
        ) from None
    return [*batches, pa.array(batch, ROW_TYPE)], numbers


def _find_separator(text: str) -> str:
    lines = text.lstrip()[:_SAMPLE_CHARACTERS].split("\n")
    lines = [line for line in lines if line.strip(" \t,;")]
    lines = ([line for line in lines if not line.startswith("#")] or lines)[:_SAMPLE_LINES]
    best = max(SEPARATORS, key=lambda separator: _score(lines, separator))
    if best == ",":
        _ask_if_one_number(text, lines)
    return best


def _score(lines: list[str], separator: str) -> float:
    """The right separator gives rows of one length, made of values and not of scraps."""
    if separator == ONE_COLUMN:
        rows = [[line] for line in lines]
    else:
        delimiter = separator[0]
        if separator == SPACES:
            lines = [" ".join(line.split()) for line in lines]
        elif separator == WIDE_SPACES:
            lines, delimiter = [re.sub(r"\s{2,}", "\t", line.strip()) for line in lines], "\t"
        parsed = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        rows = list(parsed)
    widths = Counter(len(row) for row in rows if len(row) > 1 or separator == ONE_COLUMN)
    if not widths:
        return -np.inf
    width, alike = widths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:30]]
    others = set("\t;,|") - {separator}
    kinds = [kind_of(cell) for cell in cells]
    values = sum(kind in VALUES for kind in kinds)
    scraps = sum(
        kind is Kind.WORD and not others.isdisjoint(cell)
        for cell, kind in zip(cells, kinds, strict=True)
    )
    quality = (values - scraps) / len(cells)
    # Rows that the separator does not split say nothing in its favour.
    split = widths.total() / len(rows)
    return alike / len(rows) + split * quality - _HANDICAP.get(separator, 0)


def _ask_if_one_number(text: str, lines: list[str]) -> None:
    """`6,110` is two columns only if something else says so, such as a header of two names."""
    has_lone_name = "," not in lines[0] and f"{lines[0]}\n\n" not in text[:_SAMPLE_CHARACTERS]
    body = lines[1:] if has_lone_name else lines
    pattern = r"-?\d+(,\d+)?" if has_lone_name else r"-?\d{1,3},\d{3}|-?\d+"
    if all(re.fullmatch(pattern, line.strip()) for line in body):
        example = next(line for line in body if "," in line)
        line_number = text.count("\n", 0, text.find(example)) + 1
        raise AmbiguousTable(
            f"Line {line_number}: {quoted(example)} can be two columns, or one number with a "
            "decimal comma or a thousands separator.",
            "separator",
            {"two columns": ",", "one number": ONE_COLUMN},
        )
