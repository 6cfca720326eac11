"""The top of a lab page: its title, worked examples, and ways to share and take home."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from gd.experiments import Experiment, Fit, exports
from gd.experiments.sharing import from_json, to_json
from gd.ui.session.choices import Choices
from gd.ui.widgets import show
from gd.ui.widgets.controls import widget
from gd.ui.widgets.data_controls import upload_questions
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.shell import FIRST_PRESENTED, PAGES


def room_for_header() -> Any:
    """The charts show sooner if they are sent before the header and the folded controls."""
    return st.container(key="header")


def header(lab: Lab, examples: Mapping[str, Mapping[str, Any]]) -> None:
    """Call after the sidebar is drawn, so that the presenter can pick among its controls."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(PAGES[lab.kind.page].title, anchor=False, width="stretch")
        menu = st.popover(
            "Examples", icon=":material/auto_stories:", key=f"examples_{lab.job.name}"
        )
        for label, values in examples.items():
            menu.button(
                label,
                type="tertiary",
                on_click=lab.choices.load,
                args=[values],
                help="Load these settings.",
            )
        with st.popover("Share", icon=":material/share:"):
            _share(lab)
        with st.popover("Present", icon=":material/present_to_all:"):
            _present(lab)
    if other := st.session_state.pop("open_page", None):
        st.switch_page(PAGES[other].script)
    with st.container():  # always there, so that a message does not rebuild the charts below it
        lab.report()
        if "dataset" in lab.kind.declared():
            upload_questions(lab)


def _share(lab: Lab) -> None:
    st.caption("This link gives the same run, number for number. It never holds your data.")
    st.code(lab.link(), language=None, width=440)
    experiment, result = lab.experiment, lab.result
    files: dict[str, Any] = {"experiment.json": lambda: to_json(experiment)}
    if isinstance(experiment, Experiment):
        files["run.py"] = lambda: exports.script(experiment)
        files["history.csv"] = lambda: exports.to_csv(result.history())
        files["weights.json"] = lambda: exports.weights_json(result)
    if isinstance(result, Fit):
        files["predictions.csv"] = lambda: exports.to_csv(result.predictions())
    with st.container(horizontal=True, width=440):
        for name, make in files.items():
            label, help = DOWNLOADS[name]
            st.download_button(
                label,
                make,
                name,
                help=help,
                icon=":material/download:",
                on_click="ignore",
                disabled=not lab.job.done,
            )

    def open_saved() -> None:
        if file := st.session_state["saved"]:
            try:
                kind, loaded = from_json(file.getvalue())
            except ValueError as error:
                lab.choices.complaints = [str(error)]
                return
            Choices.of(kind).load(*loaded)
            st.session_state["open_page"] = kind.page if kind is not lab.kind else None

    st.file_uploader(
        "Open a saved experiment",
        "json",
        key="saved",
        on_change=open_saved,
        max_upload_size=1,
        help="A file from the Experiment button.",
    )


DOWNLOADS = {
    "experiment.json": ("Experiment", "Every setting, to open here later."),
    "run.py": ("Python script", "A few lines that repeat this run."),
    "history.csv": ("History", "The loss at each recorded step, as CSV."),
    "weights.json": ("Weights", "The trained parameters, as JSON."),
    "predictions.csv": ("Predictions", "The answer for every row, as CSV."),
}


def _present(lab: Lab) -> None:
    def present(controls: list[str] | None) -> None:
        st.session_state.update(presented=controls, changed_by_hand=True)

    declared = lab.kind.declared()
    widget(
        st.toggle,
        "Presenter view",
        "presenter",
        show.presenting(),
        lambda on: present(list(FIRST_PRESENTED) if on else None),
        help="Larger text and marks for a projector, and only the controls that you pick.",
    )
    if show.presenting():
        keys = [key for key in declared if key in st.session_state.get("controls", ())]
        shown = [key for key in st.session_state["presented"] if key in keys]
        options = {"options": keys, "format_func": lambda key: declared[key].label, "width": 360}
        widget(
            st.multiselect,
            "Controls to show",
            "presenter_controls",
            shown,
            present,
            help="The rest are hidden.",
            **options,
        )
