"""What a user may decide about how a file is read, and its spelling in a link."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from .decoding import ENCODINGS
from .limits import MAX_ROWS
from .messages import quoted
from .separators import SEPARATORS
from .spans import spell, unspell

_FLAGS = ("header", "day_first")
_COUNTS = {"header_line": 1, "block": 0}  # with the least of each
_LINES = ("keep", "skip")
_COLUMNS = ("numbers", "categories")


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """Whatever is left open is worked out from the content. Lines and columns count from 1."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    header: bool | None = None  # whether the table's first line holds names
    header_line: int | None = None
    block: int | None = None  # which of several tables side by side; 0 reads them as one
    numbers: tuple[int | str, ...] = ()  # columns, by position or by name
    categories: tuple[int | str, ...] = ()
    keep: tuple[int, ...] = ()  # lines that are data, whatever they look like
    skip: tuple[int, ...] = ()

    @classmethod
    def of(cls, **options: Any) -> Self:
        """Like the constructor, but an unknown name is bad input and not a TypeError."""
        known = [field.name for field in fields(cls)]
        if unknown := options.keys() - known:
            raise ValueError(f"There is no option {min(unknown)!r}, only {', '.join(known)}.")
        return cls(**options)

    @classmethod
    def from_text(cls, text: str) -> Self:
        """
        >>> ReadingOptions.from_text("header_line=3&skip=7-9").given()
        {'header_line': 3, 'skip': (7, 8, 9)}
        """
        options: dict[str, Any] = {}
        for key, word in parse_qsl(text):
            if key in _FLAGS:
                options[key] = word == "True"
            elif key in _COUNTS:
                options[key] = int(word) if word.isdecimal() else word
            elif key in _LINES + _COLUMNS:
                options[key] = unspell(word, most=2 * MAX_ROWS)
            elif key == "encoding" and word not in ENCODINGS:
                raise ValueError(f"The encoding {quoted(word)} is not one that GD Lab offers.")
            elif key in cls.__dataclass_fields__:
                options[key] = word
        return cls(**options)

    def text(self) -> str:
        """As the `reading` setting spells them. Columns must be given by position."""
        return "&".join(
            f"{key}={spell(value)}" if isinstance(value, tuple) else urlencode({key: value})
            for key, value in self.given().items()
        )

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value not in (None, ())}

    def __post_init__(self) -> None:
        separator = self.separator
        is_character = isinstance(separator, str) and re.fullmatch(r'[^"\r\n]', separator)
        if not (is_character or separator in (None, *SEPARATORS)):
            raise ValueError(f"separator must be one character or 'none', not {separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.encoding is not None:
            try:
                b"\0\0\0\0".decode(codecs.lookup(self.encoding).name)
            except LookupError, TypeError, ValueError:
                message = f"encoding must be one such as 'utf-8', not {self.encoding!r}."
                raise ValueError(message) from None
        for key in _FLAGS:
            if (value := getattr(self, key)) is not None and not isinstance(value, bool):
                raise ValueError(f"{key} must be True or False, not {value!r}.")
        for key, least in _COUNTS.items():
            if (value := getattr(self, key)) is not None and not _is_count(value, least):
                raise ValueError(f"{key} must be a whole number from {least} up, not {value!r}.")
        for key in _LINES + _COLUMNS:
            object.__setattr__(self, key, _several(key, getattr(self, key)))
        if self.header is False and self.header_line:
            raise ValueError("header_line must be left out when header is False.")
        if both := set(self.keep) & set(self.skip):
            raise ValueError(f"Line {min(both)} cannot be both kept and skipped.")


def _is_count(value: Any, least: int = 1) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def _several(key: str, given: Any) -> tuple[Any, ...]:
    is_one = isinstance(given, str) or not isinstance(given, Iterable)
    values = () if given is None else (given,) if is_one else tuple(given)
    for value in values:
        if not (_is_count(value) or (key in _COLUMNS and isinstance(value, str))):
            what = "names or positions of columns" if key in _COLUMNS else "line numbers"
            raise ValueError(f"{key} must be {what}, counted from 1, not {value!r}.")
    return values
