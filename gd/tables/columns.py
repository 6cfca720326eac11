"""What a column of text holds: numbers, dates, true and false, or labels."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import dates_from_numbers, read_dates
from .kinds import MISSING, PLACEHOLDERS, CellKind, kind_of
from .labels import merge_spellings
from .messages import AmbiguousTable, counted, listed, quoted
from .numbers import read_numbers
from .readings import Readings
from .rows import matches


@dataclass(frozen=True)
class Style:
    """How to read cells such as 6,110 and 1/2/2024 when their own column gives no sign."""

    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Column:
    values: pd.Series
    style: Style = field(default_factory=Style)  # what its cells showed, or were read by
    notes: tuple[str, ...] = ()
    strays: str = ""  # a sentence on the cells that count as missing because they do not fit


@dataclass(frozen=True)
class TextColumn:
    name: str
    cells: pa.Array
    lines: np.ndarray
    line_word: str = "line"

    def typed(self, style: Style) -> Column:
        """The column in the type that its cells have, a few stray words aside."""
        lower = pc.ascii_lower(self.cells)
        present = self._without(MISSING | PLACEHOLDERS, lower)
        filled = present.drop_null() if present.null_count else present
        sample = filled.take(np.arange(0, len(filled), len(filled) // 24 + 1)).to_pylist()
        kinds = {kind_of(cell) for cell in sample}
        column = None
        if kinds == {CellKind.TRUTH}:
            column = self._as_truths(present)
        if kinds & {CellKind.NUMBER, CellKind.QUANTITY}:
            column = self._as_numbers(present, style.decimal)
        if column is None and CellKind.DATE in kinds:
            column = self._as_dates(present, style.day_first)
        if column is not None:
            return column
        labels = self._without(MISSING, lower)
        if labels.null_count == len(labels):
            return Column(pd.Series(np.nan, index=range(len(labels))))
        values, notes = merge_spellings(pd.Series(labels, dtype="str", name=self.name))
        return Column(values, notes=tuple(notes))

    def _without(self, words: frozenset[str], lower: pa.Array) -> pa.Array:
        absent = pc.is_in(lower, pa.array(sorted(words)))
        return pc.if_else(absent, None, self.cells) if absent.true_count else self.cells

    def _as_truths(self, present: pa.Array) -> Column | None:
        if matches(present, "^(true|false)$").sum() < len(present) - present.null_count:
            return None
        truths = pc.equal(pc.ascii_lower(present), "true").to_pandas()
        return Column(truths.astype("boolean" if present.null_count else bool))

    def _as_numbers(self, present: pa.Array, decimal: str | None) -> Column | None:
        numbers = read_numbers(present)
        readings = numbers.readings
        strays = self._strays(present, readings, "number")
        if strays is None:
            return None
        mark = readings.shown or (decimal if readings.doubtful.any() else None)
        if mark is None and readings.doubtful.any():
            raise AmbiguousTable(
                f"{self._first(readings.doubtful)} can have decimals or thousands.",
                "decimal",
                {"the decimal mark is a point": ".", "the decimal mark is a comma": ","},
            )
        values = readings.values(mark or ".")
        if (dates := dates_from_numbers(self.name, values)) is not None:
            note = f"{self._first(readings.readable)} is read as {dates.dropna().iloc[0]:%Y-%m-%d}."
            return Column(dates.dt.as_unit("us"), notes=(note,), strays=strays)
        if (np.abs(values) < 2**53).all() and (values == np.round(values)).all():
            values = values.astype(np.int64)

        name, notes = quoted(self.name), []
        units = [quoted(unit) for unit in numbers.units if unit]
        if len(units) > 1 or {"%", ""} <= set(numbers.units):
            kinds = listed(units + ["none"] * ("" in numbers.units))
            notes.append(f"{name} mixes units ({kinds}); its numbers are not converted.")
        elif units:
            notes.append(f"{name} is in {units[0]}; its numbers are taken as written.")
        if len(readings.votes) > 1:
            notes.append(f"{name} mixes decimal points and decimal commas.")
        if readings.doubtful.any():
            value = values[readings.doubtful.argmax()]
            if readings.shown is None or (mark == ".") == (abs(value) >= 1000):
                notes.append(f"{self._first(readings.doubtful)} is read as {value:.10g}.")
        return Column(pd.Series(values), Style(decimal=mark), tuple(notes), strays)

    def _as_dates(self, present: pa.Array, day_first: bool | None) -> Column | None:
        readings = read_dates(present)
        strays = self._strays(present, readings, "date")
        if strays is None:
            return None
        if readings.shown is not None or not readings.doubtful.any():
            day_first = readings.shown
        elif day_first is None:
            raise AmbiguousTable(
                f"{self._first(readings.doubtful)} can have the day or the month first.",
                "day_first",
                {"the day is first": True, "the month is first": False},
            )
        column = Column(pd.Series(readings.values(bool(day_first))), strays=strays)
        if day_first is None and not readings.votes:
            return column
        first = "day" if day_first else "month"
        order = "both orders of day and month" if len(readings.votes) > 1 else f"the {first} first"
        note = f"{quoted(self.name)} holds dates with {order}."
        return replace(column, style=Style(day_first=day_first), notes=(note,))

    def _strays(
        self, present: pa.Array, readings: Readings[str] | Readings[bool], noun: str
    ) -> str | None:
        """A sentence on the cells that do not fit; None if they make it a column of labels."""
        is_stray = present.is_valid().to_numpy(zero_copy_only=False) & ~readings.readable
        strays, good = int(is_stray.sum()), int(readings.readable.sum())
        if not strays:
            return ""
        words = len(present.filter(is_stray).unique())
        values = len(present.filter(readings.readable).unique())
        are_rare = good > strays and strays <= max(1, good / 20)
        # Among few values, as in 0, 1, 2, 3+, a frequent word is one more category.
        are_among_measurements = values >= 5 and (
            strays <= good / 4 or (words <= 3 and (good > strays or values > 20))
        )
        if not (are_rare or are_among_measurements):
            return None
        others = f" (one of {counted(strays, 'such cell')})" if strays > 1 else ""
        return f"{self._first(is_stray)} is not a {noun} and counts as missing{others}."

    def _first(self, which: np.ndarray) -> str:
        index = int(which.argmax())
        place = f"{self.line_word.capitalize()} {self.lines[index]}"
        return f"{place}: {quoted(self.cells[index].as_py())} in {quoted(self.name)}"
