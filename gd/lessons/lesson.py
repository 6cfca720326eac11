"""A lesson is a question, some experiments, and an answer that is worked out from their runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gd.experiments.limits import step_seconds
from gd.experiments.settings import Settings
from gd.lessons.series import SERIES, Line

MOST_SECONDS = 60  # of training in one lesson, by the estimate in `step_seconds`


class LessonError(ValueError):
    """A mistake in a lesson, with the file and the field to mend."""

    def __init__(self, file: str, field: str, problem: object) -> None:
        super().__init__(f"{file}, {field}: {problem}" if field else f"{file}: {problem}")
        self.file, self.field, self.problem = file, field, str(problem)


@contextmanager
def blaming(file: str, field: str) -> Iterator[None]:
    try:
        yield
    except LessonError:
        raise
    except ValueError as error:
        raise LessonError(file, field, error) from error


@dataclass(frozen=True, eq=False)
class Lesson:
    key: str  # in its link, so it never changes
    title: str
    question: str  # without one, the lesson is a plain demo
    guesses: tuple[str, ...]
    right: int | None  # which guess the runs bear out, if any does
    experiments: Mapping[str, Settings[Any]]  # by the name that the charts give them
    answer: Callable[..., str]  # Markdown, from the results in the same order
    names: tuple[str, ...] = ()  # what its file calls the experiments
    pictures: tuple[str, ...] = ()  # the first is the main one; without any, they are chosen
    cover: str = ""  # one of them, which stands alone until the run plays
    plot: str = "loss"  # a key of SERIES
    log: bool | None = None  # None is as that series usually has it
    dashed: str = ""  # the name of a run whose curve would hide another's
    try_next: str = ""  # what to do in the lab
    number: int | None = None
    track: str = ""

    @property
    def file(self) -> str:
        return f"{self.key}.toml"

    @property
    def heading(self) -> str:
        return self.title if self.number is None else f"{self.number}. {self.title}"

    @property
    def run_names(self) -> tuple[str, ...]:
        return self.names or tuple(self.experiments)

    def prepare(self, each: Callable[[Settings[Any]], Any]) -> list[Any]:
        """What `each` makes of every experiment. A refusal names the run."""
        prepared = []
        for name, experiment in zip(self.run_names, self.experiments.values(), strict=True):
            with blaming(self.file, f"runs.{name}"):
                prepared.append(each(experiment))
        return prepared

    def admit(self, results: Sequence[Any]) -> None:
        """Refuse, before they train, runs that would keep a class waiting."""
        plans = [run.plan for result in results for run in result.runs.values()]
        if (seconds := sum(plan.steps * step_seconds(plan) for plan in plans)) > MOST_SECONDS:
            problem = f"They may train for {seconds:,.0f} s, and a lesson has {MOST_SECONDS} s."
            raise LessonError(self.file, "runs", f"{problem} Use fewer epochs, units or runs.")

    def run(self) -> list[Any]:
        """Every experiment's finished result."""
        results = self.prepare(lambda experiment: experiment.prepare())
        self.admit(results)
        for result in results:
            for run in result.runs.values():
                run.finish()
        return results

    def plotted(self, results: Sequence[Any]) -> list[list[Line]]:
        """For each result, the lines that it adds to the chart against the step."""
        with blaming(self.file, "plot"):
            return [SERIES[self.plot].lines(result) for result in results]
