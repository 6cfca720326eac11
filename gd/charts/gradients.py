"""Gradients of two variables: arrows over contours, and a line that follows its own downhill."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.colours import Marked
from gd.charts.figure import BLUE, GREY, INK, ORANGE, RED, Axis, Figure, Layer, figure, hover
from gd.charts.ground import Ground, ground_of
from gd.charts.preview import Lanes, path_and_loss, within_reach
from gd.charts.slopes import COLOURS, DOT
from gd.experiments.gradients.experiment import Descent, Plane
from gd.objectives.surfaces import Window

ARROWS_ACROSS = 11
FITTED = {"color": BLUE, "strokeWidth": 3}


def _field(plane: Plane) -> Layer:
    """Small arrows on a grid. The steepest few share one length, so that none overlap."""
    window = plane.surface.window
    gap = (window.right - window.left) / ARROWS_ACROSS
    places = Window.square(window.right - gap / 2).grid(ARROWS_ACROSS).reshape(-1, 2)
    heights, gradients = plane.surface.objective.evaluate(places)
    lengths = np.hypot(*gradients.T)
    drawn = np.isfinite(heights) & np.isfinite(lengths) & (lengths > 0)
    steep = np.percentile(lengths[drawn], 80) if drawn.any() else 1.0
    arrows = 0.6 * gap * (gradients / np.maximum(lengths, steep)[:, None])[drawn]
    return contours.arrows(places[drawn] - arrows / 2, arrows, GREY, width=1)


@np.errstate(all="ignore")
def field_figure(plane: Plane, sizes: Array) -> Figure:
    """The estimated gradient is the sum of two arrows: one partial quotient along each axis."""
    window, point = plane.surface.window, np.array(plane.experiment.start)
    exact, estimates = plane.surface.objective.gradient(point), plane.estimate(sizes)
    steepness = np.hypot(*exact) or 1.0
    # The arrow is as long as fits between the point and the edge that it faces.
    room = np.nanmin(
        (window.right - point * np.sign(exact)) / np.abs(exact / steepness), initial=np.inf
    )
    length = np.clip(0.7 * room, 0.15 * window.right, 0.6 * window.right)
    # A large h may overestimate. All arrows share a scale that leaves some room for that.
    longest = np.fmin(np.fmax.reduce(np.hypot(*estimates.T), initial=steepness), 1.5 * steepness)
    scale = length / longest
    arrows = scale * estimates[:, None] * [[1, 0], [0, 1], [1, 1]]
    colour = COLOURS[plane.experiment.quotient]
    layers = [
        _field(plane),
        contours.arrows(point[None], scale * exact[None], BLUE, width=5),
        contours.arrows(np.tile(point, (3, 1)), arrows, [INK, INK, colour]),
        Layer("point", {"x": point[0], "y": point[1], "fill": INK}, DOT),
    ]
    legend = {"Exact": BLUE, "Estimated": colour, "Partials": INK}
    ground, description = ground_of(plane.surface, "f"), "The gradient as arrows over contours"
    return contours.map_figure(description, ground, plane.surface.axes, layers, legend)


def errors_figure(descent: Descent, thetas: Array) -> Figure:
    line = descent.line
    x, fitted = Axis("x", 0, line.x.max() + 1), line.predict(thetas, line.x)
    edges = np.array([x.low, x.high])
    layers = [
        Layer(
            "rule",
            {"x": line.x, "y": line.y, "y2": fitted},
            {"color": RED, "strokeWidth": 1.5, "yields": True},
            4,
        ),
        Layer("line", {"x": edges, "y": line.predict(thetas, edges)}, FITTED | {"yields": True}),
        Layer(
            "point",
            {"x": line.x, "y": line.y, "fill": ORANGE},
            {"size": 55, "strokeWidth": 0, "opacity": 1, "tooltip": hover()},
        ),
    ]
    y = Axis.around("y", line.y, fitted[0])
    legend = {"Points": Marked(ORANGE), "Line": BLUE, "Errors e": RED}
    return figure("A line, and its error at each point", x, y, layers, legend, preview="line")


def valley_figure(descent: Descent, path: contours.Path, frames: Array) -> Figure:
    best = np.array(descent.surface.minima)
    half = np.maximum(1.25 * np.abs(path.points[0] - best[0]), [1.5, 0.2])
    window = Window(*np.column_stack([best[0] - half, best[0] + half]).ravel())
    ground = Ground(descent.surface.heights(121, window), window, "J")
    return contours.paths_figure(ground, ("Intercept", "Slope"), [path], frames, best)


def line_sketch(descent: Descent, lanes: Lanes) -> dict[str, list[Layer]]:
    """The path, the loss and the line that it ends with, for a dragged rate."""
    edges = np.array([0, descent.line.x.max() + 1])
    heights = within_reach(descent.line.predict(lanes.thetas[:, -1], edges))
    return path_and_loss(lanes, BLUE) | {
        "line": [Layer("line", {"x": edges, "y": heights}, FITTED)]
    }
