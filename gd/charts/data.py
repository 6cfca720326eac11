"""A model's answers over its data. Each kind of table gets the picture that is true to it."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array, spread_out
from gd.charts.answers import answer_shading, column_axis, feature_axes, from_middle
from gd.charts.colours import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, PAPER, Dashed, Marked
from gd.charts.figure import Axis, Figure, Layer, figure, hover
from gd.charts.film import Film
from gd.charts.shading import Shading
from gd.experiments import Fit
from gd.models.linear import LinearModel
from gd.models.losses import probabilities
from gd.objectives.objective import Batch
from gd.tables.encoded import NOT_IN_TABLE

MOST_STILL, MOST_MOVING, MOST_RESIDUALS = 1000, 300, 100  # larger tables are sampled
MOST_CLASSES = 8  # that colours can tell apart
SHAPES = np.array(["circle", "square", "triangle-up", "diamond", "triangle-down", "cross"] * 17)
LOW_TO_HIGH = np.array([BLUE, "#4d89ae", GREY, "#b8974c", ORANGE])
FITTED = {"color": ORANGE, "strokeWidth": 4}
OWN_POINT = "point "  # a click on one reports this, and its numbers


class Plot(NamedTuple):
    """A picture of the data, before it is packed for the browser or stilled for a notebook."""

    description: str
    x: Axis
    y: Axis
    layers: list[Layer]
    legend: dict[str, str]
    most_rows: int  # that it draws
    shading: Shading | None = None
    square: bool = False
    clickable: bool = True

    def figure(self) -> Figure:
        under = [Layer("image", {"packed": self.shading.packed()})] if self.shading else []
        has_hollow = any(PAPER in np.ravel(one.columns.get("fill", "")) for one in self.layers)
        legend = self.legend | ({"Validation rows": Marked(GREY, "ring")} if has_hollow else {})
        parts = self.description, self.x, self.y, under + self.layers, legend, self.square
        return figure(*parts, height=290, clickable=self.clickable, preview="fit")


def takes_points(fit: Fit) -> bool:
    """Whether the picture has an axis for every feature, so that a click can place a point."""
    return fit.problem.encoded.width <= 2 and len(fit.classes or ()) <= MOST_CLASSES


def drawn_rows(fit: Fit, most: int, with_validation: bool) -> Array:
    """Rows of the table, which leaves out the visitor's own points."""
    rows = spread_out(fit.rows - len(own_rows(fit)), most)
    return rows if with_validation else rows[~fit.problem.held_out[rows]]


def own_rows(fit: Fit) -> Array:
    return np.flatnonzero(fit.problem.encoded.rows == NOT_IN_TABLE)


def row_colours(fit: Fit, rows: Array) -> Array:
    y = fit.problem.encoded.y[rows]
    if fit.classes:
        return np.array(PALETTE * 10)[y]
    return LOW_TO_HIGH[np.rint(2 + 2 * from_middle(fit, y)).astype(int)]


def points(fit: Fit, rows: Array, x: Array, y: Array, colours: Any = BLUE) -> Layer:
    """Training rows are solid and validation rows hollow. Classes differ in shape as in colour."""
    held_out = fit.problem.held_out[rows]
    columns = {"x": x, "y": y, "note": np.where(held_out, "Validation", "Training")}
    if fit.classes:
        labels, colours = fit.problem.encoded.y[rows], row_colours(fit, rows)
        names = np.array([f", {label}" for label in fit.classes])[labels]
        columns |= {"shape": SHAPES[labels], "note": np.char.add(columns["note"], names)}
    columns |= {
        "fill": np.where(held_out, PAPER, colours),
        "stroke": np.where(held_out, colours, _darker(colours)),
    }
    size = float(np.interp(len(rows), [10, 100, 400, 1000], [170, 90, 60, 34]).round(-1))
    return Layer(
        "point",
        columns,
        {"size": size, "strokeWidth": 1.1, "shrinks": True, "tooltip": hover(digits=5)},
        3,
    )


def _darker(colours: Any) -> Array:
    """For outlines, which part a point from its neighbours and from shading of its own colour."""
    known, which = np.unique(colours, return_inverse=True)
    shades = [bytes(round(0.65 * part) for part in bytes.fromhex(c[1:])).hex() for c in known]
    return np.char.add("#", np.array(shades, str))[which]


