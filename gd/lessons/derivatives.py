"""Lessons on measuring a gradient and on computing one."""

import numpy as np

from gd.experiments.backprop.experiment import Backprop, BackpropExperiment
from gd.experiments.gradients.experiment import GradientsExperiment, Graph
from gd.lessons.lesson import Lesson

NUDGES = np.array([float(f"1e-{power}") for power in range(1, 16)])


def _slope(graph: Graph) -> str:
    errors = graph.errors(NUDGES)["central"]
    best, too_small = errors.argmin(), -4
    return (
        f"The central quotient is off by {errors[0]:.0e} at h = {NUDGES[0]:g} and by only "
        f"{errors[best]:.0e} at h = {NUDGES[best]:g}. But at h = {NUDGES[too_small]:g} it is off "
        f"by {errors[too_small]:.0e}. The two heights then agree in nearly every digit that the "
        "computer keeps, so their difference is mostly round-off."
    )


SLOPE = Lesson(
    "slope",
    "A gradient is a slope you can measure",
    "To measure the slope of eˣ, nudge x by h and see how far the height moves. "
    "As h gets ever smaller, what happens to the error?",
    ("It keeps falling", "It falls, then levels off", "It falls, then grows"),
    2,
    {"eˣ at 1": GradientsExperiment(function="exp(x)", x=1, quotient="central", half_width=1.5)},
    _slope,
)


def _chain_rule(broken: Backprop, sound: Backprop) -> str:
    return (
        f"In the sound network, {len(sound.checks) - len(sound.disagreeing)} of "
        f"{len(sound.checks)} gradients match their finite differences. In this one, "
        f"{len(broken.disagreeing)} do not. Each module multiplies the gradient from above by its "
        "own derivative, so one mistake spoils everything below it and nothing above. Read down "
        f"from the loss: the first mismatch comes out of {broken.module_at_fault}."
    )


CHAIN_RULE = Lesson(
    "chain_rule",
    "Backpropagation is the chain rule",
    "One module's derivative has been made wrong on purpose. The table checks every gradient by "
    "nudging, from the loss downwards. Which module is it?",
    ("Sigmoid 1", "Sigmoid 2", "Linear 3"),
    1,
    {"With the fault": BackpropExperiment(fault=2), "Sound": BackpropExperiment()},
    _chain_rule,
)
