"""Pictures that only lessons have."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gd.arrays import Array, evenly
from gd.charts.colours import BLUE, GREY, ORANGE
from gd.charts.figure import Axis, Figure, Layer, figure
from gd.charts.film import Diagram
from gd.experiments import Fit
from gd.lessons.measures import singular_values
from gd.lessons.series import a_classifier
from gd.ui.server.jobs import Job
from gd.ui.views.backprop.scene import PassesScene, checks_table
from gd.ui.widgets.network_canvas import network_canvas
from gd.ui.widgets.singular_values import COLOURS
from gd.ui.widgets.theatre import Canvas

MOMENTS = 24  # at which a step is replayed
THRESHOLDS = np.arange(50, 0, -1) / 100


def content_of(scene: PassesScene) -> Any:
    return scene.picture().content


def checks(job: Job[Any]) -> pd.DataFrame:
    """Of a network, only the gradients that pass between modules, so that they fit on a screen."""
    table = checks_table(job).drop(columns="Value")
    return table[~table["Entry"].str.match("[Wb]")] if "Module" in table else table


def diagram_canvas(diagram: Diagram) -> Canvas:
    return Canvas(partial(network_canvas, diagram, "diagram"), diagram.description, diagram.legend)


def singular_values_figure(fit: Fit[Any], frames: Array) -> Figure:
    """Those of the largest layer's step, before and after Muon, as training goes on."""
    steps = np.minimum(frames[evenly(len(frames), MOMENTS)], max(fit.run.steps - 1, 0))
    found = [singular_values(fit, int(step)) for step in steps]
    shown = (np.searchsorted(steps, frames, "right") - 1).clip(0)
    layer, before, _ = found[0]
    ranks, layers = np.arange(1, len(before) + 1), []
    for i, colour in enumerate(COLOURS.values(), 1):
        sizes = np.array([moment[i] for moment in found])[shown]
        if i > 1:  # the first frame is seen before the prediction
            sizes[0] = np.nan
        points = {"x": np.broadcast_to(ranks, sizes.shape), "y": sizes}
        layers.append(Layer("point", points, {"fill": colour, "size": 90}))
    x = Axis(f"Directions of {layer}'s step, strongest first", 0, len(ranks) + 1)
    y = Axis("Singular value", 0, 1.3)
    return figure(f"Singular values of {layer}'s step", x, y, layers, COLOURS)


def threshold_sweep(fit: Fit[Any]) -> tuple[Figure, list[str]]:
    """Accuracy and recall, as the threshold comes down from a half; and each frame's readout."""
    if len(a_classifier(fit).classes or ()) != 2:
        raise ValueError("A threshold needs two classes.")
    found = [fit.assessment.figures(threshold) for threshold in THRESHOLDS]
    accuracy = np.array([figures["accuracy"] for figures in found])
    recall = np.array([list(figures["recall"].values())[-1] for figures in found])
    level = {"x": [0, 0.5], "y": found[0]["baseline_accuracy"]}
    layers = [Layer("line", level, {"color": GREY, "strokeDash": (6, 5)})]
    for values, colour in (accuracy, BLUE), (recall, ORANGE):
        line = {"x": THRESHOLDS, "y": values, "from_frame": np.arange(len(values))}
        head = {"x": THRESHOLDS[:, None], "y": values[:, None]}
        layers += [
            Layer("line", line, {"color": colour, "strokeWidth": 2.5}),
            Layer("point", head, {"fill": colour, "size": 90}),
        ]
    legend = {"Accuracy": BLUE, "Recall": ORANGE, "Always the commoner class": GREY}
    x, y = Axis("Threshold", 0, 0.52), Axis("Share", -0.03, 1.03)
    readouts = [
        f"Threshold {threshold:.2f} · accuracy {right:.1%} · recall {caught:.1%}"
        for threshold, right, caught in zip(THRESHOLDS, accuracy, recall, strict=True)
    ]
    return figure("Accuracy and recall against the threshold", x, y, layers, legend), readouts
