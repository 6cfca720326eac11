"""What a column of text holds: numbers, dates, true and false, or labels."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import dates_from_numbers, read_dates
from .kinds import MISSING, PLACEHOLDERS, CellKind, kind_of
from .labels import merge_spellings
from .messages import AmbiguousTable, counted, listed, quoted
from .numbers import Numbers, read_numbers
from .readings import RivalReadings
from .rows import matches

# NA looks like one more of EU and APAC, but not of M and F, or of YES and NO.
_LOOKALIKES = {"NA": r"(?!YES|TRUE)[A-Z]{2,5}", "Na": r"(?!No|Ja|[MF]$)[A-Z][a-z]?"}

AnyReadings = RivalReadings[str] | RivalReadings[bool]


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
    units: tuple[str, ...] = ()  # what stood beside its numbers, such as kg or €

    @cached_property
    def gaps(self) -> np.ndarray:
        """The positions of its missing values."""
        is_full = self.values.dtype.kind in "iuf" and not np.isnan(self._reach[0])
        return np.array([], int) if is_full else np.flatnonzero(self.values.isna())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest of its numbers; NaN if it has none."""
        if len(self.gaps):
            return float(self.values.min()), float(self.values.max())
        return self._reach

    @cached_property
    def _reach(self) -> tuple[float, float]:
        """The same, but NaN if any is missing: one look tells of gaps, infinities and constants."""
        numbers = np.ascontiguousarray(self.values.to_numpy())
        return (float(numbers.min()), float(numbers.max())) if len(numbers) else (np.nan, np.nan)

    def within(self, rows: np.ndarray) -> Column:
        return (
            self if len(rows) == len(self.values) else replace(self, values=self.values.iloc[rows])
        )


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
        if kinds & {CellKind.NUMBER, CellKind.QUANTITY} and not _are_padded_codes(filled):
            numbers = read_numbers(present)
            if _mostly_fit(present, numbers.readings):
                column = self._numbers(present, numbers, style.decimal, may_be_dates=True)
        if column is None and CellKind.DATE in kinds:
            dates = read_dates(present)
            if _mostly_fit(present, dates):
                column = self._dates(present, dates, style.day_first)
        return column or self._labels(lower)

    def as_numbers(self, style: Style) -> Column:
        """Numbers, however few of its cells are. The others count as missing."""
        present = self._without(MISSING | PLACEHOLDERS, pc.ascii_lower(self.cells))
        return self._numbers(present, read_numbers(present), style.decimal)

    def as_dates(self, style: Style) -> Column:
        present = self._without(MISSING | PLACEHOLDERS, pc.ascii_lower(self.cells))
        return self._dates(present, read_dates(present), style.day_first)

    def as_categories(self) -> Column:
        """Among words, NA or null is one more. Among numbered codes it is still a gap."""
        lower = pc.ascii_lower(self.cells)
        filled = self._without(MISSING, lower).drop_null()
        are_words = len(filled) and not read_numbers(filled).readings.readable.any()
        column = self._labels(lower, frozenset({""}) if are_words else MISSING)
        return replace(column, values=column.values.astype("category"))

    def _labels(self, lower: pa.Array, gaps: frozenset[str] = MISSING) -> Column:
        labels, notes = self._without(gaps, lower), []
        if labels.null_count == len(labels):
            return Column(pd.Series(np.nan, index=range(len(labels))))
        for word, others in _LOOKALIKES.items():
            is_word = pc.equal(self.cells, word)
            if is_word.true_count and _all_match(labels.drop_null().unique(), others):
                labels = pc.if_else(is_word, self.cells, labels)
                notes.append(
                    f"In {quoted(self.name)}, '{word}' is read as a label, like the others."
                )
        values, merged = merge_spellings(pd.Series(labels, dtype="str", name=self.name))
        return Column(values, notes=(*notes, *merged))

    def _without(self, words: frozenset[str], lower: pa.Array) -> pa.Array:
        absent = pc.is_in(lower, pa.array(sorted(words)))
        return pc.if_else(absent, None, self.cells) if absent.true_count else self.cells

    def _as_truths(self, present: pa.Array) -> Column | None:
        if matches(present, "^(true|false)$").sum() < len(present) - present.null_count:
            return None
        truths = pc.equal(pc.ascii_lower(present), "true").to_pandas()
        return Column(truths.astype("boolean" if present.null_count else bool))

    def _numbers(
        self, present: pa.Array, numbers: Numbers, decimal: str | None, may_be_dates: bool = False
    ) -> Column:
        readings = numbers.readings
        strays = self._strays(present, readings, "number")
        mark = readings.shown or (decimal if readings.doubtful.any() else None)
        if mark is None and readings.doubtful.any():
            raise AmbiguousTable(
                f"{self._first(readings.doubtful)} can have decimals or thousands.",
                "decimal",
                {"the decimal mark is a point": ".", "the decimal mark is a comma": ","},
            )
        values = readings.values(mark or ".")
        if may_be_dates and (dates := dates_from_numbers(self.name, values)) is not None:
            note = f"{self._first(readings.readable)} is read as {dates.dropna().iloc[0]:%Y-%m-%d}."
            return Column(dates.dt.as_unit("us"), notes=(note,), strays=strays)
        if (np.abs(values) < 2**53).all() and (values == np.round(values)).all():
            values = values.astype(np.int64)

        name, notes = quoted(self.name), []
        written = tuple(filter(None, numbers.units))
        units = list(map(quoted, written))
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
        return Column(pd.Series(values), Style(decimal=mark), tuple(notes), strays, written)

    def _dates(
        self, present: pa.Array, readings: RivalReadings[bool], day_first: bool | None
    ) -> Column:
        strays = self._strays(present, readings, "date")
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

    def _strays(self, present: pa.Array, readings: AnyReadings, noun: str) -> str:
        """A sentence on the cells that do not fit."""
        is_stray = _is_stray(present, readings)
        if not (strays := int(is_stray.sum())):
            return ""
        others = f" (one of {counted(strays, 'such cell')})" if strays > 1 else ""
        return f"{self._first(is_stray)} is not a {noun} and counts as missing{others}."

    def _first(self, which: np.ndarray) -> str:
        index = int(which.argmax())
        place = f"{self.line_word.capitalize()} {self.lines[index]}"
        return f"{place}: {quoted(self.cells[index].as_py())} in {quoted(self.name)}"


