"""A table as numbers. A category is one number a row until its 0/1 columns are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from .features import Feature
from .frames import Frame, as_table, is_default_name
from .header import unique_names
from .limits import MAX_FEATURES
from .messages import counted, listed, quoted
from .scaling import Term, polynomial_terms

BLOCK_CELLS = 1 << 17  # worked on at once, so that a long table is never copied whole
NOT_IN_TABLE = -1  # the position of a row that was added to the table
_MOST_TERMS = 5_000  # products multiply so fast that even Python needs a limit


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    size = max(BLOCK_CELLS // width, 2000)
    return (slice(start, start + size) for start in range(0, rows or 1, size))


@dataclass(frozen=True)
class Encoding:
    """What was learned from one table, to encode others in the same way."""

    target: str
    classes: tuple[Any, ...] | None  # the label of each class index; None for regression
    parts: tuple[Feature, ...] = field(repr=False)
    offered: tuple[str, ...] = field(repr=False)  # the table's columns but the target, used or not

    @cached_property
    def features(self) -> tuple[str, ...]:
        """The columns used."""
        return tuple(part.column for part in self.parts)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns of x, such as "age" and "sex=male"."""
        return tuple(unique_names([name for part in self.parts for name in part.names]))

    def named(self, data: Any) -> pd.DataFrame:
        """New rows as a table. An array has no names, so its width must tell its columns."""
        if isinstance(data, pd.Series) and data.index.isin(self.features).any():
            data = [data.to_dict()]  # one row, as `table.iloc[0]` gives it
        table = as_table([data] if isinstance(data, Real) else data)
        if not table.attrs.get("from_array"):
            return table
        if table.shape[1] == 1 < len(self.features) and np.ndim(data) == 1:
            table = table.T  # one row
        layouts = [self.features, self.offered]
        if is_default_name(self.target):  # the fit was of such an array, target and all
            layouts.append(tuple(f"col{i + 1}" for i in range(len(self.offered) + 1)))
        for names in layouts[::-1] if is_default_name(self.offered[0]) else layouts:
            if len(names) == table.shape[1]:
                return table.set_axis(names, axis=1)
        raise ValueError(
            f"The array has {counted(table.shape[1], 'column')}, but the model takes "
            f"{len(self.features):,}: {listed(map(quoted, self.features))}."
        )

    def numbers(self, table: Any) -> list[pd.Series]:
        """For each feature, one number for each row of a new table."""
        frame = Frame(self.named(table))
        return [part.read(frame) for part in self.parts]

    def matrix(self, numbers: Sequence[np.ndarray], rows: slice | np.ndarray) -> np.ndarray:
        x, start = np.empty((len(numbers[0][rows]), len(self.names))), 0
        for part, column in zip(self.parts, numbers, strict=True):
            part.write(column[rows], x[:, start : start + part.width])
            start += part.width
        return x

    def inputs(self, table: Any) -> np.ndarray:
        """x for every row of a table. A row with a missing value is all NaN."""
        x = self.matrix([column.to_numpy() for column in self.numbers(table)], slice(None))
        x[np.isnan(x).any(axis=1)] = np.nan
        return x


@dataclass(frozen=True, eq=False)
class Encoded:
    numbers: tuple[pd.Series, ...]  # for each feature, one for each row of the table
    y: np.ndarray  # numbers, or indices into `encoding.classes`
    rows: np.ndarray  # the positions in the table of the rows used
    gaps: dict[str, np.ndarray]  # by column, the positions of the rows dropped for a gap in it
    notes: tuple[str, ...]
    encoding: Encoding
    limited: bool
    added: np.ndarray | None = None  # the x of rows that follow the table's own

    @property
    def width(self) -> int:
        return len(self.encoding.names)

    @cached_property
    def x(self) -> np.ndarray:
        """(rows, width), in the table's units. It is kept, so prefer `take` for a wide table."""
        return self.take(np.arange(len(self.y)))

    def take(self, which: np.ndarray) -> np.ndarray:
        """`x[which]`, without making all of x."""
        positions = self.rows[which]
        x = np.empty((len(positions), self.width))
        for block in row_blocks(len(positions), self.width):
            x[block] = self.encoding.matrix(self._arrays, _as_slice(positions[block]))
        if self.added is not None:
            are_added = positions == NOT_IN_TABLE
            x[are_added] = self.added[which[are_added] - len(self.y)]
        return x

    def columns(self) -> Iterator[np.ndarray]:
        """The columns of x, one after another."""
        if self.added is not None:
            yield from self.x.T
            return
        rows = _as_slice(self.rows)
        for part, numbers in zip(self.encoding.parts, self._arrays, strict=True):
            numbers = np.ascontiguousarray(numbers[rows], float)
            yield from (1.0 * (numbers == level) for level in range(1, len(part.levels)))
            if not part.levels:
                yield numbers

    def with_rows(self, x: np.ndarray, y: np.ndarray) -> Encoded:
        """The table's rows, followed by these."""
        rows = np.append(self.rows, np.full(len(y), NOT_IN_TABLE))
        return replace(self, y=np.append(self.y, y.astype(self.y.dtype)), rows=rows, added=x)

    @cached_property
    def _arrays(self) -> list[np.ndarray]:
        return [column.to_numpy() for column in self.numbers]

    @property
    def unlabelled(self) -> np.ndarray:
        """The positions in the table of the rows whose target is blank."""
        return self.gaps.get(self.encoding.target, np.array([], int))

    def polynomial(self, degree: int) -> tuple[Term, ...]:
        """Every product of up to `degree` columns of x."""
        are_flags = np.array([np.isin(column, (0, 1)).all() for column in self.columns()])
        return polynomial_terms(are_flags, degree, MAX_FEATURES if self.limited else _MOST_TERMS)


def _as_slice(positions: np.ndarray) -> slice | np.ndarray:
    """Neighbouring rows are read much faster as a slice."""
    are_neighbours = len(positions) and positions[0] >= 0 and (np.diff(positions) == 1).all()
    return slice(positions[0], positions[-1] + 1) if are_neighbours else positions
