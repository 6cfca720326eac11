"""Normalisation: give values a mean of 0 and a variance of 1, then a learned scale and shift.

    x̂ = (x − mean) / √(variance + ε)        y = γ x̂ + β

The two kinds differ only in what the mean and the variance are taken over.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gd.arrays import Array
from gd.models.modules import Context, Module, Own

EPSILON = 1e-5


@dataclass(frozen=True, eq=False)
class Normalisation(Module):
    units: int

    label: ClassVar[str]
    source: ClassVar[str]
    over: ClassVar[int]  # the axis that is averaged
    equation = r"y = \gamma \, \frac{h - \mu}{\sqrt{\sigma^2 + \varepsilon}} + \beta"

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"gamma": (self.units, 1), "beta": (self.units, 1)}

    def mean(self, x: Array) -> Array:
        return np.add.reduce(x, self.over, keepdims=True) / x.shape[self.over]

    def statistics(self, x: Array, context: Context) -> tuple[Array, Array]:
        mean = self.mean(x)
        return mean, self.mean(np.square(x - mean))

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        gamma, beta = own
        mean, variance = self.statistics(x, context)
        spread = np.sqrt(variance + EPSILON)
        x_hat = (x - mean) / spread
        context.notes[self] = x_hat, spread
        return gamma * x_hat + beta

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        gamma, _ = own
        x_hat, spread = context.notes[self]
        for_x_hat = gamma * above
        # Each x reaches the loss three ways: directly, through the mean, and through the variance.
        return (for_x_hat - self.mean(for_x_hat) - x_hat * self.mean(for_x_hat * x_hat)) / spread

    def parameter_gradients(self, above: Array, x: Array, context: Context) -> Own:
        x_hat, _ = context.notes[self]
        for_gamma = (above * x_hat).sum(-1, keepdims=True)
        for_beta = above.sum(-1, keepdims=True)
        return for_gamma, for_beta


class BatchNorm(Normalisation):
    """Each unit, over the examples of a batch. To predict, it is given the training rows'."""

    label = "Batch normalisation"
    source = "Ioffe and Szegedy (2015)"
    over = -1

    def statistics(self, x: Array, context: Context) -> tuple[Array, Array]:
        if self not in context.statistics:
            context.statistics[self] = super().statistics(x, context)
        return context.statistics[self]


class LayerNorm(Normalisation):
    """Each example, over the units of a layer."""

    label = "Layer normalisation"
    source = "Ba, Kiros and Hinton (2016)"
    over = -2


NORMALISATIONS: dict[str, type[Normalisation] | None] = {
    "none": None,
    "batch": BatchNorm,
    "layer": LayerNorm,
}
