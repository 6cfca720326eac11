"""The Optimizers page's own controls and its table of results."""

import streamlit as st

from gd.experiments import Race
from gd.optimizers import OPTIMIZERS, suitable
from gd.ui.widgets import show
from gd.ui.widgets.controls import control, fold, offered, remark, typed_number
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.optimizer_controls import stop_rules


def surface_controls(lab: Lab[Race]) -> None:
    control(lab, "surface")
    control(lab, "formula")


def rival_controls(lab: Lab[Race]) -> None:
    plan = lab.result.run.plan
    able = suitable(plan.objective, plan.start.size)
    control(lab, "rivals", [key for key in able if key != lab.value("optimizer")])
    typed = dict(lab.value("rival_rates"))
    rates = {key: typed.get(key, rate) for key, rate in lab.experiment.rival_rates}
    if not (rates and offered(lab, "rival_rates")):
        return
    with fold("Rivals' learning rates"):
        for key, rate in rates.items():

            def choose(rate: str | None, key: str = key) -> None:
                chosen = dict(lab.visitor.state.set_on(lab.kind.page).get("rival_rates", ()))
                lab.choose(rival_rates=tuple((chosen | {key: rate}).items()))

            label, help = OPTIMIZERS[key].label, "Tuned by a sweep, until you set it."
            typed_number(label, f"rate_{key}", rate, choose, help=help)
        remark(lab, "rival_rates")
        st.button(
            "Tune every rate",
            on_click=lab.choose,
            kwargs={"lr": None, "rival_rates": None},
            help="A fair race: every optimizer gets the same sweep of rates, on the same budget.",
        )


def surface_settings(lab: Lab[Race]) -> None:
    with fold("Surface and start"):
        for key in ("condition", "angle", "half_width"):
            control(lab, key)
        control(lab, "start")
        control(lab, "maximize")
    with fold("Gradient and stopping"):
        control(lab, "estimated")
        control(lab, "h")
        control(lab, "gradient_noise")
        if lab.value("gradient_noise"):
            control(lab, "seed")
        control(lab, "steps")
        stop_rules(lab)


def results(lab: Lab[Race]) -> None:
    show.table(lab.job.keep("results", lab.result.table))
    st.caption(lab.result.goal_in_words)
