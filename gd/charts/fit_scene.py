"""A fit, as the charts and readouts that a page or a lesson plays."""

from functools import partial
from typing import Any

from gd.charts.answers import frames_to_measure
from gd.charts.colours import VALIDATION
from gd.charts.curves import Curve
from gd.charts.data import data_plot, predicted_plot
from gd.charts.diagram import network_diagram
from gd.charts.film import Film, Footage, Scene, SceneOptions
from gd.charts.parameters import has_two_parameters, parameter_figure, parameter_readouts
from gd.experiments import Fit
from gd.models.linear import LinearModel
from gd.models.supervised import WATCHED_ROWS
from gd.optimizers import OPTIMIZERS


def fit_scene(footage: Footage[Fit[Any]], options: SceneOptions) -> Scene:
    """The first figure is the data's. A linear model may have a second, and a network a diagram."""
    film = Film(footage, options.span)
    fit, objective = film.fit, film.fit.objective
    colour = options.colour or OPTIMIZERS[fit.experiment.optimizer].colour
    frames = frames_to_measure(film)
    plot = data_plot(film, options.with_validation, frames)
    figures, diagram = [plot.figure()], None
    if options.with_model and not isinstance(objective, LinearModel):
        diagram = network_diagram(film, frames)
    elif options.with_model and has_two_parameters(fit):
        figures.append(parameter_figure(film, colour))
    elif options.with_model and plot.shading and not fit.classes:
        figures.append(predicted_plot(film, options.with_validation).figure())

    title = objective.criterion.label + (" + penalty" if objective.l1 or objective.l2 else "")
    note = _what_is_left_out(fit, plot.most_rows)
    curves = _curves(film, colour)
    return Scene(film.steps, _readouts(film), figures, curves, title, note, diagram)


def _curves(film: Film, colour: str) -> list[Curve]:
    fit, run = film.fit, film.fit.run
    with film.footage.lock:
        training = Curve("Training", run.loss_steps, run.losses, colour, clipped=run.clipped_steps)
    if not fit.objective.validation:
        return [training.thinned()]
    losses = film.each("validation", fit.validation_loss)
    in_order = slice(len(losses) - film.returns_to_best)
    validation = Curve(
        "Validation", film.steps[in_order], losses[in_order], VALIDATION, dashed=True
    )
    return [training.thinned(), validation]


def _readouts(film: Film) -> list[str]:
    fit, objective, steps = film.fit, film.fit.objective, film.steps.tolist()
    per_epoch, is_linear = fit.run.plan.steps_per_epoch, isinstance(objective, LinearModel)
    parts = [[f"Step {step:,}" for step in steps]]
    if film.returns_to_best:
        parts[0][-1] = f"Kept the best, from step {steps[-1]:,}"
    if per_epoch > 1:
        parts.append([f"epoch {step // per_epoch:,}" for step in steps])
    parts.append(
        [f"loss {loss:,.{7 if is_linear or loss > 1e3 else 4}g}" for loss in film.losses.tolist()]
    )
    if fit.classes:
        rows = "validation" if objective.validation else "training"
        judged = objective.watched_validation if objective.validation else objective.watched
        shares = film.each("accuracy", partial(objective.accuracy, batch=judged))
        parts.append([f"{rows} accuracy {share:.1%}" for share in shares.tolist()])
    if has_two_parameters(fit):
        parts.append(parameter_readouts(fit, film.thetas))
    return [" · ".join(row) for row in zip(*parts, strict=True)]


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
    return " ".join(notes)
