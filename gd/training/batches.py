"""Which rows each step sees. It depends on the seed and the step alone, so any step replays."""

import itertools
from collections.abc import Iterator

import numpy as np

from gd.objectives.objective import Batch, Objective


def steps_per_epoch(rows: int, batch_size: int) -> int:
    """A batch size of 0 means all rows. The last batch of an epoch may be short."""
    return -(-rows // batch_size) if rows and batch_size else 1


def batches(
    objective: Objective, batch_size: int, seed: int, first_step: int = 0, replace: bool = False
) -> Iterator[Batch]:
    """An endless stream of batches, reshuffled every epoch."""
    rows = objective.rows
    per_epoch = steps_per_epoch(rows, batch_size)
    if per_epoch == 1:
        x, y, _ = objective.full_batch()
        yield from (Batch(x, y, (seed, step)) for step in itertools.count(first_step))
    first_epoch, skip = divmod(first_step, per_epoch)
    for epoch in itertools.count(first_epoch):
        random = np.random.default_rng([seed, epoch, 2])
        order = random.integers(rows, size=rows) if replace else random.permutation(rows)
        x, y = objective.data.x.take(order, axis=0), objective.data.y.take(order, axis=0)
        for i in range(skip, per_epoch):
            part = slice(i * batch_size, (i + 1) * batch_size)
            yield Batch(x[part], y[part], (seed, epoch * per_epoch + i))
        skip = 0
