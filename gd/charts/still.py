"""A fit's picture for a notebook: the last frame of what the app plays, as an Altair chart."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from gd.charts.colours import PAPER
from gd.charts.data import Plot, data_plot
from gd.charts.figure import Axis, Layer
from gd.charts.film import Film, Footage
from gd.experiments import Fit
from gd.objectives.surfaces import Window

SIDE = 420  # pixels
CHANNELS = ("fill", "stroke", "strokeWidth", "shape", "opacity")
STYLES = ("color", "size", "strokeWidth", "strokeDash", "opacity")


def picture_of(fit: Fit) -> alt.LayerChart:
    """The fitted curve, the boundary, predicted against actual, or the confusion matrix."""
    film = Film(Footage(fit))
    plot = data_plot(film, True, np.array([len(film.steps) - 1]))
    layers = [*([_cells(plot)] if plot.shading else []), *plot.layers]
    charts = list(map(_last_frame, layers))
    if plot.legend:  # Vega takes an empty one to be infinitely large
        charts.append(_legend(plot))
    chart = alt.layer(*charts).encode(_position(alt.X, "x", plot.x), _position(alt.Y, "y", plot.y))
    for name, axis in ("x", plot.x), ("y", plot.y):
        chart = chart.add_params(alt.param(f"{name}_labels", list(axis.labels)))
    size = {"width": SIDE, "height": SIDE if plot.square else 0.7 * SIDE}
    return chart.properties(description=plot.description, **size).configure_axis(grid=False)


def _cells(plot: Plot) -> Layer:
    """The shading, as rectangles."""
    shading = plot.shading
    assert shading
    fields = shading.grids.last
    fields = np.vstack([-fields, fields]) if len(fields) == 1 else fields
    side, sizes = fields.shape[-1], np.linspace(0, shading.fullest, len(shading.opacities))
    x, y = Window(*plot.x[1:3], *plot.y[1:3]).grid(side).reshape(-1, 2).T
    wide, tall = np.ptp(x) / (side - 1) / 2, np.ptp(y) / (side - 1) / 2
    columns = {"x": x - wide, "x2": x + wide, "y": y - tall, "y2": y + tall}
    columns["fill"] = np.array(shading.colours)[fields.argmax(0).ravel()]
    columns["opacity"] = np.interp(fields.max(0).ravel(), sizes, shading.opacities)
    return Layer("rect", columns)


def _last_frame(layer: Layer) -> alt.Chart:
    last = {name: v[-1] if np.ndim(v) > 1 else v for name, v in layer.columns.items()}
    rows = pd.DataFrame(last).replace(PAPER, "white").replace([np.inf, -np.inf], np.nan)
    channels: dict[str, Any] = {name: f"{name}:Q" for name in ("x2", "y2") if name in last}
    style = {name: layer.style[name] for name in STYLES if name in layer.style}
    style |= {name: alt.ExprRef(f"datum.{name}") for name in (*CHANNELS, "text") if name in last}
    # As values, since Altair refuses a frame of more than 5,000 rows.
    chart = alt.Chart({"values": rows.astype(object).where(rows.notna(), None).to_dict("records")})
    return getattr(chart, f"mark_{layer.mark}")(clip=True, **{"opacity": 1} | style).encode(
        **channels
    )


def _legend(plot: Plot) -> alt.Chart:
    rows = [{"name": name, "x": plot.x.low, "y": plot.y.low} for name in plot.legend]
    scale = alt.Scale(domain=list(plot.legend), range=list(map(str, plot.legend.values())))
    colour = alt.Color("name:N", scale=scale, legend=alt.Legend(title=None, symbolOpacity=1))
    return alt.Chart({"values": rows}).mark_circle(opacity=0).encode(color=colour)


def _position(channel: Any, name: str, axis: Axis) -> Any:
    # The labels are looked up in a parameter, so that a class's name is never code.
    labels = alt.Axis(values=list(axis.ticks()), labelExpr=f"{name}_labels[datum.value]")
    scale = alt.Scale(domain=[float(axis.low), float(axis.high)], nice=False, zero=False)
    return channel(f"{name}:Q", title=axis.title, scale=scale, axis=labels if axis.labels else {})
