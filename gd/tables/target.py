"""The column to predict: a number, or classes."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .frames import Frame, is_date, is_whole
from .guess import CLASS_WORDS, words_of
from .messages import quoted

_MOST_CODES = 20


class Target(NamedTuple):
    y: np.ndarray  # numbers, or indices into `classes`
    classes: tuple[Any, ...] | None
    note: str  # what was chosen, where there was a choice


def encode_target(frame: Frame, target: str, rows: np.ndarray, task: str | None) -> Target:
    values, name = frame.column(target).values.iloc[rows], quoted(target)
    if is_date(values):
        raise ValueError(f"The target {name} holds dates; choose a column of numbers or classes.")
    if isinstance(values.dtype, pd.CategoricalDtype):
        values, task = values.astype(object).infer_objects(), task or "classification"
    is_numeric = values.dtype.kind in "iuf"
    whole = is_numeric and is_whole(values.to_numpy())
    note = ""
    if task is None and is_numeric:
        codes, counts = np.unique(values if whole else [], return_counts=True)
        task = "classification" if _are_classes(codes, counts, target) else "regression"
        if task == "regression" and 0 < len(codes) <= min(_MOST_CODES, len(values) / 2):
            note = f"The target {name} is taken as a number, not as {len(codes)} classes."
    if task == "regression":
        if not is_numeric and values.dtype.kind != "b":
            raise ValueError(
                f"The target {name} holds text, such as {quoted(values.iloc[0])}, and regression "
                "needs numbers. Choose another target, or classify."
            )
        return Target(values.to_numpy(np.float64, copy=True), None, note)

    indices, labels = pd.factorize(values, sort=True)
    if len(labels) == 1:
        label = quoted(f"{labels[0]:g}" if is_numeric else labels[0])
        raise ValueError(f"The target {name} has a single class, {label}; two are needed.")
    classes = [int(label) for label in labels] if whole else labels.tolist()
    if is_numeric:  # numbers that the table holds as text are answered as that text
        firsts = (
            frame.original(target).iloc[rows[np.unique(indices, return_index=True)[1]]].tolist()
        )
        classes = firsts if all(isinstance(label, str) for label in firsts) else classes
    return Target(indices.astype(np.int64), tuple(classes), "")


def _are_classes(codes: np.ndarray, counts: np.ndarray, name: str) -> bool:
    """The one rule for whole numbers. They are classes if they are codes, and else a quantity.

    Codes come again and again. There are two of them, or they count the classes off as
    programs do (0, 1, 2, …; 1, 2, 3; −1, 0, 1), or the column's name says what they are.
    """
    count, rows = len(codes), int(counts.sum())
    if count == 2:
        return rows > 2
    if not 2 < count <= min(_MOST_CODES, rows / 2):
        return False
    tails_off = counts[-1] < counts.mean() / 5  # as a count of children or of goals does
    counts_off = float(codes[-1]) - float(codes[0]) == count - 1 and (
        abs(codes[0]) <= 1 if count == 3 else codes[0] == 0 and count <= 10 and not tails_off
    )
    return bool(counts_off) or not set(words_of(name)[-1:]).isdisjoint(CLASS_WORDS)
