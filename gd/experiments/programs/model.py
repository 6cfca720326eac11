"""What both programs need to know of a model on data, and the arrays that they load."""

from functools import cached_property

import numpy as np

from gd.arrays import Array, spread_out
from gd.experiments.problem import Problem
from gd.experiments.programs.itinerary import Itinerary
from gd.experiments.programs.listing import WIDTH, words
from gd.experiments.programs.modules import BENDS, wrongness
from gd.models.modules import Activation, Linear
from gd.models.supervised import WATCHED_ROWS, Supervised

NAMES = {"gamma": "scale", "beta": "shift"}  # as beta1 is Adam's


class ModelToWrite:
    def __init__(self, trip: Itinerary, problem: Problem) -> None:
        assert isinstance(trip.plan.objective, Supervised)
        self.trip, self.problem, self.objective = trip, problem, trip.plan.objective
        self.network = network = self.objective.network
        self.depth, rows = len(network.layers), self.objective.rows
        self.bend = BENDS[type(network.activation or Activation())]
        self.wrongness = wrongness(self.objective.criterion, network.sizes[-1])
        self.normalisation = network.normalisation if self.depth > 1 else "none"
        self.dropout = network.dropout if self.depth > 1 else 0
        self.sampled = rows > WATCHED_ROWS and not (trip.plan.exact or self.objective.quadratic)
        size = trip.plan.batch_size if trip.batched else rows
        self.lone_rows = network.mixes_rows and (rows - 1) % size == 0

    def named(self, stem: str, layer: int) -> str:
        """W2 or b2. A regression has just W and b."""
        return f"{NAMES.get(stem, stem)}{layer if self.depth > 1 else ''}"

    @cached_property
    def names(self) -> list[str]:
        """Of the blocks of theta, in order."""
        stems = [block.name.rstrip("0123456789") for block in self.network.blocks]
        return [
            self.named(stem, int(block.name.removeprefix(stem)))
            for stem, block in zip(stems, self.network.blocks, strict=True)
        ]

    @property
    def title(self) -> str:
        if self.depth > 1:
            return f"A {'-'.join(map(str, self.network.sizes))} network"
        if not self.problem.classes:
            return "Linear regression"
        return "Logistic regression" if self.problem.outputs == 1 else "Softmax regression"

    def given(self, X: str, Y: str, each: str) -> list[str]:
        """The lines that load the examples, with a comment that names what they hold."""
        target, load = words([self.problem.encoded.encoding.target]), f"X, Y = {X}, {Y}"
        about = f"# {self.objective.rows:,} examples, one a {each}: "
        about += f"inputs {words(self.problem.names)}; target {target}"
        lines = [f"{load}  {about}"] if len(load + about) < WIDTH - 2 else [about, load]
        lines += ['sample = data["sample"]  # the loss is reported on these'] * self.sampled
        return ['data = np.load("data.npz")', *lines]

    def arrays(self) -> dict[str, Array]:
        """Examples are columns. Names are arrays of text, so nothing is pickled."""
        objective, problem, start = self.objective, self.problem, self.trip.plan.start
        # PyTorch has each layer's weights before its biases.
        pairs = zip(self.network.modules, self.network.parameters(start), strict=True)
        swapped = [p for module, own in pairs for p in own[:: -1 if type(module) is Linear else 1]]
        arrays = {"X": objective.data.x.T, "Y": objective.data.y.T, "theta": start}
        arrays["theta_for_torch"] = np.concatenate(swapped, axis=None)
        arrays["features"] = np.array(problem.names, str)
        if problem.classes:
            arrays["classes"] = np.array([str(label) for label in problem.classes])
        if self.sampled:
            arrays["sample"] = spread_out(objective.rows, WATCHED_ROWS)
        if self.lone_rows:
            arrays["companions"] = objective.companions.T
        if self.trip.stops_early:
            held_out = objective.watched_validation
            arrays |= {"X_held_out": held_out.x.T, "Y_held_out": held_out.y.T}
        return arrays
