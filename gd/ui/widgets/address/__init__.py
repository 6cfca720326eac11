"""The address bar: read when a visitor arrives on a page, and from then on only written."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from cachetools import LRUCache

from gd.experiments.settings import Settings
from gd.experiments.sharing import unpacked
from gd.ui.server.addresses import for_others
from gd.ui.session.events import Complain, Present, View
from gd.ui.session.links import Query
from gd.ui.widgets.visitor import visitor

SCRIPT = (Path(__file__).parent / "history.js").read_text(encoding="utf-8")


@dataclass
class Visits:
    page: str | None = None
    last: dict[str, Query] = field(default_factory=dict)  # as each page was left
    pages: LRUCache[int, str] = field(default_factory=lambda: LRUCache(300))  # of recent queries
    last_return: str | None = None  # the stamp of a press of Back or Forward to a place

    def is_new_return(self, stamp: str | None) -> bool:
        """The browser repeats a stamp until it hears of a new address."""
        is_new, self.last_return = stamp not in (None, self.last_return), stamp or self.last_return
        return is_new

    def is_news(self, page: str, query: Query, is_as_left: bool = False) -> bool:
        """On a slow network, the browser still reports addresses that have been replaced.

        `is_as_left` says that this is the last address that the browser showed for the page.
        """
        has_arrived, self.page = page != self.page, page
        belongs_to = self.pages.get(_mark(query))
        if belongs_to is None:
            self.pages[_mark(query)] = page
            return bool(query)
        is_older = belongs_to == page and query != self.last.get(page) and not is_as_left
        return bool(query) and has_arrived and is_older

    def wrote(self, page: str, query: Query) -> None:
        self.last[page], self.pages[_mark(query)] = query, page


def _mark(query: Query) -> int:
    return hash(frozenset(query.items()))


def _visits() -> Visits:
    return st.session_state.setdefault("visits", Visits())


def follow(page: str, view_keys: Collection[str]) -> None:
    """Take up the address, if it is a link that the visitor has just followed."""
    query, me = st.query_params.to_dict(), visitor()
    is_as_left = query.pop("as_left", None) is not None  # history.js adds these two
    has_returned = _visits().is_new_return(query.pop("returned", None))
    if not (_visits().is_news(page, query, is_as_left) or has_returned):
        return
    query = unpacked(query)
    me.send(View(page, {key: str(query[key])[:200] if key in query else None for key in view_keys}))
    if page in Settings.by_page and query.keys() - {"present", *view_keys}:
        me.open(page, query)
    if "present" in query:
        known = {key for kind in Settings.by_page.values() for key in kind.declared()}
        names = [name for name in str(query["present"]).split(",") if name]
        me.send(Present(tuple(name for name in names if name in known)))
        if unknown := [name[:40] for name in names if name not in known]:
            complaint = f"Present cannot show {unknown[0]!r}: no control has that key."
            me.send(Complain(page, (*me.state.page(page).complaints, complaint)))


def view_query(page: str, view_keys: Collection[str]) -> Query:
    """The part of a link that says how the page is shown."""
    state = visitor().state
    query = {key: text for key, text in state.page(page).view.items() if key in view_keys}
    return query | ({} if state.presented is None else {"present": ",".join(state.presented)})


def write(page: str, query: Query, place: str | None = None) -> None:
    """Each `place` on a page, such as a lesson, is a stop of its own for Back."""
    _visits().wrote(page, query)
    if query != st.query_params.to_dict():
        st.query_params.from_dict(query)
    drawing = visitor().echoes.drawing
    data = {"page": page, "place": place, "query": urlencode(query), "drawing": drawing}
    st.components.v2.component("history", js=SCRIPT)(key="history", data=data)


def link_to(page: str, query: Mapping[str, str]) -> str:
    """An address that others can open. `page` is the one on screen."""
    url = for_others(st.context.url, st.get_option("server.address")) if st.context.url else page
    return f"{url}?{urlencode(query, safe=',:')}"
