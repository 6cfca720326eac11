"""A multilayer perceptron on a table."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from gd.datasets import DATASETS
from gd.experiments.base import OPTIMIZER, RATE
from gd.experiments.data import DataExperiment
from gd.experiments.fit import Fit
from gd.experiments.limits import MAX_LAYERS, MAX_STEPS, MAX_UNITS
from gd.experiments.problem import Problem
from gd.experiments.rates import can_be_tuned, for_a_network
from gd.experiments.recipe import Recipe
from gd.experiments.settings import Automatic, Table, setting
from gd.kinds import Choice, DoesNotApply, Flag, Number, Record, Several
from gd.models.initialisation import INITIALISATIONS, initial_weights
from gd.models.losses import LOSSES, Loss
from gd.models.modules import ACTIVATIONS
from gd.models.network import Network
from gd.models.normalisation import NORMALISATIONS
from gd.models.supervised import Supervised
from gd.optimizers import OPTIMIZERS, Newton, Optimizer
from gd.tables.scaling import INPUTS, Term
from gd.training.batches import steps_per_epoch
from gd.training.patience import Patience
from gd.training.plan import Plan
from gd.training.run import Run


@dataclass(frozen=True, kw_only=True)
class NetworkExperiment(DataExperiment["Fit[NetworkExperiment]"]):
    page = "Neural_network"
    usual: ClassVar = {"dataset": "moons", "optimizer": "adam"}

    hidden: tuple[int, ...] | Automatic = setting(
        None,
        Several(Number(1, MAX_UNITS, whole=True), MAX_LAYERS),
        "Hidden layers",
        f"Up to {MAX_LAYERS} layers of {MAX_UNITS} units.",
    )
    activation: str = setting(
        "tanh",
        Choice({key: module.label for key, module in ACTIVATIONS.items()}),
        "Activation",
        "The bend in each hidden unit. Without one, the network is a straight line.",
    )
    initialisation: str | Automatic = setting(
        None,
        Choice({key: scheme.label for key, scheme in INITIALISATIONS.items()}),
        "First weights",
        "How the weights are drawn. Xavier suits tanh, and He suits ReLU.",
    )
    inputs: tuple[str, ...] = setting(
        ("x1", "x2"),
        Several(
            Choice({key: term.name(["x₁", "x₂"]) for key, term in INPUTS.items()}), len(INPUTS)
        ),
        "Inputs",
        "What the network is fed, made from the first and second feature.",
    )
    loss: str | Automatic = setting(
        None,
        Choice({key: loss.label for losses in LOSSES.values() for key, loss in losses.items()}),
        "Loss",
        "The measure of wrongness that training lowers.",
    )
    l1: float = setting(0.0, Number(0, 1e6), "L1 penalty", "Adds this times Σ|w|: few weights.")
    dropout: float = setting(0.0, Number(0, 0.9), "Dropout", "The share of units silenced a step.")
    normalisation: str = setting(
        "none",
        Choice({key: kind.label if kind else "None" for key, kind in NORMALISATIONS.items()}),
        "Normalisation",
        "Rescales each hidden layer's sums: over the batch, or over the layer.",
    )
    residual: bool = setting(
        False,
        Flag(),
        "Residual connections",
        "Adds a layer's input to its output, between hidden layers of one width.",
    )
    early_stopping: int = setting(
        0,
        Number(0, 10_000, whole=True),
        "Early stopping",
        "Stop after this many epochs with no better validation loss, and keep the best. 0 is off.",
    )
    changes: tuple[tuple[int, str, float], ...] = setting(
        (),
        Several(Record((Number(0, MAX_STEPS, whole=True), OPTIMIZER, RATE)), 20),
        "Mid-run changes",
        "From each of these steps on, another optimizer or rate takes over.",
        per=("dataset", "optimizer"),
    )

    def step_cost(self, network: Network, rows: int) -> float:
        keys = [self.optimizer, *(key for _, key, _ in self.changes)]
        searches = any(OPTIMIZERS[key].optimizer.searches for key in keys)
        passes = 2 * network.size if "newton" in keys else 5 if searches else 1
        return super().step_cost(network, rows) * passes

    def prepare(
        self, table: Table = None, optimizer: Optimizer | None = None, for_playback: bool = True
    ) -> Fit[NetworkExperiment]:
        chosen, source, encoded = self.with_data(table)
        builtin = DATASETS.get(chosen.dataset)
        chosen = chosen.filled(**builtin.network if builtin else {}).filled(
            optimizer=self.usual["optimizer"],
            hidden=(8, 8) if builtin else (64, 64),
            validation=0.0 if chosen.dataset == "xor4" else 0.25,
            batch_size=32 if len(encoded.y) <= 5000 else 256,
            initialisation="he"
            if "relu" in self.activation or self.activation == "gelu"
            else "xavier",
            loss=next(iter(LOSSES[chosen.task])),
        )
        descent = optimizer or chosen.build_optimizer(chosen.suited_rate(chosen.optimizer))
        if descent.searches:  # a search compares losses, so they must all be of the same thing
            chosen = chosen.changed(batch_size=0, dropout=0.0)

        terms = self._terms(encoded.width)
        problem = source.reuse(
            Problem, encoded, chosen.validation, chosen.data_seed, self.scaling, terms, np.float32
        )
        chosen.admit(problem, source, chosen.hidden)
        rows, outputs = problem.training.y.shape
        sizes = [len(problem.names), *chosen.hidden, outputs]
        network = Network(
            sizes,
            ACTIVATIONS[self.activation],
            dropout=chosen.dropout,
            normalisation=self.normalisation,
            residual=self.residual,
        )
        objective = Supervised(
            network, chosen.build_loss(), problem.training, problem.validation, self.l1, self.l2
        )
        descent.require_suits(objective, network.size)
        if self.early_stopping and problem.validation is None:
            raise DoesNotApply("early_stopping", "Early stopping needs a validation share above 0.")

        per_epoch = steps_per_epoch(rows, chosen.batch_size)
        wanted = max(1000 / per_epoch, 10) if builtin else np.clip(3000 / per_epoch, 10, 500)
        wanted = 40 if isinstance(descent, Newton) else 200 if descent.searches else wanted
        chosen = chosen.filled(epochs=chosen.affordable(wanted, network, rows, 0.2))
        steps = chosen.budget(network, rows)
        start = initial_weights(network, chosen.initialisation, self.seed).astype(np.float32)
        changes = {step: chosen.successor(descent, key, rate) for step, key, rate in self.changes}
        plan = Plan(
            objective,
            start,
            descent,
            steps,
            None if descent.searches else self.build_schedule(steps),
            batch_size=chosen.batch_size,
            with_replacement=self.with_replacement,
            seed=self.seed,
            clip=self.clip,
            changes=changes,
            marks=chosen.marks(start, steps, for_playback).union(changes),
            loss_scale=float(problem.target.spread[0] ** (1 if chosen.loss == "absolute" else 2)),
        )
        if not plan.exact and any(successor.searches for successor in changes.values()):
            raise DoesNotApply("changes", "A step-size search needs a full batch and no dropout.")
        if self.early_stopping:
            plan = replace(plan, patience=Patience(objective.held_out_loss, self.early_stopping, 1))
        if not (optimizer or self.lr or chosen._usual_rate_is_safe(descent)) and can_be_tuned(
            descent
        ):
            plan = replace(plan, optimizer=descent.changed(lr=for_a_network(plan, objective)))
        fit = Fit(chosen.settled(plan.optimizer), problem, objective, Run(plan))
        fit.run.origin = Recipe.of_fit(self, fit.experiment, source, optimizer, for_playback)
        return fit

    def _usual_rate_is_safe(self, descent: Optimizer) -> bool:
        """Adam's steps do not grow with the gradient, so on a plain network it needs no trial."""
        untuned = descent.settings() == self.optimizer_named(self.optimizer).settings()
        plain = self.scaling and len(self.hidden) <= 3 and untuned
        return plain and self.optimizer in ("adam", "adamw")

    def suited_rate(self, key: str) -> float:
        """The usual rate: a wider or deeper network moves more per step, so it needs less."""
        optimizer = self.optimizer_named(key)
        if optimizer.searches:
            return optimizer.lr
        return float(f"{optimizer.lr / max(sum(self.hidden) / 16, 1) ** 0.55:.1g}")

    def successor(self, first: Optimizer, key: str, rate: float) -> Optimizer:
        return (first if key == self.optimizer else self.optimizer_named(key)).changed(lr=rate)

    def build_loss(self) -> Loss:
        suitable = LOSSES[self.task]
        if self.loss not in suitable:
            raise DoesNotApply("loss", f"The loss for {self.task} is one of {', '.join(suitable)}.")
        return suitable[self.loss]

    def _terms(self, columns: int) -> tuple[Term, ...] | None:
        if columns > 2 or self.inputs == ("x1", "x2"):
            return None
        terms = [t for key, t in INPUTS.items() if key in self.inputs and max(t.columns) < columns]
        if not terms:
            raise DoesNotApply("inputs", "The network needs at least one input.")
        return tuple(terms)
