"""Tables that stand side by side, with an empty column between them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from .rows import Rows


class SideTable(NamedTuple):
    columns: range
    names: frozenset[str]
    rows: int  # how many hold anything


def find_blocks(names: list[str], body: Rows) -> list[SideTable]:
    """The tables, if there are several. An empty column alone may only be there for the eye."""
    if not (names and len(body)) or all(names[1:-1]):
        return []
    width = max(len(names), int(body.extents.max()))
    names = names + [""] * (width - len(names))

    def filled(column: int) -> np.ndarray:
        return pc.not_equal(body.column(column), "").to_numpy(zero_copy_only=False)

    gaps = [column for column, name in enumerate(names) if not (name or filled(column).any())]
    blocks = []
    for before, after in pairwise([-1, *gaps, width]):
        if columns := range(before + 1, after):
            in_use = np.zeros(len(body), bool)
            for column in columns:
                in_use |= filled(column)
            own_names = frozenset(filter(None, names[columns.start : columns.stop]))
            blocks.append(SideTable(columns, own_names, int(in_use.sum())))
    are_tables = any(_differ(left, right) for left, right in pairwise(blocks))
    return blocks if are_tables else []


def _differ(left: SideTable, right: SideTable) -> bool:
    """Parts of one table have the same rows, and no name in common."""
    short, long = sorted([left.rows, right.rows])
    are_wide = min(len(left.columns), len(right.columns)) > 1
    return bool(left.names & right.names) or short < long * (0.8 if are_wide else 0.5)


def choose_block(blocks: list[SideTable], number: int | None) -> SideTable | None:
    """The one asked for, or the first that is more than a note in the margin. None is all."""
    if number and number > (len(blocks) or 1):
        raise ValueError(f"There is no table {number} beside the first {len(blocks) or 1}.")
    if number == 0 or not blocks:
        return None
    if number:
        return blocks[number - 1]
    longest = max(block.rows for block in blocks)
    tables = (block for block in blocks if len(block.columns) > 1 and 3 * block.rows >= longest)
    return next(tables, None)
