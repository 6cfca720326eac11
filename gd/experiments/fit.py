"""A model in training or trained, and what it says in the table's own units."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.experiments.data import DataExperiment
from gd.experiments.problem import Problem, as_table
from gd.models.linear import LinearModel
from gd.models.losses import probabilities
from gd.models.supervised import Supervised
from gd.training.run import Run

if TYPE_CHECKING:
    from gd.diagnosis import Verdict

Trained_co = TypeVar("Trained_co", bound=DataExperiment[Any], covariant=True)


@dataclass(eq=False, repr=False)
class Fit(Generic[Trained_co]):
    experiment: Trained_co  # with every automatic choice made
    problem: Problem
    objective: Supervised
    run: Run

    @property
    def runs(self) -> dict[str, Run]:
        return {self.experiment.optimizer: self.run}

    def finish(self, progress: Callable[[int, int], object] | None = None) -> Self:
        self.run.finish(progress)
        return self

    @property
    def rows(self) -> int:
        return len(self.problem.encoded.y)

    @property
    def nbytes(self) -> int:
        """About how much memory its rows take, raw and scaled."""
        return self.problem.encoded.x.nbytes + 3 * self.problem.training.x.nbytes

    @property
    def task(self) -> str:
        return self.experiment.task

    @property
    def classes(self) -> tuple[Any, ...] | None:
        return self.problem.classes

    @property
    def notes(self) -> list[str]:
        """What was done to the table on the way in."""
        notes = list(self.problem.encoded.notes)
        if self.classes:
            target = self.problem.encoded.encoding.target
            notes.append(f"The target {target!r} is taken as {len(self.classes)} classes.")
        return notes

    @property
    def verdict(self) -> "Verdict":
        return self.run.verdict

    def in_own_units(self, theta: Array) -> Array:
        """A linear model's (..., outputs, 1 + terms): the intercept, then the coefficients."""
        if not isinstance(self.objective, LinearModel):
            raise AttributeError("A network has no coefficients. See `weights`, or use `predict`.")
        [(weights, bias)] = self.objective.network.unpack(theta)
        with np.errstate(all="ignore"):
            values = np.concatenate([bias, weights], -1) @ self.problem.features.to_own_units().T
            values *= self.problem.target.spread
        values[..., 0] += self.problem.target.mean
        return values

    def _by_class(self, values: Array) -> Any:
        if len(values) == 1:
            return float(values[0])
        return dict(zip(self.classes or (), values.tolist(), strict=True))

    @property
    def intercept(self) -> Any:
        """A number or, for three classes and more, a dictionary by class."""
        return self._by_class(self.in_own_units(self.run.theta)[:, 0])

    @property
    def coefficients(self) -> dict[str, Any]:
        """Where the descent ended, by feature. Of two classes, the larger label is positive."""
        columns = self.in_own_units(self.run.theta).T[1:]
        return dict(zip(self.problem.names, map(self._by_class, columns), strict=True))

    @property
    def weights(self) -> dict[str, Array]:
        """W1, b1, W2, … as trained, so for standardised inputs. The rows of W are outputs."""
        named: dict[str, Array] = {}
        for depth, (weights, bias) in enumerate(self.objective.network.unpack(self.run.theta), 1):
            named |= {f"W{depth}": weights.copy(), f"b{depth}": bias.ravel().copy()}
        return named

    def outputs(self, theta: Array, x: Array) -> Array:
        """The model's raw outputs for encoded rows in the table's units."""
        with np.errstate(all="ignore"):
            return self.objective.outputs(theta, self.problem.inputs(x))

    def _outputs_for(self, table: Any) -> Array:
        x = self.problem.encoded.encoding.inputs(as_table(table))
        return self.outputs(self.run.theta, x)

    def _labelled(self, answers: Array) -> Array:
        return answers if self.classes is None else pd.Series(self.classes).to_numpy()[answers]

    def predict(self, table: Any) -> Array:
        """One answer a row, in the target's units or labels; NaN or None for a row with a gap."""
        outputs = self._outputs_for(table)
        answers, missing = self._labelled(self.problem.answers(outputs)), np.isnan(outputs[0])
        return np.where(missing, None, answers) if self.classes and missing.any() else answers  # type: ignore[call-overload]

    def predict_probabilities(self, table: Any) -> pd.DataFrame:
        """One column for each class."""
        if self.classes is None:
            raise ValueError("Only a fit to classes gives probabilities.")
        p = probabilities(self._outputs_for(table))
        return pd.DataFrame((np.vstack([1 - p, p]) if len(p) == 1 else p).T, columns=self.classes)

    def _answers(self) -> Array:
        return self.problem.answers(self.outputs(self.run.theta, self.problem.encoded.x))

    def predictions(self) -> pd.DataFrame:
        """Every row used: its place in the table (from 1), its target and the model's answer."""
        encoded = self.problem.encoded
        return pd.DataFrame(
            {
                "row": encoded.rows + 1,
                "set": np.where(self.problem.held_out, "validation", "training"),
                "actual": self._labelled(encoded.y),
                "predicted": self._labelled(self._answers()),
            }
        )

    def _accuracy(self, rows: Array) -> float | None:
        if self.classes is None or not rows.any():
            return None
        return float((self._answers() == self.problem.encoded.y)[rows].mean())

    @property
    def accuracy(self) -> float | None:
        """The share of training rows put in the right class."""
        return self._accuracy(~self.problem.held_out)

    @property
    def validation_accuracy(self) -> float | None:
        return self._accuracy(self.problem.held_out)

    def validation_loss(self, theta: Array) -> Array:
        return self.run.plan.loss_scale * self.objective.held_out_loss(theta)

    def history(self) -> pd.DataFrame:
        """The run's history, with the validation loss if rows were held out."""
        history = self.run.history()
        if self.problem.validation:
            losses = {
                step: float(self.validation_loss(theta)) for step, theta in self.run.visited()
            }
            history["validation_loss"] = history["step"].map(losses)
        return history

    def __repr__(self) -> str:
        return " ".join([f"Fit({self.task}, {self.rows:,} rows, {self.run!r})", *self.notes])
