"""Backpropagation on one example or expression: both passes, their check, and descent."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from gd.experiments.backprop.checks import Check, check_gradients, check_graph, module_at_fault
from gd.experiments.backprop.passes import (
    LAST_CODE,
    GivenGradient,
    ModuleCall,
    plant_fault,
    trace_pass,
)
from gd.experiments.backprop.worked_models import MODELS, MOST_LAYERS, MOST_UNITS, Model, own_model
from gd.experiments.base import RATE, Experiment
from gd.experiments.expression_graph import MOST_NODES, descent, first_graph
from gd.experiments.settings import FORMULA_TEXT, Automatic, Settings, Table, setting
from gd.kinds import Choice, DoesNotApply, Flag, Number, Record, SettingError, Several, Text
from gd.models.losses import CrossEntropy, SquaredError
from gd.models.modules import ACTIVATIONS
from gd.models.network import Network
from gd.models.supervised import Supervised
from gd.objectives.formula.graph import ComputationGraph
from gd.objectives.objective import Batch
from gd.training.plan import Plan
from gd.training.run import Run

PARTS = {
    "passes": "1. Both passes",
    "training": "2. Train",
    "graph": "3. Any expression",
}
LOSSES = {
    "squared": "Squared error",
    "half": "Half squared error",
    "softmax": "Softmax with cross-entropy",
    "given": "A gradient from above",
}
ACTIVATION = Choice({key: activation.label for key, activation in ACTIVATIONS.items()})
VALUE = Number(-100, 100)
MOST_STEPS = 200
WORKED_ADAGRAD = {"lr": 0.1, "tuning": (("initial_accumulator_value", 0.1),)}
SHARED = Experiment.declared()  # the optimizer's settings are those of the other pages
ON_A_NETWORK, ON_A_GRAPH = {"part": ["passes", "training"]}, {"part": ["graph"]}


@dataclass(frozen=True, kw_only=True)
class BackpropExperiment(Settings["Backprop | WorkedExpression"]):
    page = "Backpropagation"
    usual: ClassVar = {"optimizer": "adagrad"}

    part: str = setting(
        "passes", Choice(PARTS), "Part", "One pass in detail, several in a row, or your own graph."
    )
    practice: bool = setting(
        False,
        Flag(),
        "Practice",
        "Hides the values and gradients, as boxes for you to fill in.",
    )
    model: str = setting(
        "network",
        Choice({key: model.label for key, model in MODELS.items()} | {"own": "Your own layers"}),
        "Model",
        "The unit is the simplest case. A network chains the same modules.",
        needs=ON_A_NETWORK,
    )
    sizes: tuple[int, ...] = setting(
        (2, 2, 1),
        Several(Number(1, MOST_UNITS, whole=True), MOST_LAYERS + 1),
        "Layer sizes",
        "From the inputs to the outputs, with commas.",
        per=("model",),
        needs=ON_A_NETWORK | {"model": ["own"]},
    )
    activation: str = setting(
        "sigmoid",
        ACTIVATION,
        "Activation",
        "What follows each hidden layer's sums.",
        per=("model",),
        needs=ON_A_NETWORK | {"model": ["network", "own"]},
    )
    output: str | Automatic = setting(
        None,
        ACTIVATION,
        "Output",
        "What follows the last layer's sums. A sigmoid squeezes them to between 0 and 1.",
        per=("model",),
        needs=ON_A_NETWORK,
    )
    x: tuple[float, ...] | Automatic = setting(
        None,
        Several(VALUE, MOST_UNITS),
        "Inputs x",
        "One number for each, with commas.",
        per=("model",),
        needs=ON_A_NETWORK,
    )
    weights: tuple[float, ...] | Automatic = setting(
        None,
        Several(VALUE, MOST_LAYERS * MOST_UNITS**2),
        "Weights and biases",
        "W₁[3,2] leads to unit 3 from input 2.",
        per=("model", "sizes"),
        needs=ON_A_NETWORK,
    )
    biases: tuple[float, ...] | Automatic = setting(
        None,
        Several(VALUE, MOST_LAYERS * MOST_UNITS),
        "Biases",
        "Layer by layer.",
        per=("model", "sizes"),
        needs=ON_A_NETWORK,
    )
    loss: str = setting(
        "squared",
        Choice(LOSSES),
        "Loss",
        "The backward pass starts from the loss, or from a gradient that you hand down. "
        "With two outputs or more, there is softmax too.",
        needs=ON_A_NETWORK,
    )
    target: float = setting(
        1.0,
        VALUE,
        "Target y",
        "The output that would be right.",
        needs=ON_A_NETWORK | {"loss": ["squared", "half"]},
    )
    targets: tuple[float, ...] = setting(
        (),
        Several(VALUE, MOST_UNITS),
        "Targets y",
        "One for each output, with commas. Left empty, they are 1, 0, 0, …",
        per=("model", "sizes"),
        needs=ON_A_NETWORK | {"loss": ["squared", "half"], "model": ["own"]},
    )
    right_class: int = setting(
        1,
        Number(1, MOST_UNITS, whole=True),
        "Right class",
        "The output that should get all the probability, counting from 1.",
        needs=ON_A_NETWORK | {"loss": ["softmax"]},
    )
    above: float = setting(
        0.1,
        VALUE,
        "Gradient from above",
        "How fast the loss rises with the output.",
        needs=ON_A_NETWORK | {"loss": ["given"]},
    )
    fault: int = setting(
        0,
        Number(0, LAST_CODE, whole=True),
        "Plant a fault",
        "Makes one activation's derivative wrong on purpose. The page does not say which.",
        per=("model",),
        needs=ON_A_NETWORK,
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
    expression: str = setting(
        "(x + y) * z",
        FORMULA_TEXT,
        "Expression",
        "In any variables, or several lines with named steps, such as h = w x + b. It may use "
        "+ − * / ^, max, min, exp, ln, sqrt, sin, tanh, sigmoid, relu and more.",
        needs=ON_A_GRAPH,
    )
    at: tuple[tuple[str, float], ...] = setting(
        (),
        Several(Record((Text(), Number(-1e9, 1e9))), 2 * MOST_NODES),
        "Values",
        "Where the expression is worked out.",
        needs=ON_A_GRAPH,
    )
    held: tuple[str, ...] = setting(
        (),
        Several(Text(), 2 * MOST_NODES),
        "Variables held still",
        "Descent moves all the others. Hold the data still, and let the weights move.",
        needs=ON_A_GRAPH,
    )
    rate: float = setting(
        0.1, RATE, "Learning rate", "A variable moves by this times its gradient.", needs=ON_A_GRAPH
    )
    descents: int = setting(
        0,
        Number(0, MOST_STEPS, whole=True),
        "Descent steps",
        "The graph is shown after so many steps.",
        needs=ON_A_GRAPH,
    )

    @property
    def practises(self) -> bool:
        return self.practice and self.part != "training"

    @property
    def shape(self) -> Model:
        """The model's sizes, with its own inputs, weights and output."""
        if self.model == "own" and len(self.sizes) < 2:
            raise SettingError("sizes", "Layer sizes: give the inputs and the outputs, as in 2, 1.")
        return MODELS.get(self.model) or own_model(self.sizes)

    def prepare(self, table: Table = None) -> Backprop | WorkedExpression:
        return self._worked_expression() if self.part == "graph" else self._worked_network()

    def _worked_expression(self) -> WorkedExpression:
        start = first_graph(self.expression, dict(self.at))
        steps = 0 if self.practises else self.descents
        return WorkedExpression(self, descent(self.expression, start, self.rate, self.held, steps))

    def _worked_network(self) -> Backprop:
        sizes, x, weights, output = self.shape[1:]
        counts = {"x": len(x), "weights": len(weights), "biases": sum(sizes[1:])}
        chosen = self.filled(x=x, weights=weights, biases=[0] * counts["biases"], output=output)
        for key, count in counts.items():
            chosen._require(key, count)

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

    def _require(self, key: str, count: int) -> None:
        if (given := len(getattr(self, key))) != count:
            label = self.declared()[key].label
            raise DoesNotApply(key, f"{label}: this model needs {count} values, not {given}.")

    def _build_model(self) -> Supervised:
        output = None if self.output == "linear" else ACTIVATIONS[self.output]
        network = Network(self.shape.sizes, ACTIVATIONS[self.activation], output)
        if self.fault and not self.practises:
            plant_fault(network, self.fault)
        criteria = {
            "squared": SquaredError(1.0),
            "half": SquaredError(0.5),
            "softmax": CrossEntropy(),
            "given": GivenGradient(self.above),
        }
        row = Batch(np.array([self.x]), np.array([self._wanted(network.sizes[-1])], float))
        return Supervised(network, criteria[self.loss], row)

    def _wanted(self, outputs: int) -> tuple[float, ...]:
        """The target for each output."""
        if self.loss == "softmax" and outputs == 1:
            raise DoesNotApply("loss", "Softmax needs two outputs or more: choose your own layers.")
        if self.loss == "softmax" and self.right_class > outputs:
            raise DoesNotApply("right_class", f"Right class: there are only {outputs} outputs.")
        if outputs == 1:
            return (self.target,)
        if self.targets and self.loss in ("squared", "half"):
            self._require("targets", outputs)
            return self.targets
        return tuple(np.eye(outputs)[self.right_class - 1 if self.loss == "softmax" else 0])

    def _training(self) -> Experiment[Any]:
        """The optimizer's settings. Where none are chosen, they are the worked example's."""
        values = {key: value for key, value in vars(self).items() if key in SHARED}
        values["optimizer"] = self.optimizer or self.usual["optimizer"]
        if values["optimizer"] == "adagrad":
            values |= {key: values[key] or value for key, value in WORKED_ADAGRAD.items()}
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
        """The first, if there are several."""
        return self.stages[-1].input.value.item(0)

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


@dataclass(eq=False)
class WorkedExpression:
    experiment: BackpropExperiment
    path: list[ComputationGraph]  # at the start, and after each step of descent

    @property
    def runs(self) -> dict[str, Run]:
        return {}

    @property
    def graph(self) -> ComputationGraph:
        return self.path[-1]

    @cached_property
    def checks(self) -> list[Check]:
        return check_graph(self.graph)
