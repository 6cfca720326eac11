"""A network's own landscape: its loss on a plane, and on the line to another seed's solution."""

import streamlit as st

from gd.charts.figure import Figure
from gd.charts.film import Film, Scene
from gd.charts.landscape import between_figure, plane_figure
from gd.experiments import Fit, NetworkExperiment, landscape, studies
from gd.ui.server.turns import TURNS
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import work


def landscape_figure(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> Figure:
    def build() -> Figure:
        film = Film(lab.job)
        plane = landscape.best_plane(film.thetas)
        losses = landscape.plane_losses(lab.result, plane, TURNS.give_way)
        return plane_figure(film, plane, losses, scene.curves[0].colour)

    return lab.job.keep("landscape", build)


def about_the_landscape(fit: Fit[NetworkExperiment]) -> str:
    return (
        f"The loss has {fit.objective.network.size:,} dimensions. This is the slice through the "
        "run's end that lies closest to its path. Elsewhere the path is a shadow on the slice, so "
        "the ground under it is not the loss that the run had." + _sampled(fit)
    )


def _sampled(fit: Fit[NetworkExperiment]) -> str:
    return f" The loss is of {landscape.ROWS} training rows." * (
        fit.objective.rows > landscape.ROWS
    )


def between_view(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    job, fit = lab.job, lab.result
    fits = job.keep("seeds", lambda: studies.other_seeds(fit, job.source))
    other = next(other for other in fits if other.experiment.seed != fit.experiment.seed)
    work(job, [other.run], "Training from another seed")

    def build() -> Figure:
        places, losses = landscape.line_losses(fit, other.run.theta, TURNS.give_way)
        names = f"Seed {fit.experiment.seed}", f"Seed {other.experiment.seed}"
        return between_figure(places, losses, names, scene.loss_title)

    show.chart(job.keep("between", build))
    st.caption(
        "Each place on this line is a network whose weights mix the two solutions. A convex loss "
        "could not rise between them. A network's usually does: its units learn their jobs in "
        "another order, and a mixture does neither's." + _sampled(fit)
    )
