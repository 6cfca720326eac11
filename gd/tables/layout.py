"""From rows of cells to named columns, with the reason for every line that is left out."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .header import find_start, has_header, is_misfit_header, stacked, unique_names
from .kinds import VALUES, CellKind, Profile, kind_of
from .labels import tidy
from .limits import Limits
from .margins import find_comments, find_end, find_rules, find_subtotals, is_units, uncommented
from .messages import counted, listed, quoted
from .options import ReadingOptions
from .rows import Rows, matches
from .separators import ONE_COLUMN, SPACES, WIDE_SPACES
from .side_by_side import choose_block, find_blocks
from .skipping import Skipped, Sorter
from .summaries import find_group_totals, find_summaries, starts_with_total

_SAMPLE_ROWS = 40


class NoTable(ValueError):
    """There is too little here to be a table. In a workbook, the next sheet may have one."""


@dataclass
class Layout:
    columns: dict[str, pa.Array] = field(default_factory=dict)
    lines: np.ndarray = field(default_factory=lambda: np.array([], int))
    header_line: int | None = None
    blocks: int = 1  # how many tables stand side by side
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def lay_out(
    rows: Rows, options: ReadingOptions, separator: str | None, limits: Limits, fewest: int = 2
) -> Layout:
    """Find the table. A workbook has no separator."""
    if not len(rows) or find_rules(rows).all():
        raise NoTable("The file is empty: it holds no cells.")
    limits.check_shape(1, int(rows.extents.max()))
    if separator and not (options.separator or options.header_line) and _is_prose(rows, separator):
        raise NoTable("The file is not a table: its lines read as sentences, not as rows of cells.")
    blanks_show = separator not in (SPACES, WIDE_SPACES)  # between spaces, a gap leaves no trace
    sorter, notes = Sorter(rows), list[str]()
    names, body = _split_header(sorter, options, blanks_show)
    blocks = find_blocks(names, body)
    if chosen := choose_block(blocks, options.block):
        notes.append(
            f"{len(blocks)} tables stand side by side; read number {blocks.index(chosen) + 1}."
        )
        sorter = Sorter(rows.crop(chosen.columns))
        names, body = _split_header(sorter, options, blanks_show)
    if not names:
        notes.append("There is no header, so the columns are named col1, col2 and so on.")

    names, body = _without_margins(sorter, names, body)
    body = sorter.overruled(body, options)
    if not len(body):
        raise NoTable("The file has a header but no rows of data below it.")
    if names and _has_row_names(names, body):
        names = ["", *names]
        notes.append("The header is one name short, so the first column is read as row names.")
    counts = np.bincount(body.widths)
    width = len(names) or int(np.flatnonzero(counts == counts.max())[-1])
    short = _short_rows(body, names, width, blanks_show)
    if not blanks_show:
        unsure = short & ~np.isin(body.lines, options.keep)
        body = sorter.drop(body, unsure, "with a cell missing at an unknown place")
    elif short.any():
        notes.append(
            f"Cells are lacking in {counted(int(short.sum()), 'row')} (line "
            f"{listed(body.lines[short], most=3)}); the last columns count as missing there."
        )
    if len(body) < fewest:
        raise NoTable("The table has a single row of data; at least two are needed.")
    limits.check_shape(len(body), min(width, int(body.extents.max())))
    columns, skipped = _named_columns(body, names, width), sorter.skipped(body)
    return Layout(columns, body.lines, sorter.header_line, len(blocks) or 1, skipped, notes)


def _is_prose(rows: Rows, separator: str) -> bool:
    """No column holds values, and the lines are ragged or end as sentences do."""
    profile = _profile(rows)
    columns = profile.columns[: profile.width]
    if len(rows) < 3 or any(
        sum(kind_of(cell) in VALUES for cell in column) > max(1, len(column) / 2)
        for column in columns
    ):
        return False
    lines = [rows.text(index) for index in range(min(len(rows), _SAMPLE_ROWS))]
    has_sentence = any(re.search(r"\w \w+ \w+[.!?](\s|$)|[。！？]", line) for line in lines)
    is_ragged = np.bincount(rows.widths).max() < 0.8 * len(rows)
    if separator in (SPACES, ONE_COLUMN):
        return bool(has_sentence or is_ragged)
    is_one_phrase = np.bincount(rows.extents).argmax() == 1  # as in "Dear Sam,"
    return bool(
        (has_sentence and is_ragged) or (is_one_phrase and any(" " in line for line in lines))
    )


def _without_margins(sorter: Sorter, names: list[str], body: Rows) -> tuple[list[str], Rows]:
    if names and len(body):
        body = sorter.drop(body, _repeats_of(names, body), "repeating the header")
    if len(body) > 2:
        profile = _profile(body)
        if names and is_units(body.row(0), profile):
            lower = stacked(names, body.row(0))
            reason = "of units below the header" if lower is None else "continuing the header"
            names, body = lower or names, sorter.drop(body, np.arange(len(body)) == 0, reason)
        body = sorter.drop_from(body, find_end(body, profile), "below the data")
        body = sorter.drop(body, find_subtotals(body), "of subtotals")
        body = sorter.drop(body, find_group_totals(body, profile), "of subtotals")
        if starts_with_total(body, profile):
            body = sorter.drop(body, np.arange(len(body)) == 0, "of totals above the data")
        end = find_summaries(body, profile)
        if end < len(body):
            body = sorter.drop_from(body, end, "of totals or statistics below the data")
            body = sorter.drop_from(body, find_end(body, profile), "below the data")
    return names, body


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
    sorter: Sorter, options: ReadingOptions, blanks_show: bool
) -> tuple[list[str], Rows]:
    """The names, which are empty if there is no header, and the rows below them."""
    rows = sorter.drop(sorter.rows, find_rules(sorter.rows), "of dashes or fences")
    is_comment, header = find_comments(rows), options.header
    if line := options.header_line:
        if line not in rows.lines:
            raise ValueError(f"Line {line} is empty or past the end, so it cannot be the header.")
        is_comment &= rows.lines != line
    table = rows.select(~is_comment)
    profile = _profile(table)
    if line:
        start, header = int(np.searchsorted(table.lines, line)), True
    else:
        start = find_start(table, profile, blanks_show)
    if header is None and blanks_show and is_misfit_header(table, start, profile):
        start, header = start - 1, True
    upper = table.row(start - 1) if start and blanks_show and not table.after_gap[start] else []
    table = sorter.drop(table, np.arange(len(table)) < start, "above the table")
    if header is None and len(table) == 1:
        header = not any(kind_of(cell) is CellKind.NUMBER for cell in table.row(0))
    if header is None:
        is_named = has_header(table.row(0), table.lines[0], _profile(table))
    else:
        is_named = header

    names: list[str] = []
    above = int(np.searchsorted(rows.lines, table.lines[0])) - 1
    could_be_comment = header is not False and not line and above >= 0 and is_comment[above]
    if could_be_comment and (not is_named or profile.is_data(table.row(0))):
        comment = uncommented(rows.row(above), profile.width)
        is_sentence = comment[0].endswith(":") or not all(comment[1:])
        if len(comment) == profile.width and profile.is_names(comment) and not is_sentence:
            names, is_comment[above], sorter.header_line = comment, False, int(rows.lines[above])
    sorter.drop(rows, is_comment, "of comment")
    if is_named and not names:
        sorter.header_line, names = int(table.lines[0]), table.row(0)
        names = uncommented(names, profile.width) if line else names
        return stacked(upper, names) or names, table.select(slice(1, None))
    return names, table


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


def _short_rows(body: Rows, names: list[str], width: int, blanks_show: bool) -> np.ndarray:
    """Which rows lack cells. One that has too many is an error."""
    too_long = body.extents > width
    if too_long.any():
        index = int(too_long.argmax())
        raise ValueError(
            f"Line {body.lines[index]} has {body.extents[index]} cells, but the table has "
            f"{counted(width, 'column')}: {quoted(body.text(index))}. Put quotes around cells "
            "that hold the separator, choose another separator, or skip the line."
        )
    short = body.widths < min(width, max(body.extents.max(), sum(map(bool, names))))
    if short.all() and not blanks_show:
        raise ValueError(
            f"The header has {width} names, but line {body.lines[0]} has "
            f"{counted(body.widths[0], 'cell')}. Put quotes around names that hold spaces."
        )
    return short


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
