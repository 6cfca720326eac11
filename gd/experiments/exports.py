"""What a student takes home: tables, weights and a script."""

import csv
import json
import re

import pandas as pd

from gd.experiments.base import Experiment
from gd.experiments.data import DataExperiment
from gd.experiments.fit import Fit
from gd.experiments.race import Race
from gd.models.linear import LinearModel

# Where a spreadsheet may see a cell begin, whichever separator it expects, and then a formula.
FORMULA = re.compile(r"""(^|[;,\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)? ?%?", re.IGNORECASE)
ABOUT_THE_FILE = ("file", "digest", "reading")


def to_csv(table: pd.DataFrame) -> bytes:
    """CSV in which text stays text: whatever a spreadsheet would run gets an apostrophe."""

    def as_text(cell: object) -> object:
        is_text = isinstance(cell, str) and not NUMBER.fullmatch(cell)
        return FORMULA.sub(r"\1'", str(cell)) if is_text else cell

    words = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: words[name].map(as_text) for name in words.columns})
    text = safe.rename(columns=as_text).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
    return text.encode("utf-8-sig")


def weights_json(result: Fit | Race) -> str:
    if isinstance(result, Race):
        return json.dumps({key: run.theta.tolist() for key, run in result.runs.items()}, indent=2)
    problem = result.problem
    saved = {"inputs": problem.names, "classes": problem.classes}
    if isinstance(result.objective, LinearModel):
        return json.dumps(
            saved | {"intercept": result.intercept, "coefficients": result.coefficients},
            indent=2,
            ensure_ascii=False,
        )
    arrays = result.weights | {
        "input_mean": problem.features.after.mean,
        "input_spread": problem.features.after.spread,
        "target_mean": problem.target.mean,
        "target_spread": problem.target.spread,
    }
    numbers = {name: values.tolist() for name, values in arrays.items()}
    return json.dumps(
        saved | {"activation": result.experiment.activation} | numbers, ensure_ascii=False
    )


def script(experiment: Experiment) -> str:
    """Python that repeats the run. Every value is written as a literal, so text stays text."""
    lines = [
        '"""Repeats a run from GD Lab. It needs the gd-lab package installed."""',
        "",
        "import gd",
        "",
    ]
    own_data = isinstance(experiment, DataExperiment) and experiment.dataset == "upload"
    if isinstance(experiment, DataExperiment) and own_data:
        options = "".join(
            f", {key}={value!r}" for key, value in experiment.reading_options().items()
        )
        lines += [
            f"table = gd.read_table({experiment.file!r}{options})  # put it beside this script",
            "",
        ]
    lines.append(f"experiment = gd.{type(experiment).__name__}(")
    for key, declared in experiment.declared().items():
        value = getattr(experiment, key)
        if value != declared.default and key not in ABOUT_THE_FILE:
            lines.append(
                f"    {key}={dict(value) if key in ('tuning', 'rival_rates') else value!r},"
            )
    lines += [")", f"result = experiment.run({'table' * own_data})", ""]
    figures = '"loss:", run.losses[-1]'
    if getattr(experiment, "early_stopping", 0) or getattr(experiment, "patience", False):
        figures = '"step kept:", run.kept_step, "loss:", run.kept_loss'
    lines += [
        "for name, run in result.runs.items():",
        f'    print(name, run.status, "steps:", run.steps, {figures})',
        "    print(run.verdict)",
    ]
    if experiment.page == "Regression":
        lines.append('print("intercept:", result.intercept, "coefficients:", result.coefficients)')
    return "\n".join(lines) + "\n"
