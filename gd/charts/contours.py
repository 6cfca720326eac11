"""A loss over two parameters as a contour map, and the paths that descend it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts.colours import INK, PAPER
from gd.charts.figure import Axis, Figure, Layer, figure, hover
from gd.charts.ground import Ground
from gd.objectives.surfaces import Window
from gd.training.plan import frame_steps

MOST_POINTS = 600
HALO = {"stroke": "white", "strokeWidth": 1.5}
TRAIL = {"strokeWidth": 2.5, "halo": True}
WALKER = HALO | {"size": 190, "ball": True}
POINTER = "M0 -1.5L1.1 1L-1.1 1Z"


class Path(NamedTuple):
    name: str
    steps: Array
    points: Array
    colour: str


def map_figure(
    description: str,
    ground: Ground,
    titles: Sequence[str],
    layers: Sequence[Layer],
    legend: Mapping[str, str] | None = None,
) -> Figure:
    """Layers over a contour map. The stage offers any such figure in 3-D too."""
    x, y = Axis(titles[0], *ground.window[:2]), Axis(titles[1], *ground.window[2:])
    # With this first, the player draws them all, and so can lay them over the relief.
    nothing = Layer("point", {"x": [], "y": [], "from_frame": []})
    layers = [ground.layer, nothing, *layers]
    options: dict[str, Any] = {"clickable": True, "preview": "path", "key": ground.key}
    flat = figure(description, x, y, layers, legend, square=True, **options)
    return flat._replace(relief=ground.relief)


def arrows(starts: Array, vectors: Array, colours: Any, width: float = 2.5) -> Layer:
    """Arrows (rows, 2), or (frames, rows, 2) to make them move."""
    tips = starts + vectors
    ends = {"x": starts[..., 0], "y": starts[..., 1], "x2": tips[..., 0], "y2": tips[..., 1]}
    style = {"strokeWidth": width, "head": 2 + 3.5 * width}
    return Layer("rule", ends | {"stroke": np.asarray(colours, str)}, style)


def paths_figure(
    ground: Ground,
    titles: Sequence[str],
    paths: Sequence[Path],
    frames: Array,
    minima: Array,
    above: Sequence[Layer] = (),
    legend: Mapping[str, str] | None = None,
) -> Figure:
    """`frames` holds the step that each frame shows. The first path is the visitor's own."""
    bottoms = {"x": minima[:, 0], "y": minima[:, 1], "note": "Lowest point"}
    start = {"x": paths[0].points[0, 0], "y": paths[0].points[0, 1], "note": "Start"}
    layers = [
        Layer(
            "point", bottoms, {"shape": "cross", "fill": "white", "size": 150, "tooltip": hover()}
        ),
        *(_trail(path, frames, path is paths[0]) for path in paths[::-1]),
        Layer("point", start, {"stroke": INK, "fill": PAPER, "size": 70, "tooltip": hover()}),
        *(_walker(path, frames, ground.window, path is paths[0]) for path in paths[::-1]),
        *above,
    ]
    names = {path.name: path.colour for path in paths if len(paths) > 1} | dict(legend or {})
    return map_figure("Paths over the contours of the loss", ground, titles, layers, names)


def _trail(path: Path, frames: Array, yields: bool) -> Layer:
    kept = frame_steps(len(path.steps) - 1, MOST_POINTS)
    shown = np.searchsorted(np.maximum.accumulate(frames), path.steps[kept])
    line = {"x": path.points[kept, 0], "y": path.points[kept, 1], "from_frame": shown}
    return Layer("line", line, TRAIL | {"color": path.colour, "yields": yields})


def _walker(path: Path, frames: Array, window: Window, yields: bool) -> Layer:
    """One that has left the picture waits at its edge, as an arrow that points after it."""
    low, high = np.array(window[::2]), np.array(window[1::2])
    at = np.searchsorted(path.steps, frames).clip(max=len(path.steps) - 1)
    true = path.points[at, None, :2]
    gone: Any = ((true < low) | (true > high)).any(-1)
    margin = 0.025 * (high - low)
    shown = np.where(gone[..., None], np.clip(true, low + margin, high - margin), true)
    columns = {"x": shown[..., 0], "y": shown[..., 1], "note": path.name}
    if gone.any():
        with np.errstate(over="ignore"):
            away = (true - shown) / (high - low)
        columns |= {
            "shape": np.where(gone, POINTER, "circle"),
            "angle": np.degrees(np.arctan2(away[..., 0], away[..., 1])),
            "note": np.where(gone, f"{path.name} has left the picture, past", path.name),
        }
    style = WALKER | {"fill": path.colour, "tooltip": hover(), "yields": yields}
    return Layer("point", columns, style, 7)
