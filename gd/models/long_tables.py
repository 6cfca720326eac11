"""Passes over many rows for a linear model: a block at a time, with no copy of the table.

A block is read from memory once and then stays in the cache, for the way there and the way back.
"""

from collections.abc import Iterator

import numpy as np

from gd.arrays import Array
from gd.objectives.objective import Batch

MANY_ROWS = 20_000  # from here on, a fit's time is the number of passes that it makes
BLOCK = 1 << 18  # numbers
WORST_CONDITION = 1e6  # of a covariance matrix whose factor is still good to ten digits


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    step = max(BLOCK // width, 1024)
    return (slice(first, first + step) for first in range(0, rows, step))


def products(x: Array, weights: Array | None = None) -> Array:
    """Σ w·r·rᵀ over the rows r = (1, x₁, x₂, …). No weight w may be negative."""
    total = np.empty((x.shape[1] + 1,) * 2)
    if weights is None:
        weights = np.ones(len(x))
        total[1:, 1:] = x.T @ x
    else:
        total[1:, 1:] = 0
        for part in row_blocks(*x.shape):
            scaled = x[part] * np.sqrt(weights[part, None])
            total[1:, 1:] += scaled.T @ scaled
    total[0, 0] = weights.sum()
    total[0, 1:] = total[1:, 0] = weights @ x
    return total


def cross_entropy_pass(
    weights: Array, bias: Array, x: Array, labels: Array
) -> tuple[float, Array, Array]:
    """The mean loss, and its gradients for W and b. Loss and gradient share their exponentials."""
    losses, for_weights, for_bias = [], np.zeros_like(weights), np.zeros(len(bias))
    at_work = _two_classes if len(bias) == 1 else _many_classes
    for part in row_blocks(len(x), x.shape[1] + 2 * len(bias)):
        logits = weights @ x[part].T
        logits += bias
        loss, errors = at_work(logits, labels[part])
        losses.append(loss)
        for_weights += errors @ x[part]
        for_bias += errors.sum(axis=1)
    return np.sum(losses) / len(x), for_weights / len(x), for_bias / len(x)


def _two_classes(logits: Array, labels: Array) -> tuple[float, Array]:
    """The summed loss, and p − y."""
    sign = 1.0 - 2.0 * labels
    wrongness = logits * sign
    excess = np.maximum(wrongness, 0)
    lesser = np.exp(-np.abs(wrongness))
    chance_of_wrong = np.maximum(lesser, wrongness > 0) / (1 + lesser)
    return excess.sum() + np.log1p(lesser).sum(), sign * chance_of_wrong


def _many_classes(logits: Array, labels: Array) -> tuple[float, Array]:
    right = labels * len(labels) + np.arange(len(labels))  # in the flattened logits
    logits -= logits.max(axis=0)
    lifts = logits.take(right)
    p = np.exp(logits, out=logits)
    totals = p.sum(axis=0)
    p *= 1 / totals
    p.reshape(-1)[right] -= 1
    return (np.log(totals) - lifts).sum(), p


def equivalent_rows(data: Batch, moments: Array) -> Batch:
    """A few rows with the table's mean and covariance. `moments` is the mean of its `products`.

    Mean squared error depends on nothing else, so every line has the same loss and gradient
    on these as on the whole table, and a step costs the same however long the table is.
    """
    x, y, _ = data
    mean = np.append(moments[0, 1:], y.mean())
    spread = _spread_from_moments(x, y[:, 0], mean, moments)
    if spread is None:
        factors = [
            np.linalg.qr(np.hstack([x[first : first + 4000], y[first : first + 4000]]) - mean, "r")
            for first in range(0, len(x), 4000)
        ]
        spread = np.linalg.qr(np.vstack(factors), "r") / np.sqrt(len(x))
    rows = mean + np.sqrt(len(spread)) * np.vstack([spread, -spread])
    return Batch(rows[:, :-1].copy(), rows[:, -1:].copy())


def _spread_from_moments(x: Array, y: Array, mean: Array, moments: Array) -> Array | None:
    """R, with RᵀR the covariance; None where squaring the rows has cost too many digits."""
    x_mean, sizes = mean[:-1], np.sqrt(np.diag(moments)[1:])
    if not (np.isfinite(moments).all() and sizes.all()):
        return None
    covariance = moments[1:, 1:] - np.outer(x_mean, x_mean)
    if np.linalg.eigvalsh(covariance / sizes / sizes[:, None])[0] < 1 / WORST_CONDITION:
        return None
    y = y - mean[-1]
    spread = np.zeros((len(mean), len(mean)))
    spread[:-1, :-1] = factor = np.linalg.cholesky(covariance).T
    spread[:-1, -1] = explained = np.linalg.solve(factor.T, y @ x / len(x))
    variance = y @ y / len(y)
    left = variance - explained @ explained
    if left < variance / 1000:  # the difference of two nearly equal numbers: measure it instead
        left = np.var(y - x @ np.linalg.solve(factor, explained))
    spread[-1, -1] = np.sqrt(left)
    return spread
