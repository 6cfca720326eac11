"""An axis: its limits, its ticks, and the room that their labels need."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array


class Axis(NamedTuple):
    title: str | None  # None hides the axis
    low: float
    high: float
    log: bool = False
    labels: Sequence[str] = ()  # names for the ticks 0, 1, 2, …

    @classmethod
    def around(cls, title: str, *values: Any, log: bool = False, margin: float = 0.05) -> Axis:
        """An axis that holds all these values, leaving out any that cannot be drawn."""
        numbers = np.concatenate([np.ravel(value) for value in values]).astype(float)
        numbers = numbers[np.isfinite(numbers) & (numbers > 0 if log else True)]
        numbers = np.clip(np.log10(numbers), -280, 280) if log else np.clip(numbers, -1e280, 1e280)
        low, high = (numbers.min(), numbers.max()) if len(numbers) else (0.0, 1.0)
        spread = high - low > 1e-12 * max(abs(low), abs(high))
        gap = margin * (high - low) if spread else 0.3 if log else abs(low) / 10 or 1.0
        low, high = low - gap, high + gap
        ends = 10 ** np.clip([low, high], -300, 300) if log else (low, high)
        return cls(title, ends[0], ends[1], log)

    def ticks(self) -> dict[float, str]:
        """A handful of round numbers, with their labels.

        >>> Axis("x", -0.1, 2.1).ticks()
        {0.0: '0', 0.5: '0.5', 1.0: '1', 1.5: '1.5', 2.0: '2'}
        """
        if self.labels:
            return dict(enumerate(self.labels))
        if self.log and self.high > 6 * self.low:
            low, high = np.log10([self.low, self.high])
            stride = np.ceil((high - low) / 6)
            decades = 10 ** np.arange(stride * np.floor(low / stride), high, stride)
            ticks = np.outer(decades, [1, 2, 5] if high - low < 2.2 else [1]).ravel()
        else:
            span = self.high - self.low
            steps = 10 ** np.floor(np.log10(span / 7)) * np.array([1, 2, 5, 10])
            step = steps[span <= 7.001 * steps][0]
            ticks = step * (np.ceil(self.low / step) + np.arange(8))
        exact = [float(f"{tick:.15g}") + 0.0 for tick in ticks]
        return {tick: spell_tick(tick) for tick in exact if self.low <= tick <= self.high}

    def bound(self, values: Array) -> Array:
        """Far-off values brought near enough for SVG, which still leaves them out of sight."""
        if self.log:
            return np.clip(values, self.low / 1e6, min(self.high, 1e300) * 1e6)
        reach = 1e4 * (self.high - self.low)
        return np.clip(values, self.low - reach, self.high + reach)


def spell_tick(value: float) -> str:
    """
    >>> spell_tick(-12500), spell_tick(2.5e-7)
    ('−12,500', '2.5e−7')
    """
    text = f"{value:,.14g}"
    if abs(value) >= 1e6 or 0 < abs(value) < 1e-3:
        digits, power = f"{value:.13e}".split("e")
        text = f"{digits.rstrip('0').rstrip('.')}e{int(power)}"
    return text.replace("-", "−")
