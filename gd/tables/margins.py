"""Rows that stand in and around a table without being data: comments, units, footnotes."""

import re

import numpy as np

from .kinds import CellKind, Profile, kind_of
from .rows import Rows, matches

_COMMENT = r"^(#|//|%)"
_SEARCHED_ROWS = 40


def find_rules(rows: Rows) -> np.ndarray:
    """Code fences, and the lines of dashes that underline a header."""
    first = rows.column(0)
    suspects = np.flatnonzero(matches(first, r"^(```|[-=+:_ ]*$)"))[:_SEARCHED_ROWS].tolist()
    rules = [i for i in suspects if re.fullmatch(r"```\w*|[-=+:_ ]*[-=]{3}[-=+:_ ]*", rows.text(i))]
    return np.isin(np.arange(len(rows)), rules)


def find_comments(rows: Rows) -> np.ndarray:
    """Which rows are comments. A row that starts with '#1', '#N/A' or '#ff0000' is not."""
    first = rows.column(0)
    marked = matches(first, _COMMENT)
    if marked.all():
        return ~marked
    usual_width = np.bincount(rows.widths[~marked]).argmax()
    is_sentence = matches(first, r"^(#+|//|%)( |$)") | (rows.extents == 1)
    is_value = matches(first, r"^#(\d|n/a|\w+[!?]$|div/)")
    return marked & ~is_value & (is_sentence | (rows.widths != usual_width))


def uncommented(row: list[str], width: int) -> list[str]:
    """A header written as a comment, as NumPy does. '#' and '# of rooms' are names, though."""
    if len(row) > width and row[0] in ("#", "//", "%"):
        return row[1:]
    return [re.sub(r"^(#|//) +(?!of )", "", row[0]), *row[1:]]


def is_units(row: list[str], profile: Profile) -> bool:
    """Whether the row below the header gives units, such as 'kg' or '(m/s)'."""
    fitting, odd = profile.compare(row)
    labels = [cell for index, cell in enumerate(row) if cell and index not in profile.value_kinds]
    if fitting or not profile.value_kinds:
        return False
    return odd > 1 or (odd == 1 and not labels) or all(cell in ("", "-") for cell in row)


def find_subtotals(body: Rows) -> np.ndarray:
    """Rows such as 'Subtotal', or 'North Total' right below the rows of 'North'."""
    labels = body.column(0)
    found = matches(labels, r"^sub[- ]?total\b")
    for index in np.flatnonzero(matches(labels[1:], r". total$")) + 1:
        found[index] |= labels[index].as_py()[: -len(" total")] == labels[index - 1].as_py()
    return found


def find_end(body: Rows, profile: Profile) -> int:
    """Where the table stops, and footnotes or a second table follow."""
    end = len(body)
    for index in np.flatnonzero(body.after_gap)[:_SEARCHED_ROWS].tolist():
        row = body.row(index)
        fitting, odd = profile.compare(row)
        if index > 1 and not fitting and 1 < odd <= len(set(row)):  # names differ; "err" repeats
            end = int(index)
            break
    least = max(end - _SEARCHED_ROWS, 1)
    while end > least and _is_footnote(body, end - 1, profile):
        end -= 1
    return end


def _is_footnote(body: Rows, index: int, profile: Profile) -> bool:
    row = body.row(index)
    label = next(filter(None, row))
    if kind_of(label) not in (CellKind.WORD, CellKind.QUANTITY) or not profile.value_kinds:
        return False
    fitting, odd = profile.compare(row)
    if fitting:  # such as "Source: census, 2024"
        is_caption = bool(re.search(":( |$)", label)) and ":" not in profile.columns[0][0]
        return is_caption and fitting < max(2, len(profile.value_kinds))
    is_alone = sum(map(bool, row)) == 1 and profile.width > 1
    stands_apart = body.after_gap[index] or len(row) != profile.width
    return bool(stands_apart or odd > 1 or (is_alone and (odd or re.search(r"[:*©]| .* ", label))))
