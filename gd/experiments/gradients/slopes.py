"""One slope, measured by difference quotients and compared with the exact derivative."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.differences import central_quotient, forward_quotient
from gd.objectives.objective import Objective

QUOTIENTS = {"forward": forward_quotient, "central": central_quotient}
PRECISION = float(np.finfo(float).eps)
SMALLEST_H = 1e-16


@dataclass(frozen=True, eq=False)
class Slope:
    """A function at a point, seen along one coordinate while any others are held still.

    >>> from gd.objectives.formula import Formula
    >>> slope = Slope(Formula("x^2", "x"), np.array([3.0]))
    >>> float(slope.estimate("forward", h=0.5)), float(slope.exact())
    (6.5, 6.0)
    """

    function: Objective
    point: Array
    coordinate: int = 0

    @property
    def x(self) -> float:
        return float(self.point[self.coordinate])

    def _moved_to(self, x: Any) -> Array:
        points = np.tile(self.point, (*np.shape(x), 1))
        points[..., self.coordinate] = x
        return points

    def height(self, x: Any) -> Array:
        return self.function.loss(self._moved_to(x))

    def exact(self, x: Any = None) -> Array:
        """The derivative at the point, or at each x given."""
        points = self.point if x is None else self._moved_to(x)
        heights, gradients = self.function.evaluate(points)
        # The rule for ln(x) gives 1/x even where x < 0, but with no curve there is no slope.
        has_slope = np.isfinite(heights) & ~self.has_corner(points[..., self.coordinate])
        return np.where(has_slope, gradients[..., self.coordinate], np.nan)

    @np.errstate(all="ignore")
    def has_corner(self, x: Any) -> Array:
        """Whether the slope jumps at x: its change across x does not shrink with the gap."""

        def by_rule(x: Any) -> Array:
            return self.function.gradient(self._moved_to(x))[..., self.coordinate]

        gaps = (share * np.maximum(np.abs(x), 1) for share in (1e-9, 1e-12))
        wide, narrow = (np.abs(by_rule(x + gap) - by_rule(x - gap)) for gap in gaps)
        return (narrow > wide / 2) & (wide / 2 > 1e-6 * np.abs(by_rule(x)))

    @np.errstate(all="ignore")
    def estimate(self, quotient: str, h: Any, x: Any = None) -> Array:
        """The quotient for each h. It is NaN where x + h leaves the function's domain."""
        return QUOTIENTS[quotient](self.height, self.x if x is None else x, h)

    @np.errstate(all="ignore")
    def error(self, quotient: str, h: Any, x: Any = None) -> Array:
        return np.abs(self.estimate(quotient, h, x) - self.exact(x))

    @np.errstate(all="ignore")
    def round_off(self, h: Any) -> Array:
        """About how much error comes from rounding x + h and f, and then dividing by h."""
        return PRECISION / 2 * (np.abs(self.height(self.x)) + np.abs(self.x * self.exact())) / h


def shrinking(widest: float, narrowest: float, count: int) -> Array:
    """Step sizes that shrink slowly at first, while the eye can still follow the secant."""
    progress = np.linspace(0, 1, count) ** 3
    return max(widest, narrowest) ** (1 - progress) * narrowest**progress
