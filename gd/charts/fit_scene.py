"""A fit, as the charts and readouts that a page or a lesson plays."""

from typing import Any

import numpy as np

from gd.charts import contours, data
from gd.charts.curves import Curve
from gd.charts.diagram import network_figure, units_drawn
from gd.charts.figure import Figure
from gd.charts.film import Film, Footage, Scene, SceneOptions
from gd.charts.ground import Ground
from gd.experiments import Fit
from gd.models.linear import LinearModel
from gd.models.supervised import WATCHED_ROWS
from gd.objectives.surfaces import Window
from gd.optimizers import OPTIMIZERS

VALIDATION_COLOUR = "#c2519b"


def fit_scene(footage: Footage[Fit[Any]], options: SceneOptions) -> Scene:
    film, with_validation = Film(footage, options.span), options.with_validation
    fit, objective, run = film.fit, film.fit.objective, film.fit.run
    is_linear, columns = isinstance(objective, LinearModel), fit.problem.encoded.x.shape[1]
    judged = objective.watched_validation if objective.validation else objective.watched
    rows = "validation" if objective.validation else "training"

    with footage.lock:
        colour = options.colour or OPTIMIZERS[fit.experiment.optimizer].colour
        curves = [Curve("Training", run.loss_steps, run.losses, colour).thinned()]
    per_epoch = run.plan.steps_per_epoch
    parts = [[f"Step {step:,}" for step in film.steps.tolist()]]
    if per_epoch > 1:
        parts.append([f"epoch {step // per_epoch:,}" for step in film.steps.tolist()])
    parts.append(
        [f"loss {loss:,.{7 if is_linear or loss > 1e3 else 4}g}" for loss in film.losses.tolist()]
    )
    if film.returns_to_best:
        parts[0][-1] = f"Kept the best, from step {film.steps[-1]:,}"
    if objective.validation:
        losses = film.each("validation", fit.validation_loss)
        in_order = slice(len(losses) - film.returns_to_best)
        curves.append(
            Curve("Validation", film.steps[in_order], losses[in_order], VALIDATION_COLOUR)
        )
    if fit.classes:
        actual = judged.y[:, 0].astype(int) if len(fit.classes) == 2 else judged.y.argmax(1)
        answers = film.each(
            "answers", lambda theta: fit.problem.answers(objective.outputs(theta, judged.x))
        )
        parts.append(
            [f"{rows} accuracy {share:.1%}" for share in (answers == actual).mean(1).tolist()]
        )
    elif is_linear and objective.network.size == 2:
        parts.append(
            [
                f"intercept {a:,.6g} · slope {b:,.6g}"
                for a, b in fit.in_own_units(film.thetas)[:, 0].tolist()
            ]
        )

    has_points = not (fit.classes and (columns > 2 or len(fit.classes) > 8))
    if not has_points:
        picture, most = data.confusion_figure(fit.classes or (), actual, answers, rows), fit.rows
    elif columns == 1:
        picture, most = (data.probability_figure if fit.classes else data.line_figure)(
            film, with_validation
        )
    elif columns == 2 and (fit.classes or not is_linear):
        picture, most = data.boundary_figure(film, with_validation)
    else:
        picture, most = data.predicted_figure(film, with_validation)
    figures = [picture]
    if options.with_model and not is_linear:
        figures.append(network_figure(film))
    elif options.with_model and objective.network.size == 2:
        figures.append(_parameter_figure(film, colour))

    title = objective.criterion.label + (" + penalty" if objective.l1 or objective.l2 else "")
    readouts = [" · ".join(row) for row in zip(*parts, strict=True)]
    note = _what_is_left_out(fit, most)
    return Scene(film.steps, readouts, figures, curves, title, note, has_points)


def _what_is_left_out(fit: Fit, most_drawn: int) -> str:
    notes, objective = [], fit.objective
    if fit.rows > most_drawn:
        notes.append(
            f"All {objective.rows:,} training rows are trained on; {most_drawn:,} rows are drawn."
        )
    if max(objective.rows, fit.rows - objective.rows) > WATCHED_ROWS:
        sampled_loss = objective.validation or not (fit.run.plan.exact or objective.quadratic)
        sampled = ["loss"] * bool(sampled_loss) + ["accuracy"] * bool(fit.classes)
        if sampled:
            notes.append(
                f"The {' and '.join(sampled)} shown may be on a sample of {WATCHED_ROWS:,} rows."
            )
    sizes = objective.network.sizes
    if not isinstance(objective, LinearModel) and tuple(drawn := units_drawn(sizes)) != sizes:
        notes.append(f"The diagram shows the first {max(drawn)} units of each layer.")
    return " ".join(notes)


def _parameter_figure(film: Film, colour: str) -> Figure:
    """The path over the loss of a two-parameter model, in the units that it is trained in."""
    fit, model, start = film.fit, film.fit.objective, film.thetas[0]
    assert isinstance(model, LinearModel)
    with film.footage.lock:
        steps, path = fit.run.path_steps, fit.run.path
        end = fit.run.theta if model.optimum is None else model.optimum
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
    window = Window(*np.column_stack([centre - half, centre + half]).ravel())
    with np.errstate(all="ignore"):
        heights = fit.run.plan.loss_scale * model.watched_loss(
            window.grid(81 if model.quadratic else 41)
        )
    titles = [
        name + (", standardised" if fit.experiment.scaling else "")
        for name in ("Intercept", "Slope")
    ]
    minima = np.reshape([] if model.optimum is None else model.optimum, (-1, 2))
    ground = Ground(heights, window)
    return contours.paths_figure(
        ground, titles, [contours.Path("Now", steps, path, colour)], film.steps, minima
    )
