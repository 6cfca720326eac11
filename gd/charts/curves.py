"""Quantities against the step, drawn up to the clock: above all, the loss."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array, spread_out
from gd.charts.colours import GREY, INK, RED, Dashed, Marked
from gd.charts.figure import Axis, Figure, Layer, figure, hover
from gd.training.plan import frame_steps

MOST_POINTS = 500
LINE = {"strokeWidth": 2.2, "tooltip": hover()}
HEAD = {"size": 60, "tooltip": hover()}


class Curve(NamedTuple):
    name: str
    steps: Array
    values: Array
    colour: str
    backdrop: bool = False  # faint, and there in full from the first frame
    dashed: bool = False
    clipped: Any = ()  # the steps whose gradient was clipped

    def thinned(self) -> Curve:
        kept = frame_steps(len(self.steps) - 1, MOST_POINTS)
        return self._replace(steps=self.steps[kept], values=self.values[kept])


def curves_figure(
    curves: Sequence[Curve],
    frames: Array,
    title: str,
    log: bool = False,
    events: Mapping[int, str] | None = None,
    y: Axis | None = None,
    height: int = 260,
    preview: str = "",
) -> Figure:
    """`frames` holds the step that each frame shows, and `events` are marked at their steps.

    With `preview`, the first curve follows a dragged control.
    """
    curves = [curve.thinned() for curve in curves]
    live = [curve for curve in curves if not curve.backdrop]
    backdrop = [curve for curve in curves if curve.backdrop]
    x = Axis("Step", 0, max(max(curve.steps[-1] for curve in curves), 1) * 1.02)
    y = y or _value_axis(title, live, backdrop, log)

    layers = []
    if events:
        marked = {"x": list(events), "y": y.high}
        words = {"color": INK, "align": "right", "angle": 270, "dy": -7, "dx": -2, "fontSize": 11}
        layers += [
            Layer("rule", marked | {"y2": y.low}, {"color": GREY, "strokeDash": (3, 3)}),
            Layer("text", marked | {"text": list(events.values())}, words),
        ]
    for curve in backdrop:
        whole = {"x": curve.steps, "y": curve.values, "note": curve.name, "from_frame": 0}
        layers.append(Layer("line", whole, LINE | {"color": curve.colour, "opacity": 0.4}))
    for curve in live[::-1]:
        layers += _growing(curve, frames, yields=curve is live[0])

    legend = {c.name: Dashed(c.colour) if c.dashed else c.colour for c in [*live, *backdrop]}
    if any(len(curve.clipped) for curve in live):
        legend["Clipped step"] = Marked(RED, "triangle-down")
    description = f"{title} against the step"
    return figure(description, x, y, layers, legend, height=height, preview=preview)


def suits_log(curves: Sequence[Curve]) -> bool:
    values = np.concatenate([curve.values for curve in curves if not curve.backdrop])
    return bool((values > 0).any() and not (values < 0).any())


def _value_axis(title: str, live: Sequence[Curve], backdrop: Sequence[Curve], log: bool) -> Axis:
    values = np.concatenate([curve.values for curve in live])
    values = values[np.isfinite(values)]
    log = log and suits_log(live)
    # A curve that blows up leaves by the top, so that it does not flatten the others.
    start = max(abs(curve.values[0]) for curve in live)
    ends = [curve.values[-1] for curve in live]
    if len(live) > 1 and 0 < start < max(ends) / 1e4 and min(ends) <= start:
        values = values.clip(max=start * (1e3 if log else 3))
    behind = np.concatenate([[], *(curve.values for curve in backdrop)])
    behind = behind[np.abs(behind) / 3 <= np.abs(values).max(initial=0)]
    return Axis.around(title, values, behind, log=log)


def _growing(curve: Curve, frames: Array, yields: bool) -> list[Layer]:
    reached = np.maximum.accumulate(frames)
    line = {"x": curve.steps, "y": curve.values, "note": curve.name}
    line["from_frame"] = np.searchsorted(reached, curve.steps)
    at = np.searchsorted(curve.steps, frames).clip(max=len(curve.steps) - 1)[:, None]
    head = {"x": curve.steps[at], "y": curve.values[at], "note": curve.name}
    dashes = {"strokeDash": (6, 5)} if curve.dashed else {}
    layers = [
        Layer("line", line, LINE | dashes | {"color": curve.colour, "yields": yields}),
        Layer("point", head, HEAD | {"fill": curve.colour, "yields": yields}, 7),
    ]
    if len(curve.clipped):
        steps = np.asarray(curve.clipped)[spread_out(len(curve.clipped), MOST_POINTS)]
        marks = {"x": steps, "y": np.interp(steps, curve.steps, curve.values), "note": "Clipped"}
        marks["from_frame"] = np.searchsorted(reached, steps)
        style = {"shape": "triangle-down", "size": 36, "dy": -7, "fill": RED, "yields": yields}
        layers.append(Layer("point", marks, style | {"tooltip": hover()}))
    return layers
