"""Experiments: frozen, checked descriptions of a run, and the results that they give."""

from gd.experiments.backprop.experiment import BackpropExperiment
from gd.experiments.base import Experiment
from gd.experiments.fit import Fit
from gd.experiments.gradients.experiment import GradientsExperiment
from gd.experiments.network import NetworkExperiment
from gd.experiments.race import Race, SurfaceExperiment
from gd.experiments.regression import RegressionExperiment

__all__ = [
    "BackpropExperiment",
    "Experiment",
    "Fit",
    "GradientsExperiment",
    "NetworkExperiment",
    "Race",
    "RegressionExperiment",
    "SurfaceExperiment",
]
