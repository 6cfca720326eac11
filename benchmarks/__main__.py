"""Prints the tables in docs/performance.md: `python -m benchmarks`, or name some of them."""

import sys

from benchmarks import (
    browser,
    classroom,
    features,
    fixes,
    memory,
    minimizing,
    regression,
    room,
    training,
)
from benchmarks.harness import print_table

TABLES = {
    "training": training.against_peers,
    "regression": regression.against_scikit_learn,
    "minimize": minimizing.against_bfgs,
    "sweeps": training.sweeps,
    "presets": training.presets,
    "pages": browser.pages,
    "frames": browser.frame_rates,
    "large": browser.large_inputs,
    "python": features.in_python,
    "features": features.on_a_page,
    "class": classroom.classes,
    "room": room.rooms,
    "fixes": lambda: fixes.survey(range(10_000, 11_000)),
    "memory": memory.peaks,
}

if unknown := set(sys.argv[1:]) - set(TABLES):
    sys.exit(f"There is no table called {min(unknown)}. They are: {', '.join(TABLES)}.")
for name in sys.argv[1:] or TABLES:
    print_table(TABLES[name]())
