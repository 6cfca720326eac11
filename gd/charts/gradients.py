"""Gradients of two variables: arrows over contours, and a line that follows its own downhill."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.figure import BLUE, GREY, INK, ORANGE, RED, Axis, Figure, Layer, figure, hover
from gd.charts.slopes import COLOURS, DOT
from gd.experiments.gradients.experiment import Descent, Plane
from gd.objectives.surfaces import Window

ARROWS_ACROSS = 11


def _field(plane: Plane) -> list[Layer]:
    """Small arrows on a grid. The steepest few share one length, so that none overlap."""
    window = plane.surface.window
    gap = (window.right - window.left) / ARROWS_ACROSS
    places = Window.square(window.right - gap / 2).grid(ARROWS_ACROSS).reshape(-1, 2)
    heights, gradients = plane.surface.objective.evaluate(places)
    lengths = np.hypot(*gradients.T)
    drawn = np.isfinite(heights) & np.isfinite(lengths) & (lengths > 0)
    steep = np.percentile(lengths[drawn], 80) if drawn.any() else 1.0
    arrows = 0.6 * gap * (gradients / np.maximum(lengths, steep)[:, None])[drawn]
    return contours.arrow_layers(places[drawn] - arrows / 2, arrows, GREY, window, size=25)


@np.errstate(all="ignore")
def field_figure(plane: Plane, nudges: Array) -> Figure:
    """The estimated gradient is the sum of two arrows: one partial quotient along each axis."""
    window, point = plane.surface.window, np.array(plane.experiment.start)
    exact, estimates = plane.surface.objective.gradient(point), plane.estimate(nudges)
    steepness = np.hypot(*exact) or 1.0
    # The arrow is as long as fits between the point and the edge that it faces.
    room = np.nanmin(
        (window.right - point * np.sign(exact)) / np.abs(exact / steepness), initial=np.inf
    )
    length = np.clip(0.7 * room, 0.15 * window.right, 0.6 * window.right)
    # A wide nudge may overestimate. All arrows share a scale that leaves some room for that.
    longest = np.fmin(np.fmax.reduce(np.hypot(*estimates.T), initial=steepness), 1.5 * steepness)
    scale = length / longest
    arrows = scale * estimates[:, None] * [[1, 0], [0, 1], [1, 1]]
    colour, heights = COLOURS[plane.experiment.quotient], plane.surface.heights(contours.SIDE)
    layers = [
        *contours.contour_layers(heights, window),
        *_field(plane),
        *contours.arrow_layers(point[None], scale * exact[None], BLUE, window, size=130),
        *contours.arrow_layers(np.tile(point, (3, 1)), arrows, [INK, INK, colour], window),
        Layer("point", {"x": point[0], "y": point[1], "fill": INK}, DOT),
        contours.click_layer(heights, window),
    ]
    legend = {"Exact": BLUE, "Estimated": colour, "Partials": INK}
    axes = contours.axes(window, plane.surface.axes)
    return figure("The gradient as arrows over contours", *axes, layers, legend, square=True)


def errors_figure(descent: Descent, thetas: Array) -> Figure:
    line = descent.line
    x, fitted = Axis("x", 0, line.x.max() + 1), line.predict(thetas, line.x)
    edges = np.array([x.low, x.high])
    layers = [
        Layer("rule", {"x": line.x, "y": line.y, "y2": fitted}, {"color": RED, "strokeWidth": 1.5}),
        Layer("line", {"x": edges, "y": line.predict(thetas, edges)}, {"color": BLUE}),
        Layer(
            "point",
            {"x": line.x, "y": line.y, "fill": ORANGE},
            {"size": 55, "strokeWidth": 0, "opacity": 1, "tooltip": hover()},
        ),
    ]
    y = Axis.around("y", line.y, fitted[0])
    legend = {"Points": ORANGE, "Line": BLUE, "Errors e": RED}
    return figure("A line, and its error at each point", x, y, layers, legend, height=290)


def valley_figure(descent: Descent, path: contours.Path, frames: Array) -> Figure:
    best = np.array(descent.surface.minima)
    half = np.maximum(1.25 * np.abs(path.points[0] - best[0]), [1.5, 0.2])
    window = Window(*np.column_stack([best[0] - half, best[0] + half]).ravel())
    ground = contours.contour_layers(descent.surface.heights(81, window), window)
    return contours.paths_figure(ground, window, ("Intercept", "Slope"), [path], frames, best)
