"""One step of one optimizer, in its own numbers."""

import numpy as np
import pandas as pd
import streamlit as st

from gd.experiments import Race
from gd.optimizers import StepSearch, entry_for
from gd.training.loop import Update
from gd.ui.widgets import equations, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.lab import Lab


def typed_step(lab: Lab[Race]) -> int | None:
    """The step that was typed for this run, if any. The play bar goes there."""
    run, _, step = lab.view("step").partition(" ")
    return int(step) if run == lab.job.name else None


def paused_update(lab: Lab[Race], step: int) -> tuple[str, Update]:
    """Whose step is shown, and that step."""
    runs = lab.result.runs
    key = lab.view("whose") if lab.view("whose") in runs else next(iter(runs))
    return key, runs[key].update_at(min(step, runs[key].steps))


def arithmetic(lab: Lab[Race], step: int) -> None:
    race, (key, update) = lab.result, paused_update(lab, step)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        widget(
            st.selectbox,
            "The arithmetic of",
            "whose",
            key,
            lambda key: lab.show(whose=key),
            options=list(race.runs),
            format_func=lambda key: entry_for(key).label,
            help="Whose step to show.",
        )
        widget(
            st.number_input,
            "From step",
            "from_step",
            step,
            lambda step: lab.show(step=f"{lab.job.name} {step}"),
            min_value=0,
            max_value=max(run.steps for run in race.runs.values()),
            width=130,
            help="It follows the play bar. A long run skips steps there, so any can be typed here.",
        )
    if step > race.runs[key].steps:
        st.caption(f"It stopped at step {race.runs[key].steps:,}. This would have been its next.")
    optimizer, axes = race.runs[key].plan.optimizer, race.terrain.surface.axes
    for coordinate, tab in enumerate(st.tabs([f"θ = {axis}" for axis in axes])):
        tab.latex(equations.in_numbers(optimizer, update, coordinate))
    if isinstance(optimizer, StepSearch):
        _trials(optimizer, update, race.terrain.sign)
    if race.terrain.sign < 0:
        st.caption("To maximize, g is the gradient of the negative.")


def _trials(optimizer: StepSearch, update: Update, sign: float) -> None:
    outcomes = [
        (f"{value:.6g}" if np.isfinite(value) else "undefined")
        + (" ✓ the winner" if size == update.after["size"][0] else "")
        for size, value in zip(optimizer.sizes, sign * update.after["trials"], strict=True)
    ]
    sizes = [f"{size:g}" for size in optimizer.sizes]
    show.table(pd.DataFrame({"Step size": sizes, "Value there": outcomes}))
