"""A network, a loss and some rows make an objective: the mean loss, plus any penalty."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import get_ident
from typing import Any

import numpy as np

from gd.arrays import Array, spread_out
from gd.models.losses import Loss
from gd.models.network import Network, Parameters
from gd.objectives.objective import Batch, Objective

WATCHED_ROWS = 2000  # mini-batch runs on more rows than this report the loss of a fixed sample
CHUNK = 1 << 18  # numbers in a layer at once: enough for BLAS, and few enough to stay in cache


def sample(batch: Batch, most: int = WATCHED_ROWS) -> Batch:
    rows = spread_out(len(batch.x), most)
    return Batch(batch.x[rows], batch.y[rows])


@lru_cache(maxsize=4)
def _scratch(
    network: Network, shape: tuple[int, ...], dtype: np.dtype[Any], thread: int
) -> tuple[Array, Parameters, Array, Parameters]:
    """Room for theta and its gradient, already cut into layers; each thread has its own.

    Cutting them up afresh would take a sixth of a small network's step.
    """
    theta, gradient = np.empty(shape, dtype), np.empty(shape, dtype)
    return theta, network.unpack(theta), gradient, network.unpack(gradient)


@dataclass(eq=False)
class Supervised(Objective):
    """Batches hold x as (rows, inputs) and y as (rows, outputs). Biases are not penalised."""

    network: Network
    criterion: Loss
    data: Batch = Objective.data
    validation: Batch | None = None  # held out: it is measured, never trained on
    l1: float = 0.0  # adds l1 · Σ|w|
    l2: float = 0.0  # adds l2 · ½Σw²

    def __post_init__(self) -> None:
        self.random_loss = self.network.dropout.share > 0

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        batch = batch or self.full_batch()
        if self.random_loss and batch.draw:
            return self.evaluate(theta, batch)[0]
        return self.error(theta, batch) + self.penalty(theta)

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self._there_and_back(theta, batch or self.full_batch())[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        batch = batch or self.full_batch()
        outputs, gradient = self._there_and_back(theta, batch)
        return self._mean_loss(outputs, batch) + self.penalty(theta), gradient

    def _there_and_back(self, theta: Array, batch: Batch) -> tuple[Array, Array]:
        """One forward and one backward pass: the outputs, and the gradient of the loss."""
        x, y, draw = batch
        network = self.network
        copy, parameters, gradient, gradients = _scratch(
            network, theta.shape, theta.dtype, get_ident()
        )
        copy[...] = theta
        random = batch.random() if self.random_loss and draw else None
        outputs, traces = network.forward(parameters, x.T, random)
        network.backward(self.criterion.gradient(outputs, y.T) / len(y), traces, gradients)
        if self.l1 or self.l2:
            gradient += (self.l1 * np.sign(theta) + self.l2 * theta) * network.is_weight
        return outputs, gradient.copy()

    def outputs(self, theta: Array, x: Array) -> Array:
        """The network's outputs (..., outputs, rows), a few rows at a time to bound memory."""
        rows = max(CHUNK // (max(self.network.sizes) * (theta.size // self.network.size)), 64)
        parameters, forward = self.network.unpack(theta), self.network.forward
        parts = [forward(parameters, x[i : i + rows].T)[0] for i in range(0, len(x) or 1, rows)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)

    def error(self, theta: Array, batch: Batch) -> Array:
        """The mean loss on these rows, with no penalty."""
        return self._mean_loss(self.outputs(theta, batch.x), batch)

    def penalty(self, theta: Array) -> Array | float:
        if not (self.l1 or self.l2):
            return 0.0
        weights = theta * self.network.is_weight
        return (self.l1 * np.abs(weights) + self.l2 / 2 * weights * weights).sum(-1)

    @cached_property
    def watched(self) -> Batch:
        return sample(self.data)

    def watched_loss(self, theta: Array) -> Array:
        return self.loss(theta, self.watched)

    @cached_property
    def watched_validation(self) -> Batch:
        assert self.validation is not None
        return sample(self.validation)

    def held_out_loss(self, theta: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.error(theta, self.watched_validation)

    def _mean_loss(self, outputs: Array, batch: Batch) -> Array:
        return np.add.reduce(self.criterion.each(outputs, batch.y.T), -1) / len(batch.y)
