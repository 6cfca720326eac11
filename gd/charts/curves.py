"""Quantities against the step, drawn up to the clock: above all, the loss."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts.figure import GREY, INK, Axis, Figure, Layer, figure, hover
from gd.training.plan import frame_steps

MOST_POINTS = 500


class Curve(NamedTuple):
    name: str
    steps: Array
    values: Array
    colour: str
    backdrop: bool = False  # faint, and there in full from the first frame
    dashed: bool = False

    def thinned(self) -> "Curve":
        kept = frame_steps(len(self.steps) - 1, MOST_POINTS)
        return self._replace(steps=self.steps[kept], values=self.values[kept])


def _joined(curves: Sequence[Curve]) -> dict[str, Array]:
    counts = [len(curve.steps) for curve in curves]
    return {
        "x": np.concatenate([[], *(curve.steps for curve in curves)]),
        "y": np.concatenate([[], *(curve.values for curve in curves)]),
        "series": np.repeat(np.arange(len(curves)), counts),
        "color": np.repeat(np.array([curve.colour for curve in curves], str), counts),
        "note": np.repeat(np.array([curve.name for curve in curves], str), counts),
    }


def curves_figure(
    curves: Sequence[Curve],
    frames: Array,
    title: str,
    log: bool = False,
    events: Mapping[int, str] | None = None,
    y: Axis | None = None,
    height: int = 260,
) -> Figure:
    """`frames` holds the step that each frame shows, and `events` are marked at their steps."""
    curves = [curve.thinned() for curve in curves]
    live = [curve for curve in curves if not curve.backdrop]
    backdrop = [curve for curve in curves if curve.backdrop]
    values = np.concatenate([curve.values for curve in live])
    log = log and bool((values > 0).any()) and not (values < 0).any()
    # A backdrop may widen the view a little; one that blew up must not flatten the live curves.
    behind = _joined(backdrop)["y"]
    behind = behind[np.abs(behind) <= 3 * np.abs(values[np.isfinite(values)]).max(initial=0)]
    y = y or Axis.around(title, values, behind, log=log)
    x = Axis("Step", 0, max(max(curve.steps[-1] for curve in live), 1) * 1.02)

    def growing(dashed: bool) -> dict[str, Array]:
        lines = _joined([curve for curve in live if curve.dashed == dashed])
        return lines | {"from_frame": np.searchsorted(np.maximum.accumulate(frames), lines["x"])}

    at = np.array([np.searchsorted(c.steps, frames).clip(max=len(c.steps) - 1) for c in live])
    heads = {
        "x": np.transpose([curve.steps[i] for curve, i in zip(live, at, strict=True)]),
        "y": np.transpose([curve.values[i] for curve, i in zip(live, at, strict=True)]),
        "fill": [curve.colour for curve in live],
        "note": [curve.name for curve in live],
    }
    marked = {"x": list(events or {}), "y": y.high, "y2": y.low}
    labels = np.array(list((events or {}).values()), str)
    label_style = {"color": INK, "align": "right", "angle": 270, "dy": -7, "dx": -2, "fontSize": 11}
    layers = [
        Layer("line", _joined(backdrop), {"strokeWidth": 1.5, "opacity": 0.4}),
        Layer("rule", marked, {"color": GREY, "strokeDash": (3, 3)}),
        Layer("text", {"x": marked["x"], "y": y.high, "text": labels}, label_style),
        Layer("line", growing(False), {"strokeWidth": 2, "strokeJoin": "round"}),
        Layer("line", growing(True), {"strokeWidth": 4, "strokeDash": (3, 5)}),
        # A line has one tooltip for its whole length, so unseen points carry the values.
        Layer(
            "point", _joined(curves), {"opacity": 0, "size": 90, "filled": True, "tooltip": hover()}
        ),
        Layer("point", heads, {"size": 60, "strokeWidth": 0, "opacity": 1, "tooltip": hover()}, 7),
    ]
    legend = {curve.name + " (dashed)" * curve.dashed: curve.colour for curve in [*live, *backdrop]}
    return figure(f"{title} against the step", x, y, layers, legend, height=height)
