"""Totals, averages and their like, known by their numbers and in any language.

A row is a summary if every number in it is the same statistic of the column above, and a row
of data would hardly be so by chance.
"""

import re
from collections import Counter
from dataclasses import replace
from functools import cache, cached_property
from math import exp, isclose, prod

import numpy as np
import pyarrow.compute as pc

from .kinds import CellKind, Profile, kind_of
from .numbers import read_numbers
from .rows import Rows

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_REPORT = 15, 8, 5000
_UNLIKELY, _ROUGH = 1e-3, 0.02  # chances of a match
_HINT = 20  # how much likelier a summary is below an empty line, or with a misfit label
_TIES = ("least", "median", "greatest", "count")  # statistics that data itself often equals
_TIE = 0.3  # the least chance of that
# Under these labels one match is enough, as the other cells may be rounded, or out of date.
_NAMED = re.compile(
    r"((grand|overall) )?(totals?|totale|totaal|sum|summe|gesamt|合计|合計|итого)( .*|:)?"
    r"|(mean|average|avg)[.:]?",
    re.I,
)
_TOTAL = re.compile(r"(grand )?total:?", re.I)


def find_summaries(body: Rows, profile: Profile) -> int:
    """Where the summaries at the end of the rows start; their length if there are none."""
    tail = _Tail(body, profile)
    starts = range(max(len(body) - _MOST_ROWS, 2), len(body))
    apart_first = sorted(starts, key=lambda start: not body.after_gap[start])
    return next(filter(tail.starts_at, apart_first), len(body))


def starts_with_total(body: Rows, profile: Profile) -> bool:
    """Some reports put their total first."""
    upside_down = replace(body, after_gap=np.zeros(len(body), bool)).select(slice(None, None, -1))
    return len(body) > 3 and _Tail(upside_down, profile).starts_at(len(body) - 1)


def find_group_totals(body: Rows, profile: Profile) -> np.ndarray:
    """Rows that each add up those since the last one, if such groups make up the whole table."""
    found = np.zeros(len(body), bool)
    if len(body) > _LONGEST_REPORT or len(profile.value_kinds) == profile.width:
        return found
    tail = _Tail(body, profile)
    rows = np.nan_to_num([tail.numbers(place) for place in tail.places[:3]]).T.tolist()
    start, sums, chance = 0, [0.0] * 3, 1.0
    for index, row in enumerate(rows):
        is_total = any(row) and all(isclose(a, b) for a, b in zip(row, sums, strict=False) if a)
        if is_total and index - start >= (1 if start else 2):
            # Small whole numbers add up to one another all the time.
            rarity = prod(max(abs(a), 1) * (1 if a.is_integer() else 10) for a in row)
            chance /= rarity if index - start > 1 else 1
            found[index], start, sums = True, index + 1, [0.0] * 3
        else:
            sums = [a + b for a, b in zip(row, sums, strict=False)]
    return found & (found.sum() > 1 and chance < _UNLIKELY and start >= len(body) - 1)


