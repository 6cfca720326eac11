"""What the Neural network page shows: the pictures on its stage, and its deeper views."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from gd.charts.data import takes_points
from gd.charts.film import Scene
from gd.experiments import Fit, NetworkExperiment
from gd.ui.views.network import compare, digits, inside, landscape, pins, settings
from gd.ui.widgets import point_clicks, rates, show, singular_values, stage
from gd.ui.widgets.controls import view_toggle
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.network_canvas import network_canvas
from gd.ui.widgets.theatre import Canvas, Content, Picture


def shows_validation(lab: Lab[Fit[NetworkExperiment]]) -> bool:
    return lab.view("with_validation") != "False"


def validation_switch(lab: Lab[Fit[NetworkExperiment]]) -> None:
    fit = lab.result
    if fit.problem.validation and (takes_points(fit) or not fit.classes):
        help = "They are hollow, and never trained on."
        view_toggle(lab, "Show validation points", "with_validation", True, help)


def network_pictures(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> dict[str, Picture]:
    data = point_clicks.data_picture(lab, scene.figures[0])
    others, events = pins.pinned_curves(lab, scene), settings.change_labels(lab)
    diagram = _diagram(lab, scene)
    shown = {"data": data, "network": Picture("Network", diagram)}
    if show.presenting():  # where no small picture stands beside the main one
        both: Content = {"Network": diagram, "Data": scene.figures[0]}
        shown["both"] = Picture("Both", both, data.on_pick)
    return shown | {
        "loss": stage.loss_picture(lab, scene, False, others, events),
        "layers": Picture("Layers", _at_the_end(lab, partial(inside.distributions, lab))),
        "landscape": Picture(
            "Landscape",
            _at_the_end(lab, partial(landscape.landscape_figure, lab, scene)),
            has_contours=True,
        ),
    }


def deeper_views(
    lab: Lab[Fit[NetworkExperiment]], scene: Scene, paused: int | None
) -> dict[str, Callable[[], None]]:
    views: dict[str, Callable[[], None]] = {}
    if (lab.experiment.dataset, lab.experiment.target) == (
        "digits",
        "digit",
    ) and lab.result.classes:
        views["The digits"] = partial(digits.digits_view, lab, paused)
    if singular_values.uses_muon(run := lab.result.run):
        step = None if paused is None else int(scene.frames[paused])
        views["Singular values"] = partial(singular_values.singular_values_view, run, step)
    return views | {
        "Inside the layers": partial(inside.inside_view, lab),
        "Find the rate": partial(rates.rate_view, lab),
        "Race optimizers": partial(compare.race_view, lab, scene),
        "Other seeds": partial(compare.seeds_view, lab, scene),
        "Between two seeds": partial(landscape.between_view, lab, scene),
        "Curvature": partial(inside.sharpness_view, lab),
    }


def _diagram(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> Canvas:
    diagram, typed = scene.diagram, lab.value("hidden")
    assert diagram
    # The buttons count on from what was asked for, even if that is too much work to run.
    hidden = typed if isinstance(typed, tuple) else lab.experiment.hidden
    draw = partial(network_canvas, diagram, "diagram", hidden, lambda new: lab.choose(hidden=new))
    return Canvas(draw, diagram.description, diagram.legend)


def _at_the_end(
    lab: Lab[Fit[NetworkExperiment]], build: Callable[[], Content]
) -> Callable[[], Content]:
    """A picture of the whole run, or else the reason why there is none."""

    def content() -> Content:
        reason = "This appears when training ends."
        if lab.job.done:
            try:
                return build()
            except ValueError as error:
                reason = str(error)
        return Canvas(lambda: st.info(show.plain(reason)), reason)

    return content
