"""Losses: how wrong the outputs are, and which way to move them.

Outputs and targets are (..., units, examples). `each` gives one loss for each example, and
`gradient` its derivative. For classes the outputs are logits: one unit for two classes, else one
for each class. No loss takes the logarithm of a probability, so none can meet log(0).
"""

from dataclasses import dataclass

import numpy as np

from gd.arrays import Array
from gd.models.modules import sigmoid


def softmax(logits: Array) -> Array:
    # Shifting all logits alike changes nothing, and keeps exp from overflowing.
    grown = np.exp(logits - np.maximum.reduce(logits, -2, keepdims=True))
    return grown / np.add.reduce(grown, -2, keepdims=True)


def probabilities(logits: Array) -> Array:
    return sigmoid(logits) if logits.shape[-2] == 1 else softmax(logits)


class Loss:
    label: str

    def each(self, outputs: Array, y: Array) -> Array:
        raise NotImplementedError

    def gradient(self, outputs: Array, y: Array) -> Array:
        raise NotImplementedError


@dataclass(frozen=True)
class SquaredError(Loss):
    weight: float = 0.5  # the ½ cancels the 2 that differentiating brings down
    label = "Half squared error"

    def each(self, outputs: Array, y: Array) -> Array:
        return self.weight * np.square(outputs - y).sum(-2)

    def gradient(self, outputs: Array, y: Array) -> Array:
        return 2 * self.weight * (outputs - y)


class AbsoluteError(Loss):
    label = "Absolute error"

    def each(self, outputs: Array, y: Array) -> Array:
        return np.abs(outputs - y).sum(-2)

    def gradient(self, outputs: Array, y: Array) -> Array:
        return np.sign(outputs - y)


class Huber(Loss):
    """Squared for errors up to 1 and absolute beyond, so that outliers pull less."""

    label = "Huber loss"

    def each(self, outputs: Array, y: Array) -> Array:
        capped = self.gradient(outputs, y)
        return (capped * (outputs - y - capped / 2)).sum(-2)

    def gradient(self, outputs: Array, y: Array) -> Array:
        return np.clip(outputs - y, -1, 1)


class CrossEntropy(Loss):
    """Minus the log of the probability given to the right class."""

    label = "Cross-entropy"

    def each(self, outputs: Array, y: Array) -> Array:
        if outputs.shape[-2] == 1:
            wrongness = (outputs * (1 - 2 * y))[..., 0, :]
            return np.maximum(wrongness, 0) + np.log1p(np.exp(-np.abs(wrongness)))
        shifted = outputs - outputs.max(-2, keepdims=True)
        return np.log(np.exp(shifted).sum(-2)) - (shifted * y).sum(-2)

    def gradient(self, outputs: Array, y: Array) -> Array:
        return probabilities(outputs) - y


class SquaredProbability(Loss):
    """Half squared error on the probabilities. It learns slowly when confidently wrong."""

    label = "Half squared error"

    def each(self, outputs: Array, y: Array) -> Array:
        return SquaredError().each(probabilities(outputs), y)

    def gradient(self, outputs: Array, y: Array) -> Array:
        p = probabilities(outputs)
        if outputs.shape[-2] == 1:
            return (p - y) * p * (1 - p)
        return p * (p - y - (p * (p - y)).sum(-2, keepdims=True))


# For each task, the first is the default.
LOSSES: dict[str, dict[str, Loss]] = {
    "regression": {"squared": SquaredError(), "absolute": AbsoluteError(), "huber": Huber()},
    "classification": {"cross_entropy": CrossEntropy(), "squared": SquaredProbability()},
}
