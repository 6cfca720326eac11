"""Choosing data: a built-in set, a file or pasted cells, with a preview of how it was read."""

import streamlit as st

from gd.datasets import DATASETS
from gd.experiments.data import DATASET
from gd.tables.limits import MAX_BYTES, MAX_FEATURES, MAX_ROWS, MEGABYTE
from gd.ui.widgets import show
from gd.ui.widgets.controls import control, fold, named_by, offered, widget
from gd.ui.widgets.lab import Lab

LIMITS = (
    f"CSV, TSV, text or xlsx, up to {MAX_BYTES // MEGABYTE} MB, {MAX_ROWS:,} rows and "
    f"{MAX_FEATURES} features. Only you can see it, and no copy is kept."
)


def dataset_controls(lab: Lab) -> None:
    if not offered("dataset"):
        return
    _, _, label, help = lab.kind.declared()["dataset"][:4]
    names = DATASET.labels

    def choose(dataset: str) -> None:
        own = lab.uploads.current if dataset == "upload" else None
        lab.uploads.problem, lab.uploads.doubt = "", None
        lab.choices.choose(**own.settings() if own else {"dataset": dataset})

    options = {"options": list(names), "format_func": named_by(names), "help": help}
    widget(st.selectbox, label, "dataset", lab.value("dataset"), choose, **options)
    if lab.value("dataset") == "upload":
        _own_data(lab)


def _own_data(lab: Lab) -> None:
    def uploaded() -> None:
        if file := st.session_state["upload"]:
            lab.uploads.offer(file.name, file.getvalue(), lab.choices)

    def pasted() -> None:
        lab.uploads.offer("pasted.tsv", st.session_state["pasted"].encode(), lab.choices)

    st.file_uploader("Your file", key="upload", on_change=uploaded, help=LIMITS)
    with st.popover("Or paste cells", width="stretch"), st.form("paste", border=False):
        st.text_area("Cells", key="pasted", height=200, help="Copy them from a spreadsheet.")
        st.form_submit_button("Use these cells", on_click=pasted, help="Read them, and train.")
    current = lab.uploads.current
    if current is None or lab.job.source is not current.source:
        st.caption(LIMITS)
        return
    if len(current.sheets) > 1:
        sheet = current.options.get("sheet")
        options = {"options": current.sheets, "placeholder": "The first with a table"}
        widget(
            st.selectbox,
            "Sheet",
            "sheet",
            sheet,
            lambda name: lab.uploads.read(current, sheet=name),
            help="The sheet to read.",
            **options,
        )
    _columns(lab)


def _columns(lab: Lab) -> None:
    columns = lab.job.keep("columns", lambda: list(lab.experiment.load(lab.job.source).table))
    control(lab, "target", columns)
    control(lab, "features", [name for name in columns if name != lab.value("target")])
    control(lab, "task")


def data_settings(lab: Lab) -> None:
    builtin = DATASETS.get(lab.experiment.dataset)
    with fold("Data"):
        if builtin and builtin.noise is not None:
            control(lab, "size")
            control(lab, "noise", slider=(0.0, 2.0, 0.05))
            if builtin.task == "classification":
                control(lab, "flipped", slider=(0.0, 0.5, 0.05))
        elif builtin and builtin.credit and lab.value("dataset") != "upload":
            _columns(lab)
        control(lab, "validation", slider=(0.0, 0.9, 0.05))
        control(lab, "scaling")
        control(lab, "seed")


def upload_questions(lab: Lab) -> None:
    """Why a file was not used, or what must be settled before it can be."""
    if lab.uploads.problem:
        show.problem(lab.uploads.problem)
    if lab.uploads.doubt:
        upload, doubt = lab.uploads.doubt
        st.warning(show.plain(doubt.problem), icon=":material/help:")
        with st.container(horizontal=True):
            for label, value in doubt.choices.items():
                answer = {doubt.option: value}
                st.button(
                    show.plain(label),
                    on_click=lab.uploads.read,
                    args=[upload],
                    kwargs=answer,
                    help="Read the file this way.",
                )


def data_notes(lab: Lab, about_the_charts: str) -> None:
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
