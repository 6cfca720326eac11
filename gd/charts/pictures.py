"""Regions of a grid as SVG paths: far smaller to send, and faster to draw, than its cells."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from contourpy import LineType, contour_generator

from gd.arrays import Array
from gd.charts.figure import Layer
from gd.charts.outline import Expression

OUTSIDE = -1e30


def regions(fields: Array, levels: Any, resolution: int) -> Array:
    """For grids (..., side, side), the paths (..., levels) around where each exceeds a level.

    Paths run over a square of `resolution` whole units. All grids are traced as one tall
    grid, with a deep trench around each, because a call for each would take ten times as long.
    """
    side = fields.shape[-1]
    tiles = fields.reshape(-1, side, side)
    tall = np.full((len(tiles) * (side + 1) + 1, side + 2), OUTSIDE)
    tall[1:].reshape(-1, side + 1, side + 2)[:, :side, 1:-1] = np.clip(tiles, -1e20, 1e20)
    tall[np.isnan(tall)] = OUTSIDE
    x, y = _coordinates(*tall.shape)
    tracer: Any = contour_generator(
        x, y, tall, line_type=LineType.ChunkCombinedOffset, corner_mask=False
    )
    paths = np.empty((len(tiles), len(levels)), object)
    for i, level in enumerate(levels):
        [points], [starts] = tracer.lines(level)
        paths[:, i] = (
            "M0 0" if points is None else _spell(points, starts, len(tiles), side, resolution)
        )
    return paths.reshape(*fields.shape[:-2], len(levels))


def moving_regions(fields: Array, level: float, resolution: int, unseen: float) -> Array:
    """For grids (frames, ..., side, side), the paths (frames, ...) around one level.

    A grid is traced again only once it has changed by `unseen`, which must be too little to see.
    """
    change = np.abs(np.diff(fields, axis=0, prepend=fields[:1])).max((-2, -1))
    is_new = np.diff(change.cumsum(0) // unseen, axis=0, prepend=-1) != 0
    paths = np.empty(is_new.shape, object)
    paths[is_new] = regions(fields[is_new], [level], resolution)[:, 0]
    latest = np.maximum.accumulate(np.indices(is_new.shape)[0] * is_new)
    return np.take_along_axis(paths, latest, 0)


@lru_cache(maxsize=4)
def _coordinates(rows: int, columns: int) -> tuple[Array, ...]:
    return np.meshgrid(np.arange(columns, dtype=float), np.arange(rows, dtype=float))


def _spell(points: Any, starts: Any, tiles: int, side: int, resolution: int) -> list[str]:
    tile = ((points[:, 1] - 0.5) / (side + 1)).astype(int)
    row = points[:, 1] - 1 - tile * (side + 1)
    scale = resolution / (side - 1)
    x = np.rint((points[:, 0] - 1) * scale).astype(np.int32)
    y = resolution - np.rint(row * scale).astype(np.int32)
    opens = np.zeros(len(x), bool)
    opens[starts[:-1]] = True

    # A point that repeats the last, or lies midway along a straight stretch, adds nothing.
    kept = np.flatnonzero(opens | (np.diff(x, prepend=-1) != 0) | (np.diff(y, prepend=-1) != 0))
    dx, dy = np.diff(x[kept]), np.diff(y[kept])
    needed = opens[kept] | np.roll(opens[kept], -1)
    needed[1:-1] |= dx[:-1] * dy[1:] != dy[:-1] * dx[1:]
    kept = kept[needed]
    x, y, opens, tile = x[kept], y[kept], opens[kept], tile[kept]

    words = _words(resolution)
    text = np.zeros((len(x), 3), words.dtype)
    text[:, 1] = words[resolution + np.where(opens, x, np.diff(x, prepend=0))]
    text[:, 2] = words[resolution + np.where(opens, y, np.diff(y, prepend=0))]
    text[np.roll(opens, 1), 0] = b"l"
    text[opens, 0] = b"M"
    first = np.flatnonzero(np.diff(tile, prepend=-1))
    text[first, 0] = b"|M"
    paths = np.full(tiles, "M0 0", object)
    paths[tile[first]] = text.tobytes().translate(None, b"\0").decode().split("|")[1:]
    return paths.tolist()


@cache
def _words(resolution: int) -> Array:
    return np.array([f"{number: d}" for number in range(-resolution, resolution + 1)], "S")


def picture(columns: dict[str, Any], resolution: int, **style: Any) -> Layer:
    """Paths in the column `shape`, hung from their top left corner at x and y.

    `span` is a picture's side as a share of the plot's width.
    """
    size = Expression(f"pow(2 * width * datum.span / {resolution}, 2)")
    return Layer("point", {"span": 1.0} | columns, {"size": size, "strokeWidth": 0} | style)
