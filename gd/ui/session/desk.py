"""What a visitor has brought to put a model to use: new rows, and perhaps a saved model."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from weakref import ref

import pandas as pd

from gd.experiments.model_file import load_model
from gd.experiments.predictor import Predictor
from gd.tables import ReadingOptions, bytes_to_read
from gd.tables.new_rows import read_new_rows
from gd.ui.server.budget import BUDGET

ROWS_SHOWN, COLUMNS_SHOWN = 50, 30
JSON_GROWTH = 30  # how many times its size JSON can take once it is read


@dataclass(frozen=True)
class NewRows:
    name: str
    data: bytes = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)
    only: tuple[int, ...] | None = None  # the positions of the rows wanted, if not all are

    def annotated(self, model: Predictor) -> tuple[pd.DataFrame, list[str], int]:
        """The cells as written, then the model's columns; notes; and how many columns it added."""
        BUDGET.claim(2 * bytes_to_read(self.data), "Use a file with fewer rows.")
        try:
            cells, table, notes = read_new_rows(
                self.data, model.encoding, ReadingOptions(**self.options)
            )
        finally:
            BUDGET.release()  # a download is made outside any page, whose end would do this
        rows = slice(None) if self.only is None else list(self.only)
        added = model.annotate(table.iloc[rows]).iloc[:, table.shape[1] :]
        return pd.concat([cells.iloc[rows], added], axis=1), notes, added.shape[1]


class Answers(NamedTuple):
    """As much of the predictions as a page shows."""

    first: pd.DataFrame
    rows: int
    answered: int
    doubted: int
    first_remark: str
    notes: list[str]


@dataclass
class Desk:
    rows: NewRows | None = None
    model: Predictor | None = None
    model_name: str = ""
    model_problem: str = ""
    _last: tuple[NewRows, ref[Predictor], Answers | ValueError] | None = None

    def bring_rows(self, name: str, data: bytes) -> None:
        self.rows = NewRows(name[-200:], data)

    def settle(self, answer: dict[str, Any]) -> None:
        """Read the rows again, with a doubt settled."""
        if self.rows:
            self.rows = replace(self.rows, options=self.rows.options | answer)

    def forget_rows(self) -> None:
        self.rows = self._last = None

    def open_model(self, name: str, data: bytes) -> None:
        self.close_model()
        try:
            BUDGET.claim(JSON_GROWTH * len(data), "Use a smaller model.")
            self.model, self.model_name = load_model(data), name[-200:]
        except ValueError as error:
            self.model_problem = f"{name[-200:]} cannot be opened. {error}"

    def close_model(self) -> None:
        self.model, self.model_name, self.model_problem, self._last = None, "", "", None

    @property
    def files(self) -> list[str]:
        """The names of those that she has brought."""
        return ([self.rows.name] if self.rows else []) + ([self.model_name] if self.model else [])

    def answers(self, rows: NewRows, model: Predictor) -> Answers | ValueError:
        """Kept for as long as neither changes, but without keeping the model alive."""
        if not (self._last and self._last[0] is rows and self._last[1]() is model):
            self._last = rows, ref(model), answers_for(rows, model)
        return self._last[2]


def answers_for(rows: NewRows, model: Predictor) -> Answers | ValueError:
    try:
        return _summed_up(*rows.annotated(model))
    except ValueError as error:
        return error.with_traceback(None)


def _summed_up(table: pd.DataFrame, notes: list[str], added: int) -> Answers:
    answers, remarks = table.iloc[:, -added], table.iloc[:, -1]
    doubts = remarks[remarks != ""]
    # On a small screen the answer must come first.
    own = table.shape[1] - added
    first = table.iloc[
        :ROWS_SHOWN, [own, *range(min(own, COLUMNS_SHOWN)), *range(own + 1, own + added)]
    ]
    return Answers(
        first.copy(), len(table), int(answers.count()), len(doubts), "".join(doubts[:1]), notes
    )
