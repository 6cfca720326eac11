"""Settings as a curious visitor might leave them: wild rates, and often several faults at once."""

from itertools import count
from typing import Any

import numpy as np

import gd
from gd.datasets import DATASETS
from gd.models.initialisation import INITIALISATIONS
from gd.models.modules import ACTIVATIONS
from gd.objectives.surfaces import LABELS
from gd.optimizers import OPTIMIZERS

FORMULAS = [
    "sin(x)*cos(y) + (x^2 + y^2)/20",
    "x^2 + 10y^2",
    "x^4 + y^4 - 4xy",
    "abs(x) + abs(y - 1)",
    "-exp(-x^2 - y^2)",
    "1e6((x - 1)^2 + y^2)",
    "ln(1 + x^2 + 3y^2)/1000",
    "exp(x) - 2x + y^2",
]


class Dice:
    def __init__(self, *seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def pick(self, *options: Any) -> Any:
        return options[self.random.integers(len(options))]

    def decades(self, low: float, high: float) -> float:
        return float(f"{10 ** self.random.uniform(low, high):.2g}")

    def sometimes(self, chance: float, **settings: Any) -> dict[str, Any]:
        return settings if self.random.random() < chance else {}


def random_experiment(seed: int) -> tuple[Any, Any]:
    """The experiment and its finished result. Settings that are refused are drawn again."""
    kind, draw = PAGES[seed % 3]
    for attempt in count():
        dice = Dice(seed, attempt)
        common = {"optimizer": dice.pick(*OPTIMIZERS), "seed": dice.pick(*range(100))}
        common |= dice.sometimes(0.8, lr=dice.decades(-5, 1.5))
        common |= dice.sometimes(
            0.15, schedule=dice.pick("step", "exponential", "inverse", "cosine")
        )
        common |= dice.sometimes(0.05, clip=dice.decades(-2, 1))
        try:
            asked = kind(**common | draw(dice))
            return asked, asked.run()
        except ValueError:
            continue
    raise AssertionError("count() has no end")


def _surface(dice: Dice) -> dict[str, Any]:
    name = dice.pick(*LABELS, "formula", "formula")
    settings = {"surface": name, "formula": dice.pick(*FORMULAS), "rivals": ()}
    surface = gd.SurfaceExperiment(**settings).build_surface()
    window = surface.window
    start = (*dice.random.uniform(window[::2], window[1::2]).round(2), *surface.start[2:])
    return (
        settings
        | dice.sometimes(0.6, start=start)
        | dice.sometimes(0.5, steps=dice.pick(20, 50, 100, 1000))
        | dice.sometimes(0.4, condition=dice.decades(0, 4))
        | dice.sometimes(0.1, gradient_noise=dice.decades(-2, 0.5))
        | dice.sometimes(0.1, estimated=True, h=dice.decades(-8, -1))
        | dice.sometimes(0.1, **{dice.pick("gtol", "xtol", "ftol"): dice.decades(-8, -1)})
    )


def _data(dice: Dice, names: list[str]) -> dict[str, Any]:
    return (
        {"dataset": dice.pick(*names)}
        | dice.sometimes(0.3, size=dice.pick(30, 60, 200, 800))
        | dice.sometimes(0.2, noise=dice.pick(0, 0.1, 0.5, 1))
        | dice.sometimes(0.1, flipped=0.1)
        | dice.sometimes(0.2, scaling=False)
        | dice.sometimes(0.5, epochs=dice.pick(5, 20, 100, 300))
        | dice.sometimes(0.3, batch_size=dice.pick(0, 8, 32, 64))
        | dice.sometimes(0.2, l2=dice.decades(-4, 0))
    )


def _regression(dice: Dice) -> dict[str, Any]:
    names = [name for name in DATASETS if name != "digits"]
    return _data(dice, names) | dice.sometimes(0.25, degree=dice.pick(2, 3, 5))


def _network(dice: Dice) -> dict[str, Any]:
    hidden = (dice.pick(2, 4, 8, 16),) * dice.pick(0, 1, 1, 2, 2, 3, 5, 8)
    return (
        _data(dice, list(DATASETS))
        | dice.sometimes(0.6, hidden=hidden)
        | dice.sometimes(0.6, activation=dice.pick(*ACTIVATIONS))
        | dice.sometimes(0.2, initialisation=dice.pick(*INITIALISATIONS))
        | dice.sometimes(0.1, dropout=dice.pick(0.1, 0.5))
        | dice.sometimes(0.1, early_stopping=dice.pick(3, 20))
        | dice.sometimes(0.1, normalisation=dice.pick("batch", "layer"))
        | dice.sometimes(0.1, residual=True)
    )


PAGES = [
    (gd.SurfaceExperiment, _surface),
    (gd.RegressionExperiment, _regression),
    (gd.NetworkExperiment, _network),
]
