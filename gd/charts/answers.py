"""What a model answers all over its features, measured on small grids."""

from collections.abc import Callable, Hashable

import numpy as np

from gd.arrays import Array, spread_out
from gd.charts.colours import BLUE, ORANGE, PALETTE
from gd.charts.figure import Axis
from gd.charts.film import Film
from gd.charts.shading import Grids, Shading, key_frames
from gd.experiments import Fit
from gd.models.modules import sigmoid
from gd.objectives.surfaces import Window
from gd.tables.encoded import NOT_IN_TABLE

SURE = 5.0  # log-odds that get the fullest colour: 99.3%
FAINTEST, FULLEST = 0.03, 0.4  # opacities
MOST_KEYS, UNSEEN = 64, 0.02


def column_axis(fit: Fit, title: str, values: Array, margin: float = 0.08) -> Axis:
    """It is set by the table's rows, so that it holds still while points are clicked into it."""
    axis = Axis.around(title, values[fit.problem.encoded.rows != NOT_IN_TABLE], margin=margin)
    inside = axis.low <= values.min() and values.max() <= axis.high
    return axis if inside else Axis.around(title, values, margin=margin)


def feature_axes(fit: Fit) -> list[Axis]:
    encoded = fit.problem.encoded
    return [
        column_axis(fit, *pair) for pair in zip(encoded.encoding.names, encoded.x.T, strict=True)
    ]


def grid_inputs(fit: Fit, side: int) -> Array:
    """The model's inputs (rows, columns, inputs) over the plot. One feature has a single row.

    Many features have no plot. Their single row holds some examples, in the order of their targets.
    """
    encoded = fit.problem.encoded
    if encoded.width > 2:
        some = spread_out(fit.rows, 2000)
        ordered = some[np.argsort(encoded.y[some], kind="stable")]
        picked = ordered[((np.arange(side) + 0.5) * len(some) / side).astype(int)]
        return fit.problem.inputs(encoded.take(picked))[None]
    across, *up = feature_axes(fit)
    places = (
        Window(*across[1:3], *up[0][1:3]).grid(side)
        if up
        else np.linspace(across.low, across.high, side)[None, :, None]
    )
    inputs = fit.problem.inputs(places.reshape(-1, places.shape[-1]))
    return inputs.reshape(*places.shape[:2], -1)


def from_middle(fit: Fit, answers: Array) -> Array:
    """Numbers as −1 at the target's lowest, to 1 at its highest."""
    y = fit.problem.encoded.y
    return (answers - (y.max() + y.min()) / 2) / (np.ptp(y) / 2 or 1.0)


def leads(fit: Fit, outputs: Array) -> Array:
    """For outputs (..., units, rows): each class's log-odds against its nearest rival.

    Two classes need only the second's. A number is measured from the middle of its range.
    """
    if not fit.classes:
        return from_middle(fit, fit.problem.target.undo(outputs))
    if outputs.shape[-2] == 1:
        return outputs
    first = outputs.max(-2, keepdims=True)
    leading = np.arange(outputs.shape[-2])[:, None] == outputs.argmax(-2, keepdims=True)
    second = np.where(leading, -np.inf, outputs).max(-2, keepdims=True)
    return outputs - np.where(leading, second, first)


def confidence(fit: Fit, leads: Array) -> Array:
    """From −1 to 1. For two classes it is the difference between their probabilities."""
    return 2 * sigmoid(leads) - 1 if fit.classes else leads


def frames_to_measure(film: Film) -> Array:
    """Those at which to measure grids, judged at a few places."""
    fit, few = film.fit, grid_inputs(film.fit, 7)
    few = few.reshape(-1, few.shape[-1])
    probes = film.each("probes", lambda theta: leads(fit, fit.objective.outputs(theta, few)))
    with np.errstate(all="ignore"):
        return key_frames(confidence(fit, probes).clip(-2, 2), UNSEEN, MOST_KEYS)


def measured(
    film: Film,
    name: Hashable,
    frames: Array,
    fields: Callable[[Array, Array], Array],
    sides: tuple[int, int],
) -> Grids:
    """`fields(thetas, inputs)` gives (frames, fields, rows). The last frame has `sides[1]`."""

    def at(some: Array, side: int) -> Array:
        inputs = grid_inputs(film.fit, side)
        rows = inputs.reshape(-1, inputs.shape[-1])
        found = film.each((name, side), lambda theta: fields(theta, rows), some)
        return found.reshape(*found.shape[:2], *inputs.shape[:2])

    last = at(frames[-1:], sides[1])
    return Grids(frames, at(frames[:-1], sides[0]) if len(frames) > 1 else last[:0], last[0])


def answer_shading(film: Film, frames: Array) -> Shading:
    """Two features: the colour of the likeliest class, stronger where the model is surer."""
    fit = film.fit
    size, outputs = fit.objective.network.size, fit.objective.network.sizes[-1]
    # Few weights make few bends, and very many make each place dear to measure.
    sides = (25, 64) if size < 150 or size > 20_000 or outputs > 3 else (40, 96)
    grids = measured(
        film, "answers", frames, lambda theta, x: leads(fit, fit.objective.outputs(theta, x)), sides
    )
    fullest = SURE if fit.classes else 1.0
    strength = confidence(fit, np.linspace(0, fullest, 256))
    colours = PALETTE[:outputs] if outputs > 1 else (BLUE, ORANGE)
    opacities = FAINTEST + (FULLEST - FAINTEST) * strength
    return Shading(grids, colours, opacities, fullest, edged=bool(fit.classes))
