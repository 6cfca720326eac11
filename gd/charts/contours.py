"""A loss over two parameters as a contour map, and the paths that descend it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts.figure import GREY, INK, Axis, Figure, Layer, figure, hover
from gd.charts.outline import Expression
from gd.charts.pictures import picture, regions
from gd.objectives.surfaces import Window
from gd.training.plan import frame_steps

SIDE, RESOLUTION, CLICK_SIDE, MOST_POINTS = 121, 2000, 40, 600
HALO = {"stroke": "white", "strokeWidth": 1.5, "opacity": 1}


class Path(NamedTuple):
    name: str
    steps: Array
    points: Array
    colour: str


def axes(window: Window, titles: Sequence[str]) -> tuple[Axis, Axis]:
    return Axis(titles[0], *window[:2]), Axis(titles[1], *window[2:])


def contour_layers(heights: Array, window: Window) -> list[Layer]:
    """Darker is lower, each line is labelled, and where there is no height there is nothing."""
    known = np.sort(heights[np.isfinite(heights)])
    shares = np.array([0.004, 0.02, 0.06, 0.13, 0.23, 0.36, 0.52, 0.7, 0.88])
    levels = known[(shares * len(known)).astype(int)] if len(known) else np.zeros(0)
    # Round to the fewest digits that keep the lines apart.
    for digits in range(2, 16):
        rounded = np.unique([float(f"{level:.{digits}g}") for level in levels])
        if len(rounded) == len(np.unique(levels)):
            break
    unit = np.abs(rounded).max(initial=0) or 1.0
    depth = np.where(np.isfinite(heights), -heights / unit, np.nan)
    paths = regions(depth, [-1e21, *(-rounded / unit)], RESOLUTION)
    bands = picture(
        {"x": window.left, "y": window.top, "shape": paths},
        RESOLUTION,
        fill="#6f8fb0",
        fillOpacity=0.07,
        stroke="#6f8fb0",
        strokeWidth=0.7,
        opacity=1,
    )
    return [
        bands,
        Layer(
            "text",
            _labels(heights, window, rounded),
            {"color": INK, "opacity": 0.6, "fontSize": 11},
        ),
    ]


def _labels(heights: Array, window: Window, levels: Array) -> dict[str, Any]:
    """For each level, a point on its line that is as far as can be from the other labels."""
    side = len(heights)
    places: list[Array] = []
    texts = []
    inner = heights[6:-6, 8:-8]
    for level in levels:
        crossed = (inner[:-1] > level) != (inner[1:] > level)
        spots = np.argwhere(crossed & np.isfinite(inner[:-1]) & np.isfinite(inner[1:])) + np.array(
            [6.5, 8]
        )
        if len(spots):
            room = np.linalg.norm(
                spots[:, None] - np.array(places or [np.array([side, 0])]), axis=-1
            ).min(-1)
            places.append(spots[np.minimum(room, side / 6).argmax()])
            texts.append(f"{level:,.12g}")
    up, across = np.reshape(places, (-1, 2)).T / (side - 1)
    return {
        "x": window.left + across * (window.right - window.left),
        "y": window.bottom + up * (window.top - window.bottom),
        "text": np.array(texts, str),
    }


def arrow_layers(
    starts: Array, vectors: Array, colours: Any, window: Window, size: int = 60
) -> list[Layer]:
    """Arrows (rows, 2), or (frames, rows, 2) to make them move."""
    tips = starts + vectors
    across, up = (
        vectors[..., 0] / (window.right - window.left),
        vectors[..., 1] / (window.top - window.bottom),
    )
    shaft = {"x": tips[..., 0], "y": tips[..., 1], "x2": starts[..., 0], "y2": starts[..., 1]}
    head = {"x": tips[..., 0], "y": tips[..., 1], "angle": np.degrees(np.arctan2(across, up))}
    colours = np.asarray(colours, str)
    return [
        Layer("rule", shaft | {"stroke": colours}, {"strokeWidth": size / 30}),
        Layer(
            "point",
            head | {"fill": colours},
            {"shape": "M0 -0.6L0.9 1.6L-0.9 1.6Z", "size": size, "strokeWidth": 0, "opacity": 1},
        ),
    ]


def click_layer(heights: Array, window: Window) -> Layer:
    """Unseen cells that tell the value on hover, and can be clicked. `pick` is "x,y"."""
    stride = (len(heights) - 1) // CLICK_SIDE
    x, y = np.round(window.grid(CLICK_SIDE + 1).reshape(-1, 2).T, 10)
    columns = {"x": x, "y": y, "value": heights[::stride, ::stride].ravel()}
    columns["pick"] = np.array([f"{a:.8g},{b:.8g}" for a, b in zip(x, y, strict=True)])
    size = Expression(f"pow(width / {CLICK_SIDE} + 1, 2)")
    style = {"shape": "square", "size": size, "filled": True, "opacity": 0, "cursor": "crosshair"}
    return Layer("point", columns, style | {"tooltip": hover("value"), "clickable": True})


def paths_figure(
    ground: Sequence[Layer],
    window: Window,
    titles: Sequence[str],
    paths: Sequence[Path],
    frames: Array,
    minima: Array,
    above: Sequence[Layer] = (),
    legend: Mapping[str, str] | None = None,
) -> Figure:
    low, high = np.array(window[::2]), np.array(window[1::2])
    trails, heads = [], []
    for path in paths:
        kept = frame_steps(len(path.steps) - 1, MOST_POINTS)
        trails.append(
            (
                path.points[kept, :2],
                np.searchsorted(np.maximum.accumulate(frames), path.steps[kept]),
            )
        )
        heads.append(
            path.points[np.searchsorted(path.steps, frames).clip(max=len(path.steps) - 1), :2]
        )
    counts = [len(points) for points, _ in trails]
    x, y = np.vstack([points for points, _ in trails]).T
    lines = {"x": x, "y": y, "from_frame": np.concatenate([shown for _, shown in trails])}
    lines |= {
        "series": np.repeat(range(len(paths)), counts),
        "color": np.repeat([p.colour for p in paths], counts),
    }

    # A walker that has left the picture waits at its edge, as an arrow that points after it.
    true = np.stack(heads, axis=1)
    gone: Any = ((true < low) | (true > high)).any(-1)
    margin = 0.025 * (high - low)
    shown = np.where(gone[..., None], np.clip(true, low + margin, high - margin), true)
    with np.errstate(over="ignore"):
        away = (true - shown) / (high - low)
    walkers = {
        "x": shown[..., 0],
        "y": shown[..., 1],
        "fill": [p.colour for p in paths],
        "note": [p.name for p in paths],
    }
    walkers |= {
        "gone": np.where(gone, "1", ""),
        "angle": np.degrees(np.arctan2(away[..., 0], away[..., 1])),
    }
    walker_style = {
        "size": 150,
        "shape": Expression("datum.gone ? 'M0 -1.5L1.1 1L-1.1 1Z' : 'circle'"),
        "tooltip": Expression(f"datum.gone ? datum.note + ' has left the plot' : {hover()}"),
    }
    notice = {"x": (low[0] + high[0]) / 2, "y": high[1] - 4 * margin[1]}
    notice["text"] = np.where(gone.any(-1), "▲ marks a path that has left the plot", "")[:, None]

    bottoms = {"x": minima[:, 0], "y": minima[:, 1], "note": "Lowest point"}
    layers = [
        *ground,
        Layer(
            "point",
            bottoms,
            {"shape": "cross", "fill": INK, "strokeWidth": 0, "size": 90, "tooltip": hover()},
        ),
        Layer("line", lines, {"strokeWidth": 2, "strokeJoin": "round", "opacity": 0.9}),
        Layer(
            "point",
            {"x": x[:1], "y": y[:1], "note": "Start"},
            {"stroke": GREY, "size": 110, "tooltip": hover()},
        ),
        *above,
        Layer("point", walkers, HALO | walker_style, 7),
        Layer("text", notice, {"color": INK, "fontSize": 12}),
    ]
    return figure(
        "Paths over the contours of the loss", *axes(window, titles), layers, legend, square=True
    )
