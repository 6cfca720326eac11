"""Curve fits whose parameters range from 1e-7 to 1e5, and whose best values are known exactly."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gd.arrays import Array


class Curve(NamedTuple):
    model: Callable[[Array, Array], Array]
    x: Array
    truth: tuple[float, ...]

    def squared_error(self, seed: int = 0) -> Callable[[Array], float]:
        """The data scatter by 0.3%, but in no direction that a parameter could follow."""
        truth = np.array(self.truth)
        clean = self.model(truth, self.x)
        # A tiny imaginary step gives each derivative with no round-off.
        slopes = [self.model(truth + step, self.x).imag * 1e30 for step in np.diag(1e-30j * truth)]
        followed = np.linalg.qr(np.transpose(slopes))[0]
        scatter = np.random.default_rng(seed).normal(0, 0.003 * clean.std(), len(clean))
        y = clean + scatter - followed @ (followed.T @ scatter)
        return lambda p: float(np.sum((self.model(p, self.x) - y) ** 2))

    def start(self, spread: float, seed: int = 0) -> Array:
        """Each parameter is off by a factor of up to `spread`."""
        return self.truth * spread ** np.random.default_rng(seed).uniform(-1, 1, len(self.truth))


def _peak(x: Array, height: Array, centre: Array, width: Array) -> Array:
    return height * np.exp(-(((x - centre) / width) ** 2))


CURVES = {
    "Saturation": Curve(
        lambda p, x: p[0] * (1 - np.exp(-p[1] * x)), np.linspace(1e5, 5e6, 15), (8e4, 3e-7)
    ),
    "Binding": Curve(lambda p, x: p[0] * x / (p[1] + x), np.geomspace(1e-8, 1e-5, 20), (4e4, 6e-7)),
    "Logistic growth": Curve(
        lambda p, x: p[0] / (1 + np.exp(p[1] - p[2] * x)), np.linspace(0, 9e3, 25), (1e5, 4, 1e-3)
    ),
    "Power law": Curve(lambda p, x: p[0] * x ** p[1], np.linspace(20, 300, 20), (2e-6, 3.1)),
    "Rational, quadratic": Curve(
        lambda p, x: (p[0] + p[1] * x + p[2] * x**2) / (1 + p[3] * x + p[4] * x**2),
        np.linspace(0, 6000, 60),
        (30, -0.2, 4e-4, 3e-4, 5e-7),
    ),
    "Decay to a floor": Curve(
        lambda p, x: p[0] + p[1] * np.exp(-p[2] * x), np.linspace(0, 2e7, 30), (0.04, 7, 2e-7)
    ),
    "Two exponentials": Curve(
        lambda p, x: p[0] * np.exp(-p[1] * x) + p[2] * np.exp(-p[3] * x),
        np.geomspace(1e3, 1e7, 40),
        (9e4, 2e-5, 1.5e4, 4e-7),
    ),
    "Three exponentials": Curve(
        lambda p, x: np.exp(-np.outer(x, p[3:])) @ p[:3],
        np.geomspace(1, 1e5, 60),
        (500, 120, 40, 2e-2, 1e-3, 5e-5),
    ),
    "Peak on a slope": Curve(
        lambda p, x: p[0] * x + _peak(x, *p[1:]), np.linspace(0, 1e5, 80), (2e-7, 0.05, 3e4, 1.4e4)
    ),
    "Two peaks": Curve(
        lambda p, x: _peak(x, *p[:3]) + _peak(x, *p[3:]),
        np.linspace(0, 1e-5, 100),
        (6e4, 1.5e-6, 9e-7, 2e4, 6e-6, 2.5e-6),
    ),
}
