"""Which rows each step sees. It depends on the seed and the step alone, so any step replays."""

import itertools
from collections.abc import Iterator

import numpy as np

from gd.arrays import Array
from gd.objectives.objective import Batch, Objective

GATHERED_ROWS = 4096  # copied out together: quicker than each batch, and smaller than an epoch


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
    at_once = max(GATHERED_ROWS // batch_size, 1)
    for epoch in itertools.count(first_epoch):
        random = np.random.default_rng([seed, epoch, 2])
        order = random.integers(rows, size=rows) if replace else random.permutation(rows)
        for start in range(skip, per_epoch, at_once):
            chosen = order[start * batch_size : (start + at_once) * batch_size]
            x, y = _gathered(objective.data.x, chosen), _gathered(objective.data.y, chosen)
            step = epoch * per_epoch + start
            for i in range(0, len(chosen), batch_size):
                yield Batch(x[i : i + batch_size], y[i : i + batch_size], (seed, step))
                step += 1
        skip = 0


def _gathered(table: Array, rows: Array) -> Array:
    # `take` is the quicker, but first copies the whole of a table that is stored by columns.
    return table.take(rows, axis=0) if table.flags.c_contiguous else table[rows]
