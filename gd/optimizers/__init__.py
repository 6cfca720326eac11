"""The optimizers, and the list of them that links and the sidebar use."""

from typing import NamedTuple

from gd.optimizers.adam import Adam, AdamW
from gd.optimizers.adaptive import Adadelta, Adagrad, RMSprop
from gd.optimizers.base import Optimizer
from gd.optimizers.lbfgs import LBFGS
from gd.optimizers.searches import Backtracking, StepSearch
from gd.optimizers.sgd import SGD


class Entry(NamedTuple):
    label: str
    optimizer: Optimizer  # its rate is one that suits a small network
    colour: str  # the same on every page; from the Okabe-Ito and Tol colour-blind palettes


OPTIMIZERS = {
    "sgd": Entry("Gradient descent (SGD)", SGD(0.3), "#0f82c4"),
    "momentum": Entry("Momentum", SGD(0.05, momentum=0.9), "#e69f00"),
    "nesterov": Entry("Nesterov", SGD(0.05, momentum=0.9, nesterov=True), "#d55e00"),
    "adagrad": Entry("Adagrad", Adagrad(0.2), "#56b4e9"),
    "rmsprop": Entry("RMSprop", RMSprop(0.005), "#cc79a7"),
    "adadelta": Entry("Adadelta", Adadelta(3.0), "#999933"),
    "adam": Entry("Adam", Adam(0.01), "#009e73"),
    "adamw": Entry("AdamW", AdamW(0.01), "#7766cc"),
    "search": Entry("Best of eight step sizes", StepSearch(), "#aa4499"),
    "backtracking": Entry("Backtracking line search", Backtracking(), "#cc6677"),
    "lbfgs": Entry("L-BFGS", LBFGS(), "#808080"),
}

__all__ = [
    "LBFGS",
    "OPTIMIZERS",
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Backtracking",
    "Optimizer",
    "RMSprop",
    "StepSearch",
]
