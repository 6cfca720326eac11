"""The Backpropagation page's controls, and its two parts."""

from typing import Any

import streamlit as st

from gd.charts.curves import curves_figure
from gd.experiments.backprop import EXAMPLES
from gd.experiments.backprop.experiment import MOST_STEPS, Backprop, BackpropExperiment
from gd.models.modules import Sigmoid
from gd.ui.views.backprop import scene as scenes
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import control, fold, offered, remark
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.optimizer_controls import optimizer_controls, optimizer_settings
from gd.ui.widgets.playbar import play_bar

COLUMNS = [5, 3]


def controls(lab: Lab[Backprop]) -> None:
    control(lab, "model")
    if lab.value("part") == "training":
        control(lab, "steps")
        optimizer_controls(lab)
        optimizer_settings(lab)
        with fold("Inputs and loss"):
            _example_controls(lab)
    else:
        _example_controls(lab)
    if offered(lab, "weights"):
        with fold("Weights and biases"):
            _parameter_control(lab)
    with fold("Output and faults", expanded=bool(lab.experiment.fault)):
        control(lab, "output")
        _fault_control(lab)


def _example_controls(lab: Lab[Backprop]) -> None:
    control(lab, "x")
    control(lab, "loss")
    control(lab, "above", step=0.1)
    control(lab, "target", step=0.1)


def _fault_control(lab: Lab[Backprop]) -> None:
    sigmoids = [stage.name for stage in lab.result.stages if isinstance(stage.module, Sigmoid)]
    names: dict[Any, str] = dict(enumerate(["None", *sigmoids]))
    control(lab, "fault", names)


def _parameter_control(lab: Lab[Backprop]) -> None:
    """Pick one number by its name, and change it."""
    places: dict[str, tuple[str, int]] = {}
    for which, key in enumerate(("weights", "biases")):
        blocks = [stage.parameters[which] for stage in lab.result.stages if stage.parameters]
        names = [name for block in blocks for name in block.entries()]
        places |= {name: (key, index) for index, name in enumerate(names)}
    name = st.selectbox("Which one", list(places), help=lab.kind.declared()["weights"].help)
    key, index = places[name]

    def choose(new: float) -> None:
        now = lab.visitor.state.asked_on(lab.kind.page).get(key, lab.value(key))
        lab.choose(**{key: (*now[:index], new, *now[index + 1 :])})

    options = {"step": 0.1, "format": "%.8g", "help": "Both passes are worked out again."}
    widget(st.number_input, "Its value", "parameter", lab.value(key)[index], choose, **options)
    remark(lab, "weights")
    remark(lab, "biases")
    example = EXAMPLES.get(lab.page.example, {})
    is_its_model = BackpropExperiment(**example).model == lab.value("model")
    st.button(
        "Reset all",
        on_click=lab.choose,
        kwargs={key: example.get(key) if is_its_model else None for key in ("weights", "biases")},
        help="Go back to the example's weights, and biases of 0.",
    )


def passes_part(lab: Lab[Backprop]) -> None:
    scene = scenes.backprop_scene(lab.job)
    # An example starts the clock again. An edit leaves it, so that its effect shows at this step.
    clock = f"{lab.page.loads} of {len(scene.frames)} frames"
    play_bar(clock, scene.readouts, rate=scenes.STEPS_A_SECOND)
    for column, figure in zip(st.columns(COLUMNS), scene.figures, strict=True):
        with column:
            show.chart(figure)
    st.markdown(
        "**Forward**, each module turns its input into its output. **Backward**, it is told how "
        "the loss *L* changes with its output, multiplies by its own derivative, and passes the "
        "result down. That is the chain rule. Use the step buttons, or ← and →, to go at your own "
        "pace."
    )
    _check(lab)


def _check(lab: Lab[Backprop]) -> None:
    result: Backprop = lab.result
    count, wrong = len(result.checks), result.disagreeing
    method = "Each number was nudged up and down, to measure its gradient by forward passes alone."
    if wrong:
        st.warning(
            f"**{len(wrong)} of {count} gradients fail their check.** {method} An error spoils all "
            f"below it, and the first is at {show.plain(wrong[0])}: "
            f"look at **{result.module_at_fault}**."
        )
    else:
        st.success(f"**All {count} gradients pass their check.** {method}")
    show.table(scenes.checks_table(lab.job))


def training_part(lab: Lab[Backprop]) -> None:
    scene, run, steps = scenes.training_scene(lab.job), lab.result.run, lab.experiment.steps
    start = int(scene.frames.searchsorted(lab.page.play_from))
    play_bar(lab.job.name, scene.readouts, start=start)
    diagram, loss = st.columns(COLUMNS)
    with diagram:
        show.chart(scene.figures[0])
    with loss:
        show.chart(
            lab.job.keep(
                "loss", lambda: curves_figure(scene.curves, scene.frames, scene.loss_title, True)
            )
        )
        st.button(
            "Take another step",
            on_click=lab.amend,
            args=[steps],
            kwargs={"steps": steps + 1},
            disabled=steps >= MOST_STEPS or run.steps < steps,
            help="One more forward pass, backward pass and update.",
        )
    st.markdown(
        "**A training step** is a forward pass, a backward pass, and a move of every weight and "
        "bias against its gradient. As the output nears the target, the gradients fade."
    )
    if run.status == "diverged":
        st.warning("The steps overshoot and the loss blows up. Lower the learning rate.")
    if lab.experiment.loss == "given":
        st.info("A fixed gradient from above has no target: it pushes the output one way for ever.")
    show.table(lab.job.keep("history", lambda: scenes.training_table(lab.job)))
