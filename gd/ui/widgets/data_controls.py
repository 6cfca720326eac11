"""Choosing data: a built-in set, a file or pasted cells, with a preview of how it was read."""

from typing import Any

import streamlit as st

from gd.datasets import DATASETS
from gd.experiments import Fit
from gd.experiments.data import DataExperiment
from gd.kinds import Choice, Flag, Number
from gd.tables import AmbiguousTable
from gd.tables.limits import MAX_BYTES, MAX_FEATURES, MAX_ROWS, MEGABYTE
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import control, fold, offered
from gd.ui.widgets.file_box import file_box
from gd.ui.widgets.lab import Lab, Panel

LIMITS = (
    f"CSV, TSV, text or xlsx, up to {MAX_BYTES // MEGABYTE} MB, {MAX_ROWS:,} rows and "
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
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.text(file.name, width="stretch")
            st.button("Remove", on_click=me.forget, args=[page], help="Forget this file.")
    label = "Replace it" if file else "Your file"
    file_box(label, "upload", lambda name, data: me.bring(page, name, data), help=LIMITS)
    with st.popover("Or paste cells", width="stretch"), st.form("paste", border=False):
        st.text_area("Cells", key="pasted", height=200, help="Copy them from a spreadsheet.")
        st.form_submit_button("Use these cells", on_click=pasted, help="Read them, and train.")
    if not (file and file.source):
        st.caption(LIMITS)
        return
    if len(file.sheets) > 1:
        widget(
            st.selectbox,
            "Sheet",
            "sheet",
            file.options.get("sheet"),
            lambda sheet: me.read(page, file.name, file.data, file.options | {"sheet": sheet}),
            help="The sheet to read.",
            options=file.sheets,
            placeholder="The first with a table",
        )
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
        st.warning(show.plain(doubt.problem), icon=":material/help:")
        with st.container(horizontal=True):
            for label, value in doubt.choices.items():
                st.button(
                    show.plain(label),
                    on_click=me.read,
                    args=[page, file.name, file.data, file.options | {doubt.option: value}],
                    help="Read the file this way.",
                )
    elif file.problem:
        show.problem(f"{file.name} cannot be used. {file.problem}")


def data_notes(lab: Lab[Fit[DataExperiment[Any]]], about_the_charts: str) -> None:
    """What was done with the table, and whose it is."""
    if about_the_charts:
        st.caption(about_the_charts)
    if lab.job.source is None:
        credit = DATASETS[lab.experiment.dataset].credit
        if credit:
            st.caption(show.plain(" ".join([credit, *lab.result.problem.encoded.notes])))
        return
    table, notes = lab.job.source.table, lab.result.notes
    with st.expander("How your data was read", expanded=True):
        size = f"{lab.experiment.file}: {len(table):,} rows and {table.shape[1]:,} columns; "
        size += f"{lab.result.rows:,} rows are used."
        st.text("\n".join([size, *table.attrs.get("notes", []), *notes]))
        st.dataframe(table.head(8), hide_index=True)
