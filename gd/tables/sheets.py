"""Which sheet of a workbook holds its table."""

import pyarrow.compute as pc

from .kinds import UNCALCULATED
from .layout import Layout, NoTable, lay_out
from .limits import Limits
from .messages import listed, quoted
from .options import ReadingOptions
from .rows import matches
from .workbook import Workbook

_SMALL_SHEET = 20  # rows
_SAVE_AGAIN = (
    "It holds formulas with no stored value. Open the file in a spreadsheet, and save it again."
)


def find_sheet(
    workbook: Workbook, options: ReadingOptions, limits: Limits, fewest_rows: int
) -> tuple[Layout, str]:
    """The first sheet that holds data, unless it is a summary of a much longer one."""
    names = workbook.names
    if options.sheet is not None and options.sheet not in names:
        only = listed(map(quoted, names))
        raise ValueError(f"There is no sheet {quoted(options.sheet)}, only {only}.")
    best, chosen, problems = Layout(), "", []
    for name in names if options.sheet is None else [options.sheet]:
        has_data = _holds_data(best)
        if has_data and (name in workbook.hidden or not _may_be_summary(best)):
            break
        rows = workbook.rows(name)
        if has_data and len(rows) <= 2 * len(best.lines):
            continue
        try:
            layout = lay_out(rows, options, None, limits, fewest_rows)
        except NoTable as problem:
            is_uncalculated = pc.equal(rows.cells, UNCALCULATED).true_count
            problems.append(f"Sheet {quoted(name)}: {_SAVE_AGAIN if is_uncalculated else problem}")
            continue
        _refuse_uncalculated(layout)
        if not chosen or _holds_data(layout):
            best, chosen = layout, name
    if not chosen:
        raise ValueError(" ".join(problems[:3]) or "The workbook is empty: it has no sheet.")
    return best, chosen


def _holds_data(layout: Layout) -> bool:
    """A sheet of notes has one column, or two that are mostly words."""
    columns = layout.columns.values()
    has_numbers = any(matches(cells, r"^\W*\d[\d\W]*$").mean() > 0.7 for cells in columns)
    return len(columns) > 1 and (has_numbers or len(layout.lines) > _SMALL_SHEET)


def _may_be_summary(layout: Layout) -> bool:
    """A few rows, each under a label of its own."""
    labels = next(iter(layout.columns.values()))
    is_small = len(labels) < _SMALL_SHEET
    return is_small and len(labels.unique()) == len(labels) and bool(matches(labels, r"\pL").all())


def _refuse_uncalculated(layout: Layout) -> None:
    for name, cells in layout.columns.items():
        if (first := pc.index(cells, UNCALCULATED).as_py()) >= 0:
            raise ValueError(f"Row {layout.lines[first]} of {quoted(name)}: {_SAVE_AGAIN}")
