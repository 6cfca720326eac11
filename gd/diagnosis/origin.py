"""How a run was made, so that a diagnosis can try it again with other settings."""

from collections.abc import Mapping
from typing import Any, Protocol

from gd.training.run import Run


class Origin(Protocol):
    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting that can be changed, with the value that the run used."""

    def again(self, changes: Mapping[str, Any]) -> Run:
        """A fresh run with these changes, not yet trained. A ValueError if they are refused."""

    def spelled_out(self, changes: Mapping[str, Any], trial: Run) -> dict[str, Any]:
        """The changes, and any automatic setting that has to follow them to give that run."""
