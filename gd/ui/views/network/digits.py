"""The handwritten digits: what the first layer looks for, and the digits that it gets wrong."""

import numpy as np
import streamlit as st

from gd.arrays import Array
from gd.charts.figure import BLUE, INK, ORANGE, Axis, Figure, Layer, figure
from gd.charts.film import Film
from gd.experiments import Fit, NetworkExperiment
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab

ACROSS, MOST = 6, 30


def _gallery(values: Array, names: tuple[str, ...], captions: list[str], positive: str) -> Figure:
    """Rows of pixel values as 8×8 pictures. A pixel's place is in its name, pixel_row_column."""
    down, right = np.array([name.split("_")[1:] for name in names], int).T
    top, left = np.divmod(np.arange(len(values)), ACROSS)
    top, left = 60 - 12 * top, 10 * left + 1
    x, y = (left[:, None] + right).ravel(), (top[:, None] - down).ravel()
    strength = np.abs(values) / np.abs(values).max(axis=1, keepdims=True, initial=1e-30)
    pixels = {"x": x, "x2": x + 1, "y": y - 1, "y2": y, "opacity": strength.ravel()}
    pixels["fill"] = np.where(values.ravel() > 0, positive, BLUE)
    labels = {"x": left + 4, "y": top - 9.5, "text": np.array(captions, str)}
    layers = [Layer("rect", pixels), Layer("text", labels, {"color": INK, "fontSize": 12})]
    return figure(
        "Pictures of 8 by 8 pixels", Axis(None, 0, 60), Axis(None, 0, 60), layers, square=True
    )


def digits_view(lab: Lab[Fit[NetworkExperiment]], frame: int | None) -> None:
    film, fit = Film(lab.job), lab.result
    assert fit.classes
    step, theta = (
        film.steps[-1 if frame is None else frame],
        film.thetas[-1 if frame is None else frame],
    )
    encoded, held_out = fit.problem.encoded, fit.problem.held_out
    names = encoded.encoding.names
    weights = fit.objective.network.unpack(theta)[0][0][:MOST]
    rows = np.flatnonzero(held_out if held_out.any() else ~held_out)
    answers = fit.problem.answers(fit.outputs(theta, encoded.x[rows]))
    wrong = np.flatnonzero(answers != encoded.y[rows])
    shown = wrong[:MOST]
    captions = [f"{fit.classes[encoded.y[rows[i]]]} as {fit.classes[answers[i]]}" for i in shown]

    left, right = st.columns(2)
    with left:
        st.caption(
            f"Weights into the first {len(weights)} units at step {step:,}. "
            "Orange excites; blue inhibits."
        )
        show.chart(_gallery(weights, names, [f"Unit {i + 1}" for i in range(len(weights))], ORANGE))
    with right:
        kind = "validation" if held_out.any() else "training"
        st.caption(
            f"It misreads {len(wrong)} of {len(rows):,} {kind} digits; {len(shown)} are shown."
        )
        if len(shown):
            show.chart(_gallery(encoded.x[rows[shown]], names, captions, INK))
    st.caption("Pause the play bar to see these at another moment.")
