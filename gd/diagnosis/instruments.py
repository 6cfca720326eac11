"""Measurements inside a network, on a fixed sample of its rows so that they stay cheap."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.models.backpropagation import backward, forward
from gd.models.modules import GELU, Context, LeakyReLU, ReLU, Sigmoid, Tanh
from gd.models.network import DenseLayer
from gd.models.shortcuts import workspace_holding
from gd.models.supervised import Supervised, sample
from gd.objectives.curvature import Curvature, curvature
from gd.objectives.objective import Batch

ROWS = 300
RECTIFIERS, SQUASHERS = (ReLU, LeakyReLU, GELU), (Tanh, Sigmoid)
PERCENTILES = (5, 25, 50, 75, 95)

PerLayer = tuple[list[Any], ...]  # for each thing measured, an entry for each layer


class LayerHealth(NamedTuple):
    """The last axis runs over the layers, from the input's side."""

    gradient: Array  # root mean square of the gradient for each layer's weights
    signal: Array  # root mean square of the backward signal, ∂loss/∂output, reaching each layer
    inactive: Array  # the share of dead or saturated units; hidden layers only


class LayerDistributions(NamedTuple):
    """How the numbers in each layer are spread, over all its units and the sampled rows."""

    activations: Array  # (..., layers, PERCENTILES) of what each layer hands on
    gradients: Array  # the same of |∂loss/∂output|, where the loss is each row's own
    weights: Array  # (..., layers): the root mean square of each layer's weights


class Passes(NamedTuple):
    """A forward and a backward pass through the sampled rows."""

    values: list[Array]
    for_values: list[Array]
    gradient: Array  # of the mean loss, with no penalty


def layer_health(objective: Supervised, theta: Array) -> LayerHealth:
    """How well each layer can learn. Leading axes of theta, such as frames, are kept."""
    layers = objective.network.layers

    def measure(_: Array, passes: Passes) -> PerLayer:
        return (
            [_size(passes.gradient[layer.weight_part]) for layer in layers],
            [_size(passes.for_values[layer.output]) for layer in layers],
            [_inactive(layer, passes.values[layer.before_activation]) for layer in layers[:-1]],
        )

    return LayerHealth(*_each_frame(measure, objective, theta, ROWS))


def layer_distributions(objective: Supervised, theta: Array) -> LayerDistributions:
    """Leading axes of theta are kept. Where a network has overflowed, they may not be finite."""
    layers = objective.network.layers

    def measure(one: Array, passes: Passes) -> PerLayer:
        return (
            [_percentiles(passes.values[layer.output]) for layer in layers],
            [_percentiles(np.abs(passes.for_values[layer.output])) for layer in layers],
            [_size(one[layer.weight_part]) for layer in layers],
        )

    return LayerDistributions(*_each_frame(measure, objective, theta, ROWS // 3))


def _each_frame(
    measure: Callable[[Array, Passes], PerLayer], objective: Supervised, theta: Array, rows: int
) -> list[Array]:
    """One at a time: every layer's values for every frame would not fit in memory."""
    batch = sample(objective.data, rows)
    with np.errstate(all="ignore"):
        frames = [
            measure(one, _passes(objective, one, batch))
            for one in theta.reshape(-1, theta.shape[-1])
        ]
    return [np.reshape(p, theta.shape[:-1] + np.shape(p[0])) for p in zip(*frames, strict=True)]


def _passes(objective: Supervised, theta: Array, batch: Batch) -> Passes:
    space = workspace_holding(theta, objective.network)
    modules, parameters = space.modules, space.parameters
    context, for_values = Context(), list[Array]()
    values = forward(modules, parameters, batch.x.T, context)
    above = objective.criterion.gradient(values[-1], batch.y.T)
    gradients = backward(modules, parameters, values, above, context, for_values)
    return Passes(values, for_values, space.as_one_vector(gradients) / len(batch.x))


def _percentiles(values: Array) -> Array:
    ordered = np.sort(values, axis=None)  # several times quicker than np.percentile
    return ordered[[round(p / 100 * (values.size - 1)) for p in PERCENTILES]]


def _size(values: Array) -> float:
    return float(np.sqrt(np.square(values, dtype=float).mean()))


def _inactive(layer: DenseLayer, h: Array) -> float:
    activation = layer.activation
    if isinstance(activation, RECTIFIERS):  # dead: off for every row
        return float((h <= 0).all(axis=-1).mean())
    if isinstance(activation, SQUASHERS):  # saturated: on a flat end for nine rows in ten
        steepest = 1 if isinstance(activation, Tanh) else 0.25
        slope = activation.slope(h, activation.value(h))
        return float(((slope < 0.05 * steepest).mean(axis=-1) >= 0.9).mean())
    return 0.0


def main_curvature(objective: Supervised, theta: Array) -> Curvature | None:
    """Only the few sharpest directions, which Lanczos' method finds first."""
    # A nudge across a ReLU's kink would read as an enormous bend. So step off any kink that the
    # weights sit on exactly, and nudge too little to reach another.
    beside = theta + np.random.default_rng(0).normal(0, 1e-4, len(theta))
    return curvature(objective, beside, sample(objective.data, ROWS), directions=10, nudge=1e-9)


def sharpness(objective: Supervised, theta: Array) -> float:
    """An estimate of the Hessian's largest eigenvalue; NaN where the network overflows."""
    bend = main_curvature(objective, theta)
    return bend.largest if bend else np.nan