def _is_stray(present: pa.Array, readings: AnyReadings) -> np.ndarray:
    return present.is_valid().to_numpy(zero_copy_only=False) & ~readings.readable


def _mostly_fit(present: pa.Array, readings: AnyReadings) -> bool:
    """Whether the cells that do not fit are slips, or make it a column of labels."""
    is_stray = _is_stray(present, readings)
    strays, good = int(is_stray.sum()), int(readings.readable.sum())
    if not strays or (good > strays and strays <= max(1, good / 20)):
        return True
    words = len(present.filter(is_stray).unique())
    values = len(present.filter(readings.readable).unique())
    # Among few values, as in 0, 1, 2, 3+, a frequent word is one more category.
    return values >= 5 and (strays <= good / 4 or (words <= 3 and (good > strays or values > 20)))


def _are_padded_codes(filled: pa.Array) -> bool:
    """Nobody measures 02134. Days and months such as 07 are counted, though."""
    is_padded = pc.and_(pc.starts_with(filled, "0"), pc.greater(pc.binary_length(filled), 2))
    are_digits = pc.ascii_is_decimal(filled)
    return bool(
        pc.and_(is_padded, are_digits).true_count and are_digits.false_count <= len(filled) / 20
    )


def _all_match(labels: pa.Array, pattern: str) -> bool:
    return all(re.fullmatch(pattern, label) for label in labels[:1000].to_pylist())
