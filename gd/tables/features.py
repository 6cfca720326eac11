"""How one column becomes inputs: as it is, as elapsed days, or as a 0/1 column per category."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .columns import Column, Style
from .frames import Frame, as_text, is_date, is_number
from .kinds import MISSING, PLACEHOLDERS
from .labels import folded
from .messages import listed, quoted

FAR = 0.2  # a new value is far off once it lies this share of the training range outside it


@dataclass(frozen=True)
class Feature:
    """A column of numbers, unless it has an `origin` (dates) or `levels` (categories)."""

    column: str
    style: Style
    origin: pd.Timestamp | None = None
    levels: tuple[str, ...] = ()
    dropped: frozenset[str] = frozenset()  # labels that stood only in rows that were not used
    extent: tuple[float, float] = (
        0.0,
        0.0,
    )  # the least and greatest number, or day, that was fitted
    units: tuple[str, ...] = ()  # what stood beside its numbers

    @classmethod
    def learn(cls, name: str, column: Column, rows: np.ndarray) -> Feature:
        if is_number(column.values):
            return cls(name, column.style, extent=column.within(rows).extent, units=column.units)
        values = column.values.iloc[rows]
        if is_date(values):
            days = (values.max() - values.min()) / pd.Timedelta(days=1)
            return cls(name, column.style, origin=values.min(), extent=(0.0, days))
        levels = {as_text(level) for level in values.unique()}
        ordered = sorted(levels, key=lambda level: (level.casefold(), level))
        dropped = {as_text(level) for level in column.values.dropna().unique()} - levels
        return cls(name, column.style, levels=tuple(ordered), dropped=frozenset(dropped))

    @cached_property
    def width(self) -> int:
        return max(len(self.levels) - 1, 1)

    @property
    def names(self) -> list[str]:
        # The first level is the baseline: a column for it would repeat the intercept.
        return [f"{self.column}={level}" for level in self.levels[1:]] or [self.column]

    def read(self, frame: Frame) -> pd.Series:
        """`numbers` for this feature's column of a new table, which must be of the same kind."""
        name = frame.find(self.column)
        numbers = self.numbers(self._values(frame, name))
        if numbers.notna().all() or (not self.levels and numbers.notna().any()):
            return numbers
        cells = pd.Series(frame.text(name).cells, dtype="str")[numbers.isna()]
        odd = cells[~self._is_blank(cells)].unique()
        if not self.levels and len(odd):
            wanted = f"{self._noun}s{self._measure}"
            raise ValueError(f"{quoted(name)} must hold {wanted}, but it holds {quoted(odd[0])}.")
        # The table that was fitted must itself be predictable, dropped rows and all.
        dropped = set(map(folded, self.dropped))
        if unseen := next((label for label in odd if folded(label) not in dropped), None):
            raise ValueError(
                f"{quoted(self.column)} holds {quoted(unseen)}, a category that the fit has not "
                f"seen. It knows {listed(map(quoted, self.levels))}."
            )
        return numbers

    def read_leniently(self, frame: Frame) -> tuple[pd.Series, dict[str, np.ndarray]]:
        """The same without refusing, and which rows deserve which remark."""
        name = frame.find(self.column)
        numbers, doubts = self.numbers(self._values(frame, name)), {}
        if (unread := numbers.isna().to_numpy()).any():
            blank = self._is_blank(pd.Series(frame.text(name).cells, dtype="str")).to_numpy()
            doubts[f"{quoted(name)} is missing."] = unread & blank
            doubts[f"{quoted(name)} is not a {self._noun}{self._measure}."] = unread & ~blank
        if not self.levels:
            # A table that has been read holds bare numbers, which may since have been converted.
            if is_number(frame.original(name)) and (others := self.other_units(frame.column(name))):
                remark = f"{quoted(name)} was read in {quoted(others[0])}, not{self._measure}."
                doubts[remark] = ~unread
            low, high = self.extent
            margin = FAR * (high - low)
            far = (numbers < low - margin) | (numbers > high + margin)
            doubts[f"{quoted(name)} is far outside the training range, {self.span}."] = (
                far.to_numpy()
            )
        return numbers, doubts

    @property
    def span(self) -> str:
        """Its least and greatest value in training."""
        if self.origin is None:
            return " to ".join(f"{end:.6g}" for end in self.extent)
        start = np.datetime64(self.origin, "D")
        return " to ".join(str(start + np.timedelta64(round(days), "D")) for days in self.extent)

    @property
    def example(self) -> str:
        """A value to start from: its first level, or the middle of its range."""
        if self.levels:
            return self.levels[0]
        low, high = self.extent
        if self.origin is not None:
            return str(np.datetime64(self.origin, "D") + np.timedelta64(round(high / 2), "D"))
        decimals = -int(np.floor(np.log10(high / 2 - low / 2 or 1))) + 1
        are_whole = low.is_integer() and high.is_integer() and high - low > 1
        middle = round(low / 2 + high / 2, min(decimals, 0) if are_whole else decimals)
        return f"{middle:.12g}".replace(".", self.style.decimal or ".")

    def other_units(self, column: Column) -> list[str]:
        """Those of a new column that the training rows did not have: 20 lb is not 20 kg."""
        known = set(map(folded, self.units))
        return [unit for unit in map(folded, column.units) if known and unit not in known]

    @property
    def _measure(self) -> str:
        return f" in {' or '.join(map(quoted, self.units))}" if self.units else ""

    @property
    def _noun(self) -> str:
        return "known category" if self.levels else "number" if self.origin is None else "date"

    def _is_blank(self, cells: pd.Series) -> pd.Series:
        gaps = MISSING if self.levels else MISSING | PLACEHOLDERS | {"inf", "-inf"}
        return cells.str.lower().isin(gaps)

    def _values(self, frame: Frame, name: str) -> pd.Series:
        if self.levels:  # as written: by themselves, the labels 1 and 2 would pass for numbers
            return pd.Series(frame.text(name).cells, dtype="str")
        column = frame.column(name, self.style)
        if self.origin is not None:
            return (
                column if is_date(column.values) else frame.text(name).as_dates(self.style)
            ).values
        if not is_number(column.values):
            style = replace(self.style, decimal=self.style.decimal or ".")
            column = frame.text(name).as_numbers(style)
        if not (others := self.other_units(column)):
            return column.values
        cells = pd.Series(frame.text(name).cells, dtype="str").map(folded)
        return column.values.mask(cells.str.contains("|".join(map(re.escape, others))))

    def numbers(self, values: pd.Series) -> pd.Series:
        """One for each row: its value, its day or its level. NaN for a missing value."""
        if self.origin is not None:
            return (values - self.origin) / pd.Timedelta(days=1)
        if not self.levels:
            return values
        codes, labels = pd.factorize(values)
        # A gap has the code -1, which picks the NaN at the end.
        levels = [*(self._level_of(as_text(label)) for label in labels), np.nan]
        return pd.Series(np.array(levels, np.float32)[codes], copy=False)

    def write(self, numbers: np.ndarray, x: np.ndarray) -> None:
        """Fill one column of x for each of `names`."""
        if self.levels:
            x[...] = numbers[:, None] == np.arange(1, len(self.levels))
            x[np.isnan(numbers)] = np.nan
        else:
            x[:, 0] = numbers

    def _level_of(self, label: str) -> float:
        if label in self._levels:
            return self._levels[label]
        if label.lower() in MISSING or label in self.dropped:
            return np.nan
        return self._spellings.get(_loosely(label), np.nan)

    @cached_property
    def _levels(self) -> dict[str, int]:
        return {level: index for index, level in enumerate(self.levels)}

    @cached_property
    def _spellings(self) -> dict[str, int]:
        return {_loosely(level): index for level, index in reversed(self._levels.items())}


def _loosely(label: str) -> str:
    """A spreadsheet turns the code 02134 into 2134."""
    return label.lstrip("0") if label.isdigit() else folded(label)
