"""The Backpropagation page's experiment, with its props."""

from gd.experiments.backprop.experiment import EXAMPLES, BackpropExperiment

__all__ = ["EXAMPLES", "BackpropExperiment"]
