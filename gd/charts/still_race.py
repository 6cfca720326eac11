"""A race's picture for a notebook: each optimizer's whole path over the contours."""

import altair as alt
import numpy as np

from gd.charts.contours import MOST_POINTS
from gd.charts.ground import RESOLUTION, ground_of
from gd.charts.still import SIDE
from gd.experiments import Race
from gd.optimizers import entry_for
from gd.training.plan import frame_steps


def race_picture(race: Race) -> alt.LayerChart:
    surface = race.terrain.surface
    window, bands = surface.window, ground_of(surface).layer.columns
    corner = {"x": float(window.left), "y": float(window.top)}
    shapes = zip(bands["shape"], bands["fill"], strict=True)
    ground = alt.Chart({"values": [corner | {"shape": s, "fill": str(f)} for s, f in shapes]})
    contours = ground.mark_point(
        shape=alt.ExprRef("datum.shape"),
        fill=alt.ExprRef("datum.fill"),
        size=(2 * SIDE / RESOLUTION) ** 2,
        stroke="#8884",
        strokeWidth=0.6,
        opacity=1,
    )

    rows, far = [], 1e3 * np.abs(window).max()  # a browser draws nothing of a longer line
    for key, run in race.runs.items():
        path = run.path[frame_steps(len(run.path) - 1, MOST_POINTS), :2].clip(-far, far).tolist()
        rows += [
            {"name": entry_for(key).label, "x": x, "y": y, "i": i, "last": i == len(path) - 1}
            for i, (x, y) in enumerate(path)
        ]
    entries = [entry_for(key) for key in race.runs]
    scale = alt.Scale(domain=[e.label for e in entries], range=[e.colour for e in entries])
    paths = alt.Chart({"values": rows}).encode(alt.Color("name:N", scale=scale, title=None))
    lines = paths.mark_line(clip=True).encode(order="i:Q")
    ends = paths.transform_filter("datum.last").mark_circle(
        size=150, opacity=1, stroke="white", clip=True
    )
    across, up = (
        alt.Scale(domain=span, nice=False, zero=False) for span in (window[:2], window[2:])
    )
    chart = alt.layer(contours, lines, ends).encode(
        alt.X("x:Q", title=surface.axes[0], scale=across),
        alt.Y("y:Q", title=surface.axes[1], scale=up),
    )
    description = "Paths over the contours of the loss"
    return chart.properties(width=SIDE, height=SIDE, description=description).configure_axis(
        grid=False
    )
