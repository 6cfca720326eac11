"""Putting a model to use: predictions for typed or uploaded rows, and saving or opening one."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from gd.experiments import exports, model_file
from gd.experiments.equation import written
from gd.experiments.predictor import Predictor
from gd.tables import AmbiguousTable
from gd.tables.features import Feature
from gd.tables.messages import counted, listed, quoted
from gd.ui.session.desk import Answers, Desk, NewRows, answers_for
from gd.ui.widgets import quality, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import named_by
from gd.ui.widgets.file_box import file_box, file_name, questions
from gd.ui.widgets.lab import Lab, Panel
from gd.ui.widgets.reading import as_shown, grid

MOST_FIELDS_UNFOLDED = 12


def use_view(lab: Panel) -> None:
    desk, model = lab.visitor.desk, _model(lab)
    if desk.model:
        columns = listed(map(quoted, desk.model.features))
        about = f"It predicts {quoted(desk.model.target)} from {columns}."
        file_name(desk.model_name, "Close it", desk.close_model, "Stop using this saved model.")
        st.caption(show.plain(f"A saved model is in use, not this page's run. {about}"))
    if model:
        if model.threshold != 0.5 and model.classes:
            st.caption(show.plain(f"It answers “{model.classes[1]}” above {model.threshold:.0%}."))
        _predictions(lab, desk, model)
    elif isinstance(lab, Lab):
        st.caption("There is no model until a run ends without diverging.")
    st.space("xsmall")
    with st.container():
        if model and not desk.model:
            _download(
                "Save the model",
                lambda: model_file.to_json(model),
                "model.json",
                "To open here later, or with gd.load_model. It holds none of your rows.",
            )
        help = "A file from “Save the model”. It needs no training data."
        file_box("Open a saved model", "model", desk.open_model, help=help, width=320)
    if desk.model_problem:
        show.problem(desk.model_problem)


def _model(lab: Panel) -> Predictor | None:
    saved = lab.visitor.desk.model
    if saved or not (isinstance(lab, Lab) and quality.has_model(lab)):
        return saved
    threshold = quality.threshold_of(lab)
    return lab.job.keep(
        ("predictor", threshold), lambda: replace(lab.result.predictor, threshold=threshold)
    )


def _predictions(lab: Panel, desk: Desk, model: Predictor) -> None:
    ways = {"typed": "Type a row", "file": "Upload rows"}
    file = lab.visitor.file_on(lab.kind.page) if isinstance(lab, Lab) and lab.job.source else None
    blank = lab.result.problem.encoded.unlabelled if isinstance(lab, Lab) else ()
    if file and not desk.model:
        ways |= {"blank": f"Rows with no target ({len(blank):,})"} if len(blank) else {}
        ways |= {"all": "All of my rows"}
    way = lab.view("use") if lab.view("use") in ways else "blank" if "blank" in ways else "typed"
    widget(
        st.segmented_control,
        "Predict for",
        "use",
        way,
        lambda new: lab.show(use=new),
        options=list(ways),
        format_func=named_by(ways),
        required=True,
        label_visibility="collapsed",
        help="Which rows to predict.",
    )
    if way == "typed":
        _typed_row(lab, model)
    elif way == "file":
        if desk.rows:
            file_name(desk.rows.name, "Remove", desk.forget_rows, "Forget these rows.")
            _answers(desk, desk.answers(desk.rows, model), desk.rows, model)
        help = show.plain(f"It needs the columns {listed(map(quoted, model.features))}.")
        label = "Other rows" if desk.rows else "New rows"
        file_box(label, "new rows", desk.bring_rows, help=help, width=320)
    elif file and isinstance(lab, Lab):
        only = tuple(map(int, blank)) if way == "blank" else None
        rows = NewRows(file.name, file.data, file.options | {"sheet": file.origin.sheet}, only)
        found = lab.job.keep((way, model.threshold), lambda: answers_for(rows, model))
        _answers(desk, found, rows, model)


def _typed_row(lab: Panel, model: Predictor) -> None:
    parts = model.encoding.parts
    height: Any = 260 if len(parts) > MOST_FIELDS_UNFOLDED else "content"
    with st.container(horizontal=True, height=height):
        row = {part.column: [_field(lab, place, part)] for place, part in enumerate(parts)}
    try:
        answer, *chances, remark = model.annotate(row).iloc[0, len(row) :]
    except ValueError as error:
        show.problem(str(error).partition(" Convert")[0])
        return
    if not pd.isna(answer):
        said = str(answer) if model.classes else written(_short(answer))
        st.metric(show.plain(f"Predicted {model.target}"), show.plain(said))
        likely = sorted(zip(chances, map(str, model.classes or ()), strict=True), reverse=True)
        if likely:
            st.caption(show.plain(", ".join(f"{name}: {p:.1%}" for p, name in likely[:5])))
    if remark:
        st.warning(show.plain(remark), icon=":material/warning:")


def _short(value: float) -> float:
    """Five digits, and no fewer than its whole part has."""
    return float(round(value) if 1e5 <= abs(value) < 1e15 else f"{value:.5g}")


def _field(lab: Panel, place: int, part: Feature) -> str:
    name = f"row {part.column}"
    value = lab.view(name, part.example)
    options: dict[str, Any] = {"help": f"In training: {part.span}."}
    if part.levels:
        value = value if value in part.levels else part.example
        options = {"options": part.levels, "help": "One of the categories seen in training."}
    draw: Any = st.selectbox if part.levels else st.text_input
    label, key = show.plain(part.column), f"row {place}"
    widget(draw, label, key, value, lambda new: lab.show(**{name: new}), width=170, **options)
    return value


def _answers(desk: Desk, found: Answers | ValueError, rows: NewRows, model: Predictor) -> None:
    if isinstance(found, AmbiguousTable):
        questions(found, desk.settle)
    elif not isinstance(found, Answers):
        show.problem(f"{rows.name} cannot be used. {found}")
    else:
        said = f"Predicted {found.answered:,} of {counted(found.rows, 'row')}."
        if found.rows > len(found.first):
            said += f" The first {len(found.first)} are shown."
        st.caption(show.plain(" ".join([said, *found.notes * (rows is desk.rows)])))
        if found.doubted:
            doubt = (
                f"{counted(found.doubted, 'row')} with a remark. The first: {found.first_remark}"
            )
            st.warning(show.plain(doubt), icon=":material/warning:")
        shown = found.first.apply(lambda c: c.map(_short, "ignore") if c.dtype.kind == "f" else c)
        grid(as_shown(shown), "The rows with their predictions", most_rows=8)
        _download(
            "Download predictions",
            lambda: exports.to_csv(rows.annotated(model)[0]),
            f"{PurePath(rows.name).stem} predictions.csv",
            "Your columns as they were, then the prediction and any remark.",
        )


def _download(label: str, make: Callable[[], str | bytes], name: str, help: str) -> None:
    st.download_button(label, make, name, help=help, icon=":material/download:", on_click="ignore")
