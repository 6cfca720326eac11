"""Everything that can change what a visitor has set, and the one function that does it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from gd.experiments.settings import Settings
from gd.kinds import SettingError
from gd.ui.session.state import TABLE, PageState, Slot, State, Values, matters, slot_of


@dataclass(frozen=True)
class Set:
    """A change by hand. None makes a setting automatic again."""

    page: str
    values: Values


@dataclass(frozen=True)
class Amend:
    """A fix, or more training: the run on screen with these changes, and no others."""

    page: str
    values: Values
    on_screen: Values
    play_from: int = 0


@dataclass(frozen=True)
class Load:
    """A link, a saved file or an example takes the place of the values in force."""

    page: str
    values: Values
    held: Values = field(default_factory=dict)
    waiting: Mapping[Slot, Any] = field(default_factory=dict)
    awaited: Values = field(default_factory=dict)
    complaints: tuple[str, ...] = ()
    example: str = ""


@dataclass(frozen=True)
class LeaveOut:
    """A loaded value turns out to be of no use. The rest stands."""

    page: str
    key: str
    complaint: str


@dataclass(frozen=True)
class Upload:
    """The visitor's table is now this file, read this way. With no values, it is forgotten."""

    page: str
    values: Values


@dataclass(frozen=True)
class View:
    """A change in how a page is shown. None goes back to the usual way."""

    page: str
    values: Mapping[str, str | None]


@dataclass(frozen=True)
class Present:
    controls: tuple[str, ...] | None


@dataclass(frozen=True)
class Complain:
    page: str
    complaints: tuple[str, ...]


Event = Set | Amend | Load | LeaveOut | Upload | View | Present | Complain


def after(state: State, event: Event) -> State:
    match event:
        case Set(page, values):
            return _by_hand(state, page, values)
        case Amend(page, values, on_screen, play_from):
            state = _by_hand(state, page, values)
            held = {key: value for key, value in on_screen.items() if key not in values}
            return _with_page(state, page, held=held, play_from=play_from)
        case Load():
            return _loaded(state, event)
        case LeaveOut(page, key, complaint):
            now = state.page(page)
            held = {other: value for other, value in now.held.items() if other != key}
            state = state if key in now.held else _written(state, page, {key: None})
            return _with_page(state, page, held=held, complaints=(*now.complaints, complaint))
        case Upload(page, values):
            return _uploaded(state, page, values)
        case View(page, values):
            view = {**state.page(page).view, **values}
            return _with_page(state, page, view={k: v for k, v in view.items() if v is not None})
        case Present(controls):
            return replace(state, presented=controls)
        case Complain(page, complaints):
            return _with_page(state, page, complaints=complaints)


def _with_page(state: State, page: str, **changes: Any) -> State:
    return replace(state, pages={**state.pages, page: replace(state.page(page), **changes)})


def _released(state: State, page: str, **changes: Any) -> State:
    """The page no longer stands as it was loaded, so what is automatic is chosen afresh."""
    old = state.page(page)
    fresh = PageState(example=old.example, loads=old.loads, view=old.view)
    return replace(state, pages={**state.pages, page: replace(fresh, **changes)})


def _by_hand(state: State, page: str, values: Values) -> State:
    return _released(_written(state, page, values), page, just_set=frozenset(values))


def _written(state: State, page: str, values: Values) -> State:
    """Owners are declared before what they own, so a new optimizer's rate goes to that one."""
    kind, slots, in_force = Settings.by_page[page], dict(state.values), dict[str, Any]()
    for key, declared in kind.declared().items():
        slot = slot_of(kind, declared.gathers or key, in_force)
        if key in values and declared.gathers:
            slots = {s: v for s, v in slots.items() if s[:2] != slot[:2] or s == slot}
            for *owners, entry in values[key] or ():
                if entry is not None and (other := slot._replace(owners=tuple(owners))) != slot:
                    slots[other] = _read(kind, slot.key, entry)
        elif key in values:
            slots.pop(slot, None)
            if (value := _read(kind, key, values[key])) != declared.default:
                slots[slot] = value
        if slot in slots:
            in_force[slot.key] = slots[slot]
    return _after_table_change(state, replace(state, values=slots), page)


def _read(kind: type[Settings[Any]], key: str, value: Any) -> Any:
    """In its own type if it is allowed. If not, as it was typed, to be mended."""
    with suppress(SettingError):
        return kind.check(key, value)
    return value


def _after_table_change(before: State, state: State, page: str) -> State:
    """Another page on the same table must not hold on to the columns that it had."""
    old, new = (
        {s: v for s, v in each.values.items() if s.page == TABLE} for each in (before, state)
    )
    for other in _data_pages() if old != new else ():
        if other != page and state.set_on(other).get("dataset") == "upload":
            state = _released(state, other)
    return state


def _data_pages() -> list[str]:
    return [page for page, kind in Settings.by_page.items() if "digest" in kind.declared()]


def _loaded(state: State, load: Load) -> State:
    kind, spelled = Settings.by_page[load.page], {**load.held, **load.values}
    values = {
        key: load.values.get(key)
        for key, declared in kind.declared().items()
        # A formula that she typed outlasts an example on the bowl.
        if matters(kind, key, spelled) or load.values.get(key, declared.default) != declared.default
    }
    state = _written(state, load.page, values)
    return _released(
        replace(state, values={**state.values, **load.waiting}),
        load.page,
        held=load.held,
        linked=True,
        awaited=load.awaited,
        complaints=load.complaints,
        example=load.example,
        loads=state.page(load.page).loads + 1,
    )


def _uploaded(state: State, page: str, values: Values) -> State:
    if not values:
        rest = replace(state, values={s: v for s, v in state.values.items() if s.page != TABLE})
        return _released(_after_table_change(state, rest, page), page)
    in_force = state.set_on(page)
    if any(in_force.get(key, "") != values[key] for key in ("digest", "reading")):
        state = _by_hand(state, page, {"dataset": "upload", **values})
    else:  # it is the one that was awaited, so the page stays as its link had it
        state = _written(state, page, values)
    for other in _data_pages():
        if "dataset" not in state.set_on(other):
            state = _by_hand(state, other, {"dataset": "upload"})
    return state
