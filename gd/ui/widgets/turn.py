"""A page's turn on the server: waiting for it, and what is shown when there is no room."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from gd.ui.server.browsers import forget_old_widgets
from gd.ui.server.budget import BUDGET, NoRoom
from gd.ui.server.memory import prepare_process, tidy_up
from gd.ui.server.turns import TURNS
from gd.ui.widgets import show
from gd.ui.widgets.visitor import visitor

LONG_QUEUE = 25  # pages: more than a second's worth


@contextmanager
def turn(name: str) -> Iterator[None]:
    prepare_process()
    _rest_if_asked()
    me = visitor()
    me.arrive(name)
    if (ahead := TURNS.waiting) > LONG_QUEUE:
        st.toast(
            f"The server is busy: {ahead} visitors are ahead of you.", icon=":material/groups:"
        )
    with TURNS.turn():
        me.drawings += 1
        try:
            yield
            forget_old_widgets()
        except NoRoom as error:
            show.problem(error)
            st.button("Try again", help="Others may have finished by now.")
            forget_old_widgets()
            st.stop()
        finally:
            me.drawings -= 1
            me.last_seen = time.monotonic()
            BUDGET.release()
            tidy_up(name)


def _rest_if_asked() -> None:
    """A page with no charts or controls holds on to nothing. The next one is whole again."""
    me = visitor()
    if me.is_resting:
        me.is_resting = False
        notice = "To free memory, this page was put to rest while you were away."
        st.info(f"{notice} All that you set is kept.", icon=":material/bedtime:")
        st.button("Carry on", type="primary", help="Draw the page again.")
        stay_in_touch()
        forget_old_widgets()
        st.stop()
    if me.lost_file:
        dropped = f"The server dropped {me.lost_file} to free memory while you were away."
        st.toast(show.plain(dropped), duration="infinite")
        me.lost_file = ""


@st.fragment(run_every="1h")
def stay_in_touch() -> None:
    """With a timer on the page, a browser that reconnects asks for the page again.

    Without one it would keep a page that a restarted server knows nothing of.
    """
