"""Sets of line or column numbers, spelled briefly: 2-27,30."""

import re
from collections.abc import Iterable

import numpy as np

from .messages import quoted

_LARGEST = 50_000_000


def spell(numbers: Iterable[int] | np.ndarray) -> str:
    """
    >>> spell([30, 2, 3, 4])
    '2-4,30'
    """
    ordered = np.unique(numbers if isinstance(numbers, np.ndarray) else list(numbers))
    breaks = np.flatnonzero(np.diff(ordered) != 1)
    firsts, lasts = (
        np.append(ordered[:1], ordered[breaks + 1]),
        np.append(ordered[breaks], ordered[-1:]),
    )
    spans = zip(firsts.tolist(), lasts.tolist(), strict=True)
    return ",".join(f"{first}-{last}" if first < last else f"{first}" for first, last in spans)


def unspell(text: str, most: int = _LARGEST) -> list[int]:
    """
    >>> unspell("2-4, 30")
    [2, 3, 4, 30]
    """
    numbers: list[int] = []
    for part in filter(None, re.split(r"[,;\s]+", re.sub(r" ?[-–] ?", "-", text))):
        span = re.fullmatch(r"(\d{1,8})(?:-(\d{1,8}))?", part)
        first, last = (int(span[1]), int(span[2] or span[1])) if span else (0, 0)
        if not 0 < first <= last:
            raise ValueError(f"{quoted(part)} is not a number from 1 up, or a span such as 5-7.")
        if len(numbers) + last - first >= most:
            raise ValueError(f"{quoted(text)} names more than the limit of {most:,} numbers.")
        numbers += range(first, last + 1)
    return numbers
