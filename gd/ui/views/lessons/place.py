"""Where a visitor is among the lessons. It is all in the page's view, and so outlasts a detour."""

from gd.ui.session.events import Complain, View
from gd.ui.widgets.visitor import visitor

PAGE = "Lessons"
IN_THE_LINK = ("lesson", "view", "room")


def shown(key: str) -> str | None:
    return visitor().state.page(PAGE).view.get(key)


def show(**values: str | None) -> None:
    visitor().send(View(PAGE, values))


def open_lesson(name: str | None) -> None:
    """None is the overview."""
    visitor().send(Complain(PAGE, ()))
    show(lesson=name, view=None)


def done() -> list[str]:
    """The lessons whose answer she has seen."""
    view = visitor().state.page(PAGE).view
    return [key.removeprefix("done_") for key in view if key.startswith("done_")]


def mark_done(*names: str) -> None:
    show(**{f"done_{name}": "True" for name in names})


def start_afresh() -> None:
    view = visitor().state.page(PAGE).view
    own = [key for key in view if key.startswith(("done_", "guess_", "reveal_"))]
    show(**dict.fromkeys(own), afresh="True")
