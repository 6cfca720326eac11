"""A model's answers over its data. Each kind of table gets the picture that is true to it."""

from typing import Any

import numpy as np

from gd.arrays import Array, spread_out
from gd.charts.figure import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALETTE,
    Axis,
    Figure,
    Layer,
    figure,
    hover,
)
from gd.charts.film import Film
from gd.charts.pictures import picture, regions
from gd.experiments import Fit
from gd.models.linear import LinearModel
from gd.models.losses import probabilities
from gd.objectives.surfaces import Window

MOST_STILL, MOST_MOVING = 1000, 400  # points drawn; larger tables are sampled
RESOLUTION = 390
SHAPES = np.array(["circle", "square", "triangle-up", "diamond", "triangle-down", "cross"] * 17)
HEIGHT = 290


def feature_axes(fit: Fit) -> list[Axis]:
    encoded = fit.problem.encoded
    return [
        Axis.around(name, column)
        for name, column in zip(encoded.encoding.names, encoded.x.T, strict=True)
    ]


def drawn_rows(fit: Fit, most: int, with_validation: bool) -> Array:
    rows = spread_out(fit.rows, most)
    return rows if with_validation else rows[~fit.problem.held_out[rows]]


def points(fit: Fit, rows: Array, x: Array, y: Array, colours: Any = BLUE) -> Layer:
    """Training rows are solid and validation rows hollow. Classes differ in shape as in colour."""
    held_out = fit.problem.held_out[rows]
    columns = {"x": x, "y": y, "note": np.where(held_out, "Validation", "Training")}
    if fit.classes:
        labels = fit.problem.encoded.y[rows]
        colours = np.array(PALETTE * 10)[labels]
        names = np.array([f", {label}" for label in fit.classes])[labels]
        columns |= {"shape": SHAPES[labels], "note": np.char.add(columns["note"], names)}
    columns |= {
        "fill": np.where(held_out, "transparent", colours),
        "stroke": np.where(held_out, colours, "transparent"),
    }
    size = 90 if len(rows) < 10 else 40 if len(rows) < 120 else 24
    return Layer(
        "point",
        columns,
        {"size": size, "strokeWidth": 1.2, "opacity": 0.85, "tooltip": hover(digits=5)},
        4,
    )


def departure(heights: Array, across: Axis, up: Axis) -> Layer:
    """Says so at the frames where most of the fit, (frames, points), is above or below the plot."""
    gone = ~((heights >= up.low) & (heights <= up.high))
    text = np.where(gone.mean(-1, keepdims=True) > 0.7, "The fit has left the plot", "")
    place = {"x": (across.low + across.high) / 2, "y": up.high - 0.06 * (up.high - up.low)}
    return Layer("text", place | {"text": text}, {"color": INK, "fontSize": 14})


def class_legend(fit: Fit) -> dict[str, str]:
    return {str(label): colour for label, colour in zip(fit.classes or (), PALETTE, strict=False)}


def line_figure(film: Film, with_validation: bool) -> tuple[Figure, int]:
    """One feature: the fitted line or curve. Returns the most rows that it draws, too."""
    fit, encoded = film.fit, film.fit.problem.encoded
    is_linear = isinstance(fit.objective, LinearModel)
    [across] = feature_axes(fit)
    straight = is_linear and fit.problem.features.terms is None
    xs = np.linspace(across.low, across.high, 2 if straight else 90)

    def answers(theta: Array, x: Array = xs[:, None]) -> Array:
        return fit.problem.answers(fit.outputs(theta, x))

    most = MOST_MOVING if is_linear else MOST_STILL
    rows = drawn_rows(fit, most, with_validation)
    x, y = encoded.x[rows, 0], encoded.y[rows]
    layers, legend = [], {"Data": BLUE, "Fit": ORANGE}
    if is_linear:
        fitted = film.each(("fitted", with_validation), lambda theta: answers(theta, x[:, None]))
        layers.append(
            Layer("rule", {"x": x, "y": y, "y2": fitted}, {"color": GREY, "opacity": 0.35}, 3)
        )
        legend |= {"Residuals": GREY, "Exact": GREEN}
    layers.append(points(fit, rows, x, y))
    curve = {"x": xs, "y": film.each("curve", answers)}
    layers.append(Layer("line", curve, {"color": ORANGE, "strokeWidth": 3.5}, 4))
    if isinstance(fit.objective, LinearModel) and fit.objective.optimum is not None:
        exact = {"x": xs, "y": answers(fit.objective.optimum)}
        layers.append(
            Layer("line", exact, {"color": GREEN, "strokeDash": (6, 5), "strokeWidth": 2})
        )
    up = Axis.around(encoded.encoding.target, encoded.y, margin=0.1)
    layers.append(departure(fitted if is_linear else curve["y"], across, up))
    return figure("The fit over the data", across, up, layers, legend, height=HEIGHT), most


def probability_figure(film: Film, with_validation: bool) -> tuple[Figure, int]:
    """One feature and classes: the probability of the second class, or of each of many."""
    fit, encoded = film.fit, film.fit.problem.encoded
    [across] = feature_axes(fit)
    xs = np.linspace(across.low, across.high, 70)
    p = film.each("curve", lambda theta: probabilities(fit.outputs(theta, xs[:, None])))
    assert fit.classes
    two = len(fit.classes) == 2
    colours = np.repeat([ORANGE] if two else PALETTE[: p.shape[1]], len(xs))
    curves = {"x": np.tile(xs, p.shape[1]), "y": p.reshape(len(p), -1), "color": colours}
    rows = drawn_rows(fit, MOST_STILL, with_validation)
    heights = encoded.y[rows] if two else -0.05 - 0.04 * encoded.y[rows]
    layers = [
        points(fit, rows, encoded.x[rows, 0], heights),
        Layer("line", curves, {"strokeWidth": 3}, 3),
    ]
    up = Axis.around(f"Probability of {fit.classes[1]}" if two else "Probability", heights, 0, 1)
    return figure(
        "Class probabilities", across, up, layers, class_legend(fit), height=HEIGHT
    ), MOST_STILL


