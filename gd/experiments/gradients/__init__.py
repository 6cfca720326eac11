"""The Gradients page's experiment, with its props."""

from gd.experiments.gradients.examples import EXAMPLES
from gd.experiments.gradients.experiment import GradientsExperiment

__all__ = ["EXAMPLES", "GradientsExperiment"]
