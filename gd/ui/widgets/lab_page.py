"""The life of a lab page: follow the link, start the run, draw, and train on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from gd.experiments.settings import Result, Settings
from gd.ui.server.workers import WORKERS
from gd.ui.widgets import address, data_controls, shell
from gd.ui.widgets.header import header
from gd.ui.widgets.lab import VIEW_KEYS, Lab, Panel
from gd.ui.widgets.turn import turn
from gd.ui.widgets.visitor import visitor


@contextmanager
def lab_page[R: Result[Any]](kind: type[Settings[R]]) -> Iterator[Lab[R]]:
    with turn(kind.page):
        with shell.drawing(kind.page, VIEW_KEYS):
            outcome = visitor().outcome(kind.page)
            panel = (Lab if outcome.job else Panel)(kind, visitor(), outcome)
            address.write(kind.page, panel.query(with_kept=True))
            if isinstance(panel, Lab):
                WORKERS.begin(panel.job)
                yield panel
            else:
                _without_a_run(panel)
        if isinstance(panel, Lab):
            _train_on(panel)
    if not isinstance(panel, Lab):
        st.stop()


def _without_a_run(panel: Panel) -> None:
    """The visitor's file is awaited or of no use. No other run stands in for hers."""
    with st.sidebar:
        data_controls.dataset_controls(panel)
        data_controls.refused_controls(panel)
    header(panel, {})


def _train_on(lab: Lab[Any]) -> None:
    """An unfinished run trains some more, and the page is drawn again."""
    job, training = lab.job, (lab.job.name, lab.visitor.state)
    job.share()
    is_resumed = st.session_state.pop("training", None) == training
    if job.done:
        return
    if st.context.url and not is_resumed:  # only a browser has an address, and a timer
        st.session_state["drawn"] = False
        _resume(training)
        return
    bar = lab.progress or st.empty()
    for _ in range(round(min(max(job.spent, 0.5), 2.0) / 0.1)):
        # Each update is also the moment at which a changed control stops this run.
        bar.progress(job.progress, f"Training: {job.progress:.0%}")
        job.advance(0.1)
    st.session_state["training"] = training
    st.rerun()


@st.fragment(run_every=0.05)
def _resume(training: object) -> None:
    """The last page's leftovers go only when a script ends. So it ends, and the browser asks."""
    if st.session_state["drawn"]:
        st.session_state["training"] = training
        st.rerun()
    st.session_state["drawn"] = True
