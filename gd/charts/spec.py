"""Turns the outline of a figure into a Vega-Lite spec, with Altair.

A spec holds no numbers and no names: limits, titles and colours arrive as data. So it is built
once for the life of the server, the browser keeps its chart when a control changes, and a
user's text can never be taken for a field or an expression.
"""

from functools import lru_cache
from typing import Any

import altair as alt

from gd.charts.outline import LABEL_BREAK, AxisOutline, Expression, LayerOutline, Outline

BY_ROW = {"color", "fill", "stroke", "opacity", "shape", "text", "angle", "size", "dx", "dy"}
AXIS_STYLE: dict[str, Any] = {
    "labelColor": "currentColor",
    "titleColor": "currentColor",
    "titlePadding": 5,
    "labelPadding": 5,
    "gridColor": "#8883",
    "ticks": False,
    "domain": False,
}


@lru_cache(maxsize=256)
def build_spec(outline: Outline, zoom: float) -> dict[str, Any]:
    """`zoom` enlarges text and marks, for a projector."""
    layers = [alt.Chart(alt.Data(name="box")).mark_point(opacity=0)]
    layers += [_layer(f"layer{i}", layer, zoom) for i, layer in enumerate(outline.layers)]
    grid = not outline.square
    chart = (
        alt.layer(*layers)
        .encode(x=_position(alt.X, "x", outline.x, zoom), y=_position(alt.Y, "y", outline.y, zoom))
        .configure(aria=False, background="transparent")
        .configure_axis(labelFontSize=12 * zoom, titleFontSize=13 * zoom, grid=grid, **AXIS_STYLE)
        .configure_axisX(labelPadding=5)
        .configure_axisY(labelPadding=5)
        .configure_view(stroke="#8884" if outline.square and not outline.x.hidden else None)
    )
    spec = chart.to_dict(validate=False)
    spec["params"] = [{"name": "box", "expr": "data('box')[0] || {}"}]
    padding = {side: zoom * margin for side, margin in outline.margins._asdict().items()}
    return spec | {"autosize": {"type": "none", "contains": "padding"}, "padding": padding}


def _position(channel: Any, name: str, outline: AxisOutline, zoom: float) -> Any:
    limits = alt.ExprRef(f"[box.{name}_low, box.{name}_high]")
    scale = alt.Scale(type="log" if outline.log else "linear", domain=limits, nice=False)
    ticks = f"split(box.{name}_ticks || '', ' ')"
    labels = f"split(box.{name}_labels || '', '{LABEL_BREAK}')"
    axis = alt.Axis(
        values=alt.ExprRef(ticks),
        labelExpr=f"{labels}[round(datum.index * (length({ticks}) - 1))]",
        labelOverlap="greedy",
        labelSeparation=4,
        labelLimit=96 * zoom,
    )
    axis.title = {"signal": f"box.{name}_title"}
    return channel(f"{name}:Q", scale=scale, axis=None if outline.hidden else axis)


def _layer(name: str, outline: LayerOutline, zoom: float) -> alt.Chart:
    chart = alt.Chart(alt.Data(name=name))
    style: dict[str, Any] = {
        k: alt.ExprRef(v) if isinstance(v, Expression) else v for k, v in outline.style
    }
    for key, power in ("size", 2), ("strokeWidth", 1), ("fontSize", 1):
        if isinstance(style.get(key), int | float):
            style[key] *= zoom**power
    # A column named like a style sets that style, row by row.
    for column in BY_ROW & {*outline.columns}:
        if outline.mark != "line":
            style[column] = alt.ExprRef(f"datum.{column}")
    # A browser composites each mark that has an `opacity` on its own, at many times the cost.
    opacity = style.pop("opacity", 1)
    defaults = {"clip": True, "opacity": 1, "fillOpacity": opacity, "strokeOpacity": opacity}
    chart = getattr(chart, f"mark_{outline.mark}")(**defaults | style)

    channels: dict[str, Any] = {c: f"{c}:Q" for c in ("x2", "y2") if c in outline.columns}
    if outline.mark == "line":
        channels["order"] = alt.value(None)  # join the points in the order given
        if "color" in outline.columns:
            channels["stroke"] = alt.Stroke("color:N", scale=None, legend=None)
        if "series" in outline.columns:
            channels["detail"] = "series:N"
    return chart.encode(**channels)
