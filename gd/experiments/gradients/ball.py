"""A ball on a curve: gradient descent with one parameter, where every step can be seen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gd.arrays import Array
from gd.objectives.formula import Formula
from gd.training.run import Run

if TYPE_CHECKING:
    from gd.experiments.gradients.experiment import GradientsExperiment


@dataclass(eq=False)
class Ball:
    experiment: GradientsExperiment
    curve: Formula
    run: Run

    @property
    def runs(self) -> dict[str, Run]:
        return {"sgd": self.run}

    @property
    def places(self) -> Array:
        """Its x at the start, and after each step."""
        return self.run.path[:, 0]


@np.errstate(all="ignore")
def survey(curve: Formula, left: float, right: float) -> tuple[Array, Array]:
    """Evenly spaced x at which the curve has a height and a slope, and those slopes."""
    places = np.linspace(left, right, 241)
    heights, slopes = curve.evaluate(places[:, None])
    defined = (np.abs(heights) < 1e150) & (np.abs(slopes[:, 0]) < 1e150)
    return places[defined], slopes[defined, 0]


@np.errstate(all="ignore")
def gentle_rate(places: Array, slopes: Array) -> float:
    """A round rate whose steps can be seen, and do not overshoot, wherever the ball is dropped.

    >>> x = np.linspace(-5, 5, 101)
    >>> gentle_rate(x, 2 * x)
    0.1
    """
    steep = np.percentile(np.abs(slopes), 90)
    sharp = np.percentile(np.abs(np.diff(slopes) / np.diff(places)), 90)
    rate = min(np.ptp(places) / 10 / steep, 1 / sharp)
    return float(f"{np.clip(rate, 1e-30, 1e6):.1g}")
