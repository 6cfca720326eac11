"""What a visitor has chosen on each page. Whatever is not chosen follows the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from gd.experiments.settings import Settings
from gd.ui.server.jobs import Job

ABOUT_DATA = {
    "target",
    "features",
    "task",
    "file",
    "digest",
    "reading",
    "noise",
    "inputs",
    "degree",
}
# A choice that is made by hand on one page holds on every page that has that setting.
CARRIED = {"dataset", "size", "noise", "flipped", "seed", "optimizer", "lr", "tuning", "scaling"}
CARRIED |= {"target", "features", "task", "file", "digest", "reading", "schedule", "final_share"}
# Choosing the setting on the left reopens those on the right, which only made sense with the old.
REOPENS = {
    "optimizer": {"lr", "tuning"},
    "dataset": ABOUT_DATA | {"start", "loss", "data_seed"},
    "target": {"features", "task", "start", "loss"},
    "features": {"start"},
    "task": {"start", "loss"},
    "degree": {"start"},
    "surface": {"start", "rival_rates"},
    "formula": {"start"},
    "model": {"x", "weights", "biases", "output", "fault"},
    "output": {"fault"},
}
# A full link spells these out. Where they are what would be chosen anyway, they are not choices.
FOLLOWERS = {"lr", "epochs", "batch_size", "initialisation", "loss", "data_seed", "validation"}
FOLLOWERS |= {"rival_rates", "start", "hidden"}


@dataclass
class Choices:
    kind: type[Settings]
    values: dict[str, Any] = field(default_factory=dict)
    loaded: set[str] = field(default_factory=set)  # given by a link or an example, not by hand
    untouched: bool = False  # nothing has been changed since they were loaded
    from_outside: bool = False  # a value that is refused is then dropped, not left to be mended
    complaints: list[str] = field(default_factory=list)
    play_from: int = 0  # the step at which playback begins
    job: Job | None = None  # the last one that could be run

    @classmethod
    def of(cls, kind: type[Settings]) -> "Choices":
        return st.session_state.setdefault("choices", {}).setdefault(kind.page, cls(kind))

    def load(self, values: Mapping[str, Any], complaints: list[str] | None = None) -> None:
        """Start afresh from a link, a saved file or an example."""
        self.values, self.loaded = dict(values), set(values)
        self.untouched = self.from_outside = True
        self.complaints, self.play_from = complaints or [], 0
        st.session_state["changed_by_hand"] = True

    def choose(self, **values: Any) -> None:
        """Take a visitor's change. None leaves a setting to the data again."""
        st.session_state["changed_by_hand"] = True
        self._loosen()
        self.apply(values)
        for kind in Settings.by_page.values():
            shared = {k: v for k, v in values.items() if k in CARRIED and k in kind.declared()}
            if shared and kind is not self.kind and "optimizer" in kind.declared():
                Choices.of(kind)._carry(shared, self)

    def extend(self, step: int, **values: Any) -> None:
        """Go on from the run on screen, with everything about it held as it is."""
        assert self.job is not None
        self.load(vars(self.job.result.experiment) | values)
        self.play_from, self.from_outside = step, False

    def fix(self, settings: Mapping[str, Any]) -> None:
        """Apply a verdict's advice. It is about this run alone, so all else stays as it is."""
        self.extend(0, **settings)
        self.values.pop("changes", None)

    def _carry(self, values: dict[str, Any], source: "Choices") -> None:
        # A rate belongs to its optimizer, and columns belong to their table.
        shown = vars(source.job.result.experiment) if source.job else {}
        for owner, parts in (
            ("optimizer", {"lr", "tuning"}),
            ("dataset", {"target", "features", "task"}),
        ):
            if owner in values or not parts & values.keys():
                continue
            if self.values.get(owner) != source.values.get(owner, shown.get(owner)):
                values = {key: value for key, value in values.items() if key not in parts}
        self.apply(values)

    def apply(self, values: Mapping[str, Any]) -> None:
        """Change this page alone."""
        reopened = {"changes", "schedule_steps"}.union(*(REOPENS.get(key, ()) for key in values))
        if {"dataset", "surface"} & values.keys():
            reopened |= self.loaded - {"optimizer", "tuning", "rivals"}
        kept = {key: value for key, value in self.values.items() if key not in reopened}
        self.values = {
            key: value for key, value in (kept | dict(values)).items() if value is not None
        }
        self.loaded = (self.loaded & self.values.keys()) - values.keys()
        self.complaints, self.play_from = [], 0
        self.untouched = self.from_outside = False

    def _loosen(self) -> None:
        if not (self.untouched and self.job and "optimizer" in self.values):
            return
        fixed = {key: value for key, value in self.values.items() if key not in FOLLOWERS}
        try:
            natural = vars(self.kind.of(**fixed).prepare(self.job.source).experiment)
        except ValueError:
            return
        self.values = {k: v for k, v in self.values.items() if k in fixed or v != natural[k]}
