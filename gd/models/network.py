"""A multilayer perceptron: modules in a row, and backpropagation through them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gd.arrays import Array
from gd.models.modules import Activation, Dropout, Linear

Parameters = list[tuple[Array, Array]]

# What the forward pass leaves for the backward pass, for one layer:
# its input, its weights, h = Wx + b, z = activation(h), and the dropout mask.
Trace = tuple[Array, Array, Array, Array, Array | None]


@dataclass(frozen=True, slots=True)
class Layer:
    linear: Linear
    activation: Activation | None
    bias_part: slice  # where its parameters lie in the flat vector
    weight_part: slice


class Network:
    """`sizes` runs from the inputs to the outputs. With no hidden layer, it is a linear model."""

    def __init__(
        self,
        sizes: Sequence[int],
        activation: Activation | None = None,
        output: Activation | None = None,
        dropout: float = 0.0,
    ) -> None:
        self.sizes, self.activation = tuple(sizes), activation
        self.dropout = Dropout(dropout)
        self.layers: list[Layer] = []
        self.size = 0
        for depth, (inputs, outputs) in enumerate(pairwise(sizes), start=2):
            bias = slice(self.size, self.size + outputs)
            weights = slice(bias.stop, bias.stop + outputs * inputs)
            after = output if depth == len(sizes) else activation
            self.layers.append(Layer(Linear(inputs, outputs), after, bias, weights))
            self.size = weights.stop
        self.is_weight = np.zeros(self.size, bool)
        for layer in self.layers:
            self.is_weight[layer.weight_part] = True

    def unpack(self, theta: Array) -> Parameters:
        """Each layer's W (..., outputs, inputs) and b (..., outputs, 1), as views of theta."""
        return [
            (
                theta[..., layer.weight_part].reshape(*theta.shape[:-1], layer.linear.outputs, -1),
                theta[..., layer.bias_part, None],
            )
            for layer in self.layers
        ]

    def forward(
        self, parameters: Parameters, x: Array, random: np.random.Generator | None = None
    ) -> tuple[Array, list[Trace]]:
        """The outputs for inputs x, shaped (inputs, examples). Given `random`, dropout is on."""
        traces: list[Trace] = []
        for depth, layer in enumerate(self.layers):
            weights, bias = parameters[depth]
            h = layer.linear.forward(x, weights, bias)
            z = layer.activation.forward(h) if layer.activation else h
            mask = self.dropout.mask(z, random) if random and layer is not self.layers[-1] else None
            traces.append((x, weights, h, z, mask))
            x = z if mask is None else self.dropout.forward(z, mask)
        return x, traces

    def backward(
        self,
        above: Array,
        traces: list[Trace],
        gradients: Parameters,
        passed: list[Array] | None = None,
    ) -> None:
        """Backpropagation: from the gradient for the outputs, fill in every parameter's.

        A list given as `passed` collects what flows on the way: for each layer from the last,
        the gradients for z and for h, and finally the gradient for the input.
        """
        for depth in range(len(traces) - 1, -1, -1):
            layer, (x, weights, h, z, mask) = self.layers[depth], traces[depth]
            for_z = above if mask is None else self.dropout.backward(above, mask)
            for_h = layer.activation.backward(for_z, h, z) if layer.activation else for_z
            for_weights, for_bias = gradients[depth]
            layer.linear.parameter_gradients(for_h, x, for_weights, for_bias)
            if passed is not None:
                passed += [for_z, for_h]
            elif depth == 0:
                return  # training has no use for the input's gradient
            above = layer.linear.backward(for_h, weights)
        if passed is not None:
            passed.append(above)
