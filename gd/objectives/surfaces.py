"""Landscapes to descend, each with a part worth looking at and a place to start."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.objectives.differences import estimate_gradient, forward_quotient
from gd.objectives.formula import Formula
from gd.objectives.objective import Batch, Objective


class Window(NamedTuple):
    """A rectangle of the plane."""

    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def square(cls, half: float, x: float = 0, y: float = 0) -> Window:
        return cls(x - half, x + half, y - half, y + half)

    def grid(self, side: int) -> Array:
        """Points (side, side, 2), in rows from the bottom up."""
        across, up = np.linspace(*self[:2], side), np.linspace(*self[2:], side)
        return np.stack(np.meshgrid(across, up), axis=-1)


@dataclass(frozen=True)
class Surface:
    objective: Objective
    window: Window
    start: tuple[float, ...]
    minima: tuple[tuple[float, ...], ...] = ()  # the lowest points, where they are known
    axes: tuple[str, ...] = ("x", "y")

    def heights(self, side: int, window: Window | None = None) -> Array:
        """The value over the window. A third coordinate is held at zero."""
        points = (window or self.window).grid(side)
        return self.objective.loss(np.pad(points, [(0, 0), (0, 0), (0, len(self.start) - 2)]))


class Ravine(Objective):
    """Curvature 1 along the floor and `condition` across it, turned by `angle` degrees."""

    quadratic = True

    def __init__(self, condition: float, angle: float) -> None:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        self.turn, bends = np.array([[cos, -sin], [sin, cos]]), np.array([1.0, condition])
        self.half_bends, self.slopes = bends / 2, (self.turn * bends).T.copy()
        self.latex = rf"\tfrac12 (x^2 + {condition:g}\,y^2)"
        self.latex += rf"\text{{, turned by }}{angle:g}^\circ" * bool(angle)

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.evaluate(theta)[0]

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.evaluate(theta)[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        uv = theta.dot(self.turn)
        return (uv * uv).dot(self.half_bends), uv.dot(self.slopes)


@lru_cache(maxsize=8)  # the same surface again, so that its map is drawn once
def ravine(condition: float, angle: float) -> Surface:
    """The start turns with the ravine."""
    objective = Ravine(condition, angle)
    start = objective.turn @ [-4, 1.5]
    return Surface(objective, Window.square(5), tuple(start.tolist()), ((0, 0),))


@lru_cache(maxsize=8)
def typed(formula: str, half_width: float) -> Surface:
    """A user's own formula. It starts at the first of a few places where it is defined."""
    objective, window = Formula(formula), Window.square(half_width)
    favourites = half_width * np.array([[-0.7, 0.5], [0.7, 0.5], [0.3, 0.2], [-0.5, -0.7]])
    places = np.vstack([favourites, window.grid(40).reshape(-1, 2)])
    heights, slopes = objective.evaluate(places)
    defined = places[np.isfinite(heights) & np.isfinite(slopes).all(-1)]
    if not len(defined):
        raise ValueError("The formula is undefined or too large everywhere in the picture.")
    return Surface(objective, window, tuple(defined[0].tolist()))


def _fixed(
    formula: str, window: Window, start: tuple[float, ...], *minima: tuple[float, ...]
) -> Surface:
    axes = ("x", "y", "z")[: len(start)]
    return Surface(Formula(formula, axes), window, start, minima, axes)


FIXED = {
    "bowl": _fixed("x^2 + y^2", Window.square(5), (-4, 3), (0, 0)),
    "bowl3": _fixed("x^2 + y^2 + z^2", Window.square(11), (-4, 10, 6), (0, 0, 0)),
    "saddle": _fixed("x^2 - y^2", Window.square(2), (-1.6, 0.001)),
    "plateau": _fixed("1 - exp(-(x^2 + y^2)/2)", Window.square(4), (-3, 2), (0, 0)),
    "rosenbrock": _fixed("(1 - x)^2 + 100(y - x^2)^2", Window.square(2, y=1), (-1.5, 2.5), (1, 1)),
    "beale": _fixed(
        "(1.5 - x + xy)^2 + (2.25 - x + xy^2)^2 + (2.625 - x + xy^3)^2",
        Window.square(4.5),
        (1, -2),
        (3, 0.5),
    ),
    "himmelblau": _fixed(
        "(x^2 + y - 11)^2 + (x + y^2 - 7)^2",
        Window.square(5),
        (-0.3, -0.5),
        (3, 2),
        (-2.805118086953, 3.131312518251),
        (-3.779310253378, -3.283185991286),
        (3.584428340330, -1.848126526964),
    ),
    "rastrigin": _fixed(
        "20 + x^2 + y^2 - 10cos(2pi x) - 10cos(2pi y)", Window.square(3.5), (-2.6, 2.3), (0, 0)
    ),
}

LABELS = {
    "ravine": "Ravine",
    "bowl": "Bowl",
    "bowl3": "Sum of squares in 3D",
    "saddle": "Saddle",
    "plateau": "Plateau",
    "rosenbrock": "Rosenbrock",
    "beale": "Beale",
    "himmelblau": "Himmelblau",
    "rastrigin": "Rastrigin",
    "line20": "Loss of the 20-point line",
    "formula": "Your own formula",
}


@dataclass
class Terrain(Objective):
    """A surface as the walker feels it: perhaps upside down, and with an imperfect gradient."""

    surface: Surface
    sign: float = 1.0  # −1 maximizes
    nudge: float = 0.0  # if set, the gradient is estimated by forward quotients with this h
    noise: float = 0.0

    def __post_init__(self) -> None:
        self.quadratic = self.surface.objective.quadratic

    @property
    def minima(self) -> Array:
        known = self.surface.minima if self.sign > 0 else ()
        return np.array(known, float).reshape(-1, len(self.surface.start))

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.sign * self.surface.objective.loss(theta)

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        return self.evaluate(theta, batch)[1]

    def evaluate(self, theta: Array, batch: Batch | None = None) -> tuple[Array, Array]:
        loss, gradient = self.surface.objective.evaluate(theta)
        if self.sign < 0:
            loss, gradient = -loss, -gradient
        if batch and batch.draw:
            if self.nudge:
                gradient = estimate_gradient(self.loss, theta, self.nudge, forward_quotient)
            if self.noise:
                gradient = gradient + batch.random().normal(0, self.noise, theta.shape[-1])
        return loss, gradient
