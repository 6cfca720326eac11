"""Backpropagation on one example: the two passes, a check of every gradient, and training."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from gd.experiments.backprop import worked_models as lecture
from gd.experiments.backprop.checks import Check, check_gradients, module_at_fault
from gd.experiments.backprop.passes import GivenGradient, ModuleCall, plant_fault, trace_pass
from gd.experiments.base import Experiment
from gd.experiments.presets import Examples
from gd.experiments.settings import Automatic, Settings, Table, setting
from gd.kinds import Choice, DoesNotApply, Number, SettingError, Several
from gd.models.losses import SquaredError
from gd.models.modules import Sigmoid
from gd.models.network import Network
from gd.models.supervised import Supervised
from gd.objectives.objective import Batch
from gd.training.plan import Plan
from gd.training.run import Run

PARTS = {"passes": "1. Forward and backward", "training": "2. Train"}
LOSSES = {
    "squared": "Squared error",
    "half": "Half squared error",
    "given": "A gradient from above",
}
VALUE = Number(-100, 100)
MOST_STEPS = 200
LECTURE_ADAGRAD = {"lr": 0.1, "tuning": (("initial_accumulator_value", 0.1),)}
SHARED = Experiment.declared()  # the optimizer's settings are those of the other pages


@dataclass(frozen=True, kw_only=True)
class BackpropExperiment(Settings["Backprop"]):
    page = "Backpropagation"
    usual: ClassVar = {"optimizer": "adagrad"}

    part: str = setting("passes", Choice(PARTS), "Part", "One pass in detail, or several in a row.")
    model: str = setting(
        "network",
        Choice({key: model.label for key, model in lecture.MODELS.items()}),
        "Model",
        "The unit is the simplest case. The network chains the same modules.",
    )
    output: str | Automatic = setting(
        None,
        Choice({"linear": "Linear", "sigmoid": "Sigmoid"}),
        "Output",
        "A sigmoid squeezes the last sum to between 0 and 1.",
        per=("model",),
    )
    x: tuple[float, ...] | Automatic = setting(
        None, Several(VALUE, 5), "Inputs x", "One number for each, with commas.", per=("model",)
    )
    weights: tuple[float, ...] | Automatic = setting(
        None,
        Several(VALUE, 27),
        "Weights and biases",
        "W₁[3,2] leads to unit 3 from input 2.",
        per=("model",),
    )
    biases: tuple[float, ...] | Automatic = setting(
        None, Several(VALUE, 7), "Biases", "Layer by layer.", per=("model",)
    )
    loss: str = setting(
        "squared",
        Choice(LOSSES),
        "Loss",
        "The backward pass starts from the loss, or from a gradient that you hand down.",
    )
    target: float = setting(
        1.0,
        VALUE,
        "Target y",
        "The output that would be right.",
        needs={"loss": ["squared", "half"]},
    )
    above: float = setting(
        0.1,
        VALUE,
        "Gradient from above",
        "How fast the loss rises with the output.",
        needs={"loss": ["given"]},
    )
    fault: int = setting(
        0,
        Number(0, 3, whole=True),
        "Plant a fault",
        "Makes one sigmoid's derivative wrong on purpose, to see the check catch it.",
        per=("model",),
    )
    steps: int = setting(
        5,
        Number(1, MOST_STEPS, whole=True),
        "Training steps",
        "Each is two passes and an update.",
        needs={"part": ["training"]},
    )
    optimizer: str | Automatic = setting(*SHARED["optimizer"])
    lr: float | Automatic = setting(*SHARED["lr"])
    tuning: tuple[tuple[str, float], ...] = setting(*SHARED["tuning"])
    rule: str = setting(*SHARED["rule"])
    schedule: str = setting(*SHARED["schedule"])
    final_share: float = setting(*SHARED["final_share"])
    warmup: int = setting(*SHARED["warmup"])

    def prepare(self, table: Table = None) -> "Backprop":
        sizes, x, weights, output = lecture.MODELS[self.model][1:]
        counts = {"x": len(x), "weights": len(weights), "biases": sum(sizes[1:])}
        chosen = self.filled(x=x, weights=weights, biases=[0] * counts["biases"], output=output)
        for key, count in counts.items():
            if (given := len(getattr(chosen, key))) != count:
                label = self.declared()[key].label
                raise SettingError(key, f"{label}: this model needs {count} values, not {given}.")

        model = chosen._build_model()
        is_weight = model.network.is_weight
        theta = np.empty(len(is_weight))
        theta[is_weight], theta[~is_weight] = chosen.weights, chosen.biases

        training = self._training()
        optimizer, schedule = training.build_optimizer(), training.build_schedule(self.steps)
        settled = training.settled(optimizer)
        chosen = chosen.changed(optimizer=settled.optimizer, lr=settled.lr, tuning=settled.tuning)
        run = Run(Plan(model, theta, optimizer, self.steps, schedule)).finish()
        return Backprop(chosen, model, trace_pass(model, theta), run)

    def _build_model(self) -> Supervised:
        output = Sigmoid() if self.output == "sigmoid" else None
        network = Network(lecture.MODELS[self.model].sizes, Sigmoid(), output)
        if self.fault > sum(layer.activation is not None for layer in network.layers):
            raise DoesNotApply("fault", f"This model has no sigmoid {self.fault} to make wrong.")
        if self.fault:
            plant_fault(network, self.fault - 1)
        criteria = {
            "squared": SquaredError(1.0),
            "half": SquaredError(0.5),
            "given": GivenGradient(self.above),
        }
        row = Batch(np.array([self.x]), np.array([[self.target]]))
        return Supervised(network, criteria[self.loss], row)

    def _training(self) -> Experiment[Any]:
        """The optimizer's settings. Where none are chosen, they are the lecture's."""
        values = {key: value for key, value in vars(self).items() if key in SHARED}
        values["optimizer"] = self.optimizer or self.usual["optimizer"]
        if values["optimizer"] == "adagrad":
            values |= {key: values[key] or value for key, value in LECTURE_ADAGRAD.items()}
        return Experiment(**values)


@dataclass(eq=False)
class Backprop:
    experiment: BackpropExperiment
    model: Supervised
    stages: list[ModuleCall]  # the two passes, before any training
    run: Run

    @property
    def runs(self) -> dict[str, Run]:
        return {self.experiment.optimizer: self.run}

    @property
    def output(self) -> float:
        return self.stages[-1].input.value.item()

    @cached_property
    def checks(self) -> list[Check]:
        return check_gradients(self.stages, self.model.data.y.T)

    @property
    def disagreeing(self) -> list[str]:
        """The entries whose gradient fails its check, from the loss downwards."""
        return [check.name for check in self.checks if not check.agrees]

    @property
    def module_at_fault(self) -> str | None:
        """Found from the checks alone."""
        return module_at_fault(self.checks)


_FORWARD = {"weights": lecture.NETWORK_FORWARD}

EXAMPLES: Examples = {
    "The lecture's logistic unit, with half the squared error": {"model": "unit", "loss": "half"},
    "The lecture's backward pass through the unit": {
        "model": "unit",
        "weights": lecture.UNIT_BACKWARD,
        "loss": "given",
    },
    "The lecture's 5-3-3-1 network": _FORWARD,
    "The same with a sigmoid output": _FORWARD | {"output": "sigmoid"},
    "The lecture's five Adagrad steps": {"part": "training"},
    "The check catches a wrong derivative": {"fault": 2},
}
