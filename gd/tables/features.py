"""How one column becomes inputs: as it is, as elapsed days, or as a 0/1 column per category."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .columns import Column, Style
from .frames import Frame, as_text, is_date, is_number
from .kinds import MISSING
from .labels import folded
from .messages import listed, quoted


@dataclass(frozen=True)
class Feature:
    """A column of numbers, unless it has an `origin` (dates) or `levels` (categories)."""

    column: str
    style: Style
    origin: pd.Timestamp | None = None
    levels: tuple[str, ...] = ()
    dropped: frozenset[str] = frozenset()  # labels that stood only in rows that were not used

    @classmethod
    def learn(cls, name: str, column: Column, rows: np.ndarray) -> "Feature":
        if is_number(column.values):
            return cls(name, column.style)
        values = column.values.iloc[rows]
        if is_date(values):
            return cls(name, column.style, origin=values.min())
        levels = {as_text(level) for level in values.unique()}
        ordered = sorted(levels, key=lambda level: (level.casefold(), level))
        dropped = {as_text(level) for level in column.values.dropna().unique()} - levels
        return cls(name, column.style, levels=tuple(ordered), dropped=frozenset(dropped))

    @property
    def names(self) -> list[str]:
        # The first level is the baseline: a column for it would repeat the intercept.
        return [f"{self.column}={level}" for level in self.levels[1:]] or [self.column]

    def read(self, frame: Frame) -> pd.Series:
        """This feature's column of a new table, which must be of the same kind."""
        name = frame.find(self.column)
        if self.levels:  # as written: by themselves, the labels 1 and 2 would pass for numbers
            return pd.Series(frame.text(name).cells, dtype="str")
        values = frame.column(name, self.style).values
        if values.isna().all():
            return pd.Series(np.nan if self.origin is None else pd.NaT, index=values.index)
        if not (is_number(values) if self.origin is None else is_date(values)):
            cells = frame.text(name).cells.filter(values.notna().to_numpy())
            odd = cells.filter(pc.match_substring_regex(cells, r"[^-\d.]"))
            raise ValueError(
                f"{quoted(name)} must hold {'numbers' if self.origin is None else 'dates'}, "
                f"but it holds {quoted((odd if len(odd) else cells)[0].as_py())}."
            )
        return values

    def inputs(self, values: pd.Series) -> np.ndarray:
        """One column for each of `names`, with NaN for a missing value."""
        if self.origin is not None:
            return ((values - self.origin) / pd.Timedelta(days=1)).to_numpy()[:, None]
        if not self.levels:
            return values.to_numpy()[:, None]
        codes, labels = pd.factorize(values)
        # A gap has the code -1, which picks the NaN at the end.
        level = np.array([*(self._level_of(as_text(label)) for label in labels), np.nan])[codes]
        indicators = (level[:, None] == np.arange(1, len(self.levels))).astype(np.float64)
        indicators[np.isnan(level)] = np.nan
        return indicators

    def _level_of(self, label: str) -> float:
        if label in self.levels:
            return self.levels.index(label)
        if label.lower() in MISSING:
            return np.nan
        spellings = [folded(level) for level in self.levels]
        if folded(label) in spellings and label not in self.dropped:
            return spellings.index(folded(label))
        # The table that was fitted must itself be predictable, dropped rows and all.
        if label in self.dropped or folded(label) in map(folded, self.dropped):
            return np.nan
        raise ValueError(
            f"{quoted(self.column)} holds {quoted(label)}, a category that the fit has not "
            f"seen. It knows {listed(map(quoted, self.levels))}."
        )
