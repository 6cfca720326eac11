"""How good the model is: a line beside the verdict, and the figures in a fold below."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from gd.diagnosis.verdict import number
from gd.experiments import Fit
from gd.experiments.data import DataExperiment
from gd.experiments.quality import Assessment, Basis, needs_repeats
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.lab import Lab

FitLab = Lab[Fit[DataExperiment[Any]]]


def has_model(lab: FitLab) -> bool:
    return lab.job.done and lab.result.run.status != "diverged"


def threshold_of(lab: FitLab) -> float:
    return float(lab.view(_threshold_key(lab), "0.5"))


def _threshold_key(lab: FitLab) -> str:
    return f"threshold {lab.experiment.dataset} {lab.experiment.digest} {lab.experiment.target}"


def _assessment(lab: FitLab) -> Assessment:
    return lab.job.keep("assessment", lambda: lab.result.quick_assessment)


def beside_verdict(lab: FitLab) -> None:
    if not has_model(lab):
        return
    assessment, threshold = _assessment(lab), threshold_of(lab)
    remarks = lab.job.keep(("remarks", threshold), lambda: lab.result.remarks_at(threshold))
    if remarks:
        st.warning(show.plain(" ".join(remarks)))
    st.caption(show.plain(_in_a_line(assessment, threshold)), help=assessment.measured_on)


def _in_a_line(assessment: Assessment, threshold: float) -> str:
    found = assessment.figures(threshold)
    rows = "On training rows" if assessment.basis is Basis.TRAINING else "On unseen rows"
    if assessment.classes:
        at = f" at threshold {threshold:g}" * (threshold != 0.5)
        return (
            f"{rows}: {found['accuracy']:.1%} right{at}, against "
            f"{found['baseline_accuracy']:.1%} for the commonest class."
        )
    return (
        f"{rows}: R² {_r2(found['r2'])}; typical error {number(found['rmse'])}, against "
        f"{number(found['baseline_rmse'])} for the mean."
    )


def _r2(value: float) -> str:
    """Three decimals, or as many as tell it from 1."""
    if math.isnan(value):
        return "undefined"
    digits = 5 if 0.9995 < value < 0.999995 else 3
    return (f"{value:.{digits}f}" if value > -100 else number(value)).replace("-", "−")


def quality_view(lab: FitLab) -> None:
    if not has_model(lab):
        st.caption("This appears when a run ends without diverging.")
        return
    assessment, threshold = _assessment(lab), threshold_of(lab)
    found, classes = assessment.figures(threshold), assessment.classes
    with st.container(horizontal=True, gap="large"):
        for label, value, help in _class_metrics(found) if classes else _number_metrics(found):
            st.metric(label, value, help=help, width="content")
    st.caption(assessment.measured_on)
    if assessment.basis is Basis.TRAINING and needs_repeats(lab.result.problem):
        st.button(
            "Hold out a fifth of the rows",
            on_click=lab.choose,
            kwargs={"validation": 0.2},
            help="Train again without them, and measure on them.",
        )
    if not classes:
        return
    if len(classes) == 2:
        widget(
            st.slider,
            show.plain(f"Answer “{classes[1]}” when its chance is above"),
            "threshold",
            threshold,
            lambda value: lab.show(**{_threshold_key(lab): str(value)}),
            min_value=0.01,
            max_value=0.99,
            step=0.01,
            width=480,
            help="Lower finds more of that class, and raises more false alarms. It holds for "
            "these figures, your predictions and a saved model; the pictures stay at 0.5.",
        )
    recall = found["recall"].values()
    rows = {
        "Class": [str(label) for label in classes],
        "Rows": [f"{(assessment.actual == index).sum():,}" for index in range(len(classes))],
        "Recall (share found)": ["no rows" if math.isnan(r) else f"{r:.1%}" for r in recall],
    }
    with st.container(width=480):
        show.table(pd.DataFrame(rows))


def _class_metrics(found: dict[str, Any]) -> list[tuple[str, str, str]]:
    return [
        ("Accuracy", f"{found['accuracy']:.1%}", "The share of rows put in the right class."),
        (
            "Always the commonest class",
            f"{found['baseline_accuracy']:.1%}",
            "The accuracy that needs no model. A useful one beats it.",
        ),
    ]


def _number_metrics(found: dict[str, Any]) -> list[tuple[str, str, str]]:
    return [
        ("R²", _r2(found["r2"]), "1 is perfect, and 0 is no better than the mean."),
        (
            "Typical error",
            number(found["rmse"]),
            "The root of the mean squared error, in the target's units.",
        ),
        (
            "Always the mean",
            number(found["baseline_rmse"]),
            "The typical error that needs no model. A useful one is below it.",
        ),
    ]
