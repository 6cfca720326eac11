"""A figure is layers of marks between two axes. Every chart in the app is one."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gd.arrays import Array
from gd.charts.outline import (
    FRAME_BREAK,
    LABEL_BREAK,
    SAME_AS,
    AxisOutline,
    Expression,
    LayerOutline,
    Outline,
)

BLUE, ORANGE, GREEN, RED, GREY = "#0f82c4", "#e69f00", "#009e73", "#d55e00", "#8a8f98"
INK = "currentColor"  # the theme's text colour
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", RED, "#56b4e9", "#999933", "#7766cc", "#aa4499", GREY)


class Axis(NamedTuple):
    title: str | None  # None hides the axis
    low: float
    high: float
    log: bool = False
    labels: Sequence[str] = ()  # names for the ticks 0, 1, 2, …

    @classmethod
    def around(cls, title: str, *values: Any, log: bool = False, margin: float = 0.05) -> "Axis":
        """An axis that holds all these values, leaving out any that cannot be drawn."""
        numbers = np.concatenate([np.ravel(value) for value in values]).astype(float)
        numbers = numbers[np.isfinite(numbers) & (numbers > 0 if log else True)]
        numbers = np.clip(np.log10(numbers), -280, 280) if log else np.clip(numbers, -1e280, 1e280)
        low, high = (numbers.min(), numbers.max()) if len(numbers) else (0.0, 1.0)
        spread = high - low > 1e-12 * max(abs(low), abs(high))
        gap = margin * (high - low) if spread else 0.3 if log else abs(low) / 10 or 1.0
        low, high = low - gap, high + gap
        return cls(title, *((10**low, 10**high) if log else (low, high)), log)

    def log_ticks(self) -> str:
        """A handful of round numbers. Left to itself, a log axis draws nine lines a decade."""
        low, high = np.log10([self.low, self.high])
        if high - low < 0.8:
            step = 10 ** np.floor(np.log10((self.high - self.low) / 2))
            step *= (
                5
                if self.high - self.low > 12 * step
                else 2
                if self.high - self.low > 6 * step
                else 1
            )
            ticks = step * np.arange(np.ceil(self.low / step), self.high / step)
        else:
            stride = np.ceil((high - low) / 6)
            decades = 10 ** np.arange(stride * np.floor(low / stride), high, stride)
            ticks = np.outer(decades, [1, 2, 5] if high - low < 2.2 else [1]).ravel()
        return " ".join(f"{tick:.14g}" for tick in ticks if tick >= self.low)

    def bound(self, values: Array) -> Array:
        """Far-off values brought near enough for SVG, which still leaves them out of sight."""
        if self.log:
            return np.clip(values, self.low / 1e6, self.high * 1e6)
        reach = 1e4 * (self.high - self.low)
        return np.clip(values, self.low - reach, self.high + reach)


class Layer(NamedTuple):
    """Marks of one kind: "line", "point", "rule", "rect" or "text".

    A column is one value, one for each row, or an array (frames, rows), which moves with the clock.
    Beside x, y, x2 and y2, these names have a meaning: color, fill, stroke, opacity, shape, text,
    angle; `series` tells lines apart; and a row with `from_frame` appears at that frame.
    """

    mark: str
    columns: Mapping[str, Any]
    style: Mapping[str, Any] = {}
    digits: int = 5  # significant digits of the numbers that move


class Figure(NamedTuple):
    outline: Outline
    datasets: dict[str, bytes]
    description: str

    @property
    def nbytes(self) -> int:
        return sum(map(len, self.datasets.values()))


def hover(*more: str, digits: int = 7) -> Expression:
    """A tooltip: the row's `note`, its x and y by their axes' titles, and any further columns."""
    parts = [f"box.{c}_title + ' ' + format(datum.{c}, ',.{digits}~g')" for c in "xy"]
    parts += [f"'{column} ' + format(datum.{column}, ',.{digits}~g')" for column in more]
    return Expression("(datum.note ? datum.note + ': ' : '') + " + " + ', ' + ".join(parts))


def figure(
    description: str,
    x: Axis,
    y: Axis,
    layers: Sequence[Layer],
    legend: Mapping[str, str] | None = None,
    square: bool = False,
    height: int = 260,
) -> Figure:
    """`description` is for screen readers, and `legend` maps names to colours."""
    box: dict[str, Any] = {"x": float(x.low), "y": float(y.low)}
    for name, axis in ("x", x), ("y", y):
        box |= {f"{name}_low": float(axis.low), f"{name}_high": float(axis.high)}
        box |= {
            f"{name}_title": _short(axis.title or ""),
            f"{name}_labels": LABEL_BREAK.join(axis.labels),
        }
        box[f"{name}_ticks"] = axis.log_ticks() if axis.log else ""
    box["legend_width"] = min(max(map(len, legend or [""])) * 6 + 20, 170)
    datasets = {"box": _arrow({name: [value] for name, value in box.items()})}
    if legend:
        corner = {name: [box[name]] * len(legend) for name in "xy"}
        # Vega sorts the names and merges equal colours, so number the one and pad the other.
        names = [f"{i:02}{name}" for i, name in enumerate(legend)]
        colours = [colour + " " * i for i, colour in enumerate(legend.values())]
        datasets["legend"] = _arrow({"name": names, "color": colours, **corner})
    outlines = []
    for i, layer in enumerate(layers):
        outline, datasets[f"layer{i}"] = _pack(layer, {"x": x, "x2": x, "y": y, "y2": y})
        outlines.append(outline)
    across, up = (AxisOutline(axis.log, axis.title is None, bool(axis.labels)) for axis in (x, y))
    whole = Outline(tuple(outlines), across, up, bool(legend), square, height)
    return Figure(whole, datasets, description)


def _short(title: str) -> str:
    return title if len(title) <= 44 else title[:43] + "…"


def _pack(layer: Layer, axes: Mapping[str, Axis]) -> tuple[LayerOutline, bytes]:
    arrays = {name: np.asarray(values) for name, values in layer.columns.items()}
    rows = next((values.shape[-1] for values in arrays.values() if values.ndim), 1)
    columns, numbers, texts = {}, [], []
    for name, values in arrays.items():
        is_text = values.dtype.kind in "OU"
        if not is_text:
            values = (
                axes[name].bound(values.astype(float)) if name in axes else values.astype(float)
            )
        if values.ndim < 2:
            values = np.broadcast_to(values, rows)
            columns[name] = pa.array(values.tolist(), pa.string()) if is_text else pa.array(values)
        elif is_text:
            texts.append(name)
            columns[f"{name}_all"] = pa.array(map(_join_texts, values.T.tolist()), pa.string())
        else:
            numbers.append(name)
            columns[f"{name}_all"] = _join_frames(_rounded(values, layer.digits, axes.get(name)))
    outline = LayerOutline(
        layer.mark, tuple(arrays), tuple(numbers), tuple(texts), tuple(layer.style.items())
    )
    return outline, _arrow(columns)


def _rounded(values: Array, digits: int, axis: Axis | None) -> Array:
    if axis and not axis.log:  # an axis from 2000 to 2001 needs more digits than one from 0 to 1
        digits += int(np.log10(max(abs(axis.low), abs(axis.high)) / (axis.high - axis.low) + 1))
    with np.errstate(all="ignore"):
        places = np.clip(digits - 1 - np.floor(np.log10(np.abs(values))), -300, 300)
        scale = 10.0 ** np.abs(places)
        return np.where(
            places > 0, np.rint(values * scale) / scale, np.rint(values / scale) * scale
        )


def _join_texts(frames: list[str]) -> str:
    """A text that repeats is sent once, and afterwards as the number of the frame that has it."""
    first: dict[str, int] = {}
    return FRAME_BREAK.join(
        text if first.setdefault(text, frame) == frame else f"{SAME_AS}{first[text]}"
        for frame, text in enumerate(frames)
    )


def _join_frames(values: Array) -> pa.Array:
    """One string a row, with all its frames: a few long rows load and play faster than many."""
    frames, rows = values.shape
    words = pc.cast(pa.array(values.T.ravel()), pa.string())
    return pc.binary_join(
        pa.ListArray.from_arrays(np.arange(rows + 1) * frames, words), FRAME_BREAK
    )


def _arrow(columns: Mapping[str, Any]) -> bytes:
    table, sink = pa.table(columns), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as stream:
        stream.write_table(table)
    return sink.getvalue().to_pybytes()
