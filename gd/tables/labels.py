"""Text labels, and the slips of spelling that would split one category into two."""

import re
import unicodedata
from collections import defaultdict

import pandas as pd

from .messages import listed, quoted

_MOST_CATEGORIES = 2_000  # beyond this a column is free text, which is left as it is


def tidy(text: str) -> str:
    """The same text with one spelling of each accent and space, and no terminal colours."""
    return " ".join(unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m", "", text)).split())


def folded(label: str) -> str:
    """What the spellings of one label have in common.

    >>> folded(" Male.") == folded("MALE")
    True
    """
    return unicodedata.normalize("NFKC", tidy(label)).casefold().removesuffix(".")


def merge_spellings(labels: pd.Series) -> tuple[pd.Series, list[str]]:
    """Give each label its commonest spelling, and say which were changed."""
    counts = labels.value_counts()
    if len(counts) > _MOST_CATEGORIES:
        return labels, []
    spellings = defaultdict(list)
    for label, count in zip(counts.index, counts, strict=True):
        spellings[folded(label)].append((label, count))

    changes, merged = {}, []
    for key, group in spellings.items():
        usual, usual_count = group[0]
        for label, count in group:
            # In a short code that is used often, such as the genotype Aa, case is meant.
            is_code = len(key) <= 2 and key != "no" and count >= max(2, usual_count / 5)
            spelling = tidy(label if is_code else usual)
            if spelling != label:
                changes[label] = spelling
            if spelling != tidy(label):
                merged.append(f"{quoted(label)} as {quoted(spelling)}")
    notes = [f"In {quoted(labels.name)}, read {listed(merged, most=3)}."] if merged else []
    if changes:
        labels = labels.map(changes).fillna(labels).astype("str")
    return labels, notes
