"""A quick look at what single cells hold: enough to find the separator and the header."""

import re
import unicodedata
from collections import Counter
from enum import Enum, auto
from itertools import zip_longest

from .dates import DATE_PATTERNS
from .numbers import CURRENCY, DIGITS

UNCALCULATED = "#uncalculated!"  # stands for a formula that has no stored value
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "nat", "null", "<na>", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", UNCALCULATED}
)
# Among labels these can be meant ("none", "mild", "severe"); among numbers they cannot.
PLACEHOLDERS = frozenset({"-", "--", "---", "–", "—", ".", "..", "none", "nil", "missing"})


class CellKind(Enum):
    MISSING = auto()
    WORD = auto()
    NUMBER = auto()
    QUANTITY = auto()  # a number with its unit: 12 kg
    DATE = auto()
    TRUTH = auto()


VALUES = frozenset(CellKind) - {CellKind.MISSING, CellKind.WORD}

_SIGNS = rf"""(?:[-+−–()% '"]|="|{CURRENCY}){{0,5}}"""
_PATTERNS = [
    (CellKind.NUMBER, re.compile(f"{_SIGNS}(?:{DIGITS['.']}|{DIGITS[',']}){_SIGNS}")),
    (CellKind.TRUTH, re.compile("true|false")),
    (CellKind.QUANTITY, re.compile(r"-?\d([\d.,]*\d)? ?[^\d\s.,;|]{1,8}[23]?")),
    *((CellKind.DATE, re.compile(pattern)) for pattern in DATE_PATTERNS),
]
_LONGEST_VALUE = 64


def kind_of(cell: str) -> CellKind:
    """
    >>> [kind_of(cell).name for cell in ["$1,200", "3 Jan 2024", "N/A", "x1"]]
    ['NUMBER', 'DATE', 'MISSING', 'WORD']
    """
    if len(cell) > _LONGEST_VALUE:
        return CellKind.WORD
    cell = unicodedata.normalize("NFKC", cell).lower()
    if cell in MISSING or cell in PLACEHOLDERS or cell.lstrip("+-") in ("inf", "infinity"):
        return CellKind.MISSING
    return next((kind for kind, pattern in _PATTERNS if pattern.fullmatch(cell)), CellKind.WORD)


class Profile:
    """What the columns of some sample rows usually hold, to compare other rows with."""

    def __init__(self, sample: list[list[str]]) -> None:
        self.width = Counter(map(len, reversed(sample))).most_common(1)[0][0]
        self.columns = list(zip_longest(*sample, fillvalue=""))
        self.value_kinds: dict[int, CellKind] = {}
        for index, column in enumerate(self.columns):
            kinds = Counter(map(kind_of, column))
            usual = max(sorted(VALUES, key=lambda kind: kind.value), key=kinds.__getitem__)
            if kinds[usual] >= max(1, kinds[CellKind.WORD]):
                self.value_kinds[index] = usual

    def compare(self, row: list[str]) -> tuple[int, int]:
        """In the columns of values: how many of the row's cells fit, and how many do not."""
        fitting = odd = 0
        for index, usual in self.value_kinds.items():
            kind = kind_of(row[index]) if index < len(row) else CellKind.MISSING
            fitting += kind is usual
            odd += kind not in (usual, CellKind.MISSING)
        return fitting, odd

    def is_data(self, row: list[str]) -> bool:
        fitting, odd = self.compare(row)
        return fitting > odd

    def is_names(self, row: list[str]) -> bool:
        fitting, odd = self.compare(row)
        return odd > fitting
