"""What a gradient is: a slope that can be measured, in one direction or several, and followed."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from gd import datasets
from gd.arrays import Array
from gd.experiments.base import FRAMES, RATE
from gd.experiments.gradients.ball import Ball, gentle_rate, survey
from gd.experiments.gradients.line_by_hand import LineByHand
from gd.experiments.gradients.slopes import QUOTIENTS, SMALLEST_H, Slope, shrinking
from gd.experiments.limits import (
    MAX_STEPS_ON_A_SURFACE,
)
from gd.experiments.line_surface import line_loss
from gd.experiments.settings import FORMULA_TEXT, Automatic, Settings, Table, setting
from gd.kinds import Choice, DoesNotApply, Number, SettingError, Several
from gd.objectives import surfaces
from gd.objectives.formula import Formula
from gd.objectives.objective import Objective
from gd.objectives.surfaces import Surface
from gd.optimizers import SGD
from gd.training.plan import Plan, Stop
from gd.training.run import Run

PARTS = {
    "ball": "Roll a ball",
    "slope": "Measure a slope",
    "derivative": "At every point",
    "plane": "Two directions",
    "line": "Fit a line",
}
PLACE, COEFFICIENT = Number(-1e6, 1e6), Number(-1000, 1000)
LINE_STOP = Stop(gtol=1e-5)
ON_A_CURVE, ON_A_PLANE = {"part": ["slope", "derivative"]}, {"part": ["plane"]}
MEASURING, FITTING = {"part": ["slope", "derivative", "plane"]}, {"part": ["line"]}
ROLLING = {"part": ["ball"]}
HOW_TO_TYPE = "Write it as on paper. It knows ^, sin, cos, exp, ln, sqrt, abs and more."


@dataclass(frozen=True, kw_only=True)
class GradientsExperiment(Settings["Ball | Graph | Plane | Descent"]):
    page = "Gradients"
    opening: ClassVar = {"part": "ball"}

    part: str = setting("slope", Choice(PARTS), "Part", "Each part builds on the one before.")
    curve: str = setting("sin(x) + x^2/10", FORMULA_TEXT, "f(x)", HOW_TO_TYPE, needs=ROLLING)
    drop: float | Automatic = setting(
        None, PLACE, "Drop the ball at x", "Or click the picture.", needs=ROLLING
    )
    lr: float | Automatic = setting(
        None, RATE, "Learning rate", "Each step is this times the slope, downhill.", needs=ROLLING
    )
    momentum: float = setting(
        0.0, Number(0, 0.999), "Momentum", "The share of a step that carries on.", needs=ROLLING
    )
    ball_steps: int = setting(
        20, Number(1, 200, whole=True), "Steps", "How many the ball takes.", needs=ROLLING
    )
    between: tuple[float, ...] = setting(
        (-6.0, 6.0), Several(PLACE, 2), "x from, to", "The part that is shown.", needs=ROLLING
    )
    function: str = setting("sin(x) + x^2/10", FORMULA_TEXT, "f(x)", HOW_TO_TYPE, needs=ON_A_CURVE)
    x: float = setting(
        1.0, PLACE, "At x", "Where you stand: the middle of the picture.", needs=ON_A_CURVE
    )
    formula: str = setting("x^2 + 2y^2", FORMULA_TEXT, "f(x, y)", HOW_TO_TYPE, needs=ON_A_PLANE)
    start: tuple[float, ...] = setting(
        (), Several(PLACE, 2), "At x, y", "Where you stand. Or click the map.", needs=ON_A_PLANE
    )
    quotient: str = setting(
        "forward",
        Choice({name: name.capitalize() for name in QUOTIENTS}),
        "Quotient",
        "Forward compares x + h with x. Central compares x + h with x − h.",
        needs=MEASURING,
    )
    h: float = setting(
        1e-5,
        Number(SMALLEST_H, 10),
        "Step size h",
        "How far apart the two points of the secant are. Playback ends at this h.",
        needs=MEASURING,
    )
    half_width: float = setting(
        3.0,
        Number(1e-3, 1e6),
        "Half-width of the picture",
        "How much is shown to each side of the middle.",
        needs=MEASURING,
    )
    intercept: float = setting(
        8.0, COEFFICIENT, "First intercept", "The line's height at x = 0.", needs=FITTING
    )
    slope: float = setting(
        -0.3, COEFFICIENT, "First slope", "How fast the first line rises.", needs=FITTING
    )
    rate: float = setting(
        0.01, Number(1e-9, 10), "Learning rate α", "How far each step goes.", needs=FITTING
    )
    steps: int = setting(
        800,
        Number(1, MAX_STEPS_ON_A_SURFACE, whole=True),
        "Steps",
        f"It stops sooner if no gradient entry is above {LINE_STOP.gtol:g}.",
        needs=FITTING,
    )

    def prepare(self, table: Table = None) -> Ball | Graph | Plane | Descent:
        if self.part in ("ball", "line"):
            return self._ball() if self.part == "ball" else self._descent()
        return self._plane() if self.part == "plane" else self._graph()

    def _ball(self) -> Ball:
        curve = _read(self.curve, "curve")
        if len(self.between) != 2 or np.ptp(self.between) < 1e-6:
            raise SettingError("between", "The picture needs two different ends, such as −6, 6.")
        places, slopes = survey(curve, *sorted(self.between))
        if len(places) < 2:
            raise SettingError("curve", "The formula is undefined or too large in the picture.")
        drop = float(f"{places[len(places) // 12]:.12g}")
        chosen = self.filled(drop=drop, lr=gentle_rate(places, slopes))
        start = _defined_at(curve, [chosen.drop], "drop")
        optimizer = SGD(chosen.lr, momentum=self.momentum)
        plan = Plan(curve, start, optimizer, self.ball_steps, stop=Stop(at_minimum=True))
        return Ball(chosen, curve, Run(plan))

    def _graph(self) -> Graph:
        function = _read(self.function, "function")
        point = _defined_at(function, [self.x], "x")
        if self.part == "slope" and Slope(function, point).has_corner(self.x):
            raise SettingError("x", f"At {self.x:g} the curve has a corner, so it has no slope.")
        return Graph(self, Slope(function, point))

    def _plane(self) -> Plane:
        try:
            surface = surfaces.typed(self.formula, self.half_width)
        except ValueError as error:
            raise SettingError("formula", str(error)) from None
        start = self.start or _first_point(surface)
        if len(start) != 2 or max(map(abs, start)) > self.half_width:
            reach = f"from {-self.half_width:g} to {self.half_width:g}"
            raise DoesNotApply("start", f"The point needs an x and a y in the picture: {reach}.")
        point = _defined_at(surface.objective, start, "start")
        partials = [Slope(surface.objective, point, coordinate) for coordinate in range(2)]
        return Plane(self.changed(start=start), surface, partials)

    def _descent(self) -> Descent:
        surface, start = line_loss(), np.array([self.intercept, self.slope])
        run = Run(Plan(surface.objective, start, SGD(self.rate), self.steps, stop=LINE_STOP))
        return Descent(self, LineByHand(*datasets.load("line20").to_numpy(float).T), surface, run)

    def step_sizes(self) -> Array:
        """The h of each frame. The first part goes on into round-off before it comes back to h."""
        widest = self.half_width * (0.25 if self.part == "plane" else 0.7)
        if self.part == "slope":
            return np.append(shrinking(widest, SMALLEST_H, FRAMES - 1), self.h)
        return shrinking(widest, self.h, FRAMES)


def _read(text: str, key: str) -> Formula:
    try:
        return Formula(text, "x")
    except ValueError as error:
        raise SettingError(key, str(error)) from None


def _first_point(surface: Surface) -> tuple[float, ...]:
    """Well inside the picture if it can be, which leaves room for an arrow that points outwards."""
    inner = 0.4 * np.array(surface.start)
    defined = np.isfinite(np.append(*surface.objective.evaluate(inner))).all()
    return tuple(np.round(inner if defined else surface.start, 10).tolist())


def _defined_at(function: Objective, place: Any, key: str) -> Array:
    point = np.array(place, float)
    if not (np.abs(np.append(*function.evaluate(point))) < 1e150).all():
        where = ", ".join(f"{value:g}" for value in place)
        problem = f"The function or its slope is undefined or too large at {where}."
        raise DoesNotApply(key, f"{problem} Choose another point.")
    return point


@dataclass(eq=False)
class Graph:
    """A function of one variable, measured at a point and around it."""

    experiment: GradientsExperiment
    slope: Slope
    runs: dict[str, Run] = field(default_factory=dict)

    def errors(self, h: Any) -> dict[str, Array]:
        """How far each quotient is from the exact derivative, for one h or an array of them."""
        return {quotient: self.slope.error(quotient, h) for quotient in QUOTIENTS}

    @property
    def places(self) -> Array:
        """Twenty evenly spaced x."""
        return self.experiment.x + self.experiment.half_width * np.arange(-10, 10) / 10


@dataclass(eq=False)
class Plane:
    """A function of two variables, with one slope for each."""

    experiment: GradientsExperiment
    surface: Surface
    partials: list[Slope]
    runs: dict[str, Run] = field(default_factory=dict)

    def estimate(self, h: Any) -> Array:
        """The gradient (..., 2) by partial quotients."""
        quotient = self.experiment.quotient
        return np.stack([partial.estimate(quotient, h) for partial in self.partials], axis=-1)


@dataclass(eq=False)
class Descent:
    """The 20-point line, fitted by following its gradient."""

    experiment: GradientsExperiment
    line: LineByHand
    surface: Surface
    run: Run

    @property
    def runs(self) -> dict[str, Run]:
        return {"sgd": self.run}
