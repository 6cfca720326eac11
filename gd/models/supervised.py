"""A network, a loss and some rows make an objective: the mean loss, plus any penalty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd.arrays import Array, spread_out
from gd.models.accuracy import accuracy
from gd.models.backpropagation import backward, forward
from gd.models.losses import Loss
from gd.models.modules import Context
from gd.models.network import Network
from gd.models.shortcuts import as_array, workspace_holding
from gd.models.trained import TrainedNetwork, as_one_batch
from gd.objectives.objective import Batch, Block, Objective

WATCHED_ROWS = 2000  # mini-batch runs on more rows than this report the loss of a fixed sample
COMPANIONS = 31  # the rows that a lone row is batch-normalised with


def sample(batch: Batch, most: int = WATCHED_ROWS) -> Batch:
    rows = spread_out(len(batch.x), most)
    return Batch(batch.x[rows], batch.y[rows])


@dataclass(eq=False)
class Supervised(Objective):
    """Batches hold x as (rows, inputs) and y as (rows, outputs). Only weights are penalised."""

    network: Network
    criterion: Loss
    data: Batch = Objective.data
    validation: Batch | None = None  # held out: it is measured, never trained on
    l1: float = 0.0  # adds l1 · Σ|w|
    l2: float = 0.0  # adds l2 · ½Σw²

    def __post_init__(self) -> None:
        self.random_loss = self.network.dropout > 0

    @property
    def blocks(self) -> tuple[Block, ...]:
        return self.network.blocks

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        batch = batch or self.full_batch()
        if batch.draw and (self.random_loss or self.network.mixes_rows):
            return self.evaluate(theta, batch)[0]
        if self.network.mixes_rows:
            outputs, _ = as_one_batch(self.network, theta, batch.x)
        else:
            outputs = self.outputs(theta, batch.x)
        return self._mean_loss(outputs, batch) + self.penalty(theta)

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self._there_and_back(theta, batch or self.full_batch())[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        batch = batch or self.full_batch()
        outputs, gradient = self._there_and_back(theta, batch)
        return self._mean_loss(outputs, batch) + self.penalty(theta), gradient

    def _there_and_back(self, theta: Array, batch: Batch) -> tuple[Array, Array]:
        """One forward and one backward pass: the outputs, and the gradient of the loss."""
        x, y, draw = batch
        space = workspace_holding(theta, self.network)
        modules, parameters = space.modules, space.parameters
        context = Context(batch.random() if self.random_loss and draw else None)
        # A lone row is its own mean, so batch normalisation would leave nothing of it. It gets
        # company, which does not count in the loss (Salimans and others, 2016).
        lonely = self.network.mixes_rows and len(x) == 1 and draw
        if lonely:
            x = np.vstack([x, self.companions])

        values = forward(modules, parameters, x.T, context)
        outputs = values[-1][..., :1] if lonely else values[-1]
        above = self.criterion.gradient(outputs, y.T) / as_array(len(y))
        if lonely:
            above = np.where(np.arange(len(x)) == 0, above, 0)
        gradient = space.as_one_vector(backward(modules, parameters, values, above, context))

        if self.l1 or self.l2:
            gradient += self.penalty_gradient(theta)
        return outputs, gradient

    def trained(self, theta: Array) -> TrainedNetwork:
        """The network as it predicts: no dropout, and the training rows' means and variances."""
        if not self.network.mixes_rows:
            return TrainedNetwork(self.network, theta, {})
        _, statistics = as_one_batch(self.network, theta, self.watched.x)
        return TrainedNetwork(self.network, theta, statistics)

    def outputs(self, theta: Array, x: Array) -> Array:
        """The network's outputs (..., outputs, rows)."""
        return self.trained(theta).outputs(x)

    def error(self, theta: Array, batch: Batch) -> Array:
        """The mean loss of the predictions for these rows, with no penalty."""
        return self._mean_loss(self.outputs(theta, batch.x), batch)

    def accuracy(self, theta: Array, batch: Batch) -> Array:
        with np.errstate(all="ignore"):
            return accuracy(self.outputs(theta, batch.x), batch.y)

    def penalty(self, theta: Array) -> Array | float:
        if not (self.l1 or self.l2):
            return 0.0
        weights = theta * self.network.is_weight
        return (self.l1 * np.abs(weights) + self.l2 / 2 * weights * weights).sum(-1)

    def penalty_gradient(self, theta: Array) -> Array:
        return (self.l1 * np.sign(theta) + self.l2 * theta) * self.network.is_weight

    @cached_property
    def companions(self) -> Array:
        return sample(self.data, COMPANIONS).x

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
