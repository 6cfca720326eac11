"""A linear model written out, with as many digits as its predictions need."""

import numpy as np

from gd.arrays import Array, spread_out
from gd.experiments.problem import Problem
from gd.tables.scaling import expand

FEWEST_DIGITS = 4
TOLERANCE = 1e-3  # how far rounding may move a prediction, as a share of the predictions' range


def rounded(problem: Problem, coefficients: Array) -> Array:
    """(outputs, 1 + terms), rounded. Large terms that nearly cancel keep more digits."""
    if not np.isfinite(coefficients).all():
        return coefficients
    x = expand(problem.encoded.take(spread_out(len(problem.held_out), 500)), problem.terms)
    x = np.column_stack([np.ones(len(x)), x])
    with np.errstate(all="ignore"):
        outputs = x @ coefficients.T
        allowed = TOLERANCE * np.ptp(outputs, axis=0).max()
        # What is left of a true zero, once the descent has stopped, is no coefficient.
        coefficients = coefficients * (abs(coefficients) * abs(x).max(axis=0) > 1e-4 * allowed)
        for digits in range(FEWEST_DIGITS, 17):
            short = np.vectorize(lambda value, n: float(f"{value:.{n}g}"))(coefficients, digits)
            if not abs(x @ short.T - outputs).max() > allowed:
                break
    return short + 0.0


def written(value: float) -> str:
    """
    >>> written(-5781.0), written(0.25), written(1.5e-9)
    ('−5781', '0.25', '1.5e−09')
    """
    return repr(float(value)).removesuffix(".0").replace("-", "−")


def equation(problem: Problem, coefficients: Array) -> str:
    """One line for each output."""
    target, classes = problem.encoded.encoding.target, problem.classes
    if classes is None:
        sides = [target]
    elif len(classes) == 2:
        sides = [f"log-odds({target} = {classes[1]})"]
    else:
        sides = [f"score({target} = {label})" for label in classes]
    names = [f"[{name}]" if "=" in name else name for name in problem.names]  # 1 if so, else 0
    lines = []
    for side, (intercept, *slopes) in zip(sides, rounded(problem, coefficients), strict=True):
        terms = [
            f"{'−' if slope < 0 else '+'} {written(abs(slope))} × {name}"
            for slope, name in zip(slopes, names, strict=True)
        ]
        lines.append(" ".join([side, "=", written(intercept), *terms]))
    return "\n".join(lines)