class _Tail:
    def __init__(self, body: Rows, profile: Profile) -> None:
        self.body, self.profile = body, profile
        self._text = cache(body.column)
        self.numbers = cache(self._read)
        self._gaps_are_rare = body.after_gap.sum() <= max(3, len(body) / 4)

    def starts_at(self, start: int) -> bool:
        rows = range(start, len(self.body))
        is_apart = self.body.after_gap[start] and self._gaps_are_rare
        chances, hints, used = [], [], Counter[str]()
        for index in rows:
            hints.append(self._hint(index, start))
            found = self._statistics(index, start) if hints[-1] or is_apart else {}
            # A summary gives each statistic once, but data can tie with its least value all day.
            fresh = [kind for kind in found if used[kind] < (1 if kind in _TIES else 3)]
            if kind := min(fresh, key=found.__getitem__, default=None):
                chances.append(found[kind])
                used[kind] += 1
            elif not is_apart:
                return False
        if 2 * len(chances) < len(rows) + (not all(hints)):
            return False
        if not is_apart:
            # With so many statistics to try, a rough match is common. It may join a summary,
            # but cannot prove one, nor pull the last row of data into one.
            starts_with_ties = all(kind in _TIES for kind in list(used)[:2]) and len(used) > 1
            if (
                chances[0] > (_ROUGH if next(iter(used)) not in _TIES else _TIE**2)
                and not starts_with_ties
            ):
                return False
            chances = [chance for chance in set(chances) if chance < _ROUGH]
        return prod(chances) < _UNLIKELY * (max(hints) or 0.5) * (_HINT if is_apart else 1)

    def _label(self, index: int) -> tuple[int, str]:
        words = ((i, c) for i, c in enumerate(self.body.row(index)) if kind_of(c) is CellKind.WORD)
        return next(words, (0, ""))

    def _hint(self, index: int, start: int) -> int:
        """0 if its label is like the data's, 1 if it is new, and more if it is out of place."""
        place, label = self._label(index)
        if not label:
            is_missed = not self.body.row(index)[0] and all(self.profile.columns[0][:-_MOST_ROWS])
            return _HINT * is_missed
        if pc.index(self._text(place), label).as_py() < start:
            return 0
        return _HINT if place in self.profile.value_kinds else 1

    @cached_property
    def places(self) -> list[int]:
        last = [self.body.row(-back) for back in range(1, min(_MOST_ROWS, len(self.body)))]
        places = [
            place
            for place, kind in self.profile.value_kinds.items()
            if kind in (CellKind.NUMBER, CellKind.QUANTITY)
        ]
        # Those that the last rows fill come first, as a total may stand under one column alone.
        places.sort(key=lambda place: [not any(row[place : place + 1]) for row in last])
        return places[:_MOST_COLUMNS]

    def _read(self, place: int) -> np.ndarray:
        readings = read_numbers(self._text(place)).readings
        return readings.values(readings.shown or ".")

    def _statistics(self, index: int, start: int) -> dict[str, float]:
        """What a row may be of the rows above `start`, each with the chance that data is that."""
        place, label = self._label(index)
        is_named = bool(_NAMED.fullmatch(label) and self._hint(index, start))
        is_plain = is_named and (place in self.profile.value_kinds or _TOTAL.fullmatch(label))
        cells: list[dict[str, float]] = []
        for values in map(self.numbers, self.places):
            if np.isfinite(values[index]):
                above = values[:start][np.isfinite(values[:start])]
                cells.append(_chances(above, float(values[index]), is_named))
                if is_named and cells[-1].get("total or mean", 1) < 1:
                    return {"named": 0.0}
                if not (is_named or cells[-1]):
                    return {}
        if is_plain:  # a summary whatever its numbers, but no proof of where the data ends
            return {"named": 0.0 if index == start or self.body.after_gap[start] else 1.0}
        shared = [kind for kind in cells[0] if all(kind in cell for cell in cells)] if cells else []
        # Columns go together, so more than three of them add little.
        return {kind: prod(sorted(cell[kind] for cell in cells)[:3]) for kind in shared}


def _chances(above: np.ndarray, value: float, loosely: bool) -> dict[str, float]:
    """The statistics of a column that a value is, as rounded, each with the chance of that."""
    if len(above) < 2:
        return {}
    decimals = next((places for places in range(12) if round(value, places) == value), 12)
    slack = max(0.5 * 10.0**-decimals, abs(value) * (2e-3 if loosely else 1e-9))
    count, low, high = len(above), float(above.min()), float(above.max())
    with np.errstate(all="ignore"):
        total, spread = float(above.sum()), float(above.std(ddof=1))
    shrunk = spread * (1 - 1 / count) ** 0.5
    if low == high:
        chance = 1.0 if value == low else _TIE
    else:
        # How thickly the data lies around the value: thinly beyond its ends.
        beyond = max(value - high, low - value, 0) / (high - low)
        thickness = exp(-beyond) / (2.5 * spread or 1) / (10 if beyond else 1)
        chance = min(max(2 * slack * thickness, float((above == value).mean())), 0.99)
    statistics = {
        "total or mean": (total, total / count),
        "deviation": (spread, shrunk, spread / count**0.5),
        "variance": (spread * spread, shrunk * shrunk),
        "least": (low,),
        "median": (float(np.median(above)),),
        "greatest": (high,),
        "count": (count,),
    }
    # A spread that is a whole number is more likely a small value than a spread.
    weak = _TIES + ("deviation", "variance") * (decimals == 0)
    return {
        kind: max(chance, _TIE) if kind in weak else chance
        for kind, values in statistics.items()
        if any(abs(value - statistic) <= slack for statistic in values)
    }
