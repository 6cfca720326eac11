"""The visitor whose page is being drawn."""

import streamlit as st

from gd.ui.server.budget import BUDGET
from gd.ui.session.visitor import Visitor


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state["visitor"] = Visitor()
        BUDGET.enrol(st.session_state["visitor"])
    return st.session_state["visitor"]
