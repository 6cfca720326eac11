"""Any DataFrame, however it was built, as columns of four plain kinds."""

import difflib
import json
import math
import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as narwhals
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from .columns import Column, Style, TextColumn
from .header import unique_names
from .messages import AmbiguousTable, listed, quoted
from .rows import PADDING
from .spans import unspell


def as_table(data: Any) -> pd.DataFrame:
    """A pandas table from any library's table, a dictionary of columns, or an array.

    An array's columns are named col1, col2, …, and its numbers are not copied.
    """
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series):
        return data.to_frame() if isinstance(data.name, str) else as_table(data.to_numpy())
    if isinstance(data, Mapping):
        columns = {name: np.ravel(v) if np.ndim(v) != 1 else v for name, v in data.items()}
        return pd.DataFrame(columns)
    other = narwhals.from_native(data, pass_through=True, allow_series=True)
    if other is not data:
        other = other.collect() if isinstance(other, narwhals.LazyFrame) else other
        return as_table(other.to_pandas())
    if hasattr(data, "toarray"):  # one of SciPy's sparse matrices
        data = data.toarray()
    if np.ndim(data) not in (1, 2) and not isinstance(data, list):
        raise ValueError("The table must be a DataFrame, a dictionary of columns or a 2-D array.")
    table = pd.DataFrame(data, copy=False)
    if isinstance(table.columns, pd.RangeIndex):
        table.columns = pd.Index([f"col{i + 1}" for i in table.columns])
        table.attrs["from_array"] = True
    return table


def is_default_name(name: str) -> bool:
    return bool(re.fullmatch(r"col\d+", name))


def is_number(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf"


def is_date(values: pd.Series) -> bool:
    return types.is_datetime64_dtype(values.dtype)


def is_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == np.round(numbers)).all())


def as_text(value: object) -> str:
    """A label as text. A gap turns a column's 3 into 3.0, which must stay the same label."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Frame:
    """Gives each column as numbers, dates, or labels (text, true/false or categorical)."""

    def __init__(self, table: pd.DataFrame) -> None:
        if not isinstance(table, pd.DataFrame):
            raise ValueError(f"Expected a pandas DataFrame, not {type(table).__name__}.")
        self.names = unique_names([str(name) for name in table.columns])
        self._attrs = table.attrs
        self._written = json.loads(table.attrs.get("written", "{}"))
        self._is_in_order = table.index.equals(pd.RangeIndex(len(table)))
        table = table.reset_index(drop=True)
        table.attrs = {}  # or pandas would copy them for every column
        self._originals = dict(
            zip(self.names, (values for _, values in table.items()), strict=True)
        )
        self._rows = len(table)
        self._columns: dict[str, Column] = {}

    def find(self, wanted: Hashable) -> str:
        """The name of a column, or an error that suggests the closest one."""
        name = str(wanted)
        if name in self._originals:
            return name
        by_spelling = {known.strip().casefold(): known for known in self.names}
        close = difflib.get_close_matches(name.strip().casefold(), by_spelling, n=1)
        hint = f"Its columns are {listed(map(quoted, self.names), most=12) or 'none'}."
        if close:
            hint = f"Did you mean {quoted(by_spelling[close[0]])}?"
        raise ValueError(f"The table has no column {quoted(name)}. {hint}")

    def original(self, name: str) -> pd.Series:
        return self._originals[name]

    @cached_property
    def lines(self) -> np.ndarray | None:
        """Each row's line in its file, if the table is still as `read_table` gave it."""
        lines = np.array(unspell(self._attrs.get("lines", "")), int)
        return lines if self._is_in_order and 0 < len(lines) == self._rows else None

    def places(self, positions: np.ndarray) -> str:
        """Where these rows are, as in 'lines 3 and 7'."""
        word, numbers = (
            ("row", positions + 1) if self.lines is None else ("line", self.lines[positions])
        )
        return f"{word}{'s' * (len(numbers) > 1)} {listed(numbers, most=12)}"

    def text(self, name: str) -> TextColumn:
        values = self.original(name)
        if not isinstance(values.dtype, pd.StringDtype):
            values = values.astype(object).map(as_text, na_action="ignore").astype("str")
        cells = pa.chunked_array(pa.array(values)).cast(pa.string()).combine_chunks()
        cells = pc.utf8_trim(cells.fill_null(""), PADDING)
        return TextColumn(name, cells, np.arange(1, len(cells) + 1), "row")

    def column(self, name: str, style: Style | None = None) -> Column:
        if name not in self._columns:
            self._columns[name] = self._plain(name, style or Style())
        return self._columns[name]

    def _plain(self, name: str, style: Style) -> Column:
        values = self.original(name)
        values = values.infer_objects() if values.dtype == object else values
        was = self._written.get(name, {})
        shown = Style(was.get("decimal"), was.get("day_first"))
        column = Column(values, shown, (), was.get("strays", ""), tuple(was.get("units", ())))
        dtype = values.dtype
        if types.is_complex_dtype(dtype):
            raise ValueError(f"{quoted(name)} holds complex numbers, which cannot be fitted.")
        if isinstance(dtype, pd.PeriodDtype):
            values = values.dt.to_timestamp()
        elif dtype.kind == "m":
            values = values.astype("timedelta64[us]") / pd.Timedelta(days=1)
            column = replace(column, notes=(f"{quoted(name)} is counted in days.",))
        elif dtype.kind == "M":
            values = pd.to_datetime(values, utc=True).dt.tz_localize(None)
        elif dtype.kind not in "biuf" and not isinstance(dtype, pd.CategoricalDtype):
            column = self._typed_text(name, style)
            values = column.values

        if is_number(values) and not isinstance(values.dtype, np.dtype):
            values = pd.Series(values.to_numpy(np.float64, na_value=np.nan))
        column = replace(column, values=values)
        if is_number(values) and math.inf in map(abs, column.extent):
            note = f"Infinite values in {quoted(name)} count as missing."
            finite = values.where(~np.isinf(values))
            return replace(column, values=finite, notes=(*column.notes, note))
        return column

    def _typed_text(self, name: str, style: Style) -> Column:
        text = self.text(name)
        # In a DataFrame, 1.234 is Python's spelling unless the column shows otherwise.
        if style.decimal is None and not pc.any(pc.match_substring(text.cells, ",")).as_py():
            style = replace(style, decimal=".")
        try:
            return text.typed(style)
        except AmbiguousTable as error:
            raise ValueError(
                f"{error.problem} Convert the column first, or read the file with read_table."
            ) from None
