"""Between what a visitor has set and a page's address."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from gd.experiments.settings import Settings
from gd.experiments.sharing import from_query, packed, spelled, unpacked
from gd.ui.session.events import Load, after
from gd.ui.session.state import Slot, State, Values

Query = dict[str, str]
LONGEST_QUERY = 1800  # with the server's name, a link stays under 2,000 characters


def query_of(state: State, page: str, running: Values) -> Query:
    """Every value that is `running`, and under `auto` those that the visitor did not set."""
    kind, own, automatic = Settings.by_page[page], state.set_on(page), list[str]()
    for key, value in running.items():
        declared = kind.declared()[key]
        if declared.gathers:
            automatic += [f"{key}:{entry[0]}" for entry in value if entry not in own.get(key, ())]
        elif value != own.get(key, declared.default):
            automatic.append(key)
    return spelled(kind, running, automatic)


def kept_of(state: State, page: str, running: Values) -> Query:
    """What is set on a page but does not show in its run, so that a reload keeps that too."""
    kind, shown = Settings.by_page[page], load_of(page, query_of(state, page, running))
    in_link = after(State(), shown).values
    kept = []
    for slot, value in state.values.items():
        if slot.page == page and slot not in in_link:
            with suppress(ValueError):
                text = kind.declared()[slot.key].kind.text(kind.check(slot.key, value))
                kept.append([slot.key, *slot.owners, text])
    kept += [["example", name] for name in [state.page(page).example] if name]
    return {"kept": json.dumps(kept, separators=(",", ":"), ensure_ascii=False)} if kept else {}


def shortened(query: Query, columns: Sequence[str] = ()) -> Query:
    """A query that fits in a link. Names give way to places in the table, and text is packed."""
    if _fits(query):
        return query
    if columns:
        query = _by_place(query, columns)
    if "file" in query:  # the digest says which file it is; the name only helps to find it
        query = query | {"file": query["file"][-60:]}
    for shorter in query, packed(query):
        if _fits(shorter):
            return shorter
    return packed({key: text for key, text in query.items() if key != "kept"})


def _fits(query: Query) -> bool:
    return len(urlencode(query, errors="replace")) <= LONGEST_QUERY


def _by_place(query: Query, columns: Sequence[str]) -> Query:
    """`columns` is the target's place, then the features': 7,0-5,9."""
    features = Settings.by_page["Regression"].check("features", query.get("features", ""))
    places = {name: place for place, name in enumerate(columns)}
    names = [query.get("target"), *features]
    if not all(name in places for name in names):
        return query
    spans: list[list[int]] = []
    for place in (places[name] for name in names if name is not None):
        if spans and spans[-1][1] == place - 1:
            spans[-1][1] = place
        else:
            spans.append([place, place])
    text = ",".join(f"{first}-{last}" if last > first else str(first) for first, last in spans)
    return {k: v for k, v in query.items() if k not in ("target", "features")} | {"columns": text}


def _by_name(places: str, columns: Sequence[str]) -> dict[str, Any]:
    spans = re.findall(r"(\d{1,6})(?:-(\d{1,6}))?", places[:LONGEST_QUERY])
    names = [name for a, b in spans for name in columns[int(a) : int(b or a) + 1]]
    return {"target": names[0], "features": names[1:]} if names else {}


def load_of(page: str, query: Mapping[str, Any], columns: Sequence[str] = ()) -> Load:
    """What opening a link does. `columns` are those of the file that it names, if that is here."""
    kind, query = Settings.by_page[page], unpacked(query)
    by_name = _by_name(str(query.get("columns", "")), columns)
    given, complaints = from_query(kind, query | by_name)
    automatic, values, held = str(query.get("auto", "")).split(","), {}, {}
    for key, value in given.items():
        if kind.declared()[key].gathers:
            own = tuple(entry for entry in value if f"{key}:{entry[0]}" not in automatic)
            values[key], held[key] = () if key in automatic else own, value
        elif key in automatic:
            held[key] = value
        else:
            values[key] = value
    waiting, example = _kept(kind, str(query.get("kept", "[]")))
    awaited = query if "columns" in query and not columns else {}
    return Load(page, values, held, waiting, awaited, tuple(complaints), example)


def _kept(kind: type[Settings[Any]], text: str) -> tuple[dict[Slot, Any], str]:
    """These are no part of the run, so one that cannot be read is passed over."""
    waiting, example = {}, ""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        for key, *owners, value in json.loads(text):
            if key == "example":
                example = str(value)
            elif not kind.declared()[key].gathers:
                pairs = zip(kind.declared()[key].per, owners, strict=True)
                slot = Slot(kind.page, key, tuple(kind.check(*pair) for pair in pairs))
                waiting[slot] = kind.check(key, str(value))
    return waiting, example
