"""The pictures on the Regression page's stage."""

from contextlib import suppress
from functools import partial

from gd.charts.film import Scene
from gd.charts.parameters import fit_sketch, has_two_parameters, line_at
from gd.experiments import Fit, RegressionExperiment
from gd.experiments.own_points import Point
from gd.ui.widgets import point_clicks, stage
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.rate_drag import send_ahead
from gd.ui.widgets.theatre import Picture


def regression_pictures(lab: Lab[Fit[RegressionExperiment]], scene: Scene) -> dict[str, Picture]:
    data, *more = scene.figures
    pictures = {"data": point_clicks.data_picture(lab, data)}
    if has_two_parameters(lab.result):
        pictures["contours"] = Picture("Contours", more[0], partial(start_at, lab))
    elif more:
        pictures["predicted"] = Picture("Predicted", more[0])
    return pictures | {"loss": stage.loss_picture(lab, scene, log_by_default=False)}


def follow_the_drag(lab: Lab[Fit[RegressionExperiment]], scene: Scene) -> None:
    """With two parameters, the pictures move while the rate or the momentum is dragged."""
    if has_two_parameters(lab.result):
        send_ahead(lab, partial(fit_sketch, lab.result, scene.curves[0].colour))


def start_at(lab: Lab[Fit[RegressionExperiment]], pick: str) -> None:
    """Start from the line at a clicked place on the contours."""
    with suppress(ValueError):  # a place that is no number
        line = line_at(lab.result, *Point().parse(pick.split(","))[:2])
        lab.choose(start=tuple(float(f"{number:.7g}") for number in line))
