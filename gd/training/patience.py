"""Patience: remember the best epoch, and stop when no better one comes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array


class Best(NamedTuple):
    theta: Array
    loss: Any
    step: Any
    misses: Any  # epochs in a row without a new best
    reviewed: int  # the step of the last review


@dataclass(frozen=True)
class Patience:
    """Watching the training loss, this is stochastic descent with patience.

    Watching the validation loss, with `shrink` at 1, it is early stopping.
    """

    watch: Callable[[Array], Array]
    epochs: int = 100
    shrink: float = 0.9  # each miss multiplies the rate by this; a new best restores it

    def review(self, step: int, theta: Array, best: Best | None) -> Best:
        if best is None:
            loss = self.watch(theta)
            return Best(theta, loss, step, np.zeros(np.shape(loss), int), step)
        if best.reviewed == step:
            return best
        loss = self.watch(theta)
        better = loss < best.loss
        return Best(
            np.where(better[..., None], theta, best.theta),
            np.where(better, loss, best.loss),
            np.where(better, step, best.step),
            np.where(better, 0, best.misses + 1),
            step,
        )

    def rate_factor(self, best: Best) -> Any:
        factor = self.shrink**best.misses
        return factor[..., None].astype(best.theta.dtype) if factor.ndim else float(factor)
