"""Whether a claimed gradient is that of a function, as far as the function's values can tell."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gd.arrays import Array
from gd.objectives.probing import Probe, probe, probe_axes

CLOSE_ENOUGH = 1e-5  # of a slope: a gradient worked out in single precision still passes
MOST_ONE_BY_ONE = 200  # entries


@dataclass(frozen=True)
class Comparison:
    claimed: Array
    measured: Array  # the slopes, from values alone
    doubt: Array  # how far each may be off: wide on a kink or in noise, infinite if undefined
    bends: Array  # the second derivative along each axis

    def agrees_with(self, slopes: Array) -> Array:
        """For each entry, whether the function's values allow this slope."""
        return (np.abs(slopes - self.measured) <= self.doubt) | np.isinf(self.doubt)

    def allowing(self, more: Array) -> Comparison:
        return replace(self, doubt=self.doubt + more)

    @property
    def wrong(self) -> Array:
        return ~self.agrees_with(self.claimed)

    @property
    def ok(self) -> bool:
        return not self.wrong.any()

    @property
    def worst(self) -> int:
        """Of the wrong entries, the one that is off by the largest share."""
        with np.errstate(all="ignore"):
            off = np.abs(self.claimed - self.measured)
            share = off / (np.abs(self.claimed) + np.abs(self.measured))
        return int(np.where(self.wrong, np.nan_to_num(share, nan=2).round(3), -1).argmax())


def compare_gradient(f: Callable[[Array], float], claimed: Array, at: Array) -> Comparison:
    """`f` gives NaN where it is undefined.

    >>> compare_gradient(lambda v: v @ v, np.array([2.0, 2.0]), np.array([1.0, 2.0])).wrong
    array([False,  True])
    """
    sizes = np.where(at == 0, min(np.abs(at).max(), 1.0) or 1.0, np.abs(at))

    def value(point: Array) -> float:
        return float(f(point))

    with np.errstate(all="ignore"):
        # Twice, with other nudges: values that are rounded can line up once by luck.
        first, second = (probe_axes(value, at, share * sizes) for share in (1, 4))
        measured = np.array([found.slope for found in first])
        doubt = np.array([_doubt(*pair) for pair in zip(first, second, strict=True)])
    bends = np.array([found.bend for found in first])
    return Comparison(claimed, measured, np.where(np.isnan(doubt), np.inf, doubt), bends)


def _doubt(first: Probe, second: Probe) -> float:
    roughness = first.rough / first.nudge + second.rough / second.nudge
    return 3 * (roughness + abs(first.slope - second.slope)) + CLOSE_ENOUGH * abs(first.slope)


def suspects(f: Callable[[Array], float], claimed: Array, at: Array) -> Array:
    """The entries worth comparing one by one: all or, of very many, the few that halving finds."""
    entries, here = np.arange(len(at)), f(at)
    weights = np.random.default_rng(0).normal(size=len(at)) * np.maximum(np.abs(at), 1)

    def disagreement(part: Array) -> float:
        way = np.zeros_like(at)
        way[part] = weights[part]
        found = probe(lambda h: f(at + h * way), here, position=1.0, size=1.0)
        return abs(found.slope - claimed @ way)

    while len(entries) > MOST_ONE_BY_ONE:
        entries = max(np.array_split(entries, 2), key=disagreement)
    return entries
