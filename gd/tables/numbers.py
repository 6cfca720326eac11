"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 45%, (300), 7 kg."""

import re
from contextlib import suppress
from dataclasses import dataclass
from unicodedata import category, normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .readings import RivalReadings
from .rows import matches

CURRENCY = r"(?:us|[racs]|au|ca|nz|hk)?\$|[€£¥₹₩₽₺₪฿]|usd|eur|gbp|chf|jpy|inr|rs\.?|kr\.?|zł|kč"
_GAPS = " '’\u00a0\u202f\u2009"  # what stands between thousands, besides a point or a comma


def _digits(mark: str, group: str) -> str:
    whole = (
        rf"\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d{{3}})+|(?:[{_GAPS}]\d{{3}})+)"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"  # as in India: 12,34,567
    )
    return rf"(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?"


# A number without its sign, for each decimal mark.
DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}

_PARTS = (
    rf"(?i)^(?P<before>\D*?)(?P<digits>[.,]?\d(?:[\d.,{_GAPS}]*\d)?(?:e[-+]?\d+)?)(?P<after>.*)$"
)
_SIGN_OF_UNIT = re.compile(f"{CURRENCY}|%|")
_WORD_OF_UNIT = re.compile(r"(?!(st|nd|rd|th|[ap]m)$)([°‰]|[^\W\d_])[^\d\s]{0,9}[23]?")


@dataclass(frozen=True)
class Numbers:
    readings: RivalReadings[str]
    units: list[str]  # the signs or the word that stood beside the numbers; "" for none


def read_numbers(cells: pa.Array) -> Numbers:
    """Read every cell with a decimal point and with a decimal comma."""
    plain = _read_plain(cells)
    if plain is not None:
        return Numbers(plain, [""])
    if matches(cells, "[！-～]").any():  # full-width digits
        cells = pc.utf8_normalize(cells, "NFKD")

    # Taking cells apart is slow, so only those with more than digits and a minus go through it.
    digits = pc.ascii_ltrim(cells, "-")
    signs = np.where(matches(cells, "^-"), -1.0, 1.0)
    is_bare = matches(cells, r"^-?[\d.,]+$")
    is_dressed = ~is_bare & matches(cells, r"\d")
    units = [""] if is_bare.any() else []
    if is_dressed.any():
        parts = pc.extract_regex(cells.filter(is_dressed), _PARTS)
        digits = pc.replace_with_mask(digits, pa.array(is_dressed), parts.field("digits"))
        around = pc.binary_join_element_wise(parts.field("before"), parts.field("after"), "\0")
        signs[is_dressed], found = _read_surroundings(around, int(is_bare.sum()))
        units = sorted({*units, *found})
    signs[~is_bare & ~is_dressed] = np.nan
    return Numbers(
        RivalReadings({mark: signs * _read_digits(digits, mark) for mark in DIGITS}), units
    )


def _read_plain(cells: pa.Array) -> RivalReadings[str] | None:
    """The usual column, with nothing but digits and one kind of mark, takes a single cast."""
    start = cells.drop_null()[:100] if cells.null_count else cells[:100]
    shown = [mark for mark in DIGITS if matches(start, rf"[{mark}](\d\d?|\d{{4,}})$").any()]
    if not shown:
        shown = [mark for mark in DIGITS if matches(start, rf"^-?0[{mark}]").any()]
    with suppress(pa.ArrowInvalid):
        if not shown and not pc.any(pc.match_substring(cells, ".")).as_py():
            pc.cast(start, pa.float64())  # failing is slow, so fail on a few cells
            whole = _as_floats(cells)
            return RivalReadings({".": whole, ",": whole})
        if len(shown) == 1 and matches(start, r"^[-+\d.,e]+$").all():
            if shown == [","]:
                if pc.any(pc.match_substring(cells, ".")).as_py():
                    return None
                cells = pc.replace_substring(cells, ",", ".")
            unreadable = dict.fromkeys(DIGITS, np.full(len(cells), np.nan))
            return RivalReadings(unreadable | {shown[0]: _as_floats(cells)})
    return None


def _as_floats(cells: pa.Array) -> np.ndarray:
    values = pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def _read_digits(digits: pa.Array, mark: str) -> np.ndarray:
    valid = matches(digits, f"^{DIGITS[mark]}$")
    numbers = digits.filter(valid)
    for group in ("," if mark == "." else ".") + _GAPS * matches(
        numbers, f"[{_GAPS}]"
    ).any().item():
        numbers = pc.replace_substring(numbers, group, "")
    values = np.full(len(digits), np.nan)
    values[valid] = _as_floats(pc.replace_substring(numbers, ",", ".") if mark == "," else numbers)
    return values


def _read_surroundings(around: pa.Array, bare_cells: int) -> tuple[np.ndarray, set[str]]:
    """The sign of each cell, NaN if the text around its digits makes it no number; and units."""
    coded = around.dictionary_encode()
    codes = coded.indices.to_numpy()
    found = [_sign_and_unit(*text.split("\0", 1)) for text in coded.dictionary.to_pylist()]
    words = {unit for _, unit in found if unit and not _SIGN_OF_UNIT.fullmatch(unit.lower())}
    # A word is a unit only if it is the column's one unit: 5 kg and 300 g do not compare.
    with_word = np.array([unit in words for _, unit in found])[codes].sum()
    is_multiplier = bare_cells > 0 and words <= {"k", "K", "M", "B", "bn"}  # 800 and 5k
    if (
        len({word.lower() for word in words}) > 1
        or with_word <= max(bare_cells, len(around) > 1)
        or is_multiplier
    ):
        found = [(np.nan, None) if unit in words else (sign, unit) for sign, unit in found]
    signs = np.array([sign for sign, _ in found])
    return signs[codes], {unit for _, unit in found if unit is not None}


def _sign_and_unit(before: str, after: str) -> tuple[float, str | None]:
    """
    >>> _sign_and_unit("($", ")"), _sign_and_unit("", " kg"), _sign_and_unit("about ", "")
    ((-1.0, '$'), (1.0, 'kg'), (nan, None))
    """
    before, after = ("".join(re.sub("[−–]", "-", text).split()) for text in (before, after))
    # A symbol such as ℃ or ㎡ is its letters in one character. A raised digit stays raised.
    before, after = (
        "".join(normalize("NFKC", c) if category(c)[0] == "S" else c for c in text)
        for text in (before, after)
    )
    if before in ("'", '="'):  # what makes a spreadsheet keep a number as text
        before, after = "", after.removesuffix(before[-1])
    negative = True
    if "(" in before and ")" in after:  # as accountants write it
        before, after = before.replace("(", "", 1), after.replace(")", "", 1)
    elif "-" in before:
        before = before.replace("-", "", 1)
    elif after.endswith("-") and after not in (".-", ",-"):
        after = after[:-1]
    else:
        negative, before = False, before.replace("+", "", 1)
    after = re.sub(r"^[.,]-?", "", after)  # "12." and "12,-" are whole numbers
    is_sign = _SIGN_OF_UNIT.fullmatch((before or after).lower())
    if (before and after) or not (is_sign or _WORD_OF_UNIT.fullmatch(after)):
        return np.nan, None
    return -1.0 if negative else 1.0, before or after
