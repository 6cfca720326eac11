"""Worked examples, one click each, named for what they show."""

from typing import Any

Examples = dict[str, dict[str, Any]]

LECTURE_LINE: dict[str, Any] = {
    "dataset": "line20",
    "optimizer": "sgd",
    "lr": 0.01,
    "scaling": False,
    "start": (1, 1),
    "gtol": 1e-5,
    "epochs": 10_000,
}

REGRESSION: Examples = {
    "A line through 20 points, at a fixed rate": LECTURE_LINE,
    "The same line, just past the largest stable rate": LECTURE_LINE | {"lr": 0.0139},
    "One row a step, with a rate that shrinks": {"dataset": "line101", "patience": True},
    "A curve through a wave": {"dataset": "wave", "degree": 7},
    "Three kinds of penguin": {
        "dataset": "species",
        "features": ("bill_length_mm", "flipper_length_mm"),
    },
}

_SQUARES = {"surface": "bowl3", "rivals": (), "steps": 1000}
_SEARCH = _SQUARES | {"optimizer": "search", "start": (7, -9, -2), "ftol": 1e-6}

SURFACES: Examples = {
    "A sum of squares, at a fixed rate": _SQUARES | {"lr": 0.01, "xtol": 1e-7},
    "A sum of squares, at a shrinking rate": _SQUARES
    | {"lr": 0.3, "schedule": "inverse", "xtol": 1e-7},
    "The best of eight step sizes": _SEARCH,
    "Maximizing is minimizing the negative": {
        "surface": "formula",
        "formula": "10 - x^2 - 2y^2",
        "maximize": True,
    },
    "Line searches against Adam in a curved valley": {
        "surface": "rosenbrock",
        "rivals": ("adam", "backtracking", "lbfgs"),
    },
    "Noise shakes a walker off a saddle": {
        "surface": "saddle",
        "start": (-1.6, 0),
        "gradient_noise": 0.05,
        "lr": 0.05,
        "rivals": (),
        "steps": 70,
    },
}

NETWORKS: Examples = {
    "Untangle the spirals": {"dataset": "spirals"},
    "Circles with no hidden layer, from squared inputs": {
        "dataset": "circles",
        "hidden": (),
        "inputs": ("x1_squared", "x2_squared"),
    },
    "Bend to a wave": {"dataset": "wave"},
    "Read handwritten digits": {"dataset": "digits"},
}
