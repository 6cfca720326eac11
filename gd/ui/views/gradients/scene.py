"""The charts and readouts that each part of the Gradients page plays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.charts import gradients, slopes
from gd.charts.contours import Path
from gd.charts.figure import BLUE, Figure
from gd.charts.film import Scene
from gd.experiments.gradients.experiment import Descent, Graph, Plane
from gd.training.plan import frame_steps
from gd.ui.server.jobs import Job

LINE_FRAMES = 60  # few, so that the first long steps can be seen


def gradients_scene(job: Job) -> Scene:
    builders: dict[str, Callable[[Any], Scene]]
    builders = {"slope": _slope, "derivative": _derivative, "plane": _plane, "line": _line}

    def build() -> Scene:
        with job.lock:
            return builders[job.result.experiment.part](job.result)

    return job.keep("scene", build)


def spell(value: float | Array, digits: int = 10) -> str:
    return f"{value + 0.0:.{digits}g}" if np.isfinite(value) else "undefined"


def _scene(readouts: list[str], figures: list[Figure]) -> Scene:
    return Scene(np.arange(len(readouts)), readouts, figures, [], "")


def _slope(graph: Graph) -> Scene:
    chosen, slope, nudges = graph.experiment, graph.slope, graph.experiment.nudges()
    exact = spell(slope.exact(), 8)
    readouts = [
        f"h = {h:.2g} · estimate {spell(estimate, 8)} · exact {exact}"
        for h, estimate in zip(nudges, slope.estimate(chosen.quotient, nudges), strict=True)
    ]
    secant = slopes.secant_figure(slope, chosen.quotient, nudges, chosen.half_width)
    return _scene(readouts, [secant, slopes.error_figure(slope, nudges)])


def _derivative(graph: Graph) -> Scene:
    chosen, slope, nudges = graph.experiment, graph.slope, graph.experiment.nudges()
    worst = np.fmax.reduce(slope.error(chosen.quotient, nudges[:, None], graph.places), axis=1)
    readouts = [
        f"h = {h:.2g} · largest error {spell(error, 2)}"
        for h, error in zip(nudges, worst, strict=True)
    ]
    shared = slope, chosen.quotient, nudges, chosen.half_width
    return _scene(
        readouts, [slopes.secant_figure(*shared), slopes.derivative_figure(*shared, graph.places)]
    )


def _plane(plane: Plane) -> Scene:
    chosen, nudges = plane.experiment, plane.experiment.nudges()
    readouts = [
        f"h = {h:.2g} · estimate ({spell(across, 6)}, {spell(up, 6)})"
        for h, (across, up) in zip(nudges, plane.estimate(nudges), strict=True)
    ]
    cuts = [
        slopes.secant_figure(partial, chosen.quotient, nudges, chosen.half_width, (title, "f"), 170)
        for partial, title in zip(
            plane.partials, ("x, with y held still", "y, with x held still"), strict=True
        )
    ]
    return _scene(readouts, [gradients.field_figure(plane, nudges), *cuts])


def _line(descent: Descent) -> Scene:
    run = descent.run
    path = Path("Now", run.path_steps, run.path, BLUE)
    shown = frame_steps(len(path.steps) - 1, LINE_FRAMES)
    frames, thetas = path.steps[shown], path.points[shown]
    readouts = [
        f"Step {step:,} · J = {loss:,.7g} · log-likelihood {likelihood:,.5g}"
        for step, loss, likelihood in zip(
            frames, run.losses[frames], descent.line.log_likelihood(thetas), strict=True
        )
    ]
    figures = [
        gradients.errors_figure(descent, thetas),
        gradients.valley_figure(descent, path, frames),
    ]
    return Scene(frames, readouts, figures, [], "")
