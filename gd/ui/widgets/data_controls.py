"""Choosing data: a built-in set, a file or pasted cells, and what stands below a fit to it."""

from typing import Any

import streamlit as st

from gd.datasets import DATASETS
from gd.experiments import Fit
from gd.experiments.data import DataExperiment
from gd.kinds import Choice, Flag, Number
from gd.tables import AmbiguousTable
from gd.tables.limits import MAX_BYTES, MAX_FEATURES, MAX_ROWS, MEGABYTE
from gd.tables.messages import counted
from gd.ui.widgets import point_clicks, quality, show
from gd.ui.widgets.controls import control, fold, lazy_fold, offered
from gd.ui.widgets.file_box import file_box, file_name, questions
from gd.ui.widgets.lab import Lab, Panel
from gd.ui.widgets.reading import reading_view
from gd.ui.widgets.use import use_view

LIMITS = (
    f"CSV, text, xlsx, xls or ods, up to {MAX_BYTES // MEGABYTE} MB, {MAX_ROWS:,} rows and "
    f"{MAX_FEATURES} features. Only you can see it, and no copy is kept."
)


def dataset_controls(lab: Panel) -> None:
    control(lab, "dataset")
    if lab.value("dataset") == "upload" and offered(lab, "dataset"):
        _own_data(lab)


def _own_data(lab: Panel) -> None:
    me, page = lab.visitor, lab.kind.page

    def pasted() -> None:
        me.bring(page, "pasted.tsv", st.session_state["pasted"].encode())

    file = me.file_on(page)
    if file:
        file_name(file.name, "Remove", lambda: me.forget(page), "Forget this file.")
    if file and file.reading:
        skipped = sum(len(group.lines) for group in file.reading.skipped)
        sheet = f"Sheet “{file.origin.sheet}”: " * (len(file.origin.sheets) > 1)
        size = counted(
            len(file.reading.lines), "row"
        ) + f", {counted(skipped, 'line')} skipped" * bool(skipped)
        st.caption(show.plain(f"{sheet}{size}."))
    label = "Replace it" if file else "Your file"
    file_box(label, "upload", lambda name, data: me.bring(page, name, data), help=LIMITS)
    with st.popover("Or paste cells", width="stretch"), st.form("paste", border=False):
        st.text_area("Cells", key="pasted", height=200, help="Copy them from a spreadsheet.")
        st.form_submit_button("Use these cells", on_click=pasted, help="Read them, and train.")
    if not (file and file.source):
        st.caption(LIMITS)
        return
    _columns(lab, file.columns)


def _columns(lab: Panel, columns: list[str]) -> None:
    control(lab, "target", columns)
    control(lab, "features", [name for name in columns if name != lab.value("target")])
    control(lab, "task")


def refused_controls(lab: Panel) -> None:
    """With no run there are no folds, but what is refused can still be mended."""
    for key in lab.refusals.keys() & lab.kind.declared().keys() - set(lab.offered):
        if isinstance(lab.kind.declared()[key].kind, Number | Choice | Flag):
            control(lab, key)


def data_settings(lab: Lab[Fit[DataExperiment[Any]]]) -> None:
    builtin = DATASETS.get(lab.experiment.dataset)
    with fold("Data"):
        if builtin and builtin.noise is not None:
            control(lab, "size")
            control(lab, "noise", slider=(0.0, 2.0, 0.05))
            if builtin.task == "classification":
                control(lab, "flipped", slider=(0.0, 0.5, 0.05))
        elif builtin and builtin.credit and lab.value("dataset") != "upload":
            _columns(
                lab, lab.job.keep("columns", lambda: list(lab.experiment.load().table.columns))
            )
        control(lab, "validation", slider=(0.0, 0.9, 0.05))
        control(lab, "scaling")
        control(lab, "seed")
        point_clicks.typed_points(lab)


def upload_questions(lab: Panel) -> None:
    """Which file is awaited, why one was not used, or what must be settled before it can be."""
    me, page = lab.visitor, lab.kind.page
    if lab.value("dataset") != "upload":
        return
    if (file := me.file_on(page)) is None:
        name = lab.value("file")
        wanted = f"This experiment needs the file {name!r}. Upload it in the sidebar."
        anything = "Upload a file or paste some cells in the sidebar."
        st.info(show.plain(wanted if name else anything), icon=":material/upload:")
        if other := me.file:
            st.button(
                show.plain(f"Use {other.name} instead"),
                on_click=me.bring,
                args=[page, other.name, other.data],
                help="The file that you have already uploaded.",
            )
    elif isinstance(doubt := file.problem, AmbiguousTable):
        questions(doubt, lambda answer: me.read(page, file.name, file.data, file.options | answer))
    elif file.problem:
        show.problem(f"{file.name} cannot be used. {file.problem}")
    if not isinstance(lab, Lab):
        _reading_fold(lab, None)
        lazy_fold("Use a saved model", "use", "output", lambda: use_view(lab))


def data_notes(lab: quality.FitLab, about_the_charts: str) -> None:
    """Whose data it is, how it was read, how good the model is, and the model put to use."""
    builtin = DATASETS.get(lab.experiment.dataset)
    credit = (
        [builtin.credit, *lab.result.problem.encoded.notes] if builtin and builtin.credit else []
    )
    if said := " ".join(filter(None, [about_the_charts, *map(show.plain, credit)])):
        st.caption(said)
    lazy_fold("How good is it?", "quality", "verified", lambda: quality.quality_view(lab))
    lazy_fold("Use it: predict, save, open a model", "use", "output", lambda: use_view(lab))
    _reading_fold(lab, lab.result)


def _reading_fold(lab: Panel, fit: Fit[Any] | None) -> None:
    file = lab.visitor.file_on(lab.kind.page) if lab.value("dataset") == "upload" else None
    if file and (file.reading or file.origin.sheets or file.origin.encoding):
        with st.expander("How your data was read", True, key="fold read", icon=":material/table:"):
            reading_view(lab, file, fit)
