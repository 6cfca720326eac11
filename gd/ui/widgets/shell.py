"""What every page has: its settings, the links to the others, and its turn to compute."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.errors import StreamlitPageNotFoundError

from gd.ui.widgets import address, show, tile
from gd.ui.widgets.binding import close_drawing
from gd.ui.widgets.turn import stay_in_touch, turn

STYLE = (Path(__file__).parent / "style.css").read_text(encoding="utf-8")
FIRST_PRESENTED = ("optimizer", "lr", "rate", "curve", "function", "h", "x")
PRESENTER_STYLE = (Path(__file__).parent / "present.css").read_text(encoding="utf-8")


class Page(NamedTuple):
    script: str
    title: str
    promise: str


PAGES = {
    "": Page("app.py", "GD Lab", ""),
    "Gradients": Page("pages/1_Gradients.py", "Gradients", "Roll a ball, and measure a slope."),
    "Optimizers": Page("pages/2_Optimizers.py", "Optimizers", "Race momentum, Adam and the rest."),
    "Regression": Page("pages/3_Regression.py", "Regression", "Fit a line to real data, or yours."),
    "Backpropagation": Page(
        "pages/4_Backpropagation.py", "Backpropagation", "Step through the chain rule."
    ),
    "Neural_network": Page(
        "pages/5_Neural_network.py", "Neural network", "Build one, and watch it learn."
    ),
    "Lessons": Page("pages/6_Lessons.py", "Lessons", "Predict, then see."),
}


def page_link(name: str, label: str | None = None, query: dict[str, str] | None = None) -> None:
    # A page that is run on its own, as `streamlit run pages/…`, has no others to link to.
    with suppress(StreamlitPageNotFoundError):
        st.page_link(PAGES[name].script, label=label or PAGES[name].title, query_params=query)


def _name_the_tab(name: str) -> None:
    title = f"{PAGES[name].title} · GD Lab" if name else "GD Lab"
    st.set_page_config(title, "📉", layout="wide")
    st.session_state["page"] = name


@contextmanager
def bare(name: str, style: str = "") -> Iterator[None]:
    """A drawing without links or pictures, for a page that a whole class is sent at once."""
    _name_the_tab(name)
    st.html(f"<style>{STYLE}{style}</style>")
    yield
    close_drawing()
    stay_in_touch()


@contextmanager
def drawing(name: str, view_keys: Collection[str]) -> Iterator[None]:
    _name_the_tab(name)
    address.follow(name, view_keys)
    st.html(f"<style>{STYLE}{tile.STYLE}{PRESENTER_STYLE if show.presenting() else ''}</style>")
    tile.load_player()
    with st.container(horizontal=True, gap="xxsmall", key="navigation"):
        for other in PAGES:
            page_link(other)
    yield
    close_drawing()
    stay_in_touch()


@contextmanager
def page(name: str, view_keys: Collection[str] = ()) -> Iterator[None]:
    """A page that is no lab. Its `view_keys` are read from the address, into its state's view."""
    with turn(name), drawing(name, view_keys):
        yield
