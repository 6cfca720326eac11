"""What stands between the columns of a text file."""

import csv
import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from .kinds import VALUES, CellKind, kind_of
from .messages import AmbiguousTable, quoted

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
_HANDICAP = {SPACES: 0.2, WIDE_SPACES: 0.2, ONE_COLUMN: 0.3}
_SAMPLE_CHARACTERS = 40_000


def delimiter_of(separator: str) -> str:
    """The one character that stands for the separator in the lines of `with_delimiter`."""
    return {SPACES: "\t", WIDE_SPACES: "\t", ONE_COLUMN: "\0"}.get(separator, separator)


def with_delimiter(lines: pa.Array, separator: str) -> pa.Array:
    """The lines with a tab for each run of spaces, if spaces separate their columns."""
    gap = {SPACES: r"[ \t]+", WIDE_SPACES: r"[ \t]{2,}|\t"}.get(separator)
    return pc.replace_substring_regex(pc.ascii_trim(lines, " \t"), gap, "\t") if gap else lines


def find_separator(text: str) -> str:
    lines = _sample(text)
    if not lines:
        return ","
    best = max(SEPARATORS, key=lambda separator: _score(lines, separator))
    if best == "," and _are_decimal_commas(lines):
        return max(SPACES, WIDE_SPACES, key=lambda separator: _score(lines, separator))
    if best in (",", ONE_COLUMN):
        _ask_if_one_number(text, lines)
    return best


def _sample(text: str) -> list[str]:
    """Lines from both ends, as a long preamble can fill the start of a file."""
    if len(text) > 2 * _SAMPLE_CHARACTERS:
        text = f"{text[:_SAMPLE_CHARACTERS]}\n{text[-_SAMPLE_CHARACTERS:]}"
    lines = [line for line in text.split("\n") if line.strip(" \t,;")]
    lines = [line for line in lines if not re.match(r"[#@]|[^,;\t|\"]*: ", line)] or lines
    return lines[:40] + lines[40:][-80:]


def _score(lines: list[str], separator: str) -> float:
    """The right separator gives rows of one length, made of values and not of scraps."""
    source = with_delimiter(pa.array(lines), separator).to_pylist()
    rows = list(csv.reader(source, delimiter=delimiter_of(separator), skipinitialspace=True))
    if separator not in _HANDICAP:  # a few titles above the table do not count against it
        titles = next((index for index, row in enumerate(rows[:6]) if len(row) > 1), 0)
        rows = rows[titles:] if len(rows) > 2 * titles else rows
    widths = Counter(len(row) for row in rows if len(row) > 1 or separator == ONE_COLUMN)
    if not widths:
        return float("-inf")
    width, alike = widths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == width for cell in row[:30]]
    cells = [cell for cell in cells if kind_of(cell) is not CellKind.MISSING]
    others = set("\t;,|") - {delimiter_of(separator)}
    quality = 0
    for cell in cells:
        kind = kind_of(cell)
        if kind in VALUES:  # but a line such as "1 a" or "1 350" may well be two cells
            is_spaced = separator == ONE_COLUMN and kind is CellKind.NUMBER and " " in cell
            quality += not (is_spaced or kind is CellKind.QUANTITY)
        elif not others.isdisjoint(cell):
            quality -= 1
    # Rows that the separator does not split say nothing in its favour.
    score = (alike + widths.total() * quality / max(1, len(cells))) / len(rows)
    return score - _HANDICAP.get(separator, 0)


def _are_decimal_commas(lines: list[str]) -> bool:
    """`170,5 165,2` splits as evenly at its commas as at its space. The line above decides."""
    first = next((index for index, line in enumerate(lines) if re.search(r"\d,\d", line)), 0)
    rows = [line.split() for line in lines[first:]]
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    kinds = {kind_of(cell) for row in rows for cell in row if "," in cell}
    if width == 1 or 2 * alike <= len(rows) or kinds != {CellKind.NUMBER}:
        return False
    above = lines[first - 1] if first else ""
    if above.count(",") == lines[first].count(","):
        return False
    if len(above.split()) == width:
        return True
    raise AmbiguousTable(
        f"The line {quoted(lines[first])} can be split at its commas, or at its spaces into "
        "numbers with decimal commas.",
        "separator",
        {"commas": ",", "spaces": SPACES},
    )


def _ask_if_one_number(text: str, lines: list[str]) -> None:
    """`6,110` is two columns only if something else says so, such as a header of two names."""
    has_lone_name = "," not in lines[0] and f"{lines[0]}\n\n" not in text[:_SAMPLE_CHARACTERS]
    body = lines[1:] if has_lone_name else lines
    pattern = r"-?\d+(,\d+)?" if has_lone_name else r"-?\d{1,3},\d{3}|-?\d+"
    if any("," in line for line in body) and all(
        re.fullmatch(pattern, line.strip()) for line in body
    ):
        example = next(line for line in body if "," in line)
        line_number = text.count("\n", 0, text.find(example)) + 1
        raise AmbiguousTable(
            f"Line {line_number}: {quoted(example)} can be two columns, or one number with a "
            "decimal comma or a thousands separator.",
            "separator",
            {"two columns": ",", "one number": ONE_COLUMN},
        )
