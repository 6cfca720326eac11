"""The sidebar for a network: its shape, its numbers, and a fault to find."""

from typing import Any

import numpy as np
import streamlit as st

from gd.experiments.backprop import EXAMPLES
from gd.experiments.backprop.experiment import LOSSES, Backprop, BackpropExperiment
from gd.experiments.backprop.passes import code_for
from gd.models.modules import Activation
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import control, fold, named_by, offered, remark
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings

FAULT_CHOICES = {"none": "None", "planted": "One is planted", "random": "Anywhere, at random"}


def network_controls(lab: Lab[Any]) -> None:
    """After a refusal, the result may be that of another part."""
    result = lab.result if isinstance(lab.result, Backprop) else BackpropExperiment().prepare()
    assert isinstance(result, Backprop)
    control(lab, "model")
    control(lab, "sizes")
    if lab.value("part") == "training":
        control(lab, "steps")
        optimizer_controls(lab)
        optimizer_settings(lab)
        with fold("Inputs and loss"):
            _example_controls(lab, result)
    else:
        _example_controls(lab, result)
    if offered(lab, "weights"):
        with fold("Weights and biases"):
            _parameter_control(lab, result)
    with fold("Activations and faults"):
        control(lab, "activation")
        control(lab, "output")
        if not result.experiment.practises and offered(lab, "fault"):
            _fault_control(lab, result)


def _example_controls(lab: Lab[Any], result: Backprop) -> None:
    has_several = result.model.network.sizes[-1] > 1
    control(lab, "x")
    control(
        lab,
        "loss",
        [key for key in LOSSES if key != "softmax" or has_several or lab.value("loss") == key],
    )
    control(lab, "above", step=0.1)
    control(lab, "right_class")
    if has_several or "targets" in lab.refusals:
        control(lab, "targets", placeholder=", ".join(f"{y:g}" for y in result.model.data.y.flat))
    if not has_several or "target" in lab.refusals:
        control(lab, "target", step=0.1)


def _fault_control(lab: Lab[Any], result: Backprop) -> None:
    """Once a fault is planted, neither this nor the link says where."""
    network = result.model.network
    layers = [str(number) for number, layer in enumerate(network.layers, 1) if layer.activation]
    names = [stage.name for stage in result.stages if isinstance(stage.module, Activation)]
    choices = FAULT_CHOICES | dict(zip(layers, names, strict=True))
    now = "planted" if lab.is_set("fault") else "none"
    options = list(dict.fromkeys(["none", now, *["random"] * bool(layers), *layers]))

    def plant(choice: str) -> None:
        random = np.random.default_rng()
        if choice == "none":
            lab.choose(fault=None)
        elif choice != "planted":
            layer = int(random.choice(layers) if choice == "random" else choice)
            lab.choose(fault=code_for(layer, random))

    _, _, label, help = lab.kind.declared()["fault"][:4]
    widget(
        st.selectbox,
        label,
        "fault",
        now,
        plant,
        options=options,
        format_func=named_by(choices),
        help=help,
    )
    remark(lab, "fault")


def _parameter_control(lab: Lab[Any], result: Backprop) -> None:
    """Pick one number by its name, and change it."""
    places: dict[str, tuple[str, int]] = {}
    for which, key in enumerate(("weights", "biases")):
        blocks = [stage.parameters[which] for stage in result.stages if stage.parameters]
        names = [name for block in blocks for name in block.entries()]
        places |= {name: (key, index) for index, name in enumerate(names)}
    name = lab.view("entry") if lab.view("entry") in places else next(iter(places))
    picking = {"options": list(places), "help": lab.kind.declared()["weights"].help}
    widget(st.selectbox, "Which one", "entry", name, lambda new: lab.show(entry=new), **picking)
    key, index = places[name]

    def numbers() -> tuple[float, ...]:
        run = getattr(result.experiment, key)
        asked = lab.visitor.state.asked_on(lab.kind.page).get(key, run)
        return asked if len(asked) == len(run) else run

    def choose(new: float | None) -> None:
        if new is not None:
            lab.choose(**{key: (*numbers()[:index], new, *numbers()[index + 1 :])})

    options = {"step": 0.1, "format": "%.8g", "help": "Both passes are worked out again."}
    widget(st.number_input, "Its value", "parameter", float(numbers()[index]), choose, **options)
    remark(lab, "weights")
    remark(lab, "biases")
    example = EXAMPLES.get(lab.page.example, {})
    is_its_model = BackpropExperiment(**example).shape.sizes == result.model.network.sizes
    st.button(
        "Reset all",
        on_click=lab.choose,
        kwargs={key: example.get(key) if is_its_model else None for key in ("weights", "biases")},
        help="Go back to the example's weights and biases.",
    )
