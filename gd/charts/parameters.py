"""A line's two parameters, and their path over the loss, in the data's own units."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.answers import feature_axes
from gd.charts.data import FITTED
from gd.charts.figure import Figure, Layer
from gd.charts.film import Film
from gd.charts.ground import Ground
from gd.charts.preview import Lanes, path_and_loss, within_reach
from gd.experiments import Fit
from gd.models.linear import LinearModel
from gd.models.losses import probabilities
from gd.objectives.surfaces import Window


def has_two_parameters(fit: Fit) -> bool:
    return isinstance(fit.objective, LinearModel) and fit.objective.network.size == 2


def pivot(fit: Fit) -> float:
    """Where training takes the line's height: at the feature's mean if standardised, else at 0."""
    to_own_units = fit.problem.features.to_own_units()
    return float(-to_own_units[0, 1] / to_own_units[1, 1]) + 0.0


def shown_parameters(fit: Fit, thetas: Array) -> Array:
    """The line's height at the pivot, and its slope, (..., 2).

    Each is a trained parameter in other units, so the map keeps the shape that descent meets.
    """
    with np.errstate(all="ignore"):
        height = fit.problem.target.undo(thetas[..., :1])
    return np.concatenate([height, fit.in_own_units(thetas)[..., 0, 1:]], -1)


def line_at(fit: Fit, height: float, slope: float) -> tuple[float, float]:
    """The intercept and slope of the line at a place on the map."""
    return height - slope * pivot(fit), slope


def parameter_readouts(fit: Fit, thetas: Array) -> list[str]:
    """The numbers on the map's axes and, where it is not one of them, the intercept."""
    intercepts = fit.in_own_units(thetas)[:, 0, 0].tolist()
    words = "slope {2:,.5g} · height {1:,.5g} · intercept {0:,.6g}"
    words = words if pivot(fit) else "intercept {0:,.6g} · slope {2:,.6g}"
    shown = shown_parameters(fit, thetas).tolist()
    return [words.format(a, *both) for a, both in zip(intercepts, shown, strict=True)]


def path_of(fit: Fit, name: str, colour: str) -> contours.Path:
    return contours.Path(name, fit.run.path_steps, shown_parameters(fit, fit.run.path), colour)


def parameter_figure(film: Film, colour: str) -> Figure:
    with film.footage.lock:
        path = path_of(film.fit, "Now", colour)
    return parameter_map(film.fit, [path], film.steps)


def parameter_map(fit: Fit, paths: list[contours.Path], frames: Array) -> Figure:
    """Paths over this fit's loss: its own, and any others on the same data."""
    model = fit.objective
    assert isinstance(model, LinearModel)
    end = fit.run.theta if model.optimum is None else model.optimum
    corners = _corners(model, fit.run.plan.start, end)
    with np.errstate(all="ignore"):
        grid = Window(*corners.T.ravel()).grid(81 if model.quadratic else 41)
        heights = fit.run.plan.loss_scale * model.watched_loss(grid)
    ground = Ground(heights, Window(*shown_parameters(fit, corners).T.ravel()))
    first = f"Height at {pivot(fit):,.4g} (the mean)" if pivot(fit) else "Intercept"
    minima = shown_parameters(
        fit, np.reshape([] if model.optimum is None else model.optimum, (-1, 2))
    )
    return contours.paths_figure(ground, (first, "Slope"), paths, frames, minima)


def fit_sketch(fit: Fit, colour: str, lanes: Lanes) -> dict[str, list[Layer]]:
    """The path, the loss and the fit that each run ends with, for a dragged control."""
    [across] = feature_axes(fit)
    xs = np.linspace(across.low, across.high, 70 if fit.classes else 2)
    outputs = fit.outputs(lanes.thetas[:, -1], xs[:, None])
    heights = probabilities(outputs)[:, 0] if fit.classes else fit.problem.answers(outputs)
    shown = lanes._replace(thetas=shown_parameters(fit, lanes.thetas))
    line = Layer("line", {"x": xs, "y": within_reach(heights)}, FITTED)
    return path_and_loss(shown, colour) | {"fit": [line]}


def _corners(model: LinearModel, start: Array, end: Array) -> Array:
    """The lower left and upper right of a rectangle that holds the way down."""
    fall = abs(model.loss(start) - model.loss(end))
    bends = model.hessian(np.zeros(2))
    assert bends is not None
    reach = np.sqrt(2 * fall / np.diag(bends).clip(1e-100))
    half = 0.85 * np.maximum(np.abs(end - start), reach)
    half = np.where(
        np.isfinite(half) & (half > 1e-9 * np.abs(start)) & (half < 1e100), half, 1 + np.abs(start)
    )
    if half.max() < 50 * half.min():  # equal units on both axes show a ravine for what it is
        half[:] = half.max()
    centre = np.where(np.abs(end - start) < 2 * half, (start + 2 * end) / 3, start)
    return np.array([centre - half, centre + half])
