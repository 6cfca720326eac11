"""Where a table starts, and whether its first row names the columns."""

import re
from itertools import pairwise, zip_longest

from .kinds import VALUES, CellKind, Profile, kind_of
from .limits import MARGIN_ROWS
from .messages import AmbiguousTable, quoted
from .rows import Rows

_UNIT = re.compile(
    r"[(\[].*|.*[/%°$€£].*|[kcmnµ]?[mgsl]|m[23²³]|k?(hz|wh?|pa|j)|h|min|sec|ft|in|lbs?|usd|eur"
    r"|(second|minute|hour|day|year|metre|meter|gram|pound|dollar|euro|volt|degree)s|inches|feet",
    re.I,
)
_CAPTION = re.compile(
    r"(source|exported|created|generated|updated|author|title|rows)( \w+)?:?", re.I
)


def find_start(rows: Rows, profile: Profile, blanks_show: bool) -> int:
    """The header, or else the first row of data: the row below any titles and export details."""
    head = [rows.row(index) for index in range(min(len(rows), MARGIN_ROWS))]
    filled = [sum(map(bool, row)) for row in head]
    used = sum(any(column) for column in profile.columns)
    is_data = [profile.is_data(row) for row in head]

    def is_title(index: int) -> bool:
        row = head[index]
        is_misfit = len(row) != profile.width and rows.extents[index] != used
        if is_misfit and not is_data[index] and rows.after_gap[index + 1 : index + 2].any():
            return True
        if rows.extents[index] > len(profile.columns):  # a sentence, split like a row
            return not is_data[index] and not any(is_data[index + 1 : index + 2])
        if filled[index] == 1 and used > 1:
            is_beside_index = used == 2 and not row[0] and profile.is_names(row)
            return not is_beside_index and (not is_data[index] or len(row) < profile.width)
        return len(row) < profile.width - 1 and not is_data[index]

    def outranks(index: int, other: int) -> bool:
        """Whether a row of names shows that a row above it was not yet the table."""
        if filled[other] == 2 and _CAPTION.fullmatch(head[other][0]):
            return True
        if is_data[other]:  # at most a detail such as "Samples, 150"
            if filled[other] > 2 or kind_of(head[other][0]) is not CellKind.WORD:
                return False
        elif is_title(other) or head[other][0].endswith(":"):
            return True
        if rows.after_gap[other + 1 : index + 1].any():
            return head[index] != head[other]
        if is_data[other]:
            return filled[other] < filled[index]
        if not blanks_show and _is_split_title(head[other], head[index], profile):
            return True
        # Group names above a header are fewer, or repeat. A header may leave the index unnamed.
        return len(set(head[other][1:]) - {""}) < len(set(head[index][1:]) - {""})

    candidates = [index for index in range(len(head)) if not is_title(index)] or [0]
    for index in reversed(candidates):
        is_header = profile.is_names(head[index]) and any(is_data[index:])
        if is_header and all(outranks(index, other) for other in range(index)):
            return index
    return candidates[0]


def _is_split_title(upper: list[str], lower: list[str], profile: Profile) -> bool:
    """Between spaces, 'My data' above 'x y' looks just like 'time distance' above 's m'."""
    if len(set(lower)) < len(lower) or any(_UNIT.fullmatch(cell) for cell in lower):
        return False
    is_sentence = upper[0].istitle() and " ".join(upper[1:]).islower()
    return is_sentence or profile.compare(lower)[1] > 1


def is_misfit_header(rows: Rows, start: int, profile: Profile) -> bool:
    """Names right above rows of another length are a fault to report, not a title to skip."""
    if start == 0 or rows.after_gap[start] or not profile.is_data(rows.row(start)):
        return False
    above = rows.row(start - 1)
    return len(above) > 1 and all(
        kind_of(cell) is CellKind.WORD and ":" not in cell for cell in above
    )


def has_header(first: list[str], line: int, below: Profile) -> bool:
    """Whether the first row holds names, judged against the rows below it."""
    if not below.value_kinds:  # only labels: these come again, and a name does not
        return not any(
            cell and cell in column for cell, column in zip(first, below.columns, strict=False)
        )
    fitting, odd = below.compare(first)
    if odd > fitting or not any(kind_of(cell) is CellKind.NUMBER for cell in first):
        return odd > 0
    verdict = _are_numbers_names(first, below)
    if verdict is None or (odd and not verdict):
        raise AmbiguousTable(
            f"Line {line}: {quoted(', '.join(first))} can be column names or a row of data.",
            "header",
            {"column names": True, "a row of data": False},
        )
    return verdict


def _are_numbers_names(first: list[str], below: Profile) -> bool | None:
    """Years, or 0, 1, 2 as pandas writes them, can name columns. None if it is unclear."""
    places = [
        index
        for index, cell in enumerate(first[: len(below.columns)])
        if kind_of(cell) is CellKind.NUMBER
    ]
    if not places or not all(re.fullmatch(r"\d{1,4}", first[index]) for index in places):
        return False
    numbers = [int(first[index]) for index in places]
    cells = [cell for index in places for cell in below.columns[index] if cell]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if all(1900 <= number <= 2100 for number in numbers) and 0 not in steps:
        if any(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in cells):
            return None if len(numbers) > 2 and steps == {1} else False
        if len(numbers) > 1 and len(steps) == 1:
            return True
        return None if len(numbers) > 1 or not any(len(cell) == 4 for cell in cells) else False
    if numbers[0] == 0 and steps == {1}:
        if not first[0] and all(below.columns[0]):
            return True
        if not any(cell.lstrip("-").isdigit() for cell in cells):
            return True if len(numbers) > 2 else None
        return None if len(numbers) > 3 else False
    return False


def stacked(upper: list[str], lower: list[str]) -> list[str] | None:
    """The names under a header of two rows, or None if one of the rows is something else.

    >>> stacked(["Name", "Marks", ""], ["", "Maths", "Art"])
    ['Name', 'Maths', 'Art']
    """
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    is_title = sum(map(bool, upper)) < 2 or upper[0].endswith(":") or _CAPTION.fullmatch(upper[0])
    if is_title or any(kind_of(above) in VALUES for above, below in pairs if not below):
        return None
    if not any(below and not above for above, below in pairs) and len(set(upper)) == len(upper):
        return None  # the upper row names every column by itself
    return [below or above for above, below in pairs]


def unique_names(names: list[str]) -> list[str]:
    """Number the repeats, as pandas does.

    >>> unique_names(["x", "x", "x.1"])
    ['x', 'x.2', 'x.1']
    """
    taken, result = set(names), dict[str, None]()
    for name in names:
        unique, repeat = name, 0
        while unique in result or (repeat and unique in taken):
            repeat += 1
            unique = f"{name}.{repeat}"
        result[unique] = None
    return list(result)
