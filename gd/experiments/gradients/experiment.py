"""What a gradient is: a slope that can be measured, in one direction or several, and followed."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gd import datasets
from gd.arrays import Array
from gd.experiments.base import FRAMES
from gd.experiments.gradients.line_by_hand import LineByHand
from gd.experiments.gradients.slopes import QUOTIENTS, SMALLEST_NUDGE, Slope, shrinking
from gd.experiments.limits import (
    MAX_STEPS_ON_A_SURFACE,
)
from gd.experiments.line_surface import line_loss
from gd.experiments.presets import Examples
from gd.experiments.settings import FORMULA_TEXT, Settings, Table, setting
from gd.kinds import Choice, DoesNotApply, Number, SettingError, Several
from gd.objectives import surfaces
from gd.objectives.formula import Formula
from gd.objectives.objective import Objective
from gd.objectives.surfaces import Surface
from gd.optimizers import SGD
from gd.training.plan import Plan, Stop
from gd.training.run import Run

PARTS = {
    "slope": "1. Measure a slope",
    "derivative": "2. At every point",
    "plane": "3. In two directions",
    "line": "4. Fit a line",
}
PLACE, COEFFICIENT = Number(-1e6, 1e6), Number(-1000, 1000)
LECTURE_STOP = Stop(gtol=1e-5)
ON_A_CURVE, ON_A_PLANE = {"part": ["slope", "derivative"]}, {"part": ["plane"]}
MEASURING, FITTING = {"part": ["slope", "derivative", "plane"]}, {"part": ["line"]}
HOW_TO_TYPE = "Write it as on paper. It knows ^, sin, cos, exp, ln, sqrt, abs and more."


@dataclass(frozen=True, kw_only=True)
class GradientsExperiment(Settings["Graph | Plane | Descent"]):
    page = "Gradients"

    part: str = setting("slope", Choice(PARTS), "Part", "Each part builds on the one before.")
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
        Number(SMALLEST_NUDGE, 10),
        "Nudge h",
        "How far you reach. Playback ends at this h.",
        needs=MEASURING,
    )
    half_width: float = setting(
        3.0,
        Number(1e-3, 1e6),
        "Picture reaches",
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
        f"It stops sooner if no gradient entry is above {LECTURE_STOP.gtol:g}.",
        needs=FITTING,
    )

    def prepare(self, table: Table = None) -> "Graph | Plane | Descent":
        if self.part == "line":
            return self._descent()
        return self._plane() if self.part == "plane" else self._graph()

    def _graph(self) -> "Graph":
        try:
            function = Formula(self.function, "x")
        except ValueError as error:
            raise SettingError("function", str(error)) from None
        point = _defined_at(function, [self.x], "x")
        if self.part == "slope" and _has_corner(function, point):
            raise SettingError("x", f"At {self.x:g} the curve has a corner, so it has no slope.")
        return Graph(self, Slope(function, point))

    def _plane(self) -> "Plane":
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

    def _descent(self) -> "Descent":
        surface, start = line_loss(), np.array([self.intercept, self.slope])
        run = Run(Plan(surface.objective, start, SGD(self.rate), self.steps, stop=LECTURE_STOP))
        return Descent(self, LineByHand(*datasets.load("line20").to_numpy(float).T), surface, run)

    def nudges(self) -> Array:
        """The h of each frame. The first part goes on into round-off before it comes back to h."""
        widest = self.half_width * (0.25 if self.part == "plane" else 0.7)
        if self.part == "slope":
            return np.append(shrinking(widest, SMALLEST_NUDGE, FRAMES - 1), self.h)
        return shrinking(widest, self.h, FRAMES)


def _first_point(surface: Surface) -> tuple[float, ...]:
    """Well inside the picture if it can be, which leaves room for an arrow that points outwards."""
    inner = 0.4 * np.array(surface.start)
    defined = np.isfinite(np.append(*surface.objective.evaluate(inner))).all()
    return tuple(np.round(inner if defined else surface.start, 10).tolist())


def _has_corner(function: Objective, point: Array) -> bool:
    """Whether the slope jumps here: its change across the point does not shrink with the gap."""
    wide, narrow = (
        abs(function.gradient(point + gap) - function.gradient(point - gap)).item()
        for gap in np.array([1e-9, 1e-12]) * max(abs(point.item()), 1)
    )
    return narrow > wide / 2 > 1e-6 * abs(function.gradient(point).item())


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
        """Twenty evenly spaced x, as the lecture's −10 … 9 are."""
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


EXAMPLES: Examples = {
    "The lecture's x² beside 2x, from −10 to 9": {
        "part": "derivative",
        "function": "x^2",
        "x": 0,
        "half_width": 10,
    },
    "The lecture's partial quotients": {
        "part": "plane",
        "formula": "x^2 + y^2",
        "start": (-4, 3),
        "half_width": 8,
    },
    "The lecture's gradient of the 20-point line": {
        "part": "line",
        "intercept": 1,
        "slope": 1,
        "steps": 5000,
    },
    "Round-off wins: eˣ at 1, with h = 1e-12": {
        "function": "exp(x)",
        "x": 1,
        "h": 1e-12,
        "half_width": 1.5,
        "quotient": "central",
    },
    "Hills and hollows": {"part": "plane", "formula": "sin(x) cos(y)", "start": (-0.6, 0.6)},
}
