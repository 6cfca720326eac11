"""Pinned runs: their curves stay on the loss chart, each named for how it differs."""

from typing import Any, NamedTuple

import streamlit as st

from gd.charts.colours import GREY, PALETTE
from gd.charts.curves import Curve
from gd.charts.film import Scene
from gd.experiments import Fit, NetworkExperiment
from gd.kinds import Choice, Flag
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import problem_of

MOST_PINS = 5
NAMED_FIRST = ("optimizer", "lr", "hidden", "activation")


class Pin(NamedTuple):
    number: int
    problem: tuple[Any, ...]
    experiment: NetworkExperiment
    curve: Curve


def differences(pinned: NetworkExperiment, now: NetworkExperiment) -> list[str]:
    """The pinned run's settings that the present one does not share, in words."""
    keys = dict.fromkeys([*NAMED_FIRST, *pinned.declared()])
    differing = [key for key in keys if getattr(pinned, key) != getattr(now, key)]
    implied = {"optimizer": "tuning", "seed": "data_seed"}
    unsaid = {implied.get(key) for key in differing}
    return [_in_words(pinned, now, key) for key in differing if key not in unsaid]


def _in_words(pinned: NetworkExperiment, now: NetworkExperiment, key: str) -> str:
    declared, value = pinned.declared()[key], getattr(pinned, key)
    if key == "tuning":
        return ", ".join(f"{name} {v:g}" for name, v in value if (name, v) not in now.tuning)
    if isinstance(declared.kind, Choice):
        text = declared.kind.labels[value]
    elif isinstance(declared.kind, Flag):
        text = "on" if value else "off"
    else:
        text = str(len(value)) if key == "points" else declared.kind.text(value) or "none"
    return text if key == "optimizer" else f"{declared.label.lower()} {text.removesuffix('.0')}"


def pinned_curves(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> list[Curve]:
    now, taken = lab.experiment, {GREY, *(curve.colour for curve in scene.curves)}
    colours = [colour for colour in PALETTE[::-1] if colour not in taken]
    return [
        pin.curve._replace(
            name=f"{pin.number}: " + (", ".join(differences(pin.experiment, now)) or "this run"),
            colour=colours[pin.number % len(colours)],
            backdrop=True,
        )
        for pin in st.session_state.get("pins", [])
        if pin.problem == problem_of(lab)
    ]


def pin_buttons(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    pins: list[Pin] = st.session_state.setdefault("pins", [])

    def pin() -> None:
        number = pins[-1].number + 1 if pins else 1
        pins[:] = [*pins, Pin(number, problem_of(lab), lab.experiment, scene.curves[0])][
            -MOST_PINS:
        ]

    is_pinned = any(pin.experiment == lab.experiment for pin in pins)
    help = f"Keep its training loss on the chart, beside later runs. The last {MOST_PINS} stay."
    st.button("Pin this run", on_click=pin, disabled=is_pinned or not lab.job.done, help=help)
    if pins:
        st.button("Unpin all", on_click=pins.clear, help="Take the pinned runs off the chart.")
