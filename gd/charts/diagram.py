"""The network itself: its weights as edges, and in each unit a picture of what excites it.

This measures it. gd/ui/widgets/network_canvas lays it out and draws it.
"""

from typing import Any

import numpy as np

from gd.arrays import Array, spread_out
from gd.charts import answers
from gd.charts.colours import BLUE, GREEN, ORANGE, PALETTE
from gd.charts.data import row_colours
from gd.charts.film import Diagram, Film
from gd.charts.packing import pack, track
from gd.charts.shading import Grids
from gd.experiments import Fit
from gd.models.modules import Sigmoid
from gd.models.network import Network

MOST_DOTS = 200  # rows drawn over a unit's large picture
NORMALISED = PALETTE[7]
NORMALISATIONS: dict[str, dict[str, Any]] = {
    "batch": {
        "title": "Batch normalisation",
        "text": "Each unit is standardised over the rows of a batch, before the activation.",
    },
    "layer": {
        "title": "Layer normalisation",
        "text": "Each row is standardised over the units of the layer, before the activation.",
        "whole": True,
    },
}
SKIP = {
    "title": "Residual connection",
    "text": "What the layer before hands on is added to what this layer makes of it.",
    "colour": GREEN,
}


def units_drawn(sizes: tuple[int, ...]) -> list[int]:
    most = 12 if len(sizes) <= 4 else 8 if len(sizes) <= 6 else 5
    return [min(size, most) for size in sizes]


def network_diagram(film: Film, frames: Array) -> Diagram:
    """`frames` are those at which the units' pictures are measured."""
    fit, network = film.fit, film.fit.objective.network
    drawn = units_drawn(network.sizes)
    weights = [
        track(matrix[:, None, : drawn[depth + 1], : drawn[depth]], levels=1023)
        for depth, (matrix, _) in enumerate(network.unpack(film.thetas))
    ]
    parts: dict[str, Any] = {"layers": _layers(fit, drawn), "weights": weights, "skip": SKIP}
    parts["colours"] = BLUE, ORANGE
    legend = {"Negative": BLUE, "Positive": ORANGE}
    if len(drawn) > 2 and (normalisation := NORMALISATIONS.get(network.normalisation)):
        parts["normalisation"] = {**normalisation, "colour": NORMALISED}
        legend[normalisation["title"]] = NORMALISED
    if any(layer.residual for layer in network.layers):
        legend[SKIP["title"]] = GREEN
    parts["grids"] = [grids.parts(levels=31) for grids in _unit_grids(film, frames, drawn)]
    parts |= {"dots": _dots(fit), "across": _across(fit)}
    sizes = ", ".join(map(str, network.sizes))
    sentences = [f"The network has layers of {sizes} units, inputs first", *list(legend)[2:]]
    return Diagram(pack(parts), ". ".join(sentences) + ".", legend)


def _rest(network: Network) -> float:
    """The output of a hidden unit that is neither excited nor inhibited."""
    return 0.5 if isinstance(network.activation, Sigmoid) and not network.residual else 0.0


def _layers(fit: Fit, drawn: list[int]) -> list[dict[str, Any]]:
    network, classes = fit.objective.network, fit.classes
    hidden = [
        [f"Layer {depth}, unit {unit + 1}" for unit in range(count)]
        for depth, count in enumerate(drawn[1:-1], 1)
    ]
    if not classes:
        outputs, meaning = [fit.problem.encoded.encoding.target], "Orange is high, and blue low"
    elif len(classes) == 2:
        outputs, meaning = (
            [f"{classes[1]} or {classes[0]}"],
            f"Orange is for {classes[1]}, and blue for {classes[0]}",
        )
    else:
        outputs, meaning = list(classes), "Orange is where this class is the likeliest"
    names = [fit.problem.names, *hidden, [f"Output: {name}" for name in outputs]]
    signs = "Orange is above {:g}, and blue below"
    meanings = [signs.format(0), *[signs.format(_rest(network))] * len(hidden), meaning]
    skips = [False, *(layer.residual for layer in network.layers)]
    return [
        {"size": int(size), "names": list(some[:count]), "meaning": meaning, "residual": skip}
        for size, count, some, meaning, skip in zip(
            network.sizes, drawn, names, meanings, skips, strict=True
        )
    ]


def _unit_grids(film: Film, frames: Array, drawn: list[int]) -> list[Grids]:
    """For each layer. The inputs never change, and the outputs have the most detail."""
    fit, rest = film.fit, _rest(film.fit.objective.network)
    plane, frames = fit.problem.encoded.width == 2, _every_other(frames)
    small, large = ((10, 24), (20, 48)) if plane else ((40, 40), (80, 80))

    def inputs(_: Array, x: Array) -> Array:
        return x.T[None, : drawn[0]]

    def hidden(theta: Array, x: Array) -> Array:
        layers = fit.objective.trained(theta).layer_outputs(x)[:-1]
        return np.hstack([z[:, :count] for z, count in zip(layers, drawn[1:], strict=False)]) - rest

    def outputs(theta: Array, x: Array) -> Array:
        leads = answers.leads(fit, fit.objective.outputs(theta, x))
        return answers.confidence(fit, leads[:, : drawn[-1]])

    grids = [answers.measured(film, "inputs", frames[:1], inputs, small)]
    if len(drawn) > 2:
        _, moving, last = answers.measured(film, "units", frames, hidden, small)
        ends = np.cumsum(drawn[1:-2], dtype=int)
        layers = zip(np.split(moving, ends, 1), np.split(last, ends), strict=True)
        grids += [Grids(frames, *layer) for layer in layers]
    return [*grids, answers.measured(film, "outputs", frames, outputs, large)]


def _every_other(frames: Array) -> Array:
    """Small pictures need fewer frames."""
    return np.union1d(frames[::2], frames[-1:])


def _across(fit: Fit) -> str:
    """What a unit's picture runs over."""
    encoding = fit.problem.encoded.encoding
    if len(encoding.names) > 2:
        return f"Across: some rows, in order of {encoding.target}."
    return " ".join(
        f"{way}: {name}." for way, name in zip(("Across", "Up"), encoding.names, strict=False)
    )


def _dots(fit: Fit) -> list[tuple[float, float, str]]:
    """Some rows of two features, as shares of the plot, with their colours."""
    if fit.problem.encoded.width != 2:
        return []
    axes, rows = answers.feature_axes(fit), spread_out(fit.rows, MOST_DOTS)
    low, high = np.transpose([axis[1:3] for axis in axes])
    shares = ((fit.problem.encoded.x[rows] - low) / (high - low)).round(3)
    return list(zip(*shares.T.tolist(), row_colours(fit, rows).tolist(), strict=True))
