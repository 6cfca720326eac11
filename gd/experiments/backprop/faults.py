"""A derivative that is wrong on purpose, for a gradient check to find."""

import zlib
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.experiments.backprop.worked_models import MOST_LAYERS
from gd.kinds import DoesNotApply
from gd.models.modules import Activation, Sigmoid
from gd.models.network import Network

LAST_CODE = 9999


class Faulty(Activation):
    """A sigmoid's slope lacks the factor 1 − y. Any other's is halved."""

    def __init__(self, sound: Activation) -> None:
        self.sound, self.label = sound, sound.label

    def value(self, x: Array) -> Array:
        return self.sound.value(x)

    def slope(self, x: Array, y: Array) -> Any:
        return y if isinstance(self.sound, Sigmoid) else self.sound.slope(x, y) / 2


def layer_of(fault: int) -> int:
    """A small number is the layer itself. A larger one is a code, which a link does not betray."""
    return fault if fault <= MOST_LAYERS else 1 + zlib.adler32(str(fault**3).encode()) % MOST_LAYERS


def code_for(layer: int, random: np.random.Generator) -> int:
    codes = random.permutation(np.arange(1000, LAST_CODE + 1)).tolist()
    return next(code for code in codes if layer_of(code) == layer)


def plant_fault(network: Network, fault: int) -> None:
    layers = dict(enumerate(network.layers, 1))
    layer = layers.get(layer_of(fault))
    if not (layer and layer.activation):
        raise DoesNotApply("fault", "This model lacks the activation that was made wrong.")
    network.modules[layer.before_activation] = Faulty(layer.activation)
