"""Kinds of setting. Each checks a value, whether it comes from Python, a link or a file."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


class SettingError(ValueError):
    """Bad input that one setting is to blame for."""

    def __init__(self, key: str, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.key = key
        self.rule = rule  # what the value must be, if that is all that is wrong with it


class DoesNotApply(SettingError):
    """A value that is good in itself, but does not suit the other settings or the data."""


class Kind:
    def parse(self, value: Any) -> Any:
        """The value in its own type. Raises ValueError with what it must be."""
        raise NotImplementedError

    def text(self, value: Any) -> str:
        """The value as a link spells it; `parse` reads it back unchanged."""
        return str(value)

    def check(self, key: str, value: Any) -> Any:
        try:
            return self.parse(value)
        except (ValueError, TypeError, OverflowError) as error:
            shown = repr(value) if len(repr(value)) <= 60 else repr(value)[:57] + "..."
            message = f"{key} = {shown} is not allowed: {error}."
            raise SettingError(key, message, str(error)) from None


@dataclass(frozen=True)
class Number(Kind):
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False

    def parse(self, value: Any) -> float:
        try:
            number = float(value.replace("−", "-") if isinstance(value, str) else value)
        except TypeError, ValueError:
            number = math.nan
        inside = math.isfinite(number) and self.low <= number <= self.high
        if not inside or (self.whole and not number.is_integer()):
            has_comma = isinstance(value, str) and re.search(r"\d,\d", value)
            spelling = f", typed with no comma, as in {1000 if self.whole else 0.5}"
            raise ValueError(f"it must be {self.describe()}{spelling if has_comma else ''}")
        return int(number) if self.whole else number

    def describe(self) -> str:
        noun = "a whole number" if self.whole else "a number"
        if self.high < math.inf:
            return f"{noun} from {self.low:,.13g} to {self.high:,.13g}"
        return f"{noun} of at least {self.low:g}" if self.low > -math.inf else noun


@dataclass(frozen=True)
class Choice(Kind):
    labels: Mapping[str, str]  # stable key -> what the page shows

    def parse(self, value: Any) -> str:
        key = str(value).strip().lower()
        if key not in self.labels:
            raise ValueError(f"it must be one of {', '.join(self.labels)}")
        return key


class Flag(Kind):
    def parse(self, value: Any) -> bool:
        word = str(value).lower()
        if word not in ("true", "false", "1", "0"):
            raise ValueError("it must be true or false")
        return word in ("true", "1")

    def text(self, value: Any) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Text(Kind):
    longest: float = 1000

    def parse(self, value: Any) -> str:
        if not isinstance(value, str | int | float) or len(str(value)) > self.longest:
            raise ValueError(f"it must be text of at most {self.longest:,} characters")
        return str(value)


@dataclass(frozen=True)
class Several(Kind):
    """A list, spelled with commas. A comma inside an item is spelled %2C."""

    item: Kind
    most: int

    def parse(self, value: Any) -> tuple[Any, ...]:
        if isinstance(value, str) and isinstance(self.item, Number):
            typed = value.strip("()[] \t").removesuffix(",").strip()  # as (1, 2), 1 2 or 1; 2
            value = re.split(r"\s*[,;]\s*|\s+", typed, maxsplit=self.most) if typed else []
        elif isinstance(value, str):
            parts = value.split(",") if value else []
            value = [part.replace("%2C", ",").replace("%25", "%") for part in parts]
        elif isinstance(value, Mapping):
            value = value.items()
        items = list(value) if isinstance(value, Iterable) else [value]
        if len(items) > self.most:
            raise ValueError(f"it takes at most {self.most} values")
        return tuple(self.item.parse(item) for item in items)

    def text(self, value: Any) -> str:
        return ",".join(self.item.text(v).replace("%", "%25").replace(",", "%2C") for v in value)


@dataclass(frozen=True)
class Record(Kind):
    """A few values of different kinds, spelled with colons: adam:0.01."""

    parts: tuple[Kind, ...]

    def parse(self, value: Any) -> tuple[Any, ...]:
        values = value.split(":") if isinstance(value, str) else list(value)
        if len(values) != len(self.parts):
            raise ValueError(f"each entry must have {len(self.parts)} parts, joined by colons")
        return tuple(kind.parse(part) for kind, part in zip(self.parts, values, strict=True))

    def text(self, value: Any) -> str:
        return ":".join(kind.text(part) for kind, part in zip(self.parts, value, strict=True))


def require(key: str, value: Any, allowed: Number) -> None:
    """Check a Python argument: one real number, or an array of them in a sweep."""
    if np.asarray(value).dtype.kind not in "iuf":
        raise SettingError(key, f"{key} = {value!r} is not allowed: it must be a number.")
    for number in np.unique(value).tolist():
        allowed.check(key, number)


POSITIVE = Number(0)
COUNT = Number(1, whole=True)
