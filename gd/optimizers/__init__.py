"""The optimizers: one rule to a file, as its paper writes it."""

from gd.optimizers.adam import Adam, AdamW
from gd.optimizers.adaptive import Adadelta, Adagrad, RMSprop
from gd.optimizers.base import Optimizer
from gd.optimizers.catalogue import GROUPS, OPTIMIZERS, entry_for, suitable
from gd.optimizers.lbfgs import LBFGS
from gd.optimizers.lion import Lion
from gd.optimizers.muon import Muon
from gd.optimizers.newton import Newton
from gd.optimizers.own import Rule, as_optimizer
from gd.optimizers.searches import Backtracking, StepSearch
from gd.optimizers.sgd import SGD

__all__ = [
    "GROUPS",
    "LBFGS",
    "OPTIMIZERS",
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "Backtracking",
    "Lion",
    "Muon",
    "Newton",
    "Optimizer",
    "RMSprop",
    "Rule",
    "StepSearch",
    "as_optimizer",
    "entry_for",
    "suitable",
]
