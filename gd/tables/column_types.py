"""The type of every column of a table, where one column may settle a doubt in another."""

import pyarrow as pa

from .columns import Column, Style, TextColumn
from .layout import Layout
from .messages import AmbiguousTable, listed, quoted
from .options import ReadingOptions
from .rows import matches


def type_columns(
    layout: Layout, options: ReadingOptions, separator: str | None
) -> dict[str, Column]:
    """Type each column by itself; one that stays ambiguous follows what the others show."""
    line_word = "line" if separator else "row"
    texts = [TextColumn(*column, layout.lines, line_word) for column in layout.columns.items()]
    numbers, categories = (_named(layout, which) for which in (options.numbers, options.categories))
    if both := numbers & categories:
        raise ValueError(f"{quoted(min(both))} cannot be read both as numbers and as categories.")

    def typed(text: TextColumn, style: Style) -> Column:
        if text.name in categories:
            return text.as_categories()
        return text.as_numbers(style) if text.name in numbers else text.typed(style)

    chosen, columns, unsettled = Style(options.decimal, options.day_first), {}, []
    for text in texts:
        try:
            columns[text.name] = typed(text, chosen)
        except AmbiguousTable:
            unsettled.append(text)

    marks = {column.style.decimal for column in columns.values()} - {None}
    orders = {column.style.day_first for column in columns.values()} - {None}
    if separator is None:
        marks -= {"."}  # a workbook's stored numbers do not show how its author writes them
    for text in unsettled:
        decimal = next(iter(marks)) if len(marks) == 1 else None
        if not marks and _has_usual_points(text.cells, separator):
            decimal = "."
        day_first = next(iter(orders)) if len(orders) == 1 else None
        if chosen.day_first is not None:
            day_first = chosen.day_first
        columns[text.name] = typed(text, Style(chosen.decimal or decimal, day_first))
    return {text.name: columns[text.name] for text in texts}


def _named(layout: Layout, columns: tuple[int | str, ...]) -> set[str]:
    by_position = dict[int | str, str](enumerate(layout.columns, start=1))
    for column in columns:
        if column not in by_position and column not in layout.columns:
            known = listed(map(quoted, layout.columns))
            raise ValueError(f"The table has no column {quoted(column)}, only {known}.")
    return {by_position.get(column, str(column)) for column in columns}


def _has_usual_points(cells: pa.Array, separator: str | None) -> bool:
    """Whether nothing hints that 1.234 is more than a thousand."""
    if matches(cells, "[,€]").any() or separator == ";":
        return False
    # A program that drops the decimals of 850 would also drop the zeros of 1.200.
    return separator == "," or not (
        matches(cells, r"^-?\d+$").any() and matches(cells, r"\.\d\d0$").any()
    )
