"""An update rule typed as maths: where to start from, and whether it is a built-in one."""

from functools import lru_cache

import streamlit as st

from gd.objectives.checking import Marking
from gd.objectives.formula import FormulaError
from gd.optimizers import OPTIMIZERS, Optimizer, Rule
from gd.optimizers.checking import check_optimizer, climbs
from gd.optimizers.maths import read_maths
from gd.ui.widgets import equations, show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import named_by, offered, remark
from gd.ui.widgets.lab import Panel

WRITABLE = {key: entry.label for key, entry in OPTIMIZERS.items() if entry.optimizer.lines()}
EARLIER = "earlier_rule"  # what she had typed before a built-in rule took its place


def rule_is_used(lab: Panel) -> bool:
    declared = lab.kind.declared()
    rivals = lab.value("rivals") if "rivals" in declared else ()
    changes = lab.value("changes") if "changes" in declared else ()
    return "rule" in (lab.value("optimizer"), *rivals, *(key for _, key, _ in changes))


def own_rule_controls(lab: Panel) -> None:
    if not offered(lab, "rule"):
        return
    declared, text = lab.kind.declared()["rule"], lab.value("rule")
    options = {"help": declared.help, "height": "content"}
    widget(st.text_area, declared.label, "rule", text, lambda new: lab.choose(rule=new), **options)
    remark(lab, "rule")
    try:
        rule = Rule(text)
    except FormulaError:
        rule = None
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        _start_from(lab)
        _compare_with(lab)
    if rule and (key := lab.view("compare")) in WRITABLE:
        marking = _compared(text, key)
        answer = f"Yes, this is {WRITABLE[key]}." if marking.ok else f"Not {WRITABLE[key]}."
        (st.success if marking.ok else st.info)(f"**{answer}** {show.plain(marking.sentence)}")
    if rule:
        st.latex(equations.in_symbols(rule), help="Your rule, as it was read. α is the rate, lr.")
        if climbs(rule):
            st.warning("This rule steps along the gradient, which is uphill. Check its signs.")
        if "lr" not in read_maths(text).given:
            st.caption("This rule does not use lr, so the learning rate has no effect.")


def rewrite_button(lab: Panel, optimizer: Optimizer) -> None:
    """From the built-in rule on screen to the same run, with its text open to change."""
    st.button(
        "Edit this rule",
        on_click=lambda: _replace(lab, optimizer.maths(), optimizer="rule", lr=lab.value("lr")),
        icon=":material/edit:",
        help="Copy these equations into a rule of your own.",
    )


def _replace(lab: Panel, text: str, **more: object) -> None:
    typed, usual = lab.value("rule"), [OPTIMIZERS[key].optimizer.maths() for key in WRITABLE]
    if lab.is_set("rule") and typed not in (text, *usual):
        lab.show(**{EARLIER: typed})
    lab.choose(rule=text, **more)


def _start_from(lab: Panel) -> None:
    def picked() -> None:
        key = st.session_state["start_from"]
        _replace(lab, lab.view(EARLIER) if key == EARLIER else OPTIMIZERS[key].optimizer.maths())

    names = ({EARLIER: "What I had typed"} if lab.view(EARLIER) else {}) | WRITABLE
    st.menu_button(
        "Start from",
        list(names),
        key="start_from",
        on_click=picked,
        format_func=named_by(names),
        help="Put a built-in rule in the box.",
    )


def _compare_with(lab: Panel) -> None:
    st.menu_button(
        "Is this …?",
        list(WRITABLE),
        key="compare",
        on_click=lambda: lab.show(compare=st.session_state["compare"]),
        format_func=lambda key: f"Is this {WRITABLE[key]}?",
        help="Give your rule and a built-in one the same gradients, and compare their steps.",
    )


@lru_cache(maxsize=256)
def _compared(text: str, key: str) -> Marking:
    like = OPTIMIZERS[key].optimizer
    return check_optimizer(Rule(text, like.lr), like)
