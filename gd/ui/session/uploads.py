"""A visitor's own table. It lives in their session, and nowhere else."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from gd.experiments.data import DataExperiment
from gd.experiments.settings import Settings
from gd.experiments.source import Source
from gd.kinds import SettingError
from gd.tables import AmbiguousTable, read_table, sheet_names
from gd.ui.server.jobs import Job
from gd.ui.session.choices import Choices


class AwaitedFile(SettingError):
    """No mistake: the visitor has yet to bring the table."""


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    digest: str
    options: dict[str, Any]  # for `read_table`
    source: Source | None = None
    sheets: tuple[str, ...] = ()

    def settings(self) -> dict[str, Any]:
        return {
            "dataset": "upload",
            "file": self.name,
            "digest": self.digest,
            "reading": urlencode(self.options),
        }


@dataclass
class Uploads:
    current: Upload | None = None
    offered: Upload | None = None  # read, but not yet known to be of use
    doubt: tuple[Upload, AmbiguousTable] | None = None
    problem: str = ""

    @classmethod
    def of_visitor(cls) -> "Uploads":
        return st.session_state.setdefault("uploads", cls())

    def offer(self, name: str, data: bytes, choices: Choices) -> None:
        digest = hashlib.sha256(data).hexdigest()[:16]
        awaited = choices.values.get("digest") == digest  # a link says how its file is read
        reading = choices.values.get("reading", "") if awaited else ""
        self.read(
            Upload(name[-200:], data, digest, DataExperiment(reading=reading).reading_options())
        )

    def read(self, upload: Upload, **answers: Any) -> None:
        """Read a file, or read it again with a doubt settled. A failure changes nothing."""
        st.session_state["changed_by_hand"] = True
        upload = replace(upload, options=upload.options | answers)
        self.doubt, self.problem = None, ""
        try:
            table = read_table(upload.data, **upload.options)
            self.offered = replace(
                upload, source=Source(table), sheets=tuple(sheet_names(upload.data))
            )
        except AmbiguousTable as doubt:
            self.doubt = upload, doubt
        except ValueError as error:
            self.problem = f"{upload.name} was not used. {error}"

    def try_new(self, choices: Choices) -> Job | None:
        """Take up a newly read table, but only if an experiment can be made of it."""
        if (upload := self.offered) is None:
            return None
        self.offered = None
        trial = replace(choices, values=dict(choices.values))
        same = all(choices.values.get(k, "") == upload.settings()[k] for k in ("digest", "reading"))
        if not same:
            trial.apply(upload.settings())
        try:
            job = Job(choices.kind.of(**trial.values), upload.source)
        except ValueError as error:
            self.problem = f"{upload.name} was not used. {error}"
            return None
        if choices.from_outside and not same and choices.values.get("digest"):
            self.problem = (
                "This is not the file that the link was made with, so the numbers differ."
            )
        self.current = upload
        choices.choose(**upload.settings())
        choices.values = trial.values
        return job

    def source_for(self, asked: Settings) -> Source | None:
        if not (isinstance(asked, DataExperiment) and asked.dataset == "upload"):
            return None
        current = self.current
        if current and (asked.digest, asked.reading) == (
            current.digest,
            current.settings()["reading"],
        ):
            return current.source
        raise AwaitedFile(
            "dataset",
            f"This experiment needs the file {asked.file!r}. Upload it in the sidebar."
            if asked.file
            else "Upload a file or paste some cells in the sidebar.",
        )
