"""A model in training or trained, and what it says in the table's own units."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.experiments import model_file, programs, quality, remarks
from gd.experiments.data import DataExperiment
from gd.experiments.equation import equation
from gd.experiments.predictor import Predictor
from gd.experiments.problem import Problem
from gd.experiments.quality import Assessment
from gd.kinds import Number
from gd.models.linear import LinearModel
from gd.models.supervised import Supervised
from gd.training.run import Run

if TYPE_CHECKING:
    from gd.diagnosis import Verdict


@dataclass(frozen=True, eq=False, repr=False)
class Fit[Trained: DataExperiment[Any]]:
    experiment: Trained  # with every automatic choice made
    problem: Problem
    objective: Supervised
    run: Run
    _found: dict[str, tuple[int, Any]] = field(default_factory=dict, init=False)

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
        """About how much memory its rows take."""
        return self.problem.nbytes

    @property
    def task(self) -> str:
        return self.experiment.task

    @property
    def classes(self) -> tuple[Any, ...] | None:
        return self.problem.classes

    @property
    def table_notes(self) -> list[str]:
        """What was done to the table on the way in."""
        notes = list(self.problem.encoded.notes)
        if self.classes:
            target = self.problem.encoded.encoding.target
            notes.append(f"The target {target!r} is taken as {len(self.classes)} classes.")
        return notes

    @property
    def notes(self) -> list[str]:
        """What was done to the table and, once training is over, the `remarks`."""
        return self.table_notes + (self.remarks if self.run.done else [])

    @property
    def quality(self) -> dict[str, Any]:
        """r2, rmse and baseline_rmse; or accuracy, baseline_accuracy and recall by class."""
        return self.assessment.figures()

    @property
    def assessment(self) -> Assessment:
        """The answers behind `quality`. If no rows were held out, this repeats the training."""
        return self._once("assessment", quality.assess)

    @property
    def quick_assessment(self) -> Assessment:
        """The same or, until it is made and if that would take long, one on the rows at hand."""
        is_made = self._found.get("assessment", (None,))[0] == self.run.steps
        if is_made or quality.is_quick(self.problem, self.objective, self.run):
            return self.assessment
        return self._once("at hand", quality.assess_at_hand)

    @property
    def remarks(self) -> list[str]:
        """What is wrong with the model, however well it converged."""
        return self.remarks_at(0.5)

    def remarks_at(self, threshold: float) -> list[str]:
        if not np.isfinite(self.run.theta).all() or self.run.status == "diverged":
            return []
        said = [remarks.against_baseline(self.quick_assessment, threshold)]
        if isinstance(self.objective, LinearModel) and self.objective.rows <= quality.MANY_ROWS:
            trained = self._once("trained", quality.assess_on_training_rows)
            said.append(remarks.overfits(self.quick_assessment, trained, threshold))
        if self.classes:
            answers = self.problem.answers(self._outputs(), threshold)
            said.append(remarks.never_predicted(self.classes, answers))
        if isinstance(self.objective, LinearModel) and not self.objective.l2:
            said.append(self._once("ties", lambda problem, *_: remarks.not_unique(problem)))
        return list(filter(None, said))

    def _once[Found](self, key: str, find: Callable[[Problem, Supervised, Run], Found]) -> Found:
        """What is found of the model holds until it trains on."""
        steps = self.run.steps
        if self._found.get(key, (None,))[0] != steps:
            self._found[key] = steps, find(self.problem, self.objective, self.run)
        return self._found[key][1]

    @property
    def verdict(self) -> Verdict:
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
            if values.shape[-2] > 1:  # a shift shared by all classes changes no answer
                values -= values.mean(-2, keepdims=True)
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
        return self.objective.trained(self.run.theta).arrays()

    @property
    def equation(self) -> str:
        """A linear model written out, in the table's units."""
        return equation(self.problem, self.in_own_units(self.run.theta))

    def outputs(self, theta: Array, x: Array) -> Array:
        """The model's raw outputs for encoded rows in the table's units."""
        with np.errstate(all="ignore"):
            return self.objective.outputs(theta, self.problem.inputs(x))

    @property
    def predictor(self) -> Predictor:
        """The model without its training rows: what `save` writes and `gd.load_model` reads."""
        problem, network = self.problem, self.objective.trained(self.run.theta)
        return Predictor(problem.encoded.encoding, problem.features, network, problem.target)

    def predict(self, table: Any, threshold: float | None = None) -> Array:
        """One answer a row, in the target's units or labels; NaN or None for a row with a gap."""
        return self.predictor.predict(table, threshold)

    def predict_probabilities(self, table: Any) -> pd.DataFrame:
        """One column for each class."""
        return self.predictor.predict_probabilities(table)

    def annotate(self, table: Any, threshold: float | None = None) -> pd.DataFrame:
        """The table, with each row's prediction and a remark on any that should not be trusted."""
        return self.predictor.annotate(table, threshold)

    def save(self, path: str | PathLike[str], threshold: float = 0.5) -> None:
        """Write the model as JSON, for `gd.load_model`."""
        predictor = replace(self.predictor, threshold=Number(0, 1).check("threshold", threshold))
        text = model_file.to_json(predictor)
        try:
            Path(path).expanduser().write_text(text, encoding="utf-8")
        except OSError as error:
            raise ValueError(f"Cannot write {str(path)!r}: {error.strerror}.") from error

    def export(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the run as train_numpy.py, train_torch.py and exercise.ipynb, with their data."""
        return programs.write(programs.files(self.run, self.problem), folder)

    def _outputs(self) -> Array:
        """For every row used."""
        return self._once("outputs", quality.outputs_for_every_row)

    def _answers(self) -> Array:
        return self.problem.answers(self._outputs())

    def predictions(self) -> pd.DataFrame:
        """Each row's place in the table (from 1), its target and the model's answer.

        The rows used come first, and then those that lack nothing but their target.
        """
        encoded, predictor = self.problem.encoded, self.predictor
        y = encoded.y if self.classes is None else pd.Series(self.classes).to_numpy()[encoded.y]
        used = pd.DataFrame(
            {
                "row": encoded.rows + 1,
                "set": np.where(self.problem.held_out, "validation", "training"),
                "actual": y,
                "predicted": predictor.answers(self._outputs()),
            }
        )
        outputs = predictor.outputs([column.iloc[encoded.unlabelled] for column in encoded.numbers])
        if not (complete := ~np.isnan(outputs[0])).any():
            return used
        answers = predictor.answers(outputs[:, complete])
        blank = {"row": encoded.unlabelled[complete] + 1, "set": "no target", "predicted": answers}
        used = used.astype({"actual": object}) if self.classes else used  # or 1 would become 1.0
        return pd.concat([used, pd.DataFrame(blank)], ignore_index=True)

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

    def _repr_html_(self) -> str:
        return self.run.summary(self)

    def __repr__(self) -> str:
        return " ".join([f"Fit({self.task}, {self.rows:,} rows, {self.run!r})", *self.notes])
