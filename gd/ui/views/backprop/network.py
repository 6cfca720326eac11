"""The two parts on a network: one pass in detail, and training."""

import streamlit as st

from gd.experiments.backprop.experiment import MOST_STEPS, Backprop
from gd.ui.views.backprop import scene as scenes
from gd.ui.views.backprop.passes import check_summary, play_passes
from gd.ui.widgets import show, stage
from gd.ui.widgets.binding import widget
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.playbar import play_bar
from gd.ui.widgets.theatre import Picture


def passes_part(lab: Lab[Backprop]) -> None:
    with play_passes(lab):
        is_found = bool(lab.experiment.fault) and _name_a_suspect(lab)
    st.markdown(
        "**Forward**, each module turns its input into its output. **Backward**, it is told how "
        "the loss *L* changes with its output, multiplies by its own derivative, and passes the "
        "result down. That is the chain rule. Use the step buttons, or ← and →, to go at your own "
        "pace."
    )
    table = lab.job.keep("checks", lambda: scenes.checks_table(lab.job))
    if lab.experiment.fault and not is_found:
        st.info("**Compare the last two columns.** An error spoils every gradient below it.")
        table = table.drop(columns=["Module", "Check"])
    else:
        check_summary(lab.result.checks, "An error spoils every gradient below it.")
    show.table(table)


def _name_a_suspect(lab: Lab[Backprop]) -> bool:
    """Whether she has found the planted fault."""
    result, run = lab.result, lab.job.name
    if not result.disagreeing:
        st.info("A fault is planted, but here its effect is too small to see. Try other inputs.")
        return False
    names = [module.name for module in result.stages]
    named_on, _, suspect = lab.view("suspect").partition(" ")
    is_named = named_on == run and suspect in names
    widget(
        st.selectbox,
        "One derivative is wrong. Which module is it?",
        "suspect",
        suspect if is_named else None,
        lambda name: lab.show(suspect=f"{run} {name}"),
        options=names,
        placeholder="Name your suspect",
        help="The table below sets each gradient beside its finite difference.",
    )
    if not is_named:
        return False
    if suspect == result.module_at_fault:
        first = show.plain(result.disagreeing[0])
        st.success(f"**Yes: {suspect}.** It gives the first wrong gradient, ∂{first}.")
    elif all(check.agrees for check in result.checks if check.module == suspect):
        st.info(f"**Not {suspect}:** the gradients that it gives are right.")
    else:
        st.info(f"**Not {suspect}:** the gradient that it is handed is already wrong.")
    return suspect == result.module_at_fault


def training_part(lab: Lab[Backprop]) -> None:
    scene, run, steps = scenes.training_scene(lab.job), lab.result.run, lab.experiment.steps
    start = int(scene.frames.searchsorted(lab.page.play_from))
    play_bar(lab.job.name, scene.passes.readouts, start=start)
    pictures = {"modules": scene.passes.picture(), "loss": Picture("Loss", scene.loss)}
    with stage.pictures(lab, pictures):
        st.button(
            "Take another step",
            on_click=lab.amend,
            args=[steps],
            kwargs={"steps": steps + 1},
            disabled=steps >= MOST_STEPS or run.steps < steps or bool(lab.refusals),
            help="One more forward pass, backward pass and update.",
        )
        if run.status == "diverged":
            st.warning("The steps overshoot and the loss blows up. Lower the learning rate.")
        if lab.experiment.loss == "given":
            st.info("A fixed gradient from above has no target: it pushes the output for ever.")
        if lab.experiment.fault:
            st.info("A fault is planted, so these steps follow a wrong gradient.")
    st.markdown(
        "**A training step** is a forward pass, a backward pass, and a move of every weight and "
        "bias against its gradient. As the output nears the target, the gradients fade."
    )
    show.table(lab.job.keep("history", lambda: scenes.training_table(lab.result)))
