"""The Neural network page's own controls, and going on from a paused frame."""

from contextlib import suppress

import streamlit as st

from gd.experiments import Fit, NetworkExperiment
from gd.experiments.base import RATE
from gd.experiments.limits import MAX_WORK, UNIT_COST
from gd.models.losses import LOSSES
from gd.optimizers import OPTIMIZERS, suitable
from gd.tables.scaling import INPUTS
from gd.ui.widgets import show
from gd.ui.widgets.controls import control, fold, offered
from gd.ui.widgets.lab import Lab


def network_settings(lab: Lab[Fit[NetworkExperiment]]) -> None:
    with fold("Network"):
        control(lab, "hidden", placeholder="None", help="The units in each layer, such as 8, 8.")
        control(lab, "activation")
        control(lab, "initialisation")
        if (columns := lab.result.problem.encoded.width) <= 2:
            control(
                lab, "inputs", [key for key, term in INPUTS.items() if max(term.columns) < columns]
            )
        control(lab, "normalisation")
        control(lab, "residual")
    with fold("Training"):
        control(lab, "loss", LOSSES[lab.experiment.task].keys())
        searches = lab.result.run.plan.optimizer.searches
        for key in ("epochs", "batch_size", "l1", "l2", "dropout", "early_stopping"):
            if not (searches and key in ("batch_size", "dropout")):
                control(lab, key)
        if offered(lab, "epochs"):
            size = f"(weights + {UNIT_COST} × units)"
            st.caption(f"Work limit: steps × {size} × (batch size + 32) ≤ {MAX_WORK:.0e}.")


def change_labels(lab: Lab[Fit[NetworkExperiment]]) -> dict[int, str]:
    return {step: f"{OPTIMIZERS[key].label} {rate:g}" for step, key, rate in lab.experiment.changes}


def go_on(lab: Lab[Fit[NetworkExperiment]], paused_at: int | None) -> None:
    """While paused, offer to continue from that step with another optimizer or rate."""
    experiment, run = lab.experiment, lab.result.run
    if experiment.changes:
        help = "Train with the first optimizer and rate throughout."
        st.button("Undo the changes", on_click=lambda: lab.choose(changes=None), help=help)
    if paused_at is not None and paused_at < run.plan.steps:
        earlier = [change for change in experiment.changes if change[0] < paused_at]
        _, current, rate = earlier[-1] if earlier else (0, experiment.optimizer, experiment.lr)
        keys = [
            key
            for key in suitable(run.plan.objective, run.plan.start.size)
            if key == current or run.plan.exact or not OPTIMIZERS[key].optimizer.searches
        ]
        key = st.selectbox(
            "Go on with",
            keys,
            keys.index(current),
            lambda key: OPTIMIZERS[key].label,
            width=220,
            help="The optimizer from here on.",
        )
        rate = rate if key == current else experiment.suited_rate(key)
        typed = f"go_on_{key}_{rate}"
        st.text_input("At rate", f"{rate:g}", key=typed, width=130, help="The rate from here on.")

        def branch() -> None:
            # The rate is read at the click, which may be the very thing that enters it.
            with suppress(ValueError):  # the page says what is wrong with it
                change = (paused_at, key, RATE.parse(st.session_state[typed]))
                lab.amend(paused_at, changes=(*earlier, change))

        st.button(
            f"Continue from step {paused_at:,}",
            type="primary",
            on_click=branch,
            help="Keep this frame's weights, and train on with these settings.",
        )
        try:
            RATE.parse(st.session_state[typed])
        except ValueError:
            show.problem(f"The rate must be {RATE.describe()}.")
    elif lab.job.done and run.status == "max_steps":
        more = {"epochs": experiment.epochs + max(experiment.epochs // 2, 1)}
        if experiment.schedule != "constant":  # the past stays as it was
            more["schedule_steps"] = experiment.schedule_steps or run.plan.steps
        st.button(
            "Train further",
            on_click=lab.amend,
            args=[run.steps],
            kwargs=more,
            help="Add half as many epochs again.",
        )
        st.caption("Or pause, to go on from that moment with another optimizer or rate.")
