"""What a network's two passes and a graph's have in common on the page."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gd.experiments.backprop.checks import Check, Corner
from gd.ui.views.backprop.scene import STEPS_A_SECOND, backprop_scene
from gd.ui.widgets.flow import workings
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.playbar import play_bar
from gd.ui.widgets.theatre import Picture, theatre

METHOD = (
    "Each number was moved up and down by a small step size h, to measure its gradient by forward "
    "passes alone."
)


def play_passes(lab: Lab[Any], others: Mapping[str, Picture] | None = None) -> DeltaGenerator:
    """The play bar, the diagram and its workings. Returns the place above those."""
    scene = backprop_scene(lab.job)
    # An example starts the clock again. An edit leaves it, so that its effect shows at this step.
    clock = f"{lab.experiment.part} {lab.page.loads} of {len(scene.readouts)} frames"
    play_bar(clock, scene.readouts, rate=STEPS_A_SECOND)
    with theatre({"passes": scene.picture(), **(others or {})}, None):
        above = st.container(key="beside_workings")
        workings(scene.pages)
    return above


def check_summary(checks: Sequence[Check], why_not: str) -> None:
    """How the gradients fared against their finite differences."""
    wrong = sum(not check.agrees for check in checks)
    corners = sum(isinstance(check, Corner) for check in checks)
    if wrong:
        st.warning(f"**{wrong} of {len(checks)} gradients fail their check.** {why_not} {METHOD}")
    elif corners:
        st.info(
            f"**{len(checks) - corners} of {len(checks)} gradients pass their check.** The others "
            "are at a corner, as at ReLU's 0 or a tie of max: there is no single slope, and "
            f"backpropagation takes one side. {METHOD}"
        )
    else:
        all_pass = (
            f"All {len(checks)} gradients pass their" if checks[1:] else "The gradient passes its"
        )
        st.success(f"**{all_pass} check.** {METHOD}")