def own_points(fit: Fit, heights: Array, colours: Any = BLUE) -> Layer:
    """The visitor's points stand out, and a click on one takes it away."""
    rows = own_rows(fit)
    columns = dict(
        points(fit, rows, fit.problem.encoded.x[rows, 0], heights[rows], colours).columns
    )
    picks = [OWN_POINT + ":".join(map(str, point)) for point in fit.experiment.points]
    columns |= {"stroke": INK, "pick": np.array(picks, str)}
    columns["note"] = "Your point (click to remove)"
    return Layer(
        "point",
        columns,
        {"size": 190, "shrinks": True, "strokeWidth": 2, "tooltip": hover(digits=5)},
    )


def departure(heights: Array, across: Axis, up: Axis) -> list[Layer]:
    """Says so at the frames where most of the fit, (frames, points), is above or below the plot."""
    gone = (~((heights >= up.low) & (heights <= up.high))).mean(-1, keepdims=True) > 0.7
    place = {"x": (across.low + across.high) / 2, "y": up.high - 0.06 * (up.high - up.low)}
    words = {"text": np.where(gone, "The fit has left the plot", "")}
    return [Layer("text", place | words, {"color": INK, "fontSize": 14})] * bool(gone.any())


def class_legend(fit: Fit) -> dict[str, str]:
    looks = map(Marked, PALETTE, SHAPES, strict=False)
    return dict(zip(map(str, fit.classes or ()), looks, strict=False))


def line_plot(film: Film, with_validation: bool) -> Plot:
    """One feature: the fitted line or curve."""
    fit, model, encoded = film.fit, film.fit.objective, film.fit.problem.encoded
    [across], up = feature_axes(fit), column_axis(fit, encoded.encoding.target, encoded.y, 0.2)
    straight = isinstance(model, LinearModel) and fit.problem.features.terms is None
    xs = np.linspace(across.low, across.high, 2 if straight else 100)

    def answers(theta: Array, x: Array = xs) -> Array:
        return fit.problem.answers(fit.outputs(theta, x[:, None]))

    rows = drawn_rows(fit, MOST_STILL, with_validation)
    layers = [points(fit, rows, encoded.x[rows, 0], encoded.y[rows])]
    legend = {"Data": Marked(BLUE), "Fit": ORANGE}
    heights = curve = film.each("curve", answers)
    if isinstance(model, LinearModel):
        some = np.append(rows[spread_out(len(rows), MOST_RESIDUALS)], own_rows(fit))
        x = encoded.x[some, 0]
        heights = film.each(("fitted", with_validation), lambda theta: answers(theta, x))
        residuals = {"x": x, "y": encoded.y[some], "y2": heights}
        layers.append(Layer("rule", residuals, {"color": GREY, "opacity": 0.45, "yields": True}, 3))
        legend["Residuals" if len(rows) <= MOST_RESIDUALS else "Some residuals"] = GREY
    layers.append(Layer("line", {"x": xs, "y": curve}, FITTED | {"yields": True}, 4))
    for name, theta, colour in _exact_answers(fit):
        style = {"color": colour, "strokeDash": (6, 5), "strokeWidth": 2}
        layers.append(Layer("line", {"x": xs, "y": answers(theta)}, style))
        legend[name] = Dashed(colour)
    layers += [own_points(fit, encoded.y), *departure(heights, across, up)]
    description = (
        f"The fitted {'line' if straight else 'curve'} of {up.title} against {across.title}"
    )
    return Plot(description, across, up, layers, legend, MOST_STILL)


def _exact_answers(fit: Fit) -> list[tuple[str, Array, str]]:
    """The best line and, to show how far the visitor's points pull it, the best without them."""
    model, added = fit.objective, len(own_rows(fit))
    if not isinstance(model, LinearModel):
        return []
    found = [("Exact", model.optimum, GREEN)]
    if added:
        without = replace(model, data=Batch(model.data.x[:-added], model.data.y[:-added]))
        found.append(("Without your points", without.optimum, INK))
    return [(name, theta, colour) for name, theta, colour in found if theta is not None]


def probability_plot(film: Film, with_validation: bool) -> Plot:
    """One feature and classes: the probability of the second class, or of each of many."""
    fit, encoded = film.fit, film.fit.problem.encoded
    [across] = feature_axes(fit)
    xs = np.linspace(across.low, across.high, 70)
    p = film.each("curve", lambda theta: probabilities(fit.outputs(theta, xs[:, None])))
    assert fit.classes
    two = len(fit.classes) == 2
    rows = drawn_rows(fit, MOST_STILL, with_validation)
    heights = encoded.y if two else -0.05 - 0.04 * encoded.y
    layers = [points(fit, rows, encoded.x[rows, 0], heights[rows])]
    layers += [
        Layer("line", {"x": xs, "y": p[:, i]}, FITTED | {"color": colour, "yields": True}, 3)
        for i, colour in enumerate([ORANGE] if two else PALETTE[: p.shape[1]])
    ]
    layers.append(own_points(fit, heights))
    up = Axis.around(f"Probability of {fit.classes[1]}" if two else "Probability", heights, 0, 1)
    description = f"The probability of each class against {across.title}"
    return Plot(description, across, up, layers, class_legend(fit), MOST_STILL)


