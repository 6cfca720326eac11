"""A page's link between its controls and its job."""

from typing import Any
from urllib.parse import urlencode

import streamlit as st

from gd.experiments.settings import Settings
from gd.experiments.sharing import from_query, to_query
from gd.kinds import SettingError
from gd.ui.server.jobs import Job, job_for, share
from gd.ui.server.workers import HELPER
from gd.ui.session.choices import Choices
from gd.ui.session.uploads import AwaitedFile, Uploads
from gd.ui.widgets import show


class Lab:
    """Reads the link and the choices, and starts the experiment that they describe.

    If they are refused, the last good run stays on screen and the controls keep what was typed.
    """

    def __init__(self, kind: type[Settings]) -> None:
        self.kind, self.choices = kind, Choices.of(kind)
        self.uploads = Uploads.of_visitor()
        self.refusal: ValueError | None = None
        self._follow_link()
        self.job = self.choices.job = self._start()
        HELPER.begin(self.job)
        self.result = self.job.result
        self.experiment = self.result.experiment
        if not self.refusal:
            self._write_link()

    def value(self, key: str) -> Any:
        """What a control shows: the visitor's word if it was refused, else what is being run."""
        running = getattr(self.experiment, key)
        return self.choices.values.get(key, running) if self.refusal else running

    def query(self) -> dict[str, str]:
        presented = st.session_state.get("presented")
        return to_query(self.experiment) | (
            {} if presented is None else {"present": ",".join(presented)}
        )

    def link(self) -> str:
        return f"{st.context.url or self.kind.page}?{urlencode(self.query(), safe=',:')}"

    def report(self) -> None:
        """Say what could not be done."""
        for complaint in self.choices.complaints:
            st.warning(show.plain(complaint), icon=":material/link_off:")
        if isinstance(self.refusal, AwaitedFile):
            waiting = f"{show.plain(self.refusal)} Until then, this is another run."
            st.info(waiting, icon=":material/upload:")
        elif self.refusal:
            show.problem(self.refusal)
            st.caption("Meanwhile, this is the last run that could be made.")

    def keep_training(self, bar: Any) -> None:
        """Call last. An unfinished run trains some more, and the page is drawn again."""
        share(self.job)
        if self.job.done:
            return
        seconds = min(max(self.job.spent, 0.5), 2.0)
        for _ in range(round(seconds / 0.1)):
            # Each update is also the moment at which a changed control stops this run.
            bar.progress(self.job.progress, f"Training: {self.job.progress:.0%}")
            self.job.advance(0.1)
        st.rerun()

    def _follow_link(self) -> None:
        query = st.query_params.to_dict()
        by_hand = st.session_state.get("changed_by_hand")
        if query and not by_hand and (self.kind.page, query) != st.session_state.get("link"):
            st.session_state["link"] = (self.kind.page, dict(query))
            if "present" in query:
                st.session_state["presented"] = [
                    key for key in query.pop("present").split(",") if key
                ]
            if query:
                self.choices.load(*from_query(self.kind, query))
        st.session_state["changed_by_hand"] = False

    def _write_link(self) -> None:
        query = self.query()
        if query != st.query_params.to_dict():
            st.query_params.from_dict(query)
        st.session_state["link"] = (self.kind.page, query)

    def _start(self) -> Job:
        choices = self.choices
        if "dataset" in self.kind.declared() and (job := self.uploads.try_new(choices)):
            return job
        while True:
            try:
                asked = self.kind.of(**choices.values)
                source = self.uploads.source_for(asked)
                if choices.job and choices.job.asked == asked and choices.job.source is source:
                    return choices.job
                return job_for(asked, source)
            except ValueError as error:
                blamed = error.key if isinstance(error, SettingError) else None
                if not (choices.from_outside and blamed in choices.values) or blamed == "dataset":
                    self.refusal = error
                    return choices.job or job_for(self.kind())
                # From a link, a value that cannot be used is named, and the rest still loads.
                choices.complaints.append(f"{blamed} was left out. {error}")
                del choices.values[blamed]
