"""The network itself: its weights as edges, and in each unit a picture of what excites it."""

from typing import Any

import numpy as np

from gd.arrays import Array
from gd.charts.data import feature_axes
from gd.charts.figure import BLUE, GREY, INK, ORANGE, Axis, Figure, Layer, figure
from gd.charts.film import Film
from gd.charts.outline import Expression
from gd.charts.pictures import moving_regions, picture
from gd.models.modules import Sigmoid
from gd.objectives.surfaces import Window

SIDE, RESOLUTION = 10, 27
EXCITED = 0.3  # a unit's picture is coloured where it passes this share of its largest response
UNSEEN = 2 / RESOLUTION  # a response runs from −1 to 1, so this moves an edge by about a pixel


def units_drawn(sizes: tuple[int, ...]) -> list[int]:
    most = 8 if len(sizes) <= 5 else 5 if len(sizes) <= 8 else 4
    return [min(size, most) for size in sizes]


def network_figure(film: Film) -> Figure:
    fit, network = film.fit, film.fit.objective.network
    drawn = units_drawn(network.sizes)
    tile = min(0.105, 0.62 / len(drawn))
    columns = np.linspace(tile / 2 + 0.03, 0.97 - tile / 2, len(drawn))
    heights = [0.47 + 0.114 * ((count - 1) / 2 - np.arange(count)) for count in drawn]
    names = [
        fit.problem.names,
        *([f"Layer {i}, unit {u + 1}" for u in range(n)] for i, n in enumerate(drawn[1:-1], 1)),
    ]
    names.append([f"Output {u + 1}" for u in range(drawn[-1])])

    ends, notes, weights = [], [], []
    for depth, (matrix, _) in enumerate(network.unpack(film.thetas)):
        for to, source in np.ndindex(drawn[depth + 1], drawn[depth]):
            ends.append(
                (
                    columns[depth] + tile / 2,
                    heights[depth][source],
                    columns[depth + 1] - tile / 2,
                    heights[depth + 1][to],
                )
            )
            notes.append(f"{names[depth][source]} to {names[depth + 1][to]}")
            weights.append(matrix[:, to, source])
    edges = dict(zip(("x", "y", "x2", "y2"), np.transpose(ends), strict=True))
    edge_style = {
        "stroke": Expression(f"datum.weight > 0 ? '{ORANGE}' : '{BLUE}'"),
        "strokeWidth": Expression("round(min(abs(datum.weight) * 1.3, 4) * 10) / 10"),
        "opacity": 0.6,
        "tooltip": Expression("datum.note + ': weight ' + format(datum.weight, '.3~g')"),
    }

    x, y = np.repeat(columns, drawn), np.concatenate(heights)
    boxes: dict[str, Any] = {
        "x": x - tile / 2,
        "x2": x + tile / 2,
        "y": y - tile / 2,
        "y2": y + tile / 2,
    }
    boxes["note"] = [
        name for layer, count in zip(names, drawn, strict=True) for name in layer[:count]
    ]
    box_style = {"fill": "#8881", "stroke": GREY, "tooltip": Expression("datum.note")}
    counts = [
        str(size) if size == n else f"{n}/{size}"
        for size, n in zip(network.sizes, drawn, strict=True)
    ]
    counts[0], counts[-1] = (
        (f"{counts[0]} in", f"{counts[-1]} out") if len(drawn) < 7 else (counts[0], counts[-1])
    )
    layers = [
        Layer("rule", edges | {"note": notes, "weight": np.transpose(weights)}, edge_style, 3),
        Layer(
            "text",
            {"x": columns, "y": 0.97, "text": counts},
            {"color": INK, "fontSize": 12 if len(drawn) < 7 else 9, "clip": False},
        ),
    ]
    if fit.problem.encoded.x.shape[1] <= 2:
        paths = _unit_pictures(film, drawn)
        corners = {"x": np.repeat(x - tile / 2, 2), "y": np.repeat(y + tile / 2, 2), "span": tile}
        shapes = {"shape": paths.reshape(len(paths), -1), "fill": [BLUE, ORANGE] * len(x)}
        layers.append(picture(corners | shapes, RESOLUTION, opacity=0.75))
    layers.append(Layer("rect", boxes, box_style))
    hidden = Axis(None, 0, 1)
    legend = {"Negative": BLUE, "Positive": ORANGE}
    return figure("The network and its weights", hidden, hidden, layers, legend, square=True)


def _unit_pictures(film: Film, drawn: list[int]) -> Array:
    """Paths (frames, units, 2): where each drawn unit is clearly negative, and clearly positive."""
    fit, network = film.fit, film.fit.objective.network
    axes = feature_axes(fit)
    grid = Window(*axes[0][1:3], *axes[-1][1:3]).grid(SIDE).reshape(-1, 2)
    inputs = fit.problem.inputs(grid[:, : len(axes)]).T
    rest = 0.5 if isinstance(network.activation, Sigmoid) else 0.0

    def shapes(theta: Array) -> Array:
        *hidden, outputs = fit.objective.trained(theta).layer_outputs(inputs.T)
        values = [np.broadcast_to(inputs, (len(theta), *inputs.shape))]
        values += [*(z - rest for z in hidden), outputs]
        units = np.concatenate([layer[:, :n] for layer, n in zip(values, drawn, strict=True)], 1)
        units = (units / np.abs(units).max(-1, keepdims=True)).reshape(len(theta), -1, SIDE, SIDE)
        return moving_regions(np.stack([-units, units], 2), EXCITED, RESOLUTION, UNSEEN)

    return film.each("units", shapes)