def boundary_figure(film: Film, with_validation: bool) -> tuple[Figure, int]:
    """Two features: where each class wins, darker where it is sure; or bands of the answer."""
    fit, encoded = film.fit, film.fit.problem.encoded
    across, up = feature_axes(fit)
    side = 31 if fit.objective.network.size < 150 else 40  # few weights make few bends
    grid = Window(*across[1:3], *up[1:3]).grid(side).reshape(-1, 2)
    inputs = fit.problem.inputs(grid)
    middle, reach = (encoded.y.max() + encoded.y.min()) / 2, np.ptp(encoded.y) / 2 or 1.0

    def shapes(theta: Array) -> Array:
        outputs = fit.objective.outputs(theta, inputs)
        if not fit.classes:
            height = (fit.problem.answers(outputs) - middle) / reach
            leads, levels = np.stack([-height, height], 1), [0.05, 0.35, 0.65]
        elif outputs.shape[1] == 1:
            leads, levels = np.concatenate([-outputs, outputs], 1), [0, 2.2]  # 2.2 is 9 to 1
        else:
            second, first = np.moveaxis(np.partition(outputs, -2, axis=1)[:, -2:, None], 1, 0)
            leads, levels = outputs - np.where(outputs == first, second, first), [0, 2.2]
        return regions(leads.reshape(*leads.shape[:2], side, side), levels, RESOLUTION)

    paths = film.each("boundary", shapes)
    fills = np.repeat(PALETTE[: paths.shape[1]], paths.shape[2])
    columns = {"x": across.low, "y": up.high, "shape": paths.reshape(len(paths), -1), "fill": fills}
    rows = drawn_rows(fit, MOST_STILL, with_validation)
    heights = (encoded.y[rows] - middle) / reach
    tones = np.where(heights > 0.2, ORANGE, np.where(heights < -0.2, BLUE, GREY))
    layers = [
        picture(columns, RESOLUTION, opacity=0.16),
        points(fit, rows, encoded.x[rows, 0], encoded.x[rows, 1], tones),
    ]
    target = encoded.encoding.target
    legend = class_legend(fit) or {f"Low {target}": BLUE, f"High {target}": ORANGE}
    return figure(
        "The model's answer over the plane", across, up, layers, legend, square=True
    ), MOST_STILL


def predicted_figure(film: Film, with_validation: bool) -> tuple[Figure, int]:
    """Many features: predicted against actual. A perfect model lies on the diagonal."""
    fit, encoded = film.fit, film.fit.problem.encoded
    rows = drawn_rows(fit, MOST_MOVING, with_validation)
    x = encoded.x[rows]
    predicted = film.each(
        ("predicted", with_validation), lambda theta: fit.problem.answers(fit.outputs(theta, x))
    )
    across = Axis.around(f"Actual {encoded.encoding.target}", encoded.y)
    up = across._replace(title=f"Predicted {encoded.encoding.target}")
    diagonal = Layer(
        "line", {"x": across[1:3], "y": across[1:3]}, {"color": GREEN, "strokeDash": (6, 5)}
    )
    layers = [
        diagonal,
        points(fit, rows, encoded.y[rows], predicted),
        departure(predicted, across, up),
    ]
    legend = {"Rows": BLUE, "A perfect fit": GREEN}
    return figure(
        "Predicted against actual", across, up, layers, legend, height=HEIGHT
    ), MOST_MOVING


def confusion_figure(classes: tuple[Any, ...], actual: Array, answers: Array, rows: str) -> Figure:
    """Many features and classes: how often each class is taken for each other. At most 20."""
    count, shown = len(classes), min(len(classes), 20)
    counts = np.array(
        [np.bincount(actual * count + frame, minlength=count**2) for frame in answers]
    )
    counts = counts.reshape(-1, count, count)
    shares = (counts / counts.sum(-1, keepdims=True).clip(1))[:, :shown, :shown].reshape(
        len(counts), -1
    )
    counts = counts[:, :shown, :shown].reshape(len(counts), -1)
    y, x = np.divmod(np.arange(shown**2), shown)
    cells = {
        "x": x - 0.5,
        "x2": x + 0.5,
        "y": y - 0.5,
        "y2": y + 0.5,
        "opacity": 0.85 * np.sqrt(shares),
    }
    cells["fill"] = np.where(x == y, BLUE, ORANGE)
    numbers = {"x": x, "y": y, "text": np.where(counts, counts.astype(str), "")}
    layers = [
        Layer("rect", cells, digits=2),
        Layer("text", numbers, {"color": INK, "fontSize": 15, "lettersAcross": 2.2 * shown}),
    ]
    names = [str(label) for label in classes[:shown]]
    part = f", first {shown} classes" if shown < count else ""
    across = Axis(f"Predicted{part}", -0.5, shown - 0.5, labels=names)
    up = across._replace(title=f"Actual, {rows} rows")
    return figure("Confusion matrix", across, up, layers, square=True)
