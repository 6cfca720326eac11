"""A lesson is a question, some experiments, and an answer that is worked out from their runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from gd.arrays import Array
from gd.experiments.settings import Settings


class Plot(NamedTuple):
    """What to draw against the step, in place of the loss."""

    title: str
    values: Callable[[Any], Array]  # from a result, one value for each point of its run's path
    log: bool = True


@dataclass(frozen=True)
class Lesson:
    key: str  # in its link, so it never changes
    title: str
    question: str
    guesses: tuple[str, ...]
    right: int  # which guess the runs bear out; a test holds each lesson to it
    experiments: Mapping[str, Settings]  # by the name that the charts give them
    answer: Callable[..., str]  # from the results, in the same order
    pictured: int = 3  # how many of the experiments get a picture of their own
    picture: int = 0  # which of an experiment's pictures: 0 is the data, 1 the contours or network
    plot: Plot | None = None
    log: bool = True
    dashed: str = ""  # an experiment whose curve would hide another's

    def run(self) -> list[Any]:
        """Every experiment's finished result."""
        results = [experiment.prepare() for experiment in self.experiments.values()]
        for result in results:
            for run in result.runs.values():
                run.finish()
        return results
