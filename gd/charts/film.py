"""The moments of a run that are played."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts.curves import Curve
from gd.charts.figure import Figure
from gd.experiments import Fit
from gd.experiments.base import FRAMES
from gd.training.plan import frame_steps


class Footage[R]:
    """A result to draw. A server's job is one whose runs may still be growing."""

    def __init__(self, result: R) -> None:
        self._result = result
        self.lock = threading.RLock()  # held while the runs are read or advanced

    @property
    def result(self) -> R:
        return self._result

    def each_frame(
        self, name: Hashable, steps: Array, thetas: Array, measure: Callable[[Array], Array]
    ) -> Array:
        with np.errstate(all="ignore"):
            return measure(thetas)


class Film:
    def __init__(self, footage: Footage[Fit[Any]], span: int = 0) -> None:
        """With `span`, its frames are those of a run of that many steps, to play beside one."""
        self.footage, self.fit = footage, footage.result
        run = self.fit.run
        with footage.lock:
            visited = run.visited()
            if run.plan.marks is None:
                last = len(visited) - 1
                visited = [visited[min(i, last)] for i in frame_steps(span or last, FRAMES)]
            self.steps = np.array([step for step, _ in visited])
            self.thetas = np.array([theta for _, theta in visited])
            self.losses = run.losses[np.searchsorted(run.loss_steps, self.steps)]
            # With patience the result is the best epoch, so the film ends by going back to it.
            best = run.now.best if run.done else None
        self.returns_to_best = best is not None and best.step < self.steps[-1]
        if best and self.returns_to_best:
            loss = run.plan.loss_scale * self.fit.objective.watched_loss(best.theta)
            self.steps = np.append(self.steps, best.step)
            self.thetas = np.vstack([self.thetas, best.theta])
            self.losses = np.append(self.losses, loss)

    def each(self, name: Hashable, measure: Callable[[Array], Array], frames: Any = ...) -> Array:
        """Apply `measure`, which maps parameters (frames, P) to (frames, ...), to the frames."""
        return self.footage.each_frame(name, self.steps[frames], self.thetas[frames], measure)


class Diagram(NamedTuple):
    """A network's units and weights at every frame, for a canvas to draw."""

    packed: bytes
    description: str
    legend: dict[str, str]

    @property
    def nbytes(self) -> int:
        return len(self.packed)


class Scene(NamedTuple):
    """What a run looks like. The loss is left as curves, so that others can be drawn with it."""

    frames: Array  # the step that each frame shows
    readouts: list[str]
    figures: list[Figure]
    curves: list[Curve]
    loss_title: str
    note: str = ""

    diagram: Diagram | None = None


class SceneOptions(NamedTuple):
    """How a run is shown."""

    with_validation: bool = True  # whether the validation points are drawn
    with_model: bool = True  # whether the network, or the path over the contours, is drawn
    span: int = 0  # the steps of the longest run that plays beside it
    colour: str | None = None  # in place of its optimizer's
