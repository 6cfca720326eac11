"""Does one press of the first fix mend a run? A survey of random settings on the training pages.

It counts, and times nothing: `python -m benchmarks.fixes FIRST_SEED HOW_MANY`, or `-v` after them
to see each miss. Runs are judged by `benchmarks.judge`, which uses none of `gd.diagnosis`.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks import judge
from benchmarks.harness import Row, print_table
from benchmarks.random_settings import random_experiment
from gd.diagnosis import diagnose

COUNTS = {
    "runs": "Runs",
    "alarms": "Alarms",
    "cured": "Cured by the first fix",
    "helped": "Only helped",
    "no fix": "Told that nothing helped",
    "fixes": "Fixes offered",
    "refused": "Refused",
    "idle": "Idle",
    "divergent": "Divergent",
    "falsely healthy": "Healthy, but failed",
}


def survey_one(seed: int) -> tuple[Any, list[str]]:
    """One random experiment, and what is to be counted of it."""
    asked, result = random_experiment(seed)
    verdict, notes = result.run.verdict, ["runs"]
    if verdict.healthy and judge.failed(result):
        notes.append("falsely healthy")
    mended = []
    for fix in verdict.fixes:
        notes.append("fixes")
        try:
            mended.append(after := result.experiment.changed(**fix.settings).run())
        except ValueError:
            return result, [*notes, "refused"]
        if judge.diverged(after):
            notes.append("divergent")
        if np.array_equal(after.run.theta, result.run.theta):
            notes.append("idle")
    if not verdict.healthy:
        notes += ["alarms", _first_press(asked, verdict, mended[0]) if mended else "no fix"]
    return result, notes


def _first_press(asked: Any, verdict: Any, after: Any) -> str:
    automatic = asked.changed(lr=None).run()
    sound = diagnose(after.run).healthy and not judge.failed(after)
    return "cured" if sound and judge.as_good(after, automatic, verdict.kind) else "helped"


def survey(seeds: range, verbose: bool = False) -> Iterator[Row]:
    by_page: dict[str, Counter[str]] = {}
    for seed in seeds:
        result, notes = survey_one(seed)
        for page in result.experiment.page.replace("_", " "), "All":
            by_page.setdefault(page, Counter()).update(notes)
        if verbose and (misses := set(notes) - {"runs", "alarms", "cured", "fixes"}):
            print(seed, *misses, "|", result.run.verdict, flush=True)
    pages = sorted(by_page, reverse=True)
    yield ("", *pages)
    for key, label in COUNTS.items():
        yield (label, *(f"{by_page[page][key]:,}" for page in pages))


if __name__ == "__main__":
    first, many = map(int, sys.argv[1:3])
    print_table(survey(range(first, first + many), "-v" in sys.argv))
