"""Encoded rows made ready for a model: split, scaled and, for classes, one-hot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.objectives.objective import Batch
from gd.tables import Encoded
from gd.tables.scaling import Features, Scaler, Term


def as_table(data: Any) -> pd.DataFrame:
    """A DataFrame from a dictionary of columns, or from an array, as col1, col2, …"""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, Mapping):
        return pd.DataFrame(
            {
                name: np.ravel(column) if np.ndim(column) != 1 else column
                for name, column in data.items()
            }
        )
    if np.ndim(data) not in (1, 2) and not isinstance(data, list):
        raise ValueError("The table must be a DataFrame, a dictionary of columns or a 2-D array.")
    return pd.DataFrame(data).rename(columns=lambda i: f"col{i + 1}" if isinstance(i, int) else i)


class Problem:
    """All scaling is learned from the training rows alone."""

    def __init__(
        self,
        encoded: Encoded,
        validation: float,
        seed: int,
        scaling: bool,
        terms: tuple[Term, ...] | None,
        dtype: type,
        centre_first: bool = False,
    ) -> None:
        self.encoded, self.dtype = encoded, dtype
        self.classes = encoded.encoding.classes
        self.held_out = _hold_out(encoded, validation, seed)
        trained = ~self.held_out if self.held_out.any() else slice(None)
        self.features = Features.learn(encoded.x[trained], terms, scaling, centre_first)
        self.names = self.features.names(encoded.encoding.names)

        if self.classes is None:
            self.target = Scaler.learn(encoded.y[trained, None], scaling)
            y = self.target.apply(encoded.y[:, None])
        else:
            self.target = Scaler.learn(encoded.y[:, None], on=False)
            count = len(self.classes)
            y = encoded.y[:, None] if count == 2 else np.eye(count, dtype=dtype)[encoded.y]
        with np.errstate(over="ignore"):
            x, y = self.inputs(encoded.x), y.astype(dtype, copy=False)
        self.training = Batch(x[trained], y[trained])
        self.validation = Batch(x[self.held_out], y[self.held_out]) if self.held_out.any() else None

    def inputs(self, x: Array) -> Array:
        return self.features(x).astype(self.dtype, copy=False)

    def answers(self, outputs: Array) -> Array:
        """Outputs (..., units, rows) as class numbers, or as numbers in the target's units."""
        if self.classes is None:
            return self.target.undo(outputs[..., 0, :])
        return (
            (outputs[..., 0, :] > 0).astype(int) if len(self.classes) == 2 else outputs.argmax(-2)
        )


def _hold_out(encoded: Encoded, share: float, seed: int) -> Array:
    """A random share of the rows, the same of each class. Each class keeps one for training."""
    held_out = np.zeros(len(encoded.y), bool)
    if share:
        order = np.random.default_rng([seed, 0, 5]).permutation(len(held_out))
        groups = encoded.y[order] if encoded.encoding.classes else np.zeros(len(order), int)
        for group in range(groups.max() + 1):
            members = order[groups == group]
            held_out[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return held_out
