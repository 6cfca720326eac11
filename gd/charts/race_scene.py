"""A race, as the charts and readouts that a page or a lesson plays."""

from collections.abc import Sequence

import numpy as np

from gd.charts import contours
from gd.charts.curves import Curve
from gd.charts.figure import Layer
from gd.charts.film import Footage, Scene, SceneOptions
from gd.charts.ground import ground_of
from gd.experiments import Race
from gd.optimizers import entry_for
from gd.training.plan import frame_steps

RACE_FRAMES = 501  # so that a race of the usual length can be paused at every step


def race_scene(
    footage: Footage[Race],
    options: SceneOptions,
    above: Sequence[Layer] = (),
    legend: dict[str, str] | None = None,
    also_at: int = 0,
) -> Scene:
    """`above` is drawn over the paths. A long race skips steps, but never the one `also_at`."""
    race = footage.result
    surface, sign = race.terrain.surface, race.terrain.sign
    paths, curves = [], []
    with footage.lock:
        for key, run in race.runs.items():
            label, colour = entry_for(key).label, options.colour or entry_for(key).colour
            paths.append(contours.Path(label, run.path_steps, run.path, colour))
            curves.append(
                Curve(label, run.loss_steps, run.losses, colour, clipped=run.clipped_steps)
            )
    last = options.span or max(int(curve.steps[-1]) for curve in curves)
    frames = np.union1d(frame_steps(last, RACE_FRAMES), [min(also_at, last)])
    title = "Loss" if sign > 0 else "Value"
    values = curves[0].values[frames.clip(max=len(curves[0].values) - 1)]
    readouts = [
        f"Step {step:,} · {curves[0].name}: {title.lower()} {value:,.7g}"
        for step, value in zip(frames.tolist(), values.tolist(), strict=True)
    ]
    ground, minima = ground_of(surface, title), race.terrain.minima
    picture = contours.paths_figure(ground, surface.axes, paths, frames, minima, above, legend)
    note = "The picture looks down the z axis; its contours are at z = 0." * (len(surface.axes) > 2)
    return Scene(frames, readouts, [picture], [curve.thinned() for curve in curves], title, note)
