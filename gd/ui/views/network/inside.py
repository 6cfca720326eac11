"""A look inside a network, over time and layer by layer."""

import numpy as np
import streamlit as st

from gd.arrays import Array, evenly
from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import BLUE, PALETTE, RED, Axis, Figure
from gd.charts.film import Film
from gd.charts.layers import distribution_figures
from gd.diagnosis import layer_health, sharpness
from gd.experiments import Fit, NetworkExperiment
from gd.training.run import Run
from gd.ui.server.turns import TURNS
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import side_by_side

MOMENTS = 48


def moments(film: Film) -> tuple[Array, Array]:
    """A few dozen of the frames: their steps and their parameters."""
    kept = evenly(len(film.steps) - film.returns_to_best, MOMENTS)
    return film.steps[kept], film.thetas[kept]


def by_layer(film: Film, values: Array, title: str, y: Axis | None = None) -> Figure:
    """One curve for each column of `values`, which has a row for each moment."""
    steps, depth = moments(film)[0], len(film.fit.objective.network.layers)
    names = [*(f"Layer {i}" for i in range(1, depth)), "Output"]
    curves = [
        Curve(*row) for row in zip(names, [steps] * depth, values.T, PALETTE * 2, strict=False)
    ]
    return curves_figure(curves, film.steps, title, log=y is None, y=y, height=220)


def health_figures(film: Film) -> list[Figure]:
    """Gradient size and, if there are hidden layers, the share of units that are stuck."""
    health = []
    for theta in moments(film)[1]:
        TURNS.give_way()
        health.append(layer_health(film.fit.objective, theta))
    figures = [by_layer(film, np.array([h.gradient for h in health]), "Gradient size")]
    if (stuck := np.array([h.inactive for h in health])).size:
        title = "Share dead or saturated"
        figures.append(by_layer(film, stuck, title, Axis(title, -0.04, 1.04)))
    return figures


def _update_figure(film: Film) -> Figure:
    """Each step's length over the weights'. The moves are not kept, so the run is replayed."""
    replay, bar, ratios = Run(film.fit.run.plan), st.empty(), []
    steps = moments(film)[0]
    for step in steps:
        while True:
            TURNS.give_way()
            replay.advance(until=step, seconds=0.05)
            if replay.now.step >= step or replay.done:
                break
            bar.progress(replay.now.step / steps[-1], "Replaying the run")
        assert replay.next_update is not None
        move, theta = replay.next_update.move.astype(float), replay.next_update.theta.astype(float)
        parts = [layer.weight_part for layer in film.fit.objective.network.layers]
        with np.errstate(all="ignore"):
            ratios.append(
                [np.linalg.norm(move[part]) / np.linalg.norm(theta[part]) for part in parts]
            )
    bar.empty()
    return by_layer(film, np.array(ratios), "Update ÷ weights")


def weights_figure(film: Film) -> Figure:
    layers = film.fit.objective.network.unpack(moments(film)[1])
    sizes = np.transpose([np.sqrt(np.square(w, dtype=float).mean((1, 2))) for w, _ in layers])
    return by_layer(
        film, sizes, "Size of the weights", Axis.around("Size of the weights", sizes, 0)
    )


def distributions(lab: Lab[Fit[NetworkExperiment]]) -> dict[str, Figure]:
    figures = lab.job.keep("distributions", lambda: distribution_figures(Film(lab.job)))
    return dict(zip(("Activations", "Gradients"), figures, strict=True))


def inside_view(lab: Lab[Fit[NetworkExperiment]]) -> None:
    film = Film(lab.job)
    gradient, *stuck = lab.job.keep("health", lambda: health_figures(film))
    side_by_side(list(distributions(lab).values()))
    side_by_side([lab.job.keep("weights", lambda: weights_figure(film)), gradient])
    side_by_side([lab.job.keep("updates", lambda: _update_figure(film)), *stuck])
    st.caption(
        "Sizes are root mean squares. "
        "A layer whose gradient is far below the others' barely learns. A dead unit is off for "
        "every row, and a saturated one sits on the flat of its curve: neither passes a gradient."
    )


def sharpness_view(lab: Lab[Fit[NetworkExperiment]]) -> None:
    def build() -> Figure:
        film, plan = Film(lab.job), lab.result.run.plan
        steps, thetas = moments(film)
        sharpest = []
        for theta in thetas:
            TURNS.give_way()
            sharpest.append(sharpness(lab.result.objective, theta))
        rates = [plan.rate_at(step) for step in steps]
        curves = [
            Curve("Largest eigenvalue", steps, np.array(sharpest), BLUE),
            Curve("2 ÷ rate", steps, 2 / np.maximum(rates, 1e-30), RED),
        ]
        return curves_figure(curves, film.steps, "Curvature", log=True)

    show.chart(lab.job.keep("sharpness", build))
    st.caption(
        "Plain gradient descent is stable only while the sharpest curvature, estimated here, stays "
        "below 2 ÷ rate. Momentum raises that line; adaptive optimizers rescale it."
    )