def plane_plot(film: Film, with_validation: bool, frames: Array) -> Plot:
    """Two features: the model's answer everywhere, measured at these frames."""
    fit, encoded = film.fit, film.fit.problem.encoded
    across, up = feature_axes(fit)
    rows, target = drawn_rows(fit, MOST_STILL, with_validation), encoded.encoding.target
    layers = [
        points(fit, rows, encoded.x[rows, 0], encoded.x[rows, 1], row_colours(fit, rows)),
        own_points(fit, encoded.x[:, 1], row_colours(fit, own_rows(fit))),
    ]
    legend = class_legend(fit) or {f"Low {target}": Marked(BLUE), f"High {target}": Marked(ORANGE)}
    description = f"The model's answer for {target} over {across.title} and {up.title}"
    shading = answer_shading(film, frames)
    return Plot(description, across, up, layers, legend, MOST_STILL, shading, square=True)


def predicted_plot(film: Film, with_validation: bool) -> Plot:
    """Many features: predicted against actual. A perfect model lies on the diagonal."""
    fit, encoded = film.fit, film.fit.problem.encoded
    rows = drawn_rows(fit, MOST_MOVING, with_validation)
    x = encoded.take(rows)
    predicted = film.each(
        ("predicted", with_validation), lambda theta: fit.problem.answers(fit.outputs(theta, x))
    )
    across = Axis.around(f"Actual {encoded.encoding.target}", encoded.y)
    up = across._replace(title=f"Predicted {encoded.encoding.target}")
    layers = [
        Layer("line", {"x": across[1:3], "y": across[1:3]}, {"color": GREEN, "strokeDash": (6, 5)}),
        points(fit, rows, encoded.y[rows], predicted),
        *departure(predicted, across, up),
    ]
    legend = {"Rows": Marked(BLUE), "A perfect fit": Dashed(GREEN)}
    description = "Predicted against actual"
    return Plot(description, across, up, layers, legend, MOST_MOVING, clickable=False)


def confusion_plot(film: Film) -> Plot:
    """Many features and classes: how often each class is taken for each other. At most 20."""
    fit, objective = film.fit, film.fit.objective
    assert fit.classes
    judged = objective.watched_validation if objective.validation else objective.watched
    count, shown = len(fit.classes), min(len(fit.classes), 20)
    actual = judged.y[:, 0].astype(int) if count == 2 else judged.y.argmax(1)
    answers = film.each(
        "chosen", lambda theta: fit.problem.answers(objective.outputs(theta, judged.x))
    )
    tallies = [np.bincount(actual * count + row, minlength=count**2) for row in answers]
    counts: Array = np.reshape(tallies, (-1, count, count))
    shares = (counts / counts.sum(-1, keepdims=True).clip(1))[:, :shown, :shown]
    y, x = np.nonzero(shares.any(0))  # a cell that stays empty need not be drawn
    cells = {"x": x - 0.5, "x2": x + 0.5, "y": y - 0.5, "y2": y + 0.5}
    cells |= {"opacity": 0.85 * np.sqrt(shares[:, y, x]), "fill": np.where(x == y, BLUE, ORANGE)}
    counts = counts[:, y, x]
    numbers = {"x": x, "y": y, "text": np.where(counts, counts.astype(str), "")}
    layers = [
        Layer("rect", cells, digits=2),
        Layer("text", numbers, {"color": INK, "fontSize": 18, "lettersAcross": 2.2 * shown}),
    ]
    names = [str(label) for label in fit.classes[:shown]]
    part = f", first {shown} classes" if shown < count else ""
    across = Axis(f"Predicted{part}", -0.5, shown - 0.5, labels=names)
    up = across._replace(
        title=f"Actual, {'validation' if objective.validation else 'training'} rows"
    )
    return Plot("Confusion matrix", across, up, layers, {}, fit.rows, None, True, False)


def data_plot(film: Film, with_validation: bool, frames: Array) -> Plot:
    """`frames` are those at which to measure the shading, if there is any."""
    classes, features = film.fit.classes, film.fit.problem.encoded.width
    if classes and not takes_points(film.fit):
        return confusion_plot(film)
    if features > 2:
        return predicted_plot(film, with_validation)
    if features == 2:
        return plane_plot(film, with_validation, frames)
    return (probability_plot if classes else line_plot)(film, with_validation)
