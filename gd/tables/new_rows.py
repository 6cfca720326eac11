"""Reading a file of rows to predict, where the model already knows what its columns hold."""

from dataclasses import replace

import pandas as pd

from .column_types import type_columns
from .encoded import Encoding
from .frames import Frame, is_default_name
from .messages import AmbiguousTable
from .options import ReadingOptions
from .read import File, find_table


def read_new_rows(
    source: File, encoding: Encoding, options: ReadingOptions
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Every cell as it is written, the same with the model's numbers and dates read, and notes."""
    has_names = not all(map(is_default_name, encoding.features))
    if has_names and options.header is None:
        options = replace(options, header=True)
    layout, origin = find_table(source, options, limited=True, fewest_rows=1)
    cells = pd.DataFrame({name: pd.Series(c, dtype="str") for name, c in layout.columns.items()})
    if not has_names and layout.header_line is None:
        names = encoding.named(cells.to_numpy()[:1]).columns
        cells, layout.columns = (
            cells.set_axis(names, axis=1),
            dict(zip(names, layout.columns.values(), strict=True)),
        )

    find, parts = Frame(cells).find, [part for part in encoding.parts if not part.levels]
    layout.columns = {find(part.column): layout.columns[find(part.column)] for part in parts}
    numbers = tuple(part.column for part in parts if part.origin is None)
    options = replace(options, numbers=numbers, categories=())
    try:
        typed = type_columns(layout, options, origin.separator)
    except AmbiguousTable:  # these rows do not show how 6,110 is meant, but the training rows did
        shown = {k: v for part in parts for k, v in vars(part.style).items() if v is not None}
        typed = type_columns(layout, ReadingOptions(**shown | options.given()), origin.separator)
    for part in parts:
        if part.other_units(typed[find(part.column)]):
            del typed[find(part.column)]
    # A cell that cannot be read, or is in another unit, stays as it is for its row's remark.
    table = cells.assign(
        **{
            name: column.values.astype(object).fillna(cells[name])
            if column.strays
            else column.values
            for name, column in typed.items()
        }
    )
    return cells, table, [str(group) for group in layout.skipped]
