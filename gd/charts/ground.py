"""Heights over a rectangle: as bands of colour for a map, and as a relief to turn in 3-D."""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from contourpy import FillType, contour_generator

from gd.arrays import Array
from gd.charts.axis import spell_tick
from gd.charts.colours import height_colours
from gd.charts.layer import Layer
from gd.charts.outline import Expression
from gd.charts.packing import pack
from gd.objectives.surfaces import Surface, Window

SIDE = 241  # of the grid on which a formula is measured
RESOLUTION = 2000  # whole units across the map, in which its outlines are written
RELIEF_SIDE, HOVER_SIDE = 121, 41
# Each contour has this share of the map below it: close together low down, where paths end.
SHARES = np.array([0.004, 0.015, 0.04, 0.09, 0.16, 0.26, 0.39, 0.54, 0.71, 0.87])
SPECK, MOST_SPECKS = 3, 2  # cells across a closed contour that is only a speck; how many may be


class Ground:
    """`heights` is (side, side) over `window.grid(side)`, and not finite where there is none."""

    def __init__(self, heights: Array, window: Window, title: str = "Loss") -> None:
        self.heights = np.where(np.abs(heights) < 1e300, heights, np.nan)
        self.window, self.title = window, title
        self.known = np.sort(self.heights[np.isfinite(self.heights)])

    @cached_property
    def _tracer(self) -> Any:
        across = np.linspace(0, RESOLUTION, len(self.heights))
        heights = np.ma.masked_invalid(self.heights)
        return contour_generator(across, across[::-1], heights, fill_type=FillType.OuterOffset)

    @cached_property
    def levels(self) -> Array:
        """Round heights for the contours. None is so low that its valley breaks into specks."""
        if not len(self.known):
            return self.known
        exact = np.unique(self.known[(SHARES * len(self.known)).astype(int)])
        exact = exact[(exact > self.known[0]) & (exact < self.known[-1])]
        gaps = np.diff(np.concatenate([self.known[:1], exact, self.known[-1:]]))
        units = 10 ** np.floor(np.log10(np.minimum(gaps[1:], gaps[:-1]).clip(1e-300) / 1.1))
        levels = np.unique([float(f"{level:.14g}") for level in np.round(exact / units) * units])
        whole = (i for i, level in enumerate(levels[:4]) if self._specks(level) <= MOST_SPECKS)
        return levels[next(whole, 0) :] + 0.0

    def _specks(self, level: float) -> int:
        small = SPECK * RESOLUTION / len(self.heights)
        return sum(np.ptp(line, axis=0).min() < small for line in self._tracer.lines(level))

    @cached_property
    def layer(self) -> Layer:
        """The bands, as SVG paths hung from the top left corner."""
        edges = [-np.inf, *self.levels, np.inf]
        paths = [_path(*self._tracer.filled(*edges[i : i + 2])) for i in range(len(edges) - 1)]
        columns = {"x": self.window.left, "y": self.window.top, "shape": np.array(paths, object)}
        size = Expression(f"pow(2 * width / {RESOLUTION}, 2)")
        style = {"size": size, "stroke": "#8884", "strokeWidth": 0.6}
        return Layer("point", columns | {"fill": height_colours(len(paths))}, style)

    @cached_property
    def key(self) -> dict[str, Any]:
        """The scale that stands beside the map, and the heights that the pointer is told."""
        return {
            "title": self.title,
            "colours": height_colours(len(self.levels) + 1),
            "labels": [spell_tick(level) for level in self.levels],
            "heights": _thinned(self.heights, HOVER_SIDE),
        }

    @cached_property
    def relief(self) -> bytes:
        """Each point's lift above the floor, from 1 to 4095, or 0 where it has none."""
        heights = _thinned(self.heights, RELIEF_SIDE)
        lifts = np.where(np.isnan(heights), 0, self._lift(np.nan_to_num(heights)))
        colours = height_colours(len(self.levels) + 1, solid=True)
        return pack({"lifts": lifts, "levels": self._lift(self.levels), "colours": colours})

    def _lift(self, heights: Array) -> Array:
        """Tall walls are lowered just enough to show the floor. A bowl keeps its true shape."""
        if not len(self.known):
            return np.zeros(heights.shape, np.uint16)
        low, middle, high = np.quantile(self.known, [0.002, 0.5, 0.998])
        # A pole is cut off, where it would flatten all the rest.
        low, high = np.clip(self.known[[0, -1]], low - (high - low) / 2, high + (high - low) / 2)
        span = (high - low) or 1.0
        squeezes = np.logspace(-3, 9, 73)
        halfway = np.log1p(squeezes * np.clip((middle - low) / span, 0, 1)) / np.log1p(squeezes)
        squeeze = squeezes[np.argmax(halfway >= min(0.28, halfway[-1]))]
        shares = (heights.clip(low, high) - low) / span
        return np.rint(1 + 4094 * np.log1p(squeeze * shares) / np.log1p(squeeze)).astype(np.uint16)


@lru_cache(maxsize=8)
def ground_of(surface: Surface, title: str = "Loss") -> Ground:
    """A surface's ground, traced once for all the runs that cross it."""
    with np.errstate(all="ignore"):
        return Ground(surface.heights(SIDE), surface.window, title)


def _thinned(grid: Array, most: int) -> Array:
    """Evenly spaced rows and columns, from edge to edge."""
    gaps = len(grid) - 1
    stride = next(s for s in range(1, gaps + 1) if gaps % s == 0 and gaps // s < most)
    return grid[::stride, ::stride]


def _path(polygons: list[Array], offsets: list[Array]) -> str:
    rings = []
    for points, starts in zip(polygons, offsets, strict=True):
        for ring in np.split(np.rint(points).astype(int), starts[1:-1]):
            # Along a smooth line every third point is plenty. Those on the map's edge are corners.
            on_edge = (ring % RESOLUTION == 0).any(1)
            kept = on_edge | (np.arange(len(ring)) % (3 if len(ring) > 300 else 1) == 0)
            moves = np.diff(ring[kept], axis=0, prepend=[[0, 0]])
            first, rest = moves[0], " ".join(map(str, moves[1:].ravel().tolist()))
            rings.append(f"M{first[0]} {first[1]}l{rest or '0 0'}z")
    return "".join(rings) or "M0 0"
