"""Under Share: a run's link, its downloads, and a box to open a saved one."""

from typing import Any

import streamlit as st

from gd.experiments import Experiment, Fit, exports, programs
from gd.experiments.problem import Problem
from gd.experiments.sharing import from_json, to_json, unpacked
from gd.lessons import lesson_file
from gd.training.run import Run
from gd.ui.server.budget import BUDGET
from gd.ui.session.events import Complain
from gd.ui.widgets import address
from gd.ui.widgets.file_box import file_box
from gd.ui.widgets.lab import Lab, Panel

DOWNLOADS = {
    "experiment.json": ("Experiment", "Every setting, to open here later."),
    "real_code.zip": (
        "Real code",
        "This run as a short NumPy program, in PyTorch, and as a notebook to fill in, with its "
        "data. None needs GD Lab.",
    ),
    "run.py": ("Python script", "A few lines that repeat this run with the gd package."),
    "history.csv": ("History", "The loss at each recorded step, as CSV."),
    "weights.json": ("Weights", "The trained parameters, as JSON."),
    "predictions.csv": ("Predictions", "The answer for every row, as CSV."),
    "lesson.toml": ("Save as a lesson", "This run as a lesson of your own, ready to edit."),
}
COPIES_IN_A_ZIP = 2.2  # of the rows, at most, while it is made
NO_ROOM_TO_EXPORT = (
    "This server has too little memory to pack so large a table as real code. "
    "Download the Python script, and call fit.export on your own machine."
)


def share(lab: Panel) -> None:
    if isinstance(lab, Lab) and not lab.refusals:
        query = lab.query()
        st.caption("This link gives the same run, number for number. It never holds your file.")
        st.code(address.link_to(lab.kind.page, query), language=None, width=440)
        _downloads(lab, unpacked(query).get("auto", ""))
    else:
        st.caption("These settings give no run yet, so there is nothing to share.")
    file_box(
        "Open a saved experiment",
        "saved",
        lambda name, data: _open(lab, data),
        help="A file from the Experiment button.",
    )


def _downloads(lab: Lab[Any], automatic: str) -> None:
    experiment, result = lab.experiment, lab.result
    files: dict[str, Any] = {"experiment.json": lambda: to_json(experiment, automatic)}
    refusal = ""
    if isinstance(experiment, Experiment):
        refusal = programs.refusal(result.run) if lab.job.done else ""
        problem = result.problem if isinstance(result, Fit) else None
        if problem and (1 + COPIES_IN_A_ZIP) * problem.nbytes > BUDGET.most:
            refusal = NO_ROOM_TO_EXPORT
        files["real_code.zip"] = lambda: _real_code(result.run, problem)
        files["run.py"] = lambda: exports.script(experiment)
        files["history.csv"] = lambda: exports.to_csv(result.history())
        files["weights.json"] = lambda: exports.weights_json(result)
    if isinstance(result, Fit):
        files["predictions.csv"] = lambda: exports.to_csv(result.predictions())
    if getattr(experiment, "dataset", "") != "upload":  # a lesson cannot hold a visitor's file
        files["lesson.toml"] = lambda: lesson_file(experiment)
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
                disabled=not lab.job.done or (name == "real_code.zip" and bool(refusal)),
            )
    if refusal:
        st.caption(refusal, width=440)


def _real_code(run: Run, problem: Problem | None) -> bytes:
    """It is made on the click, outside any page's turn, so it claims its own memory."""
    BUDGET.claim(COPIES_IN_A_ZIP * problem.nbytes if problem else 0, NO_ROOM_TO_EXPORT)
    try:
        return programs.zipped(programs.files(run, problem))
    finally:
        BUDGET.release()


def _open(lab: Panel, data: bytes) -> None:
    try:
        kind, query = from_json(data)
    except ValueError as error:
        lab.visitor.send(Complain(lab.kind.page, (str(error),)))
        return
    lab.visitor.send(Complain(lab.kind.page, ()))
    lab.visitor.open(kind.page, query)
    st.session_state["open_page"] = kind.page if kind is not lab.kind else None
