"""A trained model on its own: it answers new rows, and needs none of those that trained it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.experiments.problem import likeliest
from gd.models.losses import probabilities
from gd.models.trained import TrainedNetwork
from gd.tables import Encoding
from gd.tables.encoded import row_blocks
from gd.tables.frames import Frame
from gd.tables.header import unique_names
from gd.tables.scaling import Features, Scaler


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    encoding: Encoding
    scaling: Features
    network: TrainedNetwork
    target_scaling: Scaler
    threshold: float = 0.5  # of two classes, the second is answered above this chance

    @property
    def target(self) -> str:
        return self.encoding.target

    @property
    def features(self) -> tuple[str, ...]:
        return self.encoding.features

    @property
    def classes(self) -> tuple[Any, ...] | None:
        return self.encoding.classes

    def predict(self, table: Any, threshold: float | None = None) -> Array:
        """One answer a row, in the target's units or labels; NaN or None for a row with a gap."""
        return self.answers(self.outputs(self.encoding.numbers(table)), threshold)

    def predict_probabilities(self, table: Any) -> pd.DataFrame:
        """One column for each class."""
        if self.classes is None:
            raise ValueError("Only a fit to classes gives probabilities.")
        return self._chances(self.outputs(self.encoding.numbers(table)))

    def annotate(self, table: Any, threshold: float | None = None) -> pd.DataFrame:
        """The table, with each row's prediction and a remark on any that should not be trusted.

        A row that `predict` would refuse gets no prediction, and its remark says why.
        """
        table = self.encoding.named(table)
        frame, numbers = Frame(table), []
        remarks = np.full(len(table), "", object)
        for part in self.encoding.parts:
            column, doubts = part.read_leniently(frame)
            numbers.append(column)
            for remark, rows in doubts.items():
                remarks[rows] += f"{remark} "
        outputs = self.outputs(numbers)
        added = {f"predicted {self.target}": self.answers(outputs, threshold)}
        if self.classes:
            chances = self._chances(outputs).items()
            added |= {f"chance of {label}": chance.to_numpy() for label, chance in chances}
        added["remark"] = np.array([remark.rstrip() for remark in remarks], object)
        names = unique_names([*frame.names, *added])[len(frame.names) :]
        return table.assign(**dict(zip(names, added.values(), strict=True)))

    def outputs(self, numbers: list[pd.Series]) -> Array:
        """(units, rows), from one number a row for each feature. A gap gives NaN."""
        columns, parts = [column.to_numpy() for column in numbers], []
        for block in row_blocks(len(columns[0]), len(self.scaling.after.mean)):
            x = self.encoding.matrix(columns, block)
            with np.errstate(all="ignore"):
                outputs = self.network.outputs(self.scaling(x).astype(self.network.theta.dtype))
            parts.append(np.where(np.isnan(x).any(axis=1), np.nan, outputs))
        return np.concatenate(parts, axis=-1)

    def answers(self, outputs: Array, threshold: float | None = None) -> Array:
        if self.classes is None:
            return self.target_scaling.undo(outputs[0])
        chosen = likeliest(outputs, self.threshold if threshold is None else threshold)
        labels, missing = pd.Series(self.classes).to_numpy()[chosen], np.isnan(outputs[0])
        return np.where(missing, np.array(None), labels) if missing.any() else labels

    def _chances(self, outputs: Array) -> pd.DataFrame:
        p = probabilities(outputs)
        return pd.DataFrame((np.vstack([1 - p, p]) if len(p) == 1 else p).T, columns=self.classes)

    def __repr__(self) -> str:
        return f"Predictor({self.target!r} from {list(self.features)})"
