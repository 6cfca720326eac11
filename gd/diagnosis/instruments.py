"""Measurements inside a network, on a fixed sample of its rows so that they stay cheap."""

from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.models.modules import GELU, Activation, LeakyReLU, ReLU, Sigmoid, Tanh
from gd.models.supervised import Supervised, sample
from gd.objectives.curvature import Curvature, curvature

ROWS = 300
RECTIFIERS, SQUASHERS = (ReLU, LeakyReLU, GELU), (Tanh, Sigmoid)


class LayerHealth(NamedTuple):
    """The last axis runs over the layers, from the input's side."""

    gradient: Array  # root mean square of the gradient for each layer's weights
    signal: Array  # root mean square of the backward signal, ∂loss/∂output, reaching each layer
    inactive: Array  # the share of dead or saturated units; hidden layers only


def layer_health(objective: Supervised, theta: Array) -> LayerHealth:
    """How well each layer can learn. Leading axes of theta, such as frames, are kept."""
    x, y, _ = sample(objective.data, ROWS)
    with np.errstate(all="ignore"):
        # One at a time: every layer's values for every frame would not fit in memory.
        frames = [_measure(objective, one, x, y) for one in theta.reshape(-1, theta.shape[-1])]
    shape = theta.shape[:-1]
    return LayerHealth(*(np.reshape(p, (*shape, len(p[0]))) for p in zip(*frames, strict=True)))


def _measure(objective: Supervised, theta: Array, x: Array, y: Array) -> tuple[list[float], ...]:
    network = objective.network
    outputs, traces = network.forward(network.unpack(theta), x.T)
    gradients = network.unpack(np.empty_like(theta))
    passed: list[Array] = []
    network.backward(objective.criterion.gradient(outputs, y.T), traces, gradients, passed)
    return (
        [_size(weights) / len(x) for weights, _ in gradients],
        [_size(for_z) for for_z in reversed(passed[:-1:2])],
        [_inactive(network.activation, h, z) for _, _, h, z, _ in traces[:-1]],
    )


def _size(values: Array) -> float:
    return float(np.sqrt(np.square(values, dtype=float).mean()))


def _inactive(activation: Activation | None, h: Array, z: Array) -> float:
    if isinstance(activation, RECTIFIERS):  # dead: off for every row
        return float((h <= 0).all(axis=-1).mean())
    if isinstance(activation, SQUASHERS):  # saturated: on a flat end for nine rows in ten
        steepest = 1 if isinstance(activation, Tanh) else 0.25
        return float(((activation.slope(h, z) < 0.05 * steepest).mean(axis=-1) >= 0.9).mean())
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
