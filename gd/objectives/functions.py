"""A caller's own Python functions, as objectives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.objective import Batch, Objective
from gd.objectives.probing import SHARE, Probe, probe_axes

# Measuring takes four calls of `f` a parameter. Past these counts, who gave `grad` is spared them.
MOST_TO_MEASURE, MOST_AT_EVERY_STEP = 60, 20


def _each_run(function: Callable[[Array], Any], theta: Array) -> Array:
    """Call a function of one vector for every run."""
    answers = np.array([function(point) for point in theta.reshape(-1, theta.shape[-1])], float)
    return answers.reshape(theta.shape[:-1] + answers.shape[1:])


def _scatter(ask: Callable[[], Array]) -> float:
    """How much the answers to one question differ, beyond a sum taken in another order."""
    answers = np.array([ask() for _ in range(4)])
    if not np.ptp(answers, axis=0).max() > 1e-13 * np.abs(answers).max():
        return 0.0
    return float(np.std([*answers, *(ask() for _ in range(28))], axis=0, ddof=1).max())


@dataclass
class Function(Objective):
    """`f` and `grad` take one vector. Without `grad`, nudges that suit `f` estimate it."""

    f: Callable[..., Any]
    grad: Callable[..., Any] | None = None
    sign: float = 1.0  # −1 maximizes, by minimizing the negative
    unit: float = 1.0
    start_sizes: Array | float = 1.0  # the same for each parameter, guessed from its start
    noise: float = 0.0  # the standard deviation of repeated calls of `f` at the start
    grad_noise: float = 0.0  # the same for the noisiest entry of `grad`
    _heard: dict[int, float] = field(default_factory=dict, init=False, repr=False)
    _probed: tuple[bytes, list[Probe]] = field(default=(b"", []), init=False, repr=False)

    def call(self, function: Callable[..., Any], point: Array, batch: Batch | None) -> Any:
        return function(point)

    def get_acquainted(self, start: Array) -> None:
        """Take the parameters' sizes from the start, and see whether the functions repeat."""
        self.unit = min(float(np.abs(start).max()), 1.0) or 1.0
        self.start_sizes = np.where(start == 0, self.unit, np.minimum(np.abs(start), 1))
        self.noise = _scatter(lambda: self._ask(self.f, "f", 1, start, None))
        if grad := self.grad:
            self.grad_noise = _scatter(lambda: self._ask(grad, "grad", len(start), start, None))

    def value(self, point: Array, batch: Batch | None = None) -> float:
        """The loss at one point. A noisy `f` is asked only once, so that a run can be replayed."""
        if self.noise and not self.rows and (key := hash(point.tobytes())) in self._heard:
            return self._heard[key]
        value = self.sign * float(self._ask(self.f, "f", 1, point, batch)[0])
        if self.noise and not self.rows:
            self._heard[key] = value
        return value

    def loss(self, theta: Array, batch: Batch | None = None) -> Array:
        return _each_run(lambda point: self.value(point, batch), theta)

    def gradient(self, theta: Array, batch: Batch | None = None) -> Array:
        if (grad := self.grad) is None:
            return _each_run(lambda point: [p.slope for p in self._probes(point, batch)], theta)
        size = theta.shape[-1]
        return self.sign * _each_run(lambda p: self._ask(grad, "grad", size, p, batch), theta)

    def lengths(self, theta: Array) -> Array:
        if self.grad and theta.shape[-1] > MOST_TO_MEASURE:
            return super().lengths(theta)
        return _each_run(lambda point: [p.nudge / SHARE for p in self._probes(point)], theta)

    def fair_units(self, theta: Array) -> Array | float:
        if self.grad and theta.shape[-1] > MOST_AT_EVERY_STEP:
            return 1.0
        return _each_run(self._fair_units, theta)

    def _fair_units(self, point: Array) -> Array:
        """A parameter's own size, unless that is so small that the loss hardly feels it."""
        nudge, _, bulge, _ = np.abs(self._probes(point)).T
        own = np.minimum(nudge / SHARE, np.maximum(np.abs(point), self.start_sizes))
        bend = bulge / nudge**2
        felt = bend * own**2
        lifted = np.sqrt(0.01 * felt.max() / bend)
        return np.fmax(own, np.minimum(lifted, own.max()))

    def _probes(self, point: Array, batch: Batch | None = None) -> list[Probe]:
        """One step asks about the same point several times, so the last answer is kept."""
        key = point.tobytes()
        if self.rows or key != self._probed[0]:
            sizes = np.maximum(np.abs(point), self.start_sizes)
            self._probed = key, probe_axes(lambda near: self.value(near, batch), point, sizes)
        return self._probed[1]

    def _ask(
        self, function: Callable[..., Any], name: str, size: int, point: Array, batch: Batch | None
    ) -> Array:
        """Call the caller's function. Where it is undefined, the answer is NaN."""
        try:
            answer = self.call(function, point.copy(), batch)
            answer = float(answer) if isinstance(answer, int) else answer  # it may exceed 64 bits
        except ArithmeticError, ValueError:
            return np.full(size, np.nan)
        answer = np.asarray(answer).ravel()
        if answer.size != size or answer.dtype.kind not in "iufc":
            raise ValueError(f"{name} must return {size} number(s), but it returned {answer}.")
        return np.full(size, np.nan) if answer.dtype.kind == "c" else answer.astype(float)


@dataclass
class RowFunction(Function):
    """`f(x, y, theta)` and `grad(x, y, theta)` take one row; a batch's loss is their mean."""

    data: Batch = Objective.data

    def call(self, function: Callable[..., Any], point: Array, batch: Batch | None) -> Any:
        x, y, _ = batch or self.data
        return np.mean([function(*row, point) for row in zip(x, y, strict=True)], axis=0)
