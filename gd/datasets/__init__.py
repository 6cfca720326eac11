"""The built-in datasets. Nothing is downloaded; see files/CREDITS.md for the real ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gd.datasets import generated
from gd.kinds import Choice

Maker = Callable[[int, float, np.random.Generator], pd.DataFrame]


@dataclass(frozen=True)
class Dataset:
    label: str
    make: Maker
    target: str
    task: str
    noise: float | None = None  # the default; None where size and noise do not apply
    features: tuple[str, ...] | None = None  # None is every other column
    credit: str = ""  # set for real data
    network: Mapping[str, Any] = field(default_factory=dict)  # the preset for the network page


@cache
def _read(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).parent / "files" / name)


def _file(name: str) -> Maker:
    return lambda size, noise, random: _read(name).copy()


def _numbers(label: str, make: Maker, noise: float | None, **network: Any) -> Dataset:
    return Dataset(label, make, "y", "regression", noise, network=network)


def _classes(label: str, make: Maker, noise: float | None, **network: Any) -> Dataset:
    return Dataset(label, make, "class", "classification", noise, network=network)


_PENGUINS = "Palmer penguins: Gorman and Palmer Station LTER; Horst, Hill and Gorman (2020). CC0."

DATASETS = {
    "penguins": Dataset(
        "Penguin body mass",
        _file("penguins.csv"),
        "body_mass_g",
        "regression",
        features=("flipper_length_mm",),
        credit=_PENGUINS,
    ),
    "engel": Dataset(
        "Engel's food spending",
        _file("engel.csv"),
        "food_spending",
        "regression",
        credit="Ernst Engel's Belgian households (1857). Public domain.",
    ),
    "line20": _numbers("The 20-point line", generated.twenty_points, None),
    "line101": _numbers("The 101-point line", generated.hundred_and_one_points, None),
    "line": _numbers("Noisy line", generated.line, 0.5),
    "outliers": _numbers("Line with outliers", generated.outliers, 0.3),
    "wave": _numbers("Wave", generated.wave, 0.2, epochs=150),
    "plane": _numbers("Tilted plane", generated.plane, 0.3),
    "hills": _numbers("Hills and hollows", generated.hills, 0.2, epochs=200),
    "blobs": _classes("Two blobs", generated.blobs, 0.3),
    "blobs3": _classes("Three blobs", generated.three_blobs, 0.2),
    "rare": _classes("A rare class", generated.rare_class, 0.4, epochs=30),
    "xor": _classes("XOR", generated.xor, 0.15),
    "xor4": _classes("XOR, four points", generated.xor_corners, None, epochs=400),
    "circles": _classes("Circles", generated.circles, 0.25),
    "moons": _classes("Moons", generated.moons, 0.35),
    "spirals": _classes("Spirals", generated.spirals, 0.1, hidden=(16, 16, 16), epochs=300),
    "species": Dataset(
        "Penguin species",
        _file("penguins.csv"),
        "species",
        "classification",
        features=("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        credit=_PENGUINS,
        network={"epochs": 30},
    ),
    "digits": Dataset(
        "Handwritten digits",
        _file("digits.csv"),
        "digit",
        "classification",
        credit="Handwritten digits: Alpaydin and Kaynak (1998), UCI repository. CC BY 4.0.",
        network={"hidden": (64,), "epochs": 20},
    ),
}


def load(
    name: str, size: int = 400, noise: float | None = None, seed: int = 0, flipped: float = 0.0
) -> pd.DataFrame:
    """A built-in dataset as a table. `flipped` is the share of made-up classes labelled wrongly.

    >>> load("line20").shape
    (20, 2)
    """
    dataset = DATASETS[Choice(dict.fromkeys(DATASETS, "")).check("dataset", name)]
    random = np.random.default_rng([seed, 0, 4])
    table = dataset.make(size, (dataset.noise or 0.0) if noise is None else noise, random)
    if flipped and dataset.task == "classification" and dataset.noise is not None:
        table[dataset.target] = generated.flip_labels(table[dataset.target], flipped, random)
    return table
