"""A result as a notebook shows it: its verdict, a small table and its page's main picture."""

import json
from html import escape
from typing import Any
from uuid import uuid4

import altair as alt
import numpy as np
import pandas as pd
from altair.utils import spec_to_html

from gd.charts.colours import GREEN, RED
from gd.charts.still import picture_of
from gd.charts.still_race import race_picture
from gd.diagnosis import diagnose, kept
from gd.experiments import Fit, Race
from gd.models.linear import LinearModel
from gd.training.plan import frame_steps
from gd.training.run import Run

MOST_SHOWN = 8  # parameters


def loss_chart(history: pd.DataFrame) -> alt.Chart:
    shown = history.iloc[frame_steps(len(history) - 1, 2000)]
    scale = alt.Scale(type="log" if np.all(shown["loss"] > 0) else "linear")
    return (
        alt.Chart(shown)
        .mark_line()
        .encode(x="step:Q", y=alt.Y("loss:Q", scale=scale), tooltip=["step", "loss"])
    )


def summary(result: Fit[Any] | Race | Run) -> str:
    """It must be quick, so no fix is tried: `verdict` does that."""
    run = result if isinstance(result, Run) else result.run
    if run.theta.ndim > 1 or not run.done:  # a sweep's runs, or one that has yet to be finished
        return f"<pre>{escape(repr(run))}</pre>"
    verdict = diagnose(run)
    colour = GREEN if verdict.healthy else RED
    notes: list[str] = []
    picture: alt.Chart | alt.LayerChart
    if isinstance(result, Race):
        table, picture = result.table().to_html(index=False, border=0), race_picture(result)
    elif isinstance(result, Fit):
        table, picture = _rows(_of_run(run) | _of_fit(result)), picture_of(result)
        notes = result.notes
    else:
        point = {"Parameters": ", ".join(f"{value:.7g}" for value in run.theta[:MOST_SHOWN])}
        point["Parameters"] += ", …" * (len(run.theta) > MOST_SHOWN)
        table, picture = _rows(_of_run(run) | point), run.chart()
    said = f'<p style="color: {colour}"><b>{escape(verdict.sentence)}</b></p>'
    remarks = "".join(f"<p>{escape(note)}</p>" for note in notes)
    # The classes keep a notebook from typesetting what lies between a user's dollar signs.
    words = f'<div class="tex2jax_ignore mathjax_ignore">{said}{table}{remarks}</div>'
    return words + _drawn(picture)


def _of_run(run: Run) -> dict[str, str]:
    step, loss, validation_loss = kept(run)
    rows, at = {"Steps": f"{run.steps:,}"}, ""
    if step != run.steps:
        rows["Step kept"], at = f"{step:,}", " at the kept step"
    rows[("Training loss" if run.plan.objective.rows else "Loss") + at] = f"{loss:.6g}"
    if validation_loss is not None:
        rows["Validation loss" + at] = f"{validation_loss:.6g}"
    return rows


def _of_fit(fit: Fit[Any]) -> dict[str, str]:
    if isinstance(fit.objective, LinearModel):
        rows = {"Model": fit.equation}
    else:
        rows = {"Network": "-".join(map(str, fit.objective.network.sizes))}
    if fit.run.status == "diverged":
        return rows
    assessment = fit.quick_assessment
    found = assessment.figures()
    if fit.classes:
        rows["Accuracy"] = f"{found['accuracy']:.1%} (baseline {found['baseline_accuracy']:.1%})"
    else:
        rows["R²"] = f"{found['r2']:.3f}"
        rows["RMSE"] = f"{found['rmse']:.4g} (baseline {found['baseline_rmse']:.4g})"
    return rows | {"": assessment.measured_on}


def _rows(rows: dict[str, str]) -> str:
    cell = '<{0} style="text-align: left; white-space: pre-line">{1}</{0}>'.format
    cells = [cell("th", escape(name)) + cell("td", escape(text)) for name, text in rows.items()]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


class _InsideAScript(json.JSONEncoder):
    """A column called </script> must not end the script that holds it."""

    def encode(self, o: Any) -> str:
        return super().encode(o).replace("<", r"\u003c")


def _drawn(chart: alt.Chart | alt.LayerChart) -> str:
    """As Altair itself draws a chart in a notebook."""
    return spec_to_html(
        chart.to_dict(),
        "vega-lite",
        alt.VEGA_VERSION,
        alt.VEGAEMBED_VERSION,
        alt.VEGALITE_VERSION,
        output_div=f"gd-{uuid4().hex}",
        embed_options={"actions": False},
        json_kwds={"cls": _InsideAScript},
        template="universal",
    )
