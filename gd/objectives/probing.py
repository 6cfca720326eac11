"""The slope along one line, with a nudge that suits the function.

No one nudge serves a rate of 1e-7, an amount of 1e5 and a date of 1.7e9. Too long a nudge steps
over the function's shape, and too short a one is lost in round-off or noise. Either way five
values in a row stop lying on a parabola, so they can tell when the nudge is right.
"""

import math
from collections.abc import Callable
from statistics import median_low
from typing import NamedTuple

from gd.arrays import Array

Line = Callable[[float], float]  # the function's value, so far from the point

SHARE = 1e-4  # of a parameter's size: the first nudge tried
RUNG = 8  # the factor from one nudge to the next
FARTHER = 1 + math.sqrt(2)  # no simple fraction, so that rounded values cannot line up by luck
ROUND_OFF = 2e-15  # of a value


class Probe(NamedTuple):
    """What five values in a row show. `rise`, `bulge` and `rough` are in the value's units."""

    nudge: float
    rise: float  # slope × nudge
    bulge: float  # second derivative × nudge²
    rough: float  # what no parabola explains

    @property
    def slope(self) -> float:
        return self.rise / self.nudge

    @property
    def bend(self) -> float:
        return self.bulge / self.nudge / self.nudge

    @property
    def flaw(self) -> float:
        """At most 1 if the nudge is right; infinite if the values are level or undefined."""
        allowed = 1e-3 * abs(self.bulge) + 1e-6 * abs(self.rise)
        return self.rough / allowed if 0 < allowed < math.inf else math.inf


def five_points(line: Line, here: float, position: float, nudge: float) -> Probe:
    """Two central quotients, mixed so that their errors of order h² cancel."""
    # Distances that the position can really move by, once it is rounded.
    near, far = ((abs(position) + h) - abs(position) for h in (nudge, FARTHER * nudge))
    far_left, left, right, far_right = (line(h) - here for h in (-far, -near, near, far))
    ratio = far / near
    cubic = (far_right - far_left) - ratio * (right - left)
    quartic = (far_right + far_left) - ratio**2 * (right + left)
    rise = (right - left - cubic / (ratio**3 - ratio)) / 2
    return Probe(near, rise, right + left, abs(cubic) + abs(quartic) + ROUND_OFF * abs(here))


def probe(line: Line, here: float, position: float, size: float) -> Probe:
    """Try a small share of `size`, then shorter nudges, then longer. `here` is `line(0)`.

    >>> round(probe(lambda h: math.sin(1e7 * h), 0.0, position=0.0, size=1.0).slope)
    10000000
    """
    first = five_points(line, here, position, SHARE * size + 1e-300)
    if first.flaw <= 1 or not math.isfinite(here):
        return first
    tried = [first]
    shortest = max(16 * math.ulp(position), 1e-12 * first.nudge)
    while tried[0].nudge / RUNG >= shortest and not tried[0].rough <= 4 * ROUND_OFF * abs(here):
        tried.insert(0, five_points(line, here, position, tried[0].nudge / RUNG))
        if tried[0].flaw <= 1:
            return tried[0]
    while tried[-1].nudge * RUNG <= max(size, 1) and (
        tried[-1] is first or math.isfinite(tried[-1].rough)
    ):
        tried.append(five_points(line, here, position, tried[-1].nudge * RUNG))
        if tried[-1].flaw <= 1:
            return tried[-1]
    return _least_flawed(tried, first.nudge)


def _least_flawed(tried: list[Probe], usual: float) -> Probe:
    """On a kink or in noise no nudge is right. `tried` runs from the shortest to the longest."""
    defined = [found for found in tried if math.isfinite(found.rough)]
    if not defined:
        return tried[0]
    # The noise that the shorter nudges met is there for every nudge, even if luck hides it.
    noise = median_low(found.rough for found in defined[: len(defined) // 2 + 1])
    for i, found in enumerate(defined):
        noise = max(noise, found.rough)
        defined[i] = found._replace(rough=noise)
    least = min(found.flaw for found in defined)
    as_good = [found for found in defined if found.flaw <= 1.5 * least]
    return min(as_good, key=lambda found: abs(math.log(found.nudge / usual)))


def probe_axes(f: Callable[[Array], float], point: Array, sizes: Array) -> list[Probe]:
    """One probe for each parameter, with the others held still."""
    here = f(point)

    def along(i: int) -> Probe:
        def line(nudge: float) -> float:
            moved = point.copy()
            moved[i] += nudge
            return f(moved)

        return probe(line, here, float(point[i]), float(sizes[i]))

    return [along(i) for i in range(len(point))]
