"""From rows of cells to named columns, with a note on every row that is left out."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .header import find_start, has_header, is_misfit_header, unique_names
from .kinds import CellKind, Profile, kind_of
from .labels import tidy
from .limits import check_shape
from .margins import find_comments, find_end, find_subtotals, is_units, uncommented, without_rules
from .messages import counted, listed, quoted
from .rows import Rows, matches

_SAMPLE_ROWS = 40


class NoTable(ValueError):
    """There is too little here to be a table. In a workbook, the next sheet may have one."""


@dataclass(frozen=True)
class Layout:
    columns: dict[str, pa.Array]
    lines: np.ndarray
    notes: list[str]


def lay_out(rows: Rows, header: bool | None, blanks_show: bool = True) -> Layout:
    """Find the table. Without `blanks_show`, as between spaces, an empty cell leaves no trace."""
    rows = without_rules(rows)
    if not len(rows):
        raise NoTable("The file is empty: it holds no cells.")
    check_shape(1, int(rows.extents.max()))
    notes: list[str] = []
    names, body = _split_header(rows, header, blanks_show, notes)

    if names and len(body):
        body = _drop(body, _repeats_of(names, body), "repeating the header", notes)
    if len(body) > 2:
        profile = _profile(body)
        if names and is_units(body.row(0), profile):
            body = _drop(body, np.arange(len(body)) == 0, "of units below the header", notes)
        body = _drop(body, np.arange(len(body)) >= find_end(body, profile), "below the data", notes)
        body = _drop(body, find_subtotals(body), "of subtotals", notes)
    if not len(body):
        raise NoTable("The file has a header but no rows of data below it.")

    if names and _has_row_names(names, body):
        names = ["", *names]
        notes.append("The header is one name short, so the first column is read as row names.")
    counts = np.bincount(body.widths)
    width = len(names) or int(np.flatnonzero(counts == counts.max())[-1])
    body = _check_widths(body, names, width, blanks_show, notes)
    if len(body) < 2:
        raise NoTable("The table has a single row of data; at least two are needed.")
    check_shape(len(body), min(width, int(body.extents.max())))
    return Layout(_named_columns(body, names, width), body.lines, notes)


def _profile(rows: Rows) -> Profile:
    """Sample rows from all along the table, without the first, which may be its header."""
    if (rows.extents > 1).sum() > 2:  # however many lines of titles there are
        rows = rows.select((rows.extents > 1) | (np.arange(len(rows)) == 0))
    first = min(max(1, len(rows) // 5), len(rows) - 1)
    picks = np.unique(np.linspace(first, len(rows) - 1, _SAMPLE_ROWS).astype(int))
    usual = np.bincount(rows.widths[picks])
    common = picks[usual[rows.widths[picks]] * 3 > usual.max()]
    return Profile([rows.row(index) for index in common])


def _split_header(
    rows: Rows, header: bool | None, blanks_show: bool, notes: list[str]
) -> tuple[list[str], Rows]:
    """The names, which are empty if there is no header, and the rows below them."""
    is_comment = find_comments(rows)
    table = rows.select(~is_comment)
    profile = _profile(table)
    start = find_start(table, profile, blanks_show)
    if header is None and blanks_show and is_misfit_header(table, start, profile):
        start, header = start - 1, True
    table = _drop(table, np.arange(len(table)) < start, "above the table", notes)
    if header is None and len(table) == 1:
        header = not any(kind_of(cell) is CellKind.NUMBER for cell in table.row(0))

    names: list[str] = []
    if header is None:
        is_named = has_header(table.row(0), table.lines[0], _profile(table))
    else:
        is_named = header
    above = int(np.searchsorted(rows.lines, table.lines[0])) - 1
    could_be_comment = header is not False and above >= 0 and is_comment[above]
    if could_be_comment and (not is_named or profile.is_data(table.row(0))):
        comment = uncommented(rows.row(above), profile.width)
        is_sentence = comment[0].endswith(":") or not all(comment[1:])
        if len(comment) == profile.width and profile.is_names(comment) and not is_sentence:
            names, is_comment[above] = comment, False
    _drop(rows, is_comment, "of comment", notes)
    if is_named and not names:
        return table.row(0), table.select(slice(1, None))
    if not names:
        notes.append("There is no header, so the columns are named col1, col2 and so on.")
    return names, table


def _drop(rows: Rows, unwanted: np.ndarray, reason: str, notes: list[str]) -> Rows:
    if unwanted.any():
        first = int(unwanted.argmax())
        notes.append(
            f"Skipped {counted(int(unwanted.sum()), 'line')} {reason} "
            f"(line {rows.lines[first]}: {quoted(rows.text(first))})."
        )
    return rows.select(~unwanted)


def _repeats_of(names: list[str], body: Rows) -> np.ndarray:
    """Files that were joined end to end bring their headers along."""
    same = np.ones(len(body), dtype=bool)
    for index, name in enumerate(names):
        same &= pc.equal(body.column(index), name).to_numpy(zero_copy_only=False)
        if not same.any():
            break
    return same


def _has_row_names(names: list[str], body: Rows) -> bool:
    """R, and a printed DataFrame, give the column of row names no place in the header."""
    if (body.widths != len(names) + 1).any() or body.extents.max() <= len(names):
        return False
    first = body.column(0)
    if matches(first, r"^\d{1,15}$").all():
        numbers = pc.cast(first, pa.int64()).to_numpy()
        return bool((np.diff(numbers) > 0).all())
    return len(first.unique()) == len(first) and kind_of(first[0].as_py()) is not CellKind.NUMBER


def _check_widths(
    body: Rows, names: list[str], width: int, blanks_show: bool, notes: list[str]
) -> Rows:
    too_long = body.extents > width
    if too_long.any():
        index = int(too_long.argmax())
        raise ValueError(
            f"Line {body.lines[index]} has {body.extents[index]} cells, but the table has "
            f"{counted(width, 'column')}: {quoted(body.text(index))}. Put quotes around cells "
            "that hold the separator, or choose another separator."
        )
    short = body.widths < min(width, max(body.extents.max(), sum(map(bool, names))))
    if short.any() and not blanks_show:
        if short.all():
            raise ValueError(
                f"The header has {width} names, but line {body.lines[0]} has "
                f"{counted(body.widths[0], 'cell')}. Put quotes around names that hold spaces."
            )
        return _drop(body, short, "with a cell missing at an unknown place", notes)
    if short.any():
        notes.append(
            f"Cells are lacking in {counted(int(short.sum()), 'row')} (line "
            f"{listed(body.lines[short], most=3)}); the last columns count as missing there."
        )
    return body


def _named_columns(body: Rows, names: list[str], width: int) -> dict[str, pa.Array]:
    """The columns that have a name or a value. Separators at the ends of lines give neither."""
    kept, columns = list[str](), []
    for index in range(min(width, max(int(body.extents.max()), len(names)))):
        name = tidy(names[index]) if names else ""
        if not name and index >= body.extents.max():
            continue
        column = body.column(index)
        if name or pc.any(pc.not_equal(column, "")).as_py():
            kept.append(name or (f"Unnamed: {len(kept)}" if names else f"col{len(kept) + 1}"))
            columns.append(column)
    return dict(zip(unique_names(kept), columns, strict=True))
