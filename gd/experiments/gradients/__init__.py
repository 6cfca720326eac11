"""The Gradients page's experiment, with its props."""

from gd.experiments.gradients.experiment import EXAMPLES, GradientsExperiment

__all__ = ["EXAMPLES", "GradientsExperiment"]
