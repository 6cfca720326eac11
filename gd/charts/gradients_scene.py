"""The charts and readouts that each part of the Gradients page plays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.charts import gradients, slopes
from gd.charts.ball import ball_figure
from gd.charts.contours import Path
from gd.charts.curves import Curve
from gd.charts.figure import BLUE, ORANGE, Figure
from gd.charts.film import Footage, Scene
from gd.experiments.gradients.ball import Ball
from gd.experiments.gradients.experiment import Descent, Graph, Plane
from gd.training.plan import frame_steps

LINE_FRAMES = 3001  # so that stepping skips no step of a run of the usual length


def gradients_scene(footage: Footage[Any]) -> Scene:
    builders: dict[str, Callable[[Any], Scene]]
    builders = {"slope": _slope, "derivative": _derivative, "plane": _plane}
    builders |= {"ball": _ball, "line": _line}
    with footage.lock:
        return builders[footage.result.experiment.part](footage.result)


def spell(value: float | Array, digits: int = 10) -> str:
    return f"{value + 0.0:.{digits}g}" if np.isfinite(value) else "undefined"


def _scene(readouts: list[str], figures: list[Figure]) -> Scene:
    return Scene(np.arange(len(readouts)), readouts, figures, [], "")


def _ball(ball: Ball) -> Scene:
    run, steps = ball.run, ball.run.path_steps
    readouts = [
        f"Step {step} · x = {spell(x, 5)} · f(x) = {spell(height, 5)} · slope {spell(slope, 4)}"
        for step, x, height, [slope] in zip(
            steps, ball.places, run.losses, ball.curve.gradient(run.path), strict=True
        )
    ]
    heights = Curve("Height of the ball", steps, run.losses, ORANGE)
    return Scene(steps, readouts, [ball_figure(ball)], [heights], "f(x)")


def _slope(graph: Graph) -> Scene:
    chosen, slope, sizes = graph.experiment, graph.slope, graph.experiment.step_sizes()
    exact = spell(slope.exact(), 8)
    readouts = [
        f"h = {h:.2g} · estimate {spell(estimate, 8)} · exact {exact}"
        for h, estimate in zip(sizes, slope.estimate(chosen.quotient, sizes), strict=True)
    ]
    secant = slopes.secant_figure(slope, chosen.quotient, sizes, chosen.half_width)
    return _scene(readouts, [secant, slopes.error_figure(slope, sizes)])


def _derivative(graph: Graph) -> Scene:
    chosen, slope, sizes = graph.experiment, graph.slope, graph.experiment.step_sizes()
    worst = np.fmax.reduce(slope.error(chosen.quotient, sizes[:, None], graph.places), axis=1)
    readouts = [
        f"h = {h:.2g} · largest error {spell(error, 2)}"
        for h, error in zip(sizes, worst, strict=True)
    ]
    shared = slope, chosen.quotient, sizes, chosen.half_width
    return _scene(
        readouts, [slopes.secant_figure(*shared), slopes.derivative_figure(*shared, graph.places)]
    )


def _plane(plane: Plane) -> Scene:
    chosen, sizes = plane.experiment, plane.experiment.step_sizes()
    readouts = [
        f"h = {h:.2g} · estimate ({spell(across, 6)}, {spell(up, 6)})"
        for h, (across, up) in zip(sizes, plane.estimate(sizes), strict=True)
    ]
    cuts = [
        slopes.secant_figure(partial, chosen.quotient, sizes, chosen.half_width, (title, "f"), 170)
        for partial, title in zip(
            plane.partials, ("x, with y held still", "y, with x held still"), strict=True
        )
    ]
    return _scene(readouts, [gradients.field_figure(plane, sizes), *cuts])


def _line(descent: Descent) -> Scene:
    run = descent.run
    path = Path("Now", run.path_steps, run.path, BLUE)
    shown = frame_steps(len(path.steps) - 1, LINE_FRAMES)
    frames, thetas = path.steps[shown], path.points[shown]
    readouts = [
        f"Step {step:,} · intercept {intercept:.5g} · slope {slope:.5g} · J = {loss:,.7g}"
        for step, loss, (intercept, slope) in zip(
            frames.tolist(), run.losses[frames].tolist(), thetas.tolist(), strict=True
        )
    ]
    figures = [
        gradients.errors_figure(descent, thetas),
        gradients.valley_figure(descent, path, frames),
    ]
    return Scene(frames, readouts, figures, [Curve("J", run.loss_steps, run.losses, BLUE)], "J")
