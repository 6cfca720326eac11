"""A race, as the charts and readouts that a page or a lesson plays."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.curves import Curve
from gd.charts.figure import Layer
from gd.charts.film import Footage, Scene, SceneOptions
from gd.experiments import Race
from gd.optimizers import OPTIMIZERS
from gd.training.plan import frame_steps

RACE_FRAMES = 501  # so that a race of the usual length can be paused at every step


def race_scene(
    footage: Footage[Race], options: SceneOptions, arrows: list[Layer] | None = None
) -> Scene:
    race = footage.result
    surface, sign = race.terrain.surface, race.terrain.sign
    paths, curves = [], []
    with footage.lock:
        for key, run in race.runs.items():
            label, colour = OPTIMIZERS[key].label, options.colour or OPTIMIZERS[key].colour
            paths.append(contours.Path(label, run.path_steps, run.path, colour))
            curves.append(Curve(label, run.loss_steps, run.losses, colour))
    frames = frame_steps(options.span or max(int(curve.steps[-1]) for curve in curves), RACE_FRAMES)
    title = "Loss" if sign > 0 else "Value"
    values = curves[0].values[frames.clip(max=len(curves[0].values) - 1)]
    readouts = [
        f"Step {step:,} · {curves[0].name}: {title.lower()} {value:,.7g}"
        for step, value in zip(frames.tolist(), values.tolist(), strict=True)
    ]
    nowhere: Array = np.zeros((0, 2))
    above = arrows or contours.arrow_layers(nowhere, nowhere, [], surface.window)
    heights = surface.heights(contours.SIDE)
    ground = [
        *contours.contour_layers(heights, surface.window),
        contours.click_layer(heights, surface.window),
    ]
    picture = contours.paths_figure(
        ground, surface.window, surface.axes, paths, frames, race.terrain.minima, above
    )
    note = "The picture looks down the z axis; its contours are at z = 0." * (len(surface.axes) > 2)
    return Scene(frames, readouts, [picture], [curve.thinned() for curve in curves], title, note)
