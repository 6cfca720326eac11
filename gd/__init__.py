"""Gradient descent and backpropagation in plain NumPy."""

from gd import datasets
from gd.experiments import (
    BackpropExperiment,
    Fit,
    GradientsExperiment,
    NetworkExperiment,
    Race,
    RegressionExperiment,
    SurfaceExperiment,
)
from gd.experiments.model_file import load_model
from gd.experiments.sharing import load_experiment
from gd.fitting import fit
from gd.objectives.checking import check_gradient
from gd.objectives.formula.graph import graph
from gd.optimize import maximize, maximize_stochastic, minimize, minimize_stochastic
from gd.optimizers import (
    LBFGS,
    SGD,
    Adadelta,
    Adagrad,
    Adam,
    AdamW,
    Backtracking,
    Lion,
    Muon,
    Newton,
    RMSprop,
    Rule,
    StepSearch,
)
from gd.optimizers.checking import check_optimizer
from gd.tables import AmbiguousTable, read_table
from gd.training.run import Run
from gd.training.schedules import Schedule
from gd.training.sweep import sweep

__all__ = [
    "LBFGS",
    "SGD",
    "Adadelta",
    "Adagrad",
    "Adam",
    "AdamW",
    "AmbiguousTable",
    "BackpropExperiment",
    "Backtracking",
    "Fit",
    "GradientsExperiment",
    "Lion",
    "Muon",
    "NetworkExperiment",
    "Newton",
    "RMSprop",
    "Race",
    "RegressionExperiment",
    "Rule",
    "Run",
    "Schedule",
    "StepSearch",
    "SurfaceExperiment",
    "check_gradient",
    "check_optimizer",
    "datasets",
    "fit",
    "graph",
    "load_experiment",
    "load_model",
    "maximize",
    "maximize_stochastic",
    "minimize",
    "minimize_stochastic",
    "read_table",
    "sweep",
]
