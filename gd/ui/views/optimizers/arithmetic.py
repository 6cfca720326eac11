"""One step of one optimizer, in its own numbers and as arrows on the surface."""

import numpy as np
import pandas as pd
import streamlit as st

from gd.arrays import Array
from gd.charts.contours import arrow_layers
from gd.charts.figure import Layer
from gd.experiments import Race
from gd.optimizers import OPTIMIZERS, StepSearch
from gd.training.loop import Update
from gd.ui.widgets import equations, show

ARROWS = {"Downhill, −g": "#d55e00", "Memory": "#7766cc", "Step Δθ": "currentColor"}
ARROW_SHARE = 0.2  # of the picture's width


def pick_step(race: Race, paused_at: int) -> tuple[str, int, Update]:
    """Let the visitor pick whose step to see. A long run skips steps, so any can be typed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        keys = list(race.runs)
        key = st.selectbox(
            "The arithmetic of",
            keys,
            0,
            lambda key: OPTIMIZERS[key].label,
            width=230,
            help="Whose step to show.",
        )
        last = race.runs[key].steps
        step = st.number_input(
            "From step", 0, last, min(paused_at, last), width=140, help="It follows the play bar."
        )
    return key, step, race.runs[key].update_at(step)


def _vectors(update: Update) -> dict[str, Array]:
    memory = update.after.get("velocity", update.after.get("m"))
    vectors = [-update.gradient, None if memory is None else -memory, update.move]
    return {
        name: vector[:2] for name, vector in zip(ARROWS, vectors, strict=True) if vector is not None
    }


def arrows(race: Race, update: Update) -> tuple[list[Layer], str]:
    """The arrows, and a key that says how each is scaled to be seen."""
    window = race.terrain.surface.window
    size = np.array([window.right - window.left, window.top - window.bottom])
    vectors = {name: v for name, v in _vectors(update).items() if np.isfinite(v).all() and v.any()}
    lengths = {name: float(np.abs(vector / size).max()) for name, vector in vectors.items()}
    # The gradient and the memory are in the same units, so they share a scale.
    shared = max((length for name, length in lengths.items() if name != "Step Δθ"), default=1.0)
    scales = dict.fromkeys(vectors, float(f"{ARROW_SHARE / shared:.1g}"))
    if "Step Δθ" in scales:
        scales["Step Δθ"] = max(float(f"{ARROW_SHARE / 2 / lengths['Step Δθ']:.1g}"), 1)
    drawn = np.reshape([scales[name] * vector for name, vector in vectors.items()], (-1, 2))
    starts = np.broadcast_to(update.theta[:2], drawn.shape)
    layers = arrow_layers(starts, drawn, [ARROWS[name] for name in vectors], window, 90)
    memory = "−v" if "velocity" in update.after else "−m"
    words = {
        "Downhill, −g": "red is −g",
        "Memory": f"purple is {memory}",
        "Step Δθ": "the plain arrow is the step Δθ",
    }
    key = "; ".join(f"{words[name]}, drawn {scale:g}× its size" for name, scale in scales.items())
    return layers, f"On the surface, {key}." if key else "Nothing moves here."


def arithmetic(race: Race, key: str, update: Update) -> None:
    optimizer, axes = race.runs[key].plan.optimizer, race.terrain.surface.axes
    for coordinate, tab in enumerate(st.tabs([f"θ = {axis}" for axis in axes])):
        tab.latex(equations.in_numbers(optimizer, update, coordinate))
    if isinstance(optimizer, StepSearch):
        trials = race.terrain.sign * update.after["trials"]
        outcomes = [
            (f"{value:.6g}" if np.isfinite(value) else "undefined")
            + (" ✓ the winner" if size == update.after["size"][0] else "")
            for size, value in zip(optimizer.sizes, trials, strict=True)
        ]
        show.table(
            pd.DataFrame(
                {"Step size": [f"{size:g}" for size in optimizer.sizes], "Value there": outcomes}
            )
        )
    if race.terrain.sign < 0:
        st.caption("To maximize, g is the gradient of the negative.")
