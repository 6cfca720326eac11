"""Slopes of one variable: a secant closing in, its error, and the derivative at many points."""

import numpy as np

from gd.arrays import Array
from gd.charts.colours import Dashed, Marked
from gd.charts.contours import HALO
from gd.charts.figure import BLUE, GREEN, GREY, INK, ORANGE, Axis, Figure, Layer, figure, hover
from gd.experiments.gradients.slopes import PRECISION, QUOTIENTS, SMALLEST_H, Slope

COLOURS = {"forward": ORANGE, "central": GREEN}
DASHED = {"strokeWidth": 1.5, "strokeDash": (5, 4)}
DOT = HALO | {"size": 90, "tooltip": hover()}


def _across(slope: Slope, half_width: float, name: str = "x") -> tuple[Axis, Array]:
    axis = Axis(name, slope.x - half_width, slope.x + half_width)
    return axis, np.linspace(axis.low, axis.high, 301)


def axis_without_poles(title: str, values: Array, *always: Array) -> Axis:
    """A pole, as of 1/x, would flatten the rest of the curve; let it leave the picture."""
    known = np.clip(values[np.isfinite(values)], -1e150, 1e150)
    usual = np.percentile(known, [3, 97]) if len(known) else known
    return Axis.around(title, usual, *always, margin=0.15)


def broken_at_poles(heights: Array, y: Axis) -> Array:
    """A curve that leaves by one edge and returns by the other is not joined across the picture."""
    side = np.where(heights > y.high, 1, np.where(heights < y.low, -1, 0))
    jumps = np.append(side[:-1] * side[1:] < 0, False)
    return np.where(jumps | np.isinf(heights), np.nan, heights)


@np.errstate(all="ignore")
def secant_figure(
    slope: Slope,
    quotient: str,
    sizes: Array,
    half_width: float,
    titles: tuple[str, str] = ("x", "f(x)"),
    height: int = 290,
) -> Figure:
    x, grid = _across(slope, half_width, titles[0])
    heights, here, colour = slope.height(grid), slope.height(slope.x), COLOURS[quotient]
    h, edges = sizes[:, None], np.array([x.low, x.high])
    feet = slope.x + h * [-1 if quotient == "central" else 0, 1]
    levels = slope.height(feet)
    secant = levels[:, :1] + slope.estimate(quotient, h) * (edges - feet[:, :1])
    run_and_rise = {"x": feet, "y": levels[:, [0, 0]], "x2": feet[:, [1, 1]], "y2": levels}
    tangent = {"x": edges, "y": here + slope.exact() * (edges - slope.x)}
    y = axis_without_poles(titles[1], heights, here)
    layers = [
        Layer(
            "line", {"x": grid, "y": broken_at_poles(heights, y)}, {"color": BLUE, "strokeWidth": 3}
        ),
        Layer("rule", run_and_rise, {"color": colour, "strokeDash": (2, 2)}),
        Layer("line", {"x": edges, "y": secant}, {"color": colour, "strokeWidth": 2}),
        Layer("line", tangent, DASHED | {"color": GREY}),
        Layer("point", {"x": feet, "y": levels, "fill": colour}, DOT),
        Layer("point", {"x": slope.x, "y": here, "fill": INK, "note": "You stand here"}, DOT),
    ]
    legend = {"Curve": BLUE, "Secant": colour, "Tangent": Dashed(GREY)}
    return figure("A secant closing in on the tangent", x, y, layers, legend, height=height)


def error_figure(slope: Slope, sizes: Array) -> Figure:
    """Each curve is drawn as h gets there. The last frame steps back, so it adds no point."""
    errors = np.array([slope.error(quotient, sizes) for quotient in QUOTIENTS])
    x = Axis.around("Step size h", sizes, SMALLEST_H, log=True, margin=0.02)
    # A log axis has no zero, so a perfect estimate is drawn on a floor that lies far down.
    depth = [PRECISION, 1.0] if (errors == 0).any() else []
    y = Axis.around("Error of the estimate", errors, slope.round_off(x.high), depth, log=True)
    errors = np.maximum(errors, y.low)
    drawn, colours = len(sizes) - 1, [COLOURS[quotient] for quotient in QUOTIENTS]
    curves = {
        "x": np.tile(sizes[:drawn], 2),
        "y": errors[:, :drawn].ravel(),
        "from_frame": np.tile(np.arange(drawn), 2),
        "color": np.repeat(colours, drawn),
    }
    floor = {"x": sizes[:drawn], "y": slope.round_off(sizes[:drawn])}
    floor["from_frame"] = np.arange(drawn)
    heads = {"x": sizes[:, None].repeat(2, 1), "y": errors.T, "fill": colours}
    layers = [
        Layer("line", floor, DASHED | {"color": GREY}),
        Layer("line", curves, {"strokeWidth": 2, "strokeJoin": "round"}),
        Layer("point", heads, DOT),
    ]
    legend = {name.capitalize(): colour for name, colour in COLOURS.items()} | {
        "Round-off": Dashed(GREY)
    }
    return figure("The error of both quotients against h", x, y, layers, legend, height=290)


def derivative_figure(
    slope: Slope, quotient: str, sizes: Array, half_width: float, places: Array
) -> Figure:
    x, grid = _across(slope, half_width)
    exact, estimates = slope.exact(grid), slope.estimate(quotient, sizes[:, None], places)
    dots = {"x": places, "y": estimates, "fill": COLOURS[quotient]}
    y = axis_without_poles("Slope of f", exact, slope.exact())
    layers = [
        Layer(
            "line", {"x": grid, "y": broken_at_poles(exact, y)}, {"color": GREY, "strokeWidth": 2.5}
        ),
        Layer("point", dots, DOT, 7),
    ]
    legend = {"Exact": GREY, "Estimated": Marked(COLOURS[quotient])}
    return figure("The estimated derivative beside the exact one", x, y, layers, legend, height=290)
