"""The Backpropagation page's experiment, with its props."""

from gd.experiments.backprop.examples import EXAMPLES
from gd.experiments.backprop.experiment import BackpropExperiment

__all__ = ["EXAMPLES", "BackpropExperiment"]
