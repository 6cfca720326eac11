"""The Backpropagation page's experiment, with its props."""

from gd.experiments.backprop.experiment import BackpropExperiment
from gd.experiments.backprop.worked_models import EXAMPLES

__all__ = ["EXAMPLES", "BackpropExperiment"]
