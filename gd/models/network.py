"""A multilayer perceptron: which modules it has, and where their parameters lie in theta."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gd.arrays import Array
from gd.models.modules import Activation, Dropout, Linear, Module, Own
from gd.models.normalisation import NORMALISATIONS
from gd.models.residual import Fork, Join
from gd.objectives.objective import Block


@dataclass(frozen=True)
class DenseLayer:
    """A linear module and those that go with it: one column of units in a diagram."""

    linear: Linear
    activation: Activation | None
    residual: bool
    bias_part: slice  # where its parameters lie in theta
    weight_part: slice
    # Positions among the values of a forward pass:
    before_activation: int  # h, which is also the activation's position among the modules
    output: int


class Network:
    """`sizes` runs from the inputs to the outputs. With no hidden layer, it is a linear model.

    A hidden layer is: linear, normalisation, activation, dropout. With `residual`, a connection
    goes round each one that is as wide as the hidden layer before it.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        activation: Activation | None = None,
        output: Activation | None = None,
        dropout: float = 0.0,
        normalisation: str = "none",
        residual: bool = False,
    ) -> None:
        self.sizes, self.activation, self.output = tuple(sizes), activation, output
        self.dropout, self.normalisation, self.residual = dropout, normalisation, residual
        self.modules: list[Module] = []
        self.layers: list[DenseLayer] = []
        self.size = 0
        self._blocks: list[list[Block]] = []  # for each module
        for inputs, outputs in pairwise(sizes):
            self._add_layer(Linear(inputs, outputs))
        self.blocks = tuple(block for own in self._blocks for block in own)
        self.is_weight = np.zeros(self.size, bool)
        for layer in self.layers:
            self.is_weight[layer.weight_part] = True
        self.mixes_rows = normalisation == "batch" and len(self.layers) > 1

    def _add_layer(self, linear: Linear) -> None:
        hidden = len(self.layers) < len(self.sizes) - 2
        activation = self.activation if hidden else self.output
        residual = (
            self.residual and hidden and bool(self.layers) and linear.inputs == linear.outputs
        )
        if residual:
            self._add(fork := Fork())
        bias, weights = self._add(linear)
        if hidden and (normalisation := NORMALISATIONS[self.normalisation]):
            self._add(normalisation(linear.outputs))
        before_activation = len(self.modules)
        if activation:
            self._add(activation)
        if hidden and self.dropout:
            self._add(Dropout(self.dropout))
        if residual:
            self._add(Join(fork))
        places = bias.part, weights.part, before_activation, len(self.modules)
        self.layers.append(DenseLayer(linear, activation, residual, *places))

    def _add(self, module: Module) -> list[Block]:
        own = []
        for name, shape in module.shapes.items():
            part = slice(self.size, self.size + shape[0] * shape[1])
            own.append(Block(f"{name}{len(self.layers) + 1}", part, shape, is_matrix=name == "W"))
            self.size = part.stop
        self.modules.append(module)
        self._blocks.append(own)
        return own

    def parameters(self, theta: Array) -> list[Own]:
        """Each module's parameters, as views of theta."""
        return [[block.of(theta) for block in own] for own in self._blocks]

    def unpack(self, theta: Array) -> list[tuple[Array, Array]]:
        """Each layer's W (..., outputs, inputs) and b (..., outputs, 1), as views of theta."""
        both = zip(self.modules, self.parameters(theta), strict=True)
        return [(own[1], own[0]) for module, own in both if isinstance(module, Linear)]
