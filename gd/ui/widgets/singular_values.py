"""What Muon does to one step: each layer's singular values, before and after."""

import numpy as np
import streamlit as st

from gd.charts.figure import GREY, Axis, Figure, Layer, figure
from gd.charts.layer import NOTE
from gd.optimizers import OPTIMIZERS, Muon
from gd.optimizers.muon import SingularValues
from gd.training.run import Run
from gd.ui.widgets.stage import side_by_side

COLOURS = {"Before": GREY, "After": OPTIMIZERS["muon"].colour}
ACROSS = 3


def uses_muon(run: Run) -> bool:
    return any(isinstance(each, Muon) for each in (run.plan.optimizer, *run.plan.changes.values()))


def singular_values_figure(layer: str, values: SingularValues) -> Figure:
    count, layers = len(values.before), []
    for (name, colour), sizes in zip(COLOURS.items(), values, strict=True):
        notes = [f"{name}: {size:.3g}" for size in sizes]
        points = {"x": np.arange(count), "y": sizes, "note": notes}
        dots = {"color": colour, "filled": True, "opacity": 1, "size": 40, "tooltip": NOTE}
        layers += [Layer("line", points, {"color": colour}), Layer("point", points, dots)]
    ranks = [str(i + 1) * (i % (1 + count // 10) == 0) for i in range(count)]
    x = Axis(f"Directions of {layer}, strongest first", -0.5, count - 0.5, labels=ranks)
    y = Axis("Singular value", 0, 1.3)
    return figure(f"Singular values of {layer}'s step", x, y, layers, COLOURS, height=200)


def singular_values_view(run: Run, step: int | None) -> None:
    """At the step where playback is paused or, with None, at the last."""
    step = min(run.steps if step is None else step, max(run.steps - 1, 0))
    muon = run.plan.optimizer_at(step)
    if not isinstance(muon, Muon):
        st.caption("Pause at a step that Muon takes.")
        return
    found = muon.singular_values(run.update_at(step).after, run.plan.objective)
    figures = [
        singular_values_figure(*layer) for layer in found.items() if len(layer[1].before) > 1
    ]
    for first in range(0, len(figures), ACROSS):
        side_by_side(figures[first : first + ACROSS])
    st.caption(
        f"The move from step {step:,}; pause to see another. A layer's momentum, scaled here to a "
        "total size of 1, lies mostly in a few directions. Muon keeps the directions, and pushes "
        "the strength of each towards 1. Its five quick rounds leave the very faintest behind."
    )
