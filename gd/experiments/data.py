"""What regression and network experiments share: their data, their batches and their limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from gd import datasets
from gd.datasets import DATASETS
from gd.experiments.base import FRAMES, SEED, Experiment
from gd.experiments.limits import (
    MAX_BATCH_VALUES,
    MAX_STEPS,
    MAX_WORK,
    step_work,
)
from gd.experiments.own_points import POINTS, Points, with_points
from gd.experiments.problem import Problem
from gd.experiments.quality import repeated_rows
from gd.experiments.settings import Automatic, Result, Table, setting
from gd.experiments.source import Source
from gd.kinds import Choice, DoesNotApply, Flag, Number, SettingError, Several, Text
from gd.models.network import Network
from gd.optimizers import OPTIMIZERS
from gd.tables import MAX_ROWS, Encoded, ReadingOptions, as_table
from gd.training.batches import steps_per_epoch
from gd.training.plan import frame_steps

FRAME_BYTES = 16_000_000  # large networks keep fewer frames

DATASET = Choice({key: data.label for key, data in DATASETS.items()} | {"upload": "Your own data"})
GENERATED = {"dataset": [key for key, data in DATASETS.items() if data.noise is not None]}
TASK = Choice({"regression": "A number", "classification": "A class"})


class ReadingText(Text):
    """`ReadingOptions`, in their one spelling."""

    def parse(self, value: Any) -> str:
        try:
            return ReadingOptions.from_text(super().parse(value)).text()
        except ValueError as error:
            raise ValueError(str(error).rstrip(".")) from None


@dataclass(frozen=True, kw_only=True)
class DataExperiment[R: Result[Any]](Experiment[R]):
    dataset: str | Automatic = setting(None, DATASET, "Dataset", "The examples to learn from.")
    size: int = setting(
        400, Number(10, 5000, whole=True), "Points", "How many points to make.", needs=GENERATED
    )
    noise: float | Automatic = setting(
        None, Number(0, 2), "Noise", "How far points stray from the pattern.", per=("dataset",)
    )
    flipped: float = setting(
        0.0, Number(0, 0.5), "Wrong labels", "The share given a wrong class.", needs=GENERATED
    )
    data_seed: int | Automatic = setting(
        None, SEED, "Data seed", "Fixes the points and the validation split."
    )
    file: str = setting("", Text(300), "File", "The name of the uploaded file.", of_table=True)
    digest: str = setting(
        "", Text(64), "Digest", "Tells whether an upload is the same file.", of_table=True
    )
    reading: str = setting(
        "",
        ReadingText(1000),
        "Reading",
        "What you decided about how the file is read.",
        of_table=True,
    )
    target: str | Automatic = setting(
        None, Text(), "Target", "The column to predict.", per=("dataset",), of_table=True
    )
    features: tuple[str, ...] | Automatic = setting(
        None,
        Several(Text(), 100_000),
        "Features",
        "The columns to predict it from.",
        per=("dataset", "target"),
        of_table=True,
    )
    task: str | Automatic = setting(
        None,
        TASK,
        "Predict",
        "Whether the target is a quantity or a label.",
        per=("dataset", "target"),
        of_table=True,
    )
    points: Points = setting(
        (),
        POINTS,
        "Your points",
        "Points added by clicking the picture. They are always trained on.",
        per=("dataset", "target", "features", "task"),
    )
    scaling: bool = setting(
        True, Flag(), "Standardise", "Train on columns with mean 0 and spread 1. It rarely hurts."
    )
    validation: float | Automatic = setting(
        None, Number(0, 0.9), "Validation share", "Rows held out of training, to test on."
    )
    epochs: int | Automatic = setting(
        None, Number(1, MAX_STEPS, whole=True), "Epochs", "How many passes through the rows."
    )
    batch_size: int | Automatic = setting(
        None, Number(0, MAX_ROWS, whole=True), "Batch size", "Rows in each step; 0 is all of them."
    )
    with_replacement: bool = setting(
        False, Flag(), "Draw with replacement", "Draw each batch afresh, instead of shuffling."
    )
    l2: float = setting(0.0, Number(0, 1e6), "L2 penalty", "Adds this times ½Σw²: small weights.")

    def load(self, table: Table = None) -> Source:
        """The table to learn from: the one given for own data, else the built-in one."""
        if self.dataset != "upload":
            table = datasets.load(self.dataset, self.size, self.noise, self.data_seed, self.flipped)
        if table is None:
            name = f"the file {self.file!r}" if self.file else "a table of your own"
            raise SettingError("dataset", f"This experiment needs {name}. Data is never shared.")
        if isinstance(table, Source):
            return table
        return Source(as_table(table), limited=self.dataset != "upload")

    def reading_options(self) -> dict[str, Any]:
        """The arguments for `read_table` that `reading` spells."""
        return ReadingOptions.from_text(self.reading).given()

    def with_data(self, table: Table) -> tuple[Self, Source, Encoded]:
        """These settings with every choice about the data made, the table, and its encoded rows."""
        dataset = self.usual["dataset"] if table is None else "upload"
        chosen = self.filled(dataset=dataset, data_seed=self.seed)
        if builtin := DATASETS.get(chosen.dataset):
            chosen = chosen.filled(noise=builtin.noise, target=builtin.target)
        source = chosen.load(table)
        table = source.table
        if builtin and chosen.target == builtin.target:
            others = [name for name in table.columns if name != builtin.target]
            chosen = chosen.filled(task=builtin.task, features=builtin.features or others)
        try:
            if chosen.target is None:
                chosen = chosen.filled(target=source.likely_target)
            encoded = source.encoded(chosen.target, chosen.features, chosen.task)
        except ValueError as error:
            raise DoesNotApply(self._blame(table), str(error)) from None
        encoded = source.reuse(with_points, encoded, self.points) if self.points else encoded
        encoding = encoded.encoding
        task = "regression" if encoding.classes is None else "classification"
        return chosen.filled(task=task, features=encoding.features), source, encoded

    def _blame(self, table: pd.DataFrame) -> str:
        if self.target is not None and self.target not in table:
            return "target"
        chosen = (key for key in ("features", "task", "target") if getattr(self, key) is not None)
        return next(chosen, "dataset")

    def admit(self, problem: Problem, source: Source, hidden: Sequence[int] = ()) -> None:
        """Refuse a fit that is too large, while its rows are not yet made."""
        rows, units = len(problem.trained), sum(hidden) + problem.outputs
        searches = self.optimizer and OPTIMIZERS[self.optimizer].optimizer.searches
        batch = rows if searches else min(self.batch_size or rows, rows)
        largest_batch = int(MAX_BATCH_VALUES / (len(problem.names) + units))
        if source.limited and batch > largest_batch:
            raise SettingError(
                "batch_size",
                f"One step would not fit in memory. Reduce the batch size to {largest_batch:,}.",
            )
        # Besides its rows, a fit holds those that judge it, and four values a unit in a step.
        copied = min(1.25 * repeated_rows(problem) / rows, 1.0)
        step = 4 * batch * units * np.dtype(problem.dtype).itemsize
        held = int(problem.nbytes * (1.05 + copied))
        if step > held:
            advice = "Use a smaller batch size" + " or a smaller network" * bool(hidden)
        else:
            advice = "Use fewer features or rows" + ", or a lower degree" * bool(problem.terms)
        source.reserve(held + step, f"{advice}.")

    def step_cost(self, network: Network, rows: int) -> float:
        return step_work(network, min(self.batch_size or rows, rows))

    def affordable(self, epochs: float, network: Network, rows: int, share: float) -> int:
        """As many of these epochs as fit in a share of the limits."""
        steps = min(share * MAX_WORK / self.step_cost(network, rows), MAX_STEPS)
        return max(int(min(epochs, steps / steps_per_epoch(rows, self.batch_size))), 1)

    def budget(self, network: Network, rows: int) -> int:
        """The number of steps, once it is known to lie within the limits."""
        per_epoch = steps_per_epoch(rows, self.batch_size)
        most = int(min(MAX_WORK / self.step_cost(network, rows), MAX_STEPS) / per_epoch)
        if self.epochs > most:
            advice = f"Reduce the epochs to {most:,}, or use" if most else "Use"
            raise SettingError(
                "epochs" if most else "batch_size",
                f"{self.epochs:,} epochs is past the work limit for this model and data. "
                f"{advice} larger batches or a smaller model.",
            )
        return self.epochs * per_epoch

    def marks(self, start: np.ndarray, steps: int, for_playback: bool) -> frozenset[int]:
        """The steps to record: enough to play smoothly, or else up to fifty ends of epochs."""
        frames = int(np.clip(FRAME_BYTES // start.nbytes, 24, FRAMES if for_playback else 50))
        if for_playback:
            return frozenset(frame_steps(steps, frames).tolist())
        return frozenset((frame_steps(self.epochs, frames) * (steps // self.epochs)).tolist())
