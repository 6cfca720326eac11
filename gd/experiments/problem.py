"""Encoded rows made ready for a model: split, scaled and, for classes, one-hot."""

from functools import cached_property
from typing import Literal

import numpy as np

from gd.arrays import Array
from gd.kinds import Number, require
from gd.models.accuracy import chosen_classes
from gd.objectives.objective import Batch
from gd.tables import Encoded
from gd.tables.encoded import NOT_IN_TABLE
from gd.tables.scaling import Features, Scaler, Term


class Problem:
    """All scaling is learned from the training rows alone.

    Its sizes are known at once. The rows themselves are made when they are first asked for, so
    that a problem too large can be refused before it takes any memory.
    """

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
        self.encoded, self.terms, self.dtype = encoded, terms, dtype
        self._scaling, self._centre_first = scaling, centre_first
        self.classes = encoded.encoding.classes
        self.held_out = _hold_out(encoded, validation, seed)
        self.trained = np.flatnonzero(~self.held_out)
        columns = encoded.encoding.names
        self.names = [term.name(columns) for term in terms] if terms else list(columns)
        self.outputs = len(self.classes) if self.classes and len(self.classes) > 2 else 1
        self.target = Scaler.learn(encoded.y[self.trained, None], scaling and not self.classes)

    @property
    def nbytes(self) -> int:
        """The memory of its rows, made or not."""
        cells = len(self.held_out) * (len(self.names) + self.outputs)
        return cells * np.dtype(self.dtype).itemsize + 40 * len(self.held_out)

    @property
    def features(self) -> Features:
        return self._made[0]

    @property
    def training(self) -> Batch:
        return self._made[1]

    @property
    def validation(self) -> Batch | None:
        return self._made[2] if len(self._made[2].x) else None

    @cached_property
    def _made(self) -> tuple[Features, Batch, Batch]:
        """A column at a time, so that the scaled rows are the only full copy of the table."""
        sets = self.trained, np.flatnonzero(self.held_out)
        trained = self.trained if len(sets[1]) else slice(None)
        columns, before = self.encoded.columns(), None
        if self.terms:
            raw = self.encoded.take(np.arange(len(self.held_out)))
            # Raw powers of a column far from zero are nearly the same curve, so centre it first.
            if self._scaling and self._centre_first:
                before = Scaler.learn(raw[trained])
                raw = before.apply(raw)
            columns = (term.values(raw) for term in self.terms)

        # A network picks rows for its batches. A regression sweeps whole columns.
        order: Literal["C", "F"] = "C" if self.dtype is np.float32 else "F"
        inputs: list[Array] = [
            np.empty((len(rows), len(self.names)), self.dtype, order) for rows in sets
        ]
        scalers = []
        with np.errstate(over="ignore"):
            for place, column in enumerate(columns):
                scalers.append(Scaler.learn(column[trained, None], self._scaling))
                for x, rows in zip(inputs, (trained, sets[1]), strict=True):
                    x[:, place] = scalers[-1].apply(column[rows])
            training, validation = map(Batch, inputs, map(self._targets, sets), strict=True)
        after = Scaler(*np.concatenate(scalers, axis=1))
        return Features(self.terms, before, after), training, validation

    def _targets(self, rows: Array) -> Array:
        y = self.encoded.y[rows, None]
        wanted = y == np.arange(self.outputs) if self.outputs > 1 else self.target.apply(y)
        return wanted.astype(self.dtype, copy=False)

    def inputs(self, x: Array) -> Array:
        return self.features(x).astype(self.dtype, copy=False)

    def answers(self, outputs: Array, threshold: float = 0.5) -> Array:
        """Outputs (..., units, rows) as class numbers, or as numbers in the target's units."""
        if self.classes is None:
            return self.target.undo(outputs[..., 0, :])
        return likeliest(outputs, threshold)


def likeliest(outputs: Array, threshold: float = 0.5) -> Array:
    """Class numbers. Of two classes, the second is answered once its chance passes `threshold`."""
    if outputs.shape[-2] > 1:
        return chosen_classes(outputs)
    require("threshold", threshold, Number(0, 1))
    with np.errstate(divide="ignore"):
        return chosen_classes(outputs - float(np.log(threshold) - np.log(1 - threshold)))


def _hold_out(encoded: Encoded, share: float, seed: int) -> Array:
    """A random share of the rows, the same of each class. Each class keeps one for training."""
    held_out = np.zeros(len(encoded.y), bool)
    if share:
        in_table = int((encoded.rows != NOT_IN_TABLE).sum())  # added rows are always trained on
        order = np.random.default_rng([seed, 0, 5]).permutation(in_table)
        groups = encoded.y[order] if encoded.encoding.classes else np.zeros(len(order), int)
        for group in range(groups.max() + 1):
            members = order[groups == group]
            held_out[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return held_out
