"""What the server does to visitors' sessions, for which Streamlit documents no way."""

from dataclasses import dataclass

from streamlit import runtime
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime.app_session import AppSession, AppSessionState
from streamlit.runtime.scriptrunner import get_script_run_ctx


@dataclass(frozen=True)
class Browser:
    session_id: str

    @classmethod
    def current(cls) -> Browser:
        """The one whose page is being drawn."""
        context = get_script_run_ctx(suppress_warning=True)
        return cls(context.session_id if context else "")

    @property
    def is_connected(self) -> bool:
        return runtime.exists() and runtime.get_instance().is_active_session(self.session_id)

    def redraw(self) -> None:
        """Run its page again, as soon as it is not running. Any thread may call this."""
        if runtime.exists():
            sessions = getattr(runtime.get_instance(), "_session_mgr", None)  # a test has none
            if found := sessions and sessions.get_session_info(self.session_id):
                found.session._event_loop.call_soon_threadsafe(_rerun, found.session)


def _rerun(session: AppSession) -> None:
    if session._state == AppSessionState.SHUTDOWN_REQUESTED:
        return
    if session._scriptrunner is not None:  # to interrupt it could lose the change that it carries
        session._event_loop.call_later(0.1, _rerun, session)
        return
    last = session._client_state
    same_page = ClientState(query_string=last.query_string, page_script_hash=last.page_script_hash)
    same_page.context_info.CopyFrom(last.context_info)
    session.request_rerun(same_page)


def forget_old_widgets() -> None:
    """Call at the end of a page, even one that `st.stop` ends.

    Streamlit keeps the callback of every widget that a session ever had, and each holds a run.
    """
    if context := get_script_run_ctx(suppress_warning=True):
        on_page = context.shared.widget_ids_this_run.snapshot()
        context.session_state.on_script_finished(on_page)
        context.fragment_storage.clear(context.shared.new_fragment_ids.snapshot())
        known = context.session_state._state._new_widget_state.widget_metadata
        for widget in known.keys() - on_page:
            if not any(kept in widget for kept in on_page):  # a component has one for its events
                del known[widget]
