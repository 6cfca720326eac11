"""Where a network's parameters start."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.models.network import Network
from gd.models.normalisation import Normalisation


class Scheme(NamedTuple):
    label: str
    spread: Callable[[int, int], float]  # standard deviation, from a layer's inputs and outputs
    mean: float = 0.0


INITIALISATIONS = {
    "xavier": Scheme("Xavier", lambda inputs, outputs: math.sqrt(2 / (inputs + outputs))),
    "he": Scheme("He", lambda inputs, outputs: math.sqrt(2 / inputs)),
    "small": Scheme("Small normal (0.01)", lambda inputs, outputs: 0.01),
    "large": Scheme("Large normal (3)", lambda inputs, outputs: 3.0),
    "constant": Scheme("Constant (0.5)", lambda inputs, outputs: 0.0, mean=0.5),
    "zeros": Scheme("Zeros", lambda inputs, outputs: 0.0),
}


def initial_weights(network: Network, scheme: str, seed: int) -> Array:
    random = np.random.default_rng([seed, 0, 3])
    _, spread, mean = INITIALISATIONS[scheme]
    theta = np.zeros(network.size)
    for layer in network.layers:
        inputs, outputs = layer.linear.inputs, layer.linear.outputs
        theta[layer.weight_part] = random.normal(mean, spread(inputs, outputs), inputs * outputs)
        # With no biases a tanh network is an odd function, and is slow to learn an even one.
        if layer is not network.layers[-1]:
            theta[layer.bias_part] = random.normal(0, spread(inputs, outputs), outputs)
    for module, own in zip(network.modules, network.parameters(theta), strict=True):
        if isinstance(module, Normalisation):
            gamma, _ = own
            gamma[...] = 1
    return theta
