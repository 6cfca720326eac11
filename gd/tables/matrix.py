"""`encode`: from the chosen columns of a table to the arrays x and y."""

import math
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .columns import Column
from .encoded import Encoded, Encoding
from .features import Feature
from .frames import Frame, is_number
from .guess import choose_features
from .limits import MAX_CLASSES, MAX_FEATURES, SERVER_LIMITS
from .messages import counted, listed, quoted
from .target import encode_target

_MOST_SINGLE_LABELS = 1_000


def encode(
    table: pd.DataFrame,
    target: Hashable,
    features: Iterable[Hashable] | None = None,
    task: str | None = None,
    *,
    limited: bool = True,
) -> Encoded:
    """The rows that have every chosen value, as arrays. Without `features`, they are guessed.

    `limited` holds the table to the limits that protect a shared server.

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
    if limited:
        SERVER_LIMITS.check_shape(len(table))
    names = _feature_names(frame, target, features, limited, notes)
    for name in [target, *names]:
        notes += filter(None, [frame.column(name).strays, *frame.column(name).notes])

    rows, names, gaps = _usable_rows(frame, target, names, notes)
    y, classes, choice = encode_target(frame, target, rows, task)
    notes += filter(None, [choice])
    parts = [Feature.learn(name, frame.column(name), rows) for name in names]
    if limited:
        _check_size(parts, target, len(classes or ()))
    _check_labels_repeat({target: len(classes or ())} | {p.column: p.width for p in parts}, len(y))
    for part in parts:
        if part.origin is not None:
            since = str(part.origin).removesuffix(" 00:00:00")
            notes.append(f"{quoted(part.column)} is used as days elapsed since {since}.")

    numbers = tuple(part.numbers(frame.column(part.column).values) for part in parts)
    offered = tuple(name for name in frame.names if name != target)
    encoding = Encoding(target, classes, tuple(parts), offered)
    return Encoded(numbers, y, rows, gaps, tuple(notes), encoding, limited)


def _feature_names(
    frame: Frame, target: str, features: Iterable[Hashable] | None, limited: bool, notes: list[str]
) -> list[str]:
    if features is None:
        names, reasons = choose_features(frame, target, limited)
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
) -> tuple[np.ndarray, list[str], dict[str, np.ndarray]]:
    """The rows without a gap, the features that vary in those rows, and each column's gaps."""
    columns = {name: frame.column(name) for name in [target, *names]}
    # A column with one value is left out first, so that its gaps cost no rows.
    varying = [name for name in names if not _is_constant(columns[name])]
    gaps = {name: columns[name].gaps for name in [target, *varying] if len(columns[name].gaps)}
    complete = np.ones(len(columns[target].values), bool)
    for positions in gaps.values():
        complete[positions] = False
    rows = np.flatnonzero(complete)
    causes = listed(f"{quoted(name)} ({len(gap):,})" for name, gap in gaps.items())
    if len(rows) < 2:
        left = "Only a single row is" if len(rows) else "No usable rows are"
        raise ValueError(f"{left} left, as values are missing in {causes}.")
    if causes:
        notes.append(
            f"Dropped {len(complete) - len(rows):,} of {counted(len(complete), 'row')} for missing "
            f"values in {causes}: {frame.places(np.flatnonzero(~complete))}."
        )
        varying = [name for name in varying if not _is_constant(columns[name].within(rows))]

    kept = set(varying)
    constant = listed(
        quoted(name) + " (empty)" * (len(columns[name].gaps) == len(complete))
        for name in names
        if name not in kept
    )
    if not varying:
        raise ValueError(f"There are no usable features: every one is constant: {constant}.")
    if constant:
        notes.append(f"Left out as constant in the rows used: {constant}.")
    return rows, varying, gaps


def _is_constant(column: Column) -> bool:
    if not is_number(column.values):
        return column.values.nunique() < 2
    # (a + 0.3) − a is 0.3, give or take the last digits of a. That is rounding, not information.
    low, high = column.extent
    size = max(abs(low), abs(high))
    return not high - low > max(2 * math.ulp(size), min(1e-9 * size, 1e-6))


def _check_size(parts: list[Feature], target: str, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise ValueError(
            f"The target {quoted(target)} has {classes:,} classes; the limit is {MAX_CLASSES}."
        )
    width = sum(part.width for part in parts)
    if width > MAX_FEATURES:
        widest = max(parts, key=lambda part: len(part.levels))
        cause = f" {quoted(widest.column)} alone has {len(widest.levels):,} categories."
        raise ValueError(
            f"These columns make {width:,} features after encoding; the limit is "
            f"{MAX_FEATURES}.{cause if widest.levels else ''}"
        )


def _check_labels_repeat(widths: dict[str, int], rows: int) -> None:
    """A column for each row's own name would teach nothing, and take rows × rows of memory."""
    for name, width in widths.items():
        if width > max(_MOST_SINGLE_LABELS, rows / 2):
            raise ValueError(
                f"{quoted(name)} holds identifiers or free text: most of its {rows:,} labels "
                "stand only once. Leave it out."
            )
