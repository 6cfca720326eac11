"""Your own optimizer: typed as maths, or written as a Python function."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.optimizers.base import Here, Optimizer, State
from gd.optimizers.maths import read_maths

Stepper = Callable[[Array, Array, dict[Any, Any]], Any]


@dataclass(frozen=True)
class Rule(Optimizer):
    """Lines of maths in theta, g, lr and t, which counts from 1. They are parsed, never executed.

    A name that is read before it is set is memory, and starts at 0.

    >>> import gd
    >>> momentum = Rule("m = 0.5 m + g; theta = theta - lr m", lr=1)
    >>> gd.minimize(lambda v: v[0], [0], lambda v: [1], momentum, steps=3).path.ravel()
    array([ 0.  , -1.  , -2.5 , -4.25])
    """

    text: str
    lr: Any = 0.01

    source = "Your own rule"

    def start(self, theta: Array) -> State:
        return {"t": 0} | {name: np.zeros_like(theta) for name in read_maths(self.text).memory}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        maths = read_maths(self.text)
        t = state["t"] + 1
        known = {"theta": here.theta, "g": g, "lr": here.lr, "t": t * 1.0}
        known |= {name: state[name] for name in maths.memory}
        known |= zip([line.name for line in maths.lines], maths.work(known), strict=True)
        return known["theta"] - here.theta, {"t": t} | {name: known[name] for name in maths.memory}

    def maths(self) -> str:
        return self.text

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise ValueError('A rule is text, such as gd.Rule("theta = theta - lr g", lr=0.1).')
        super().__post_init__()
        read_maths(self.text)


@dataclass(frozen=True)
class StepFunction(Optimizer):
    """`step(theta, g, state)` returns the new theta, and keeps its memory in the dict `state`."""

    step: Stepper
    lr: Any = 1.0  # multiplies the function's own move

    source = "Your own function"

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        # It works on copies, so that it may change them in place, and a step can be replayed.
        move, kept = np.empty_like(here.theta), deepcopy(state.get("kept", {}))
        for run in np.ndindex(g.shape[:-1]):
            theta = here.theta[run]
            moved = self.step(theta.copy(), g[run].copy(), kept.setdefault(run, {}))
            move[run] = _new_theta(moved, theta) - theta
        return here.lr * move, {"kept": kept}


def _new_theta(returned: Any, theta: Array) -> Array:
    try:
        new = np.asarray(returned, float)
    except TypeError, ValueError:
        new = np.empty(0)
    if returned is None or np.atleast_1d(new).shape != theta.shape:
        raise ValueError(
            f"step(theta, g, state) must return the new theta alone, {len(theta)} numbers, "
            f"but it returned {str(returned)[:80]}."
        )
    return new


def as_optimizer(given: Optimizer | Stepper) -> Optimizer:
    if isinstance(given, Optimizer):
        return given
    if callable(given) and not isinstance(given, type):
        return StepFunction(given)
    raise ValueError(
        "optimizer must be one like gd.Adam(lr=0.1), a gd.Rule, or a function "
        f"step(theta, g, state), not {given!r}."
    )
