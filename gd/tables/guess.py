"""A first choice of target and features, for the user to change."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .frames import Frame, is_date, is_number, is_whole
from .limits import MAX_FEATURES

# Words in the names of targets, the surest first.
_TARGET_WORDS = [
    *("target", "label", "y", "outcome", "response", "survived", "churn", "diagnosis"),
    *("species", "class", "price", "sales", "quality", "mpg", "salary", "close"),
]
CLASS_WORDS = {"label", "diagnosis", "species", "class"}
_PLACE_WORDS = {"zip", "zipcode"}  # no good as numbers, but a few that repeat are groups
_ID_WORDS = {"id", "uuid", "guid", "index", "idx", "rowid", "rownames", "phone"} | _PLACE_WORDS
_COUNTER_WORDS = {"no", "nr", "num", "number", "row", "key", "code", "serial", "obs", "#"}
_TIME_WORDS = {"x", "t", "time", "day", "week", "month", "year", "age", "step", "hour", "hours"}
_MOST_LEVELS = 50
_ENOUGH_ROWS = 20  # in fewer rows, a pattern between two columns can be chance


def words_of(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+|#", spaced.lower()) or [""]


@dataclass(frozen=True)
class _Candidate:
    name: str
    values: pd.Series

    @cached_property
    def words(self) -> list[str]:
        return words_of(self.name)

    @cached_property
    def present(self) -> np.ndarray:
        return ~pd.isna(self.array)

    @cached_property
    def array(self) -> Any:
        """Numbers as NumPy has them, which it looks at far faster."""
        return self.values.to_numpy() if is_number(self.values) else self.values.array

    @cached_property
    def codes(self) -> np.ndarray | None:
        """A number for each distinct value, -1 for a gap; None if there are many values."""
        if len(pd.unique(self.array[:200])) > _MOST_LEVELS + 1:
            return None
        codes = pd.factorize(self.values)[0]
        return codes.astype(np.int8) if codes.max(initial=0) < _MOST_LEVELS else None

    @cached_property
    def levels(self) -> int:
        return _MOST_LEVELS + 1 if self.codes is None else int(self.codes.max(initial=-1)) + 1

    @cached_property
    def flaw(self) -> str:
        """Why the column is no good by default, or "" if it is fine."""
        if self.levels < 2:
            return "constant" if self.levels else "empty"
        if is_date(self.values):
            return "dates"
        if is_number(self.values):
            return self._flaw_of_numbers()
        rows = self.present.sum()
        hardly_repeats = self.levels == rows > 2 or self.levels > max(10, rows / 2)
        is_id = self.words[-1] in _ID_WORDS - _PLACE_WORDS
        return "identifiers or free text" if self.codes is None or hardly_repeats or is_id else ""

    def _flaw_of_numbers(self) -> str:
        if not is_whole(self.array[:50][self.present[:50]]):
            return ""
        if not is_whole(numbers := self.array[self.present]):
            return ""
        last, is_unnamed = self.words[-1], self.words[0] == "unnamed"
        # "Customer ID" names an identifier; "heat index" does not.
        if last in _ID_WORDS - {"index"} or self.words[0] == "id" or self.words == ["index"]:
            return "identifiers"
        counts_up = numbers[0] in (0, 1) and (numbers == numbers[0] + np.arange(len(numbers))).all()
        is_long = len(numbers) >= _ENOUGH_ROWS
        if is_unnamed or last in _COUNTER_WORDS:
            is_unique = len(np.unique(numbers)) == len(numbers)
            return "row numbers" if counts_up or (is_unique and (is_long or is_unnamed)) else ""
        is_measure = last in _TIME_WORDS or not is_long
        return "row numbers" if counts_up and not is_measure else ""

    def determines(self, other: _Candidate) -> bool:
        """Whether each of this column's values always comes with the same value of the other."""
        if self.codes is None or other.codes is None or self.levels < other.levels:
            return False
        for rows in (slice(200), slice(None)):  # most pairs are ruled out by their first rows
            both = self.present[rows] & other.present[rows]
            mine, theirs = self.codes[rows][both], other.codes[rows][both]
            partner = np.zeros(self.levels, dtype=int)
            partner[mine] = theirs
            if (partner[mine] != theirs).any():
                return False
        return len(mine) >= 3 * self.levels

    def duplicates(self, other: _Candidate) -> bool:
        """Whether this is the other column again, under other labels or in other units."""
        if self.levels == 2 or not (is_number(self.values) and is_number(other.values)):
            return self.determines(other) and other.determines(self)
        if self._differs_at_once(other):
            return False
        both = np.flatnonzero(self.present & other.present)
        rows = both[:: len(both) // 1000 + 1]
        mine, theirs = (each.array[rows].astype(float) for each in (self, other))
        if len(rows) < _ENOUGH_ROWS or not (mine.any() and theirs.any()):
            return len(rows) > 4 and np.array_equal(mine, theirs)
        return np.allclose(mine / abs(mine).max(), theirs / abs(theirs).max(), rtol=1e-9, atol=0)

    def _differs_at_once(self, other: _Candidate) -> bool:
        """Most pairs of columns are out of proportion in their first two rows."""
        if len(self.array) < 2:
            return False
        (a, b), (c, d) = self.array[:2].tolist(), other.array[:2].tolist()
        return bool(abs(a * d - b * c) > 1e-6 * abs(a * d))


def guess_columns(table: pd.DataFrame, target: Hashable | None = None) -> tuple[str, list[str]]:
    """A sensible target, unless one is given, and the features to predict it from.

    >>> guess_columns(pd.DataFrame({"id": [7, 8, 9], "price": [5, 7, 8], "size": [2, 3, 5]}))
    ('price', ['size'])
    """
    frame = Frame(table)
    name = _guess_target(frame) if target is None else frame.find(target)
    return name, choose_features(frame, name)[0]


def _candidates(frame: Frame) -> dict[str, _Candidate]:
    """The columns that can be read. One that cannot is an error only when it is asked for."""
    candidates = {}
    for name in frame.names:
        try:
            candidates[name] = _Candidate(name, frame.column(name).values)
        except ValueError:
            continue
    return candidates


def _guess_target(frame: Frame) -> str:
    if not frame.names:
        raise ValueError("The table has no columns.")
    candidates = list(_candidates(frame).values())[::-1]  # a target usually stands last
    usable = [column for column in candidates if not column.flaw and column.present.mean() >= 0.5]
    # Labels of one kind are still the target, to be refused, not passed over for another column.
    last = candidates[0] if candidates else None
    if last and last.levels == 1 and (last.words[-1] in _TARGET_WORDS or len(candidates) == 2):
        return last.name
    is_coordinate = {"x", "y", "z"} <= {name.lower() for name in frame.names}
    for word in _TARGET_WORDS:
        for column in usable:
            ends = column.words[:1] + column.words[-1:] * (word != "y")
            if word in ends and not (word == "y" and is_coordinate):
                return column.name
    ranked = [column for column in usable if column.words != ["year"]] + usable
    ranked += [column for column in candidates if column.levels > 1 and is_number(column.values)]
    return ranked[0].name if ranked else frame.names[-1]


def choose_features(
    frame: Frame, target: str, limited: bool = True
) -> tuple[list[str], dict[str, str]]:
    """The default features, and for every other column the reason against it."""
    goal = _Candidate(target, frame.column(target).values)
    candidates = _candidates(frame)
    del candidates[target]
    reasons = {name: "unreadable" for name in frame.names if name not in candidates}
    del reasons[target]
    chosen: list[_Candidate] = []
    complete, room = goal.present, MAX_FEATURES if limited else np.inf
    for name, column in candidates.items():
        is_category = not is_number(column.values)
        width = column.levels - 1 if is_category else 1
        if column.flaw:
            reasons[name] = column.flaw
        elif column.duplicates(goal):
            reasons[name] = "duplicates the target"
        elif np.count_nonzero(complete & column.present) < np.count_nonzero(goal.present) / 2:
            reasons[name] = "too many missing values"
        elif width > room:
            reasons[name] = f"past the limit of {MAX_FEATURES} features"
        elif is_category and any(_adds_nothing(column, earlier) for earlier in chosen):
            reasons[name] = "repeats another column"
        else:
            chosen.append(column)
            complete, room = complete & column.present, room - width
    if chosen:
        return [column.name for column in chosen], reasons

    # With nothing else, 1, 2, 3 is the x of a small example, and dates are the x of a trend.
    for reason in ("duplicates the target", "too many missing values", "dates", "row numbers"):
        for name in reasons:
            if reasons[name] == reason and not name.startswith("Unnamed"):
                del reasons[name]
                return [name], reasons
    return [], reasons


def _adds_nothing(category: _Candidate, earlier: _Candidate) -> bool:
    """Such a column would leave the fit without one best set of coefficients."""
    if is_number(earlier.values):
        return category.duplicates(earlier)
    return earlier.determines(category)
