"""A figure is layers of marks between two axes. Every chart in the app is one.

Vega draws the axes and the layers that lie still. Those that move, and all above them, are drawn
by a light player in the browser, so that a frame costs only what changes in it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from gd.charts.axis import Axis
from gd.charts.colours import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, RED, legend_entries
from gd.charts.layer import Layer, hover, played
from gd.charts.outline import LABEL_BREAK, AxisOutline, LayerOutline, Margins, Outline
from gd.charts.packing import pack

__all__ = ["BLUE", "GREEN", "GREY", "INK", "ORANGE", "PALETTE", "RED"]
__all__ += ["Axis", "Figure", "Layer", "figure", "hover"]

LETTER = 6.4  # the width of a digit in a tick's label, in pixels


class Figure(NamedTuple):
    outline: Outline
    datasets: dict[str, bytes]  # for Vega
    motion: bytes  # for the player
    description: str
    height: int  # of the plot, where the page does not decide it
    relief: bytes = b""  # a contour map's ground in three dimensions

    @property
    def square(self) -> bool:
        return self.outline.square

    @property
    def nbytes(self) -> int:
        return sum(map(len, [*self.datasets.values(), self.motion, self.relief]))


def figure(
    description: str,
    x: Axis,
    y: Axis,
    layers: Sequence[Layer],
    legend: Mapping[str, str] | None = None,
    square: bool = False,
    height: int = 260,
    *,
    clickable: bool = False,
    preview: str = "",
    key: Mapping[str, Any] | None = None,
) -> Figure:
    """`description` is for screen readers, and `legend` maps names to colours.

    A click anywhere in a `clickable` plot is reported as "x,y". `preview` names the layers that it
    shows while a control is dragged. `key` is a contour map's scale of heights.
    """
    box: dict[str, Any] = {"x": float(x.low), "y": float(y.low)}
    ticks = {"x": x.ticks(), "y": y.ticks()}
    for name, axis in ("x", x), ("y", y):
        box |= {
            f"{name}_low": float(axis.low),
            f"{name}_high": float(axis.high),
            f"{name}_title": _short(axis.title or ""),
            f"{name}_ticks": " ".join(map(repr, ticks[name])),
            f"{name}_labels": LABEL_BREAK.join(ticks[name].values()),
        }
    datasets = {"box": _arrow({name: [value] for name, value in box.items()})}
    axes = {"x": x, "x2": x, "y": y, "y2": y}
    still: list[LayerOutline] = []
    moving: list[dict[str, Any]] = []
    for layer in layers:
        if moving or layer.needs_player:
            moving.append(played(layer, axes))
        else:
            name = f"layer{len(still)}"
            outline, datasets[name] = _still(layer, axes)
            still.append(outline)

    margins = Margins(
        left=4 if y.title is None else 30 + _room(ticks["y"].values(), 14),
        right=24 + _room(key["labels"], 10) if key else 4 if x.title is None else 16,
        top=6,
        bottom=4 if x.title is None else 40,
    )
    motion = {
        "x": [box["x_title"], box["x_low"], box["x_high"], bool(x.log)],
        "y": [box["y_title"], box["y_low"], box["y_high"], bool(y.log)],
        "layers": moving,
        "legend": legend_entries(legend or {}),
        "margins": margins._asdict(),
        "square": square,
        "clickable": clickable,
        "preview": preview,
        "key": key,
    }
    across, up = (AxisOutline(axis.log, axis.title is None) for axis in (x, y))
    whole = Outline(tuple(still), across, up, square, margins)
    return Figure(whole, datasets, pack(motion), description, height)


def _room(labels: Any, most_letters: int) -> int:
    """Pixels for the longest label, in coarse steps, since a new margin has Vega start afresh."""
    letters = min(max(map(len, labels), default=0), most_letters)
    return int(16 * np.ceil(LETTER * letters / 16))


def _short(title: str) -> str:
    return title if len(title) <= 44 else title[:43] + "…"


def _still(layer: Layer, axes: Mapping[str, Axis]) -> tuple[LayerOutline, bytes]:
    arrays = {name: np.asarray(values) for name, values in layer.columns.items()}
    rows = next((len(values) for values in arrays.values() if values.ndim), 1)
    columns = {}
    for name, values in arrays.items():
        values = np.broadcast_to(values, rows)
        if values.dtype.kind in "OU":
            columns[name] = pa.array(values.tolist(), pa.string())
        else:
            numbers = values.astype(float)
            columns[name] = pa.array(axes[name].bound(numbers) if name in axes else numbers)
    return LayerOutline(layer.mark, tuple(arrays), tuple(layer.style.items())), _arrow(columns)


def _arrow(columns: Mapping[str, Any]) -> bytes:
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return sink.getvalue().to_pybytes()
