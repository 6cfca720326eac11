"""What a page's controls and views are given: its settings, and the run that they lead to."""

from typing import Any, Final

from gd.experiments.settings import Result, Settings
from gd.ui.server.jobs import Job
from gd.ui.session.events import Amend, Set, View
from gd.ui.session.links import Query
from gd.ui.session.state import PageState, matters, value_in
from gd.ui.session.visitor import Attempt, Visitor
from gd.ui.widgets import address

VIEW_KEYS = ("view", "room")  # the ways of showing a run that go into its link


class Panel:
    """A page's settings. There may be no run, as while a file is awaited."""

    def __init__(self, kind: type[Settings[Any]], visitor: Visitor, outcome: Attempt) -> None:
        self.kind, self.visitor = kind, visitor
        self.refusals, self.waiting = outcome.refusals, outcome.waiting
        self.offered: list[str] = []  # the settings that have had a control so far
        self.progress: Any = None  # where a long run shows how far it is
        self._set, self._asked = visitor.state.set_on(kind.page), visitor.state.asked_on(kind.page)
        self._running = vars(outcome.job.result.experiment) if outcome.job else {}

    @property
    def page(self) -> PageState:
        return self.visitor.state.page(self.kind.page)

    def value(self, key: str) -> Any:
        """What a control shows: the visitor's own word, allowed or not, or else what is run."""
        if key in self._asked and key not in self.waiting:
            return self._asked[key]
        known = value_in(self.kind, key, {})
        return self._running.get(key) if known is None or self._is_run(key) else known

    def _is_run(self, key: str) -> bool:
        return key in self._running and not self.refusals

    def set_values(self) -> dict[str, Any]:
        """What the visitor has set here. All else is automatic."""
        return {key: value for key, value in self._set.items() if self.matters(key)}

    def is_set(self, key: str) -> bool:
        return key in self._set

    def matters(self, key: str) -> bool:
        return matters(self.kind, key, self._asked)

    def choose(self, **values: Any) -> None:
        """Take a change by hand. None makes a setting automatic again."""
        # Features go with their target, so choosing them chooses the target that is shown.
        owners = {
            owner: self.value(owner)
            for key, value in values.items()
            for owner in self.kind.declared()[key].per
            if value is not None and value_in(self.kind, owner, self._set) is None
        }
        self.visitor.send(Set(self.kind.page, owners | values))

    def view(self, key: str, default: str = "") -> str:
        """How the page is shown. It is no part of the run. It may come from a link: check it."""
        return self.page.view.get(key, default)

    def show(self, **values: str | None) -> None:
        self.visitor.send(View(self.kind.page, values))

    def query(self, with_kept: bool = False) -> Query:
        shown = address.view_query(self.kind.page, VIEW_KEYS)
        return self.visitor.link(self.kind.page, shown, with_kept)


class Lab[R: Result[Any]](Panel):
    """A page with a run. If the settings are refused, it is the last run that could be made."""

    def __init__(self, kind: type[Settings[R]], visitor: Visitor, outcome: Attempt) -> None:
        super().__init__(kind, visitor, outcome)
        assert outcome.job
        self.job: Final[Job[R]] = outcome.job

    @property
    def result(self) -> R:
        return self.job.result

    @property
    def experiment[Chosen](self: Lab[Result[Chosen]]) -> Chosen:
        """The settings that are run, with every automatic choice made."""
        return self.result.experiment

    def amend(self, play_from: int = 0, **values: Any) -> None:
        """Go on from the run on screen with these changes alone, as a fix does."""
        self.visitor.send(Amend(self.kind.page, values, self._running, play_from))
