"""What a visitor has set, as one value. `events.after` is the only way to another."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gd.experiments.settings import Settings

Values = Mapping[str, Any]
TABLE = "the visitor's table"  # stands for a page in the slots that the data pages share


class Slot(NamedTuple):
    """Where one value is kept: Adam's rate on Optimizers is ("Optimizers", "lr", ("adam",))."""

    page: str
    key: str
    owners: tuple[Any, ...] = ()


@dataclass(frozen=True)
class PageState:
    """All about a page but the values that are set. A change by hand ends the first five."""

    held: Values = field(default_factory=dict)  # automatic choices, as a link or a fix had them
    linked: bool = False  # the values came from outside, so one that is refused is left out
    awaited: Values = field(default_factory=dict)  # a link that needs its file to be understood
    complaints: tuple[str, ...] = ()
    play_from: int = 0  # the step at which playback begins
    just_set: frozenset[str] = frozenset()  # these never wait: she is told why they do not apply
    example: str = ""  # the last one loaded
    loads: int = 0  # how many links and examples were
    view: Mapping[str, str] = field(default_factory=dict)  # how it is shown; no part of the run


@dataclass(frozen=True)
class State:
    values: Mapping[Slot, Any] = field(default_factory=dict)  # as typed, even if not allowed
    pages: Mapping[str, PageState] = field(default_factory=dict)
    presented: tuple[str, ...] | None = None  # the controls that Present shows; None is off

    def page(self, name: str) -> PageState:
        return self.pages.get(name) or PageState()

    def set_on(self, page: str) -> dict[str, Any]:
        """The values in force on a page. Those of other optimizers, surfaces and so on wait."""
        kind, found = Settings.by_page[page], dict[str, Any]()
        for key, declared in kind.declared().items():
            if declared.gathers:
                own = slot_of(kind, declared.gathers, found)
                if others := sorted(s for s in self.values if s[:2] == own[:2] and s != own):
                    found[key] = tuple((*slot.owners, self.values[slot]) for slot in others)
            elif (slot := slot_of(kind, key, found)) in self.values:
                found[key] = self.values[slot]
        return found

    def asked_on(self, page: str) -> dict[str, Any]:
        """What the page is to run. The rest is automatic."""
        return self.set_on(page) | dict(self.page(page).held)


def value_in(kind: type[Settings[Any]], key: str, values: Values) -> Any:
    """A setting's value, as far as it is known without preparing the experiment."""
    return values.get(key, kind.usual.get(key, kind.declared()[key].default))


def slot_of(kind: type[Settings[Any]], key: str, values: Values) -> Slot:
    declared = kind.declared()[key]
    page = TABLE if declared.of_table and values.get("dataset") == "upload" else kind.page
    return Slot(page, key, tuple(value_in(kind, owner, values) for owner in declared.per))


def matters(kind: type[Settings[Any]], key: str, values: Values) -> bool:
    """Whether a setting has any effect beside these others."""
    needs = kind.declared()[key].needs
    return all(value_in(kind, other, values) in among for other, among in needs.items())
