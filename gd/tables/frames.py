"""Any DataFrame, however it was built, as columns of four plain kinds."""

import difflib
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from .columns import Column, Style, TextColumn
from .header import unique_names
from .messages import AmbiguousTable, listed, quoted
from .rows import PADDING


def is_number(values: pd.Series) -> bool:
    return values.dtype == np.float64


def is_date(values: pd.Series) -> bool:
    return types.is_datetime64_dtype(values.dtype)


def is_whole(numbers: np.ndarray) -> bool:
    return bool((numbers == np.round(numbers)).all())


def as_text(value: object) -> str:
    """A label as text. A gap turns a column's 3 into 3.0, which must stay the same label."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class Frame:
    """Gives each column as float64, dates, or labels (text, true/false or categorical)."""

    def __init__(self, table: pd.DataFrame) -> None:
        if not isinstance(table, pd.DataFrame):
            raise ValueError(f"Expected a pandas DataFrame, not {type(table).__name__}.")
        self.names = unique_names([str(name) for name in table.columns])
        self._table = table
        self._columns: dict[str, Column] = {}

    def find(self, wanted: Hashable) -> str:
        """The name of a column, or an error that suggests the closest one."""
        name = str(wanted)
        if name in self.names:
            return name
        by_spelling = {known.strip().casefold(): known for known in self.names}
        close = difflib.get_close_matches(name.strip().casefold(), by_spelling, n=1)
        hint = f"Its columns are {listed(map(quoted, self.names), most=12) or 'none'}."
        if close:
            hint = f"Did you mean {quoted(by_spelling[close[0]])}?"
        raise ValueError(f"The table has no column {quoted(name)}. {hint}")

    def original(self, name: str) -> pd.Series:
        return self._table.iloc[:, self.names.index(name)].reset_index(drop=True)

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
        values = self.original(name).infer_objects()
        column = Column(values, strays=self._table.attrs.get("strays", {}).get(name, ""))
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

        if values.dtype.kind in "iuf":
            numbers = values.to_numpy(np.float64, na_value=np.nan)
            if np.isinf(numbers).any():
                note = f"Infinite values in {quoted(name)} count as missing."
                column = replace(column, notes=(*column.notes, note))
            values = pd.Series(np.where(np.isinf(numbers), np.nan, numbers))
        return replace(column, values=values)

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
