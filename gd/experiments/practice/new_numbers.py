"""Other numbers for the same network or expression, chosen so that it can be worked by hand."""

from contextlib import suppress
from typing import Any

import numpy as np

from gd.experiments.backprop.checks import Corner
from gd.experiments.backprop.experiment import Backprop, BackpropExperiment, WorkedExpression
from gd.experiments.practice.exercises import exercise_of
from gd.objectives.formula.graph import variables_in

DRAWS = 40
# The later pools serve expressions that are undefined, or huge, on the earlier ones.
POOLS = ((-4, -3, -2, -1, 2, 3, 4, 5), (1, 2, 3, 4), (-1, -0.5, 0.5, 1, 2), (0.1, 0.2, 0.5, 0.8))


def new_numbers(experiment: BackpropExperiment, random: np.random.Generator) -> dict[str, Any]:
    """The settings to change: the easiest of several draws. Empty, if none of them is defined."""
    draw = _variables if experiment.part == "graph" else _network
    present, found = exercise_of(experiment.prepare()).given, []
    for attempt in range(DRAWS):
        values = draw(experiment, random, attempt / DRAWS)
        with suppress(ValueError):
            result = experiment.changed(**values, steps=1, practice=True).prepare()
            if exercise_of(result).given != present:
                found.append((_awkwardness(result), attempt, values, result))
    # At a corner, as in a tie of max, there is more than one right answer.
    smooth = (v for _, _, v, r in sorted(found) if not any(type(c) is Corner for c in r.checks))
    return next(smooth, min(found)[2] if found else {})


def _variables(
    experiment: BackpropExperiment, random: np.random.Generator, progress: float
) -> dict[str, Any]:
    """A number that a line of the expression sets belongs to the problem, and stays."""
    variables, pool = variables_in(experiment.expression), POOLS[int(progress * len(POOLS))]
    names = [name for name, value in variables.items() if value is None] or list(variables)
    drawn = random.choice(pool, len(names), replace=len(names) > len(pool)).tolist()
    return {"at": tuple((dict(experiment.at) | dict(zip(names, drawn, strict=True))).items())}


def _network(
    experiment: BackpropExperiment, random: np.random.Generator, progress: float
) -> dict[str, Any]:
    sizes, x, weights, _ = experiment.shape[1:]
    pool = (-2, -1, 1, 2) if progress < 0.5 else (-1, -0.5, 0.5, 1)
    return {
        "x": tuple(random.choice((-2, -1, 1, 2, 3), len(x)).tolist()),
        "weights": tuple(random.choice(pool, len(weights)).tolist()),
        "biases": tuple(random.choice((-1, 0, 1), sum(sizes[1:])).tolist()),
    }


def _awkwardness(result: Backprop | WorkedExpression) -> float:
    """The share of numbers that are too large, too small or too long. Many zeros are dull."""
    exercise = exercise_of(result)
    sizes = np.abs([*exercise.given.values(), *exercise.solution().values()])
    zeros = np.mean(sizes == 0)
    extreme = np.mean((sizes != 0) & ~((sizes >= 0.01) & (sizes <= 100)))
    broken = np.mean(sizes != sizes.round())
    return float(4 * extreme + 0.2 * broken + 2 * max(zeros - 0.25, 0) + np.isinf(sizes).any())
