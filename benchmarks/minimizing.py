"""`gd.minimize` beside SciPy's BFGS on curve fits: default arguments, and no gradient given."""

from collections.abc import Callable, Iterator
from unittest.mock import Mock

import numpy as np
from scipy.optimize import minimize

import gd
from benchmarks.curves import CURVES, Curve
from benchmarks.harness import Row
from gd.arrays import Array

STARTS, SPREAD = 6, 2.0
Solver = Callable[[Callable[[Array], float], Array], tuple[Array, bool]]


def _ours(f: Callable[[Array], float], start: Array) -> tuple[Array, bool]:
    run = gd.minimize(f, start)
    return run.theta, run.status == "converged"


def _bfgs(f: Callable[[Array], float], start: Array) -> tuple[Array, bool]:
    with np.errstate(all="ignore"):
        result = minimize(f, start, method="BFGS")
    return result.x, result.success


def _score(solve: Solver, curve: Curve) -> Row:
    right = wrongly_claimed = 0
    calls = []
    for seed in range(STARTS):
        f = Mock(side_effect=curve.squared_error(seed))
        theta, claimed = solve(f, curve.start(SPREAD, seed))
        four_digits = np.allclose(theta, curve.truth, rtol=1e-4, atol=0)
        right += four_digits
        wrongly_claimed += claimed and not four_digits
        calls.append(f.call_count)
    return f"{right} of {STARTS}", str(wrongly_claimed), f"{np.median(calls):,.0f}"


def against_bfgs() -> Iterator[Row]:
    columns = "four digits", "converged elsewhere", "median calls"
    yield "Curve", *(f"{who}: {what}" for who in ("GD Lab", "BFGS") for what in columns)
    for name, curve in CURVES.items():
        yield name, *_score(_ours, curve), *_score(_bfgs, curve)
