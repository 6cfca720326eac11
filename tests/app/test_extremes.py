"""Seeded random settings, leaning on their extremes: no traceback, and no empty chart."""

import math
import os
import random

import pytest

from gd.experiments.settings import Settings
from gd.kinds import Choice, Flag, Number, Record, Several

TRIALS = int(os.environ.get("GD_TRIALS", 12))
PAGES = ["Gradients", "Optimizers", "Regression", "Backpropagation", "Neural_network"]
TEXTS = [
    "",
    "x",
    "ln(x) + sqrt(y)",
    "1/x + 1/y",
    "exp(x^2 y^4)",
    "tan(xy)",
    "0x",
    "species",
    "year",
    "x^y",
]
# The largest of these take a while, by design; test_pages.py has one long run.
SHORT = {"epochs": [1, 2, 7], "steps": [1, 2, 60], "size": [10, 11, 600]}


def draw(kind, chance):
    if isinstance(kind, Choice):
        return chance.choice(list(kind.labels))
    if isinstance(kind, Flag):
        return chance.choice(["true", "false"])
    if isinstance(kind, Several):
        return ",".join(
            draw(kind.item, chance) for _ in range(chance.choice([0, 1, 2, 2, min(kind.most, 10)]))
        )
    if isinstance(kind, Record):
        return ":".join(draw(part, chance) for part in kind.parts)
    if isinstance(kind, Number):
        low, high = max(kind.low, -1e300), min(kind.high, 1e300)
        value = chance.choice(
            [low, high, *(min(max(10 ** chance.uniform(-3, 2), low), high) for _ in range(3))]
        )
        return str(math.ceil(value) if kind.whole else value)
    return chance.choice(TEXTS)


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("trial", range(TRIALS))
def test_random_settings(page, trial, visit, healthy, pause):
    chance, declared = random.Random(f"{page} {trial}"), Settings.by_page[page].declared()
    query = {
        key: draw(setting.kind, chance)
        for key, setting in declared.items()
        if chance.random() < (0.9 if key in ("dataset", "surface", "optimizer") else 0.25)
    }
    query |= {key: chance.choice(values) for key, values in SHORT.items() if key in declared}
    print(query)
    if query.get("dataset") == "upload":  # no run stands in for one that awaits its file
        awaiting = visit(page, **query)
        assert "Upload" in awaiting.info[0].value and not awaiting.exception
        del query["dataset"]
    app = healthy(visit(page, **query))
    pause(chance.choice([0, 0.5, 1]))
    healthy(app.run())
    for views in app.segmented_control:
        if views.key.startswith("deeper"):
            healthy(views.set_value(chance.choice(views.options)).run())
