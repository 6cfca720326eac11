"""The Regression page's own controls and its table of coefficients."""

import numpy as np
import pandas as pd
import streamlit as st

from gd.experiments import Fit, RegressionExperiment
from gd.ui.widgets import show
from gd.ui.widgets.controls import control, fold, lazy_fold
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.optimizer_controls import stop_rules


def model_settings(lab: Lab[Fit[RegressionExperiment]]) -> None:
    with fold("Model and training"):
        for key in ("degree", "l2", "epochs"):
            control(lab, key)
        # Left to itself, the optimizer gives way to one that can take batches.
        if not (lab.is_set("optimizer") and lab.result.run.plan.optimizer.searches):
            control(lab, "batch_size")
            control(lab, "patience")
        if lab.result.run.plan.exact:
            stop_rules(lab)
        else:
            control(lab, "with_replacement")
        control(lab, "start", placeholder="Such as 1, 1")


def coefficient_table(fit: Fit[RegressionExperiment]) -> pd.DataFrame:
    found = fit.in_own_units(fit.run.theta)
    terms = ["Intercept", *fit.problem.names]
    if len(found) > 1:
        terms = [f"{label}: {term}" for label in fit.classes or () for term in terms]
    columns = {f"After {fit.run.steps:,} steps": found}
    if (optimum := fit.objective.optimum) is not None:  # type: ignore[attr-defined]
        columns["Exact"] = fit.in_own_units(optimum)
    texts = {
        name: [f"{value:.10g}" for value in np.ravel(values)] for name, values in columns.items()
    }
    return pd.DataFrame({"Coefficient": terms} | texts)


def coefficients(lab: Lab[Fit[RegressionExperiment]]) -> None:
    fit = lab.result
    if not lab.job.done:
        return
    if fit.run.status != "diverged":
        # Not st.code, whose highlighter would add 0.7 MB to a first visit.
        st.container(border=True).text(lab.job.keep("equation", lambda: fit.equation))

    def table() -> None:
        show.table(lab.job.keep("coefficients", lambda: coefficient_table(fit)))

    lazy_fold("Coefficients, to ten digits", "coefficients", "functions", table)
