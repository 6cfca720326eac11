"""A column read by two rival conventions, such as a decimal point and a decimal comma."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class RivalReadings[Convention: (str, bool)]:
    """The column's values by each convention, with NaN where a cell does not follow it.

    '1.5' makes sense only with a decimal point, so it shows how '6,110' beside it is meant.
    """

    by_convention: dict[Convention, np.ndarray]

    @cached_property
    def readable(self) -> np.ndarray:
        first, second = self.by_convention.values()
        return ~(np.isnan(first) & np.isnan(second))

    @cached_property
    def doubtful(self) -> np.ndarray:
        """The cells that make sense both ways, with different values."""
        first, second = self.by_convention.values()
        return ~np.isnan(first) & ~np.isnan(second) & (first != second)

    @cached_property
    def votes(self) -> dict[Convention, int]:
        """For each convention that has any, the number of cells that only it can read."""
        (one, first), (other, second) = self.by_convention.items()
        counts = {other: np.isnan(first) & self.readable, one: np.isnan(second) & self.readable}
        return {convention: int(only.sum()) for convention, only in counts.items() if only.any()}

    @property
    def shown(self) -> Convention | None:
        """The convention that the cells show, a rare slip aside; None if they show none or both."""
        total = sum(self.votes.values())
        return next((key for key, count in self.votes.items() if count >= 0.9 * total), None)

    def values(self, preferred: Convention) -> np.ndarray:
        """Each cell by the preferred convention, or by the other if only that can read it."""
        chosen = self.by_convention[preferred]
        other = next(values for key, values in self.by_convention.items() if key != preferred)
        return np.where(np.isnan(chosen), other, chosen)
