"""Dates in their many spellings: 2024-01-31, 31/1/24, 31.01.2024, Jan 31, 2024 5:30 PM."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .readings import RivalReadings

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAME = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?P<zone>[-+]\d\d(?::?\d\d)?)?)?"
)
# In these, what is called the day may as well be the month.
_EITHER_ORDER = [
    rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}{_TIME}",
]
_MONTH_AND_SHORT_YEAR = rf"{_NAME}(?:[-/ ]| ?['’])(?P<year>\d\d)"
# Patterns for lower-case text. With points, the day comes first wherever they are used.
DATE_PATTERNS = [
    rf"(?P<year>\d{{4}})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?{_TIME}",
    *_EITHER_ORDER,
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{{4}}){_TIME}",
    rf"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d){_TIME}",
    rf"{_WEEKDAY}{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}{_TIME}",
    r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
    r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월]",
    r"(?P<month>\d\d?)[-/](?P<year>(?:19|20)\d\d)",
    rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
    _MONTH_AND_SHORT_YEAR,
]


def read_dates(cells: pa.Array) -> RivalReadings[bool]:
    """Read every cell with the day first (True) and with the month first (False)."""
    coded = pc.utf8_lower(cells).fill_null("").dictionary_encode()  # dates repeat a lot
    texts = coded.dictionary
    day_first = np.full(len(texts), np.datetime64("NaT", "us"))
    month_first = day_first.copy()
    unread = np.arange(len(texts))
    for pattern in DATE_PATTERNS:
        found = pc.extract_regex(texts.take(unread), f"^{pattern}$")
        fits = found.is_valid().to_numpy(zero_copy_only=False)
        if not fits.any():
            continue
        parts = pa.Table.from_struct_array(found.filter(fits)).to_pandas()
        if pattern == _MONTH_AND_SHORT_YEAR and not _are_months(parts):
            continue
        day_first[unread[fits]] = month_first[unread[fits]] = _assemble(parts)
        if pattern in _EITHER_ORDER:
            swapped = parts.rename(columns={"day": "month", "month": "day"})
            month_first[unread[fits]] = _assemble(swapped)
        unread = unread[~fits]
    codes = coded.indices.to_numpy()
    return RivalReadings({True: day_first[codes], False: month_first[codes]})


def _are_months(parts: pd.DataFrame) -> bool:
    """Jan-24, Feb-24 are. Jan-24, Jan-25 and Jan-12, Feb-27 are days of a year not given."""
    months, years = parts["month"], (parts["year"].astype(int) + 31) % 100
    months_change = months.eq(months.shift()).mean() <= 0.5
    return bool(months_change and years.max() - years.min() <= 1 + len(parts) / 4)


def dates_from_numbers(name: str, numbers: np.ndarray) -> pd.Series | None:
    """Under a name such as 'Order date', 20240131 and a spreadsheet's day 45322 are dates."""
    if not re.search(r"(?<![a-zA-Z])(date|DATE)(?![a-z])|Date(?![a-z])", name):
        return None
    present = numbers[~np.isnan(numbers)]
    if ((present > 20_000) & (present < 60_000)).all():  # the years 1954 to 2064
        return pd.Series(pd.to_datetime(numbers, unit="D", origin="1899-12-30")).dt.round("s")
    if ((present > 19_000_000) & (present < 21_000_000) & (present % 1 == 0)).all():
        text = pd.Series(numbers).astype("Int64").astype("str")
        dates = pd.to_datetime(text, format="%Y%m%d", errors="coerce")
        return dates if dates.count() == len(present) else None
    return None


def _assemble(parts: pd.DataFrame) -> np.ndarray:
    """Respell the parts in the ISO way, and leave the calendar and time zones to pandas."""
    year, month = parts["year"], parts["month"]
    century = (year < "69").map({True: "20", False: "19"}).astype("str")  # the POSIX rule
    year = year.where(year.str.len() == 4, century + year)
    if month.iloc[0] in _MONTHS:
        month = month.map({name: str(number) for number, name in enumerate(_MONTHS, start=1)})
    text = year + "-" + month + "-" + parts.get("day", "1")
    if "hour" in parts and (timed := parts["hour"] != "").any():
        hour, half = parts["hour"].where(timed, "0").astype(int), parts["half"]
        hour = hour.where(half == "", hour % 12 + 12 * (half == "pm"))
        text = text.where(
            ~timed, text + " " + hour.astype("str") + parts["minutes"] + parts["zone"]
        )
    moments = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy("datetime64[us]")
