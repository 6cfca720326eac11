"""`encode`: from the chosen columns of a table to the arrays x and y."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .features import Feature
from .frames import Frame, is_date, is_number, is_whole
from .guess import choose_features
from .header import unique_names
from .limits import MAX_CLASSES, MAX_FEATURES, check_shape
from .messages import counted, listed, quoted

_MOST_WHOLE_NUMBERS_AS_CLASSES = 20


@dataclass(frozen=True)
class Encoding:
    """What was learned from one table, to encode others in the same way."""

    target: str
    features: tuple[str, ...]  # the columns used
    names: tuple[str, ...]  # the columns of x, such as "age" and "sex=male"
    classes: tuple[Any, ...] | None  # the label of each class index; None for regression
    parts: tuple[Feature, ...] = field(repr=False)

    def inputs(self, table: pd.DataFrame) -> np.ndarray:
        """x for every row of a table. A row with a missing value is all NaN."""
        frame = Frame(table)
        x = _side_by_side([part.inputs(part.read(frame)) for part in self.parts])
        x[np.isnan(x).any(axis=1)] = np.nan
        return x


@dataclass(frozen=True, eq=False)
class Encoded:
    x: np.ndarray  # (rows, features), in the table's own units
    y: np.ndarray  # numbers, or indices into `encoding.classes`
    rows: np.ndarray  # the positions in the table of the rows used
    notes: tuple[str, ...]
    encoding: Encoding


def encode(
    table: pd.DataFrame,
    target: Hashable,
    features: Iterable[Hashable] | None = None,
    task: str | None = None,
) -> Encoded:
    """The rows that have every chosen value, as arrays. Without `features`, they are guessed.

    >>> table = pd.DataFrame({"sex": ["m", "f", "m"], "age": [30, 40, 50], "kg": [80, 61.5, 90]})
    >>> encoded = encode(table, "kg")
    >>> encoded.encoding.names, encoded.x.tolist()
    (('sex=m', 'age'), [[1.0, 30.0], [0.0, 40.0], [1.0, 50.0]])
    """
    if task not in (None, "regression", "classification"):
        raise ValueError(f"task must be 'regression' or 'classification', not {task!r}.")
    frame, notes = Frame(table), list[str]()
    target = frame.find(target)
    if len(table) < 2:
        amount = "a single row" if len(table) else "no rows"
        raise ValueError(f"The table has {amount}; at least two are needed.")
    check_shape(len(table))
    names = _feature_names(frame, target, features, notes)
    for name in [target, *names]:
        notes += filter(None, [frame.column(name).strays, *frame.column(name).notes])

    rows, names = _usable_rows(frame, target, names, notes)
    y, classes = _encode_target(frame, target, rows, task)
    parts = [Feature.learn(name, frame.column(name), rows) for name in names]
    _check_width(parts)
    for part in parts:
        if part.origin is not None:
            since = str(part.origin).removesuffix(" 00:00:00")
            notes.append(f"{quoted(part.column)} is used as days elapsed since {since}.")

    x = _side_by_side([part.inputs(frame.column(part.column).values.iloc[rows]) for part in parts])
    encoded_names = unique_names([name for part in parts for name in part.names])
    encoding = Encoding(target, tuple(names), tuple(encoded_names), classes, tuple(parts))
    return Encoded(x, y, rows, tuple(notes), encoding)


def _side_by_side(blocks: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.hstack(blocks), dtype=np.float64)


def _feature_names(
    frame: Frame, target: str, features: Iterable[Hashable] | None, notes: list[str]
) -> list[str]:
    if features is None:
        names, reasons = choose_features(frame, target)
        unused = listed(f"{quoted(name)} ({reason})" for name, reason in reasons.items())
        if not names:
            cause = f"left out {unused}" if unused else "the target is the only column"
            raise ValueError(f"There are no usable features: {cause}.")
        notes += [f"Left out by default: {unused}."] if unused else []
        return names
    wanted = [features] if isinstance(features, str | int) else features
    names = list(dict.fromkeys(frame.find(name) for name in wanted))
    if not names:
        raise ValueError("There are no features: choose at least one column.")
    if target in names:
        raise ValueError(f"The target {quoted(target)} cannot also be a feature.")
    return names


def _usable_rows(
    frame: Frame, target: str, names: list[str], notes: list[str]
) -> tuple[np.ndarray, list[str]]:
    """The rows without a gap, and the features that vary in those rows."""
    values = {name: frame.column(name).values for name in [target, *names]}
    # A column with one value is left out first, so that its gaps cost no rows.
    varying = [name for name in names if not _is_constant(values[name].dropna())]
    gaps = {name: values[name].isna().to_numpy() for name in [target, *varying]}
    rows = np.flatnonzero(~np.any(list(gaps.values()), axis=0))
    causes = listed(f"{quoted(name)} ({gap.sum():,})" for name, gap in gaps.items() if gap.any())
    if len(rows) < 2:
        left = "Only a single row is" if len(rows) else "No usable rows are"
        raise ValueError(f"{left} left, as values are missing in {causes}.")
    if causes:
        total = len(values[target])
        notes.append(
            f"Dropped {total - len(rows):,} of {counted(total, 'row')} "
            f"for missing values in {causes}."
        )
        varying = [name for name in varying if not _is_constant(values[name].iloc[rows])]

    constant = listed(
        quoted(name) + ("" if values[name].notna().any() else " (empty)")
        for name in names
        if name not in varying
    )
    if not varying:
        raise ValueError(f"There are no usable features: every one is constant: {constant}.")
    if constant:
        notes.append(f"Left out as constant in the rows used: {constant}.")
    return rows, varying


def _is_constant(values: pd.Series) -> bool:
    if not is_number(values) or values.empty:
        return values.nunique() < 2
    # 0.1 + 0.2 differs from 0.3 in its last digit, which is rounding and not information.
    low, high = float(values.min()), float(values.max())
    return high - low <= 2 * math.ulp(max(abs(low), abs(high)))


def _encode_target(
    frame: Frame, target: str, rows: np.ndarray, task: str | None
) -> tuple[np.ndarray, tuple[Any, ...] | None]:
    values, name = frame.column(target).values.iloc[rows], quoted(target)
    if is_date(values):
        raise ValueError(f"The target {name} holds dates; choose a column of numbers or classes.")
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object).infer_objects()
    is_numeric = values.dtype.kind in "iuf"
    whole = is_numeric and is_whole(values.to_numpy())
    if task is None and is_numeric:
        is_few = whole and values.nunique() <= _MOST_WHOLE_NUMBERS_AS_CLASSES
        task = "classification" if is_few else "regression"
    if task == "regression":
        if not is_numeric and values.dtype.kind != "b":
            raise ValueError(
                f"The target {name} holds text, such as {quoted(values.iloc[0])}, and regression "
                "needs numbers. Choose another target, or classify."
            )
        return values.to_numpy(np.float64, copy=True), None

    codes, labels = pd.factorize(values, sort=True)
    if len(labels) == 1:
        label = quoted(f"{labels[0]:g}" if is_numeric else labels[0])
        raise ValueError(f"The target {name} has a single class, {label}; two are needed.")
    if len(labels) > MAX_CLASSES:
        raise ValueError(
            f"The target {name} has {len(labels):,} classes; the limit is {MAX_CLASSES}."
        )
    classes = [int(label) for label in labels] if whole else labels.tolist()
    if is_numeric:  # numbers that the table holds as text are answered as that text
        firsts = frame.original(target).iloc[rows[np.unique(codes, return_index=True)[1]]].tolist()
        classes = firsts if all(isinstance(label, str) for label in firsts) else classes
    return codes.astype(np.int64), tuple(classes)


def _check_width(parts: list[Feature]) -> None:
    width = sum(len(part.names) for part in parts)
    if width > MAX_FEATURES:
        widest = max(parts, key=lambda part: len(part.levels))
        cause = f" {quoted(widest.column)} alone has {len(widest.levels):,} categories."
        raise ValueError(
            f"These columns make {width:,} features after encoding; the limit is "
            f"{MAX_FEATURES}.{cause if widest.levels else ''}"
        )
