"""The stage: one large picture, with a column of small ones beside it.

Every page and lesson draws its play bar, and then hands its pictures to `theatre`:

    beside = theatre(
        {
            "map": Picture("Map", scene.figures[0], on_pick=move_the_start),
            "loss": Picture("Loss", loss_figure),
            "landscape": Picture("Landscape", lambda: costly_figure(), has_contours=True),
        },
        view,  # the key of the main picture; any other value means the first
        on_view,  # told the key that the visitor chooses; without it, there is no choice
    )
    with beside:
        ...  # the verdict, a lesson's answer

A lab page calls `stage.pictures(lab, {...})`, which keeps the view in the session and the link.

Tabs above the main picture name them all. A picture with contours gets one more tab, whose key is
"3d". Two of the others stand beside the main one, unless they are given as functions, which are
called only for the main place. In Present the main picture stands alone, with whatever the page
puts `beside` it. The browser decides all sizes, from the window's.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import count
from typing import NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gd.charts.figure import Figure
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.tile import Canvas, Switch, tile

__all__ = ["Canvas", "Picture", "Switch", "enlargeable", "theatre"]

SOLID = "3d"
_MAIN_PLACE: ContextVar[DeltaGenerator] = ContextVar("main_place")  # of the page being drawn

Content = Figure | Canvas | Mapping[str, Figure | Canvas]  # several go side by side, by heading


class Picture(NamedTuple):
    title: str
    content: Content | Callable[[], Content]
    on_pick: Callable[[str], object] | None = None  # told a clicked mark's `pick`, or "x,y"
    has_contours: bool = False  # needs saying only where the content is a function
    switch: Switch | None = None


def theatre(
    pictures: Mapping[str, Picture],
    view: str | None,
    on_view: Callable[[str], object] | None = None,
    small: int = 2,
) -> DeltaGenerator:
    """Show the pictures. Returns the place under the `small` ones."""
    flat = next((key for key, picture in pictures.items() if _has_contours(picture)), None)
    titles: dict[str, str] = {}
    for key, picture in pictures.items():
        titles |= {key: picture.title} | ({SOLID: "3-D"} if key == flat else {})
    view = view if view in titles else next(iter(titles))
    has_tabs = bool(on_view) and len(titles) > 1
    main = flat if flat and view == SOLID else view

    with st.container(horizontal=True, key="theatre"):
        _MAIN_PLACE.set(st.container(horizontal=True, key="main_place"))
        with _MAIN_PLACE.get():
            picture = pictures[main]
            for i, (heading, content) in enumerate(_parts(picture, not has_tabs)):
                solid = view == SOLID and bool(getattr(content, "relief", None))
                _tile(picture)(content, f"main_{i}", heading, show.zoom(), solid=solid)
            if on_view and has_tabs:
                _tabs(titles, view, on_view)
        with st.container(key="side_place"):
            ready = [k for k, p in pictures.items() if k != main and not callable(p.content)]
            for key in [] if show.presenting() else ready[:small]:
                heading, content = _parts(pictures[key], titled=True)[0]
                _tile(pictures[key])(
                    content, f"side_{key}", heading, on_enlarge=on_view and partial(on_view, key)
                )
            return st.container(key="beside")


@contextmanager
def enlargeable(title: str, chosen: str, on_choose: Callable[[str], object]) -> Iterator[None]:
    """Any chart drawn in here, below the stage, can cover the main picture. One is `chosen`."""
    numbers = count(1)

    def offer(draw: Callable[..., None]) -> Callable[[], object]:
        name = f"{title} {next(numbers)}"
        if name == chosen:
            with _MAIN_PLACE.get():
                draw("guest", title, on_enlarge=partial(on_choose, ""))
        return partial(on_choose, name)

    token = show.ENLARGER.set(offer)
    try:
        yield
    finally:
        show.ENLARGER.reset(token)


def _tile(picture: Picture) -> Callable[..., None]:
    return partial(tile, on_pick=picture.on_pick, switch=picture.switch)


def _has_contours(picture: Picture) -> bool:
    if callable(picture.content):
        return picture.has_contours
    return any(getattr(content, "relief", None) for _, content in _parts(picture, titled=False))


def _parts(picture: Picture, titled: bool) -> Sequence[tuple[str, Figure | Canvas]]:
    content = picture.content() if callable(picture.content) else picture.content
    if isinstance(content, Mapping) and len(content) > 1:
        return list(content.items())
    [only] = content.values() if isinstance(content, Mapping) else [content]
    return [(picture.title * titled, only)]


def _tabs(titles: Mapping[str, str], view: str, on_view: Callable[[str], object]) -> None:
    widget(
        st.segmented_control,
        "Main picture",
        "views",
        view,
        on_view,
        options=list(titles),
        format_func=lambda key: show.plain(titles.get(key, key)),
        required=True,
        label_visibility="collapsed",
        help="Any picture can take the large place.",
    )
