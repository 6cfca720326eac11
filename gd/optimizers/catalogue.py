"""The optimizers that links and the sidebar know by name."""

from typing import NamedTuple

from gd.objectives.objective import Objective
from gd.optimizers.adam import Adam, AdamW
from gd.optimizers.adaptive import Adadelta, Adagrad, RMSprop
from gd.optimizers.base import Optimizer
from gd.optimizers.lbfgs import LBFGS
from gd.optimizers.lion import Lion
from gd.optimizers.muon import Muon
from gd.optimizers.newton import Newton
from gd.optimizers.own import Rule
from gd.optimizers.searches import Backtracking, StepSearch
from gd.optimizers.sgd import SGD

FIRST_RULE = "m = 0.9 m + g\ntheta = theta - lr m"


class Entry(NamedTuple):
    label: str
    optimizer: Optimizer  # its rate is one that suits a small network
    colour: str  # the same on every page; most are from the Okabe-Ito and Tol colour-blind palettes


GROUPS = {
    "Basic": {
        "sgd": Entry("Gradient descent", SGD(0.3), "#0f82c4"),
        "momentum": Entry("Momentum", SGD(0.05, momentum=0.9), "#e69f00"),
        "nesterov": Entry("Nesterov", SGD(0.05, momentum=0.9, nesterov=True), "#d55e00"),
    },
    "Adaptive": {
        "adagrad": Entry("Adagrad", Adagrad(0.2), "#56b4e9"),
        "rmsprop": Entry("RMSprop", RMSprop(0.005), "#cc79a7"),
        "adadelta": Entry("Adadelta", Adadelta(3.0), "#999933"),
        "adam": Entry("Adam", Adam(0.01), "#009e73"),
        "adamw": Entry("AdamW", AdamW(0.01), "#7766cc"),
    },
    "Recent": {
        "lion": Entry("Lion", Lion(0.003), "#7cb518"),
        "muon": Entry("Muon", Muon(0.02), "#00b3b3"),
    },
    "No rate to set": {
        "search": Entry("Best of eight step sizes", StepSearch(), "#aa4499"),
        "backtracking": Entry("Backtracking line search", Backtracking(), "#cc6677"),
        "lbfgs": Entry("L-BFGS", LBFGS(), "#a0703c"),
        "newton": Entry("Newton's method", Newton(), "#e0245e"),
    },
    "Your own": {"rule": Entry("Your own rule", Rule(FIRST_RULE, 0.05), "#b455f0")},
}
OPTIMIZERS = {key: entry for group in GROUPS.values() for key, entry in group.items()}


def suitable(objective: Objective, parameters: int) -> list[str]:
    """The keys of the optimizers that can work on this problem, which are those to offer."""
    return [
        key
        for key, entry in OPTIMIZERS.items()
        if not entry.optimizer.refusal(objective, parameters)
    ]


def entry_for(key: str) -> Entry:
    """A guest in a race is not on the list: it goes by its own name."""
    return OPTIMIZERS.get(key) or OPTIMIZERS["rule"]._replace(label=key)
