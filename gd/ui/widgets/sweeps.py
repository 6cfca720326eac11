"""Sweeps on a page. One holds many copies of the model, so only what is read from it is kept."""

from collections.abc import Callable, Hashable
from typing import Any

from gd.training.sweep import Sweep
from gd.ui.server.jobs import Job
from gd.ui.widgets.stage import work


def swept[Reading](
    job: Job[Any],
    name: Hashable,
    label: str,
    start: Callable[[], Sweep],
    read: Callable[[Sweep], Reading],
) -> Reading:
    def finish() -> Reading:
        sweep = job.keep((name, "under way"), start)  # so that a redrawn page goes on with it
        work(job, [sweep.run], label)
        job.drop((name, "under way"))
        return read(sweep)

    return job.keep(name, finish)
