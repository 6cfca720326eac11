"""The measurements that an answer can quote. Where a lab shows one too, it is the same figure."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.diagnosis import best_step, diagnose, kept, layer_health, rate_limit, sharpness
from gd.experiments import Fit, Race
from gd.experiments.backprop.experiment import Backprop, WorkedExpression
from gd.experiments.gradients.ball import Ball
from gd.experiments.gradients.experiment import Descent, Graph
from gd.experiments.limits import step_seconds
from gd.lessons import series
from gd.models.initialisation import initial_weights
from gd.models.linear import LinearModel
from gd.objectives.curvature import Curvature, curvature
from gd.optimizers import Muon
from gd.training.run import Run

RUNS = (Race, Fit, Ball, Descent, Backprop)
WALKS = (Race, Ball, Descent)
POWERS_OF_TEN = np.array([float(f"1e-{power}") for power in range(1, 16)])
MOST_SEEDS, SECONDS_FOR_SEEDS = 100, 3


class Share(float):
    """Written as a percentage."""


class Measure(NamedTuple):
    take: Callable[..., Any]  # gives a number, a point or a text; None is "never"
    of: tuple[type, ...]  # the results that have it
    argument: type | None  # of what stands in its brackets


MEASURES: dict[str, Measure] = {}


def measure(*of: type, argument: type | None = None) -> Callable[[Any], Any]:
    def listed(take: Callable[..., Any]) -> Callable[..., Any]:
        MEASURES[take.__name__] = Measure(take, of, argument)
        return take

    return listed


@measure(*RUNS)
def steps(result: Any) -> int:
    return result.run.steps


@measure(*RUNS)
def outcome(result: Any) -> str:
    return diagnose(result.run).title.lower()


@measure(*RUNS)
def loss(result: Any) -> float:
    return kept(result.run).loss


@measure(*RUNS, argument=float)
def loss_at(result: Any, step: float) -> float:
    run = result.run
    return run.losses[min(run.loss_steps.searchsorted(step), len(run.loss_steps) - 1)]


@measure(*RUNS, argument=float)
def steps_to_loss(result: Any, level: float) -> int | None:
    return _first(result.run.loss_steps, result.run.losses <= level)


@measure(*RUNS)
def clipped_steps(result: Any) -> int:
    return len(result.run.clipped_steps)


@measure(*RUNS, argument=str)
def tuned(result: Any, knob: str) -> float:
    return _one_of(result.run.plan.optimizer.settings(), knob)


@measure(Race, Fit, Ball, Descent)
def stable_limit(result: Any) -> float:
    return _known(rate_limit(result.run), "Theory gives no stable limit for this run.")


@measure(Race, Fit, Ball, Descent)
def curvature_at_start(result: Any) -> float:
    start = result.run.plan.start
    if isinstance(result, Fit) and not isinstance(result.objective, LinearModel):
        return sharpness(result.objective, start)
    return _bend(result).largest


@measure(Race, Fit, Descent)
def condition_number(result: Any) -> float:
    return _bend(result).condition


@measure(*WALKS)
def end(result: Any) -> Array:
    return result.run.theta


@measure(*WALKS, argument=int)
def slope_at(result: Any, step: int) -> Array:
    return np.abs(result.run.update_at(step).gradient)


@measure(*WALKS, argument=int)
def move_at(result: Any, step: int) -> Array:
    return np.abs(result.run.update_at(step).move)


@measure(Race)
def steps_to_goal(race: Race) -> int | None:
    return race.steps_to_goal(race.run)


@measure(Race, argument=float)
def steps_to_y(race: Race, distance: float) -> int | None:
    return _first(race.run.path_steps, np.abs(race.run.path[:, 1]) >= distance)


@measure(Fit)
def rows(fit: Fit[Any]) -> int:
    return fit.objective.rows


@measure(Fit, argument=str)
def coefficient(fit: Fit[Any], feature: str) -> float:
    if not isinstance(fit.objective, LinearModel) or len(fit.classes or ()) > 2:
        raise ValueError("It needs a regression with one output.")
    return _one_of(fit.coefficients | {"intercept": fit.intercept}, feature)


@measure(Fit)
def distance(fit: Fit[Any]) -> float:
    optimum = _known(getattr(fit.objective, "optimum", None), "This run has no known optimum.")
    return float(np.linalg.norm(fit.run.theta - optimum))


@measure(Fit, argument=float)
def floor(fit: Fit[Any], last_share: float) -> float:
    if not 0 < last_share <= 1:
        raise ValueError("The share of the run must be above 0, and at most 1.")
    late = fit.run.path_steps >= (1 - last_share) * fit.run.path_steps[-1]
    return float(series.excess(fit)[late].mean())


@measure(Fit)
def validation_loss(fit: Fit[Any]) -> float:
    return _known(kept(fit.run).validation_loss, "It needs a validation share above 0.")


@measure(Fit)
def best_validation_step(fit: Fit[Any]) -> int:
    return best_step(fit.run)[0]


@measure(Fit)
def best_validation_loss(fit: Fit[Any]) -> float:
    return best_step(fit.run)[1]


@measure(Fit)
def accuracy(fit: Fit[Any]) -> Share:
    return Share(series.a_classifier(fit).accuracy or 0)


@measure(Fit)
def validation_accuracy(fit: Fit[Any]) -> Share:
    share = series.a_classifier(fit).validation_accuracy
    return Share(_known(share, "It needs a validation share above 0."))


@measure(Fit)
def rows_right(fit: Fit[Any]) -> int:
    return round(accuracy(fit) * rows(fit))


@measure(Fit, argument=float)
def steps_to_accuracy(fit: Fit[Any], share: float) -> int | None:
    line = series.accuracy(fit)
    return _first(line.steps, line.values >= share)


@measure(Fit)
def baseline_accuracy(fit: Fit[Any]) -> Share:
    return Share(series.a_classifier(fit).quality["baseline_accuracy"])


@measure(Fit, argument=float)
def accuracy_at(fit: Fit[Any], threshold: float) -> Share:
    return Share(series.a_classifier(fit).assessment.figures(threshold)["accuracy"])


@measure(Fit, argument=float)
def recall_at(fit: Fit[Any], threshold: float) -> Share:
    """Of the last class, which is the positive one of two."""
    *_, last = series.a_classifier(fit).assessment.figures(threshold)["recall"].values()
    return Share(last)


@measure(Fit)
def r2(fit: Fit[Any]) -> float:
    return _known(fit.quality.get("r2"), "It needs a number to predict, not classes.")


@measure(Fit, argument=float)
def loss_gradient(fit: Fit[Any], logit: float) -> float:
    """For a row of the first class, which a large logit gets wrong."""
    if len(series.a_classifier(fit).classes or ()) != 2:
        raise ValueError("It needs two classes.")
    return fit.objective.criterion.gradient(np.array([[logit]]), np.zeros((1, 1))).item()


@measure(Fit, argument=float)
def weight_size_at(fit: Fit[Any], step: float) -> float:
    at = min(int(fit.run.path_steps.searchsorted(step)), len(fit.run.path_steps) - 1)
    return float(series.weight_size(fit, fit.run.visited()[at][1]))


@measure(Fit)
def unit_gap(fit: Fit[Any]) -> float:
    return float(np.ptp(_deep(fit).weights["W1"], axis=0).max())


@measure(Fit)
def signal_left(fit: Fit[Any]) -> float:
    signal = layer_health(_deep(fit).objective, fit.run.theta).signal
    return float(signal[0] / signal[-1])


@measure(Fit)
def dead_units(fit: Fit[Any]) -> int:
    shares = layer_health(_deep(fit).objective, fit.run.theta).inactive
    return round(float(shares.max()) * fit.experiment.hidden[shares.argmax()])


@measure(Fit)
def late_sharpness(fit: Fit[Any]) -> float:
    line = series.sharpnesses(fit)
    return float(np.median(line.values[line.steps >= fit.run.steps / 2]))


@measure(Fit, argument=int)
def seeds_solved(fit: Fit[Any], count: int) -> int:
    """How many of the first seeds get every training row right. They all train as one run."""
    plan, model = _deep(series.a_classifier(fit)).run.plan, fit.objective
    if not 1 <= count <= MOST_SEEDS or plan.steps * step_seconds(plan, count) > SECONDS_FOR_SEEDS:
        raise ValueError(f"It tries 1 to {MOST_SEEDS} seeds, and only of a small network.")
    scheme = fit.experiment.initialisation
    starts = [initial_weights(model.network, scheme, seed) for seed in range(count)]
    ends = Run(replace(plan, start=np.array(starts, np.float32))).finish().theta
    return sum(bool(model.accuracy(theta, batch=model.data) == 1) for theta in ends)


def singular_values(fit: Fit[Any], step: int) -> tuple[str, Array, Array]:
    """The largest matrix's name, and its singular values before and after Muon evens them."""
    if not isinstance(muon := fit.run.plan.optimizer_at(step), Muon):
        raise ValueError("It needs a step that Muon takes.")
    layers = muon.singular_values(fit.run.update_at(step).after, fit.objective)
    name = max(layers, key=lambda name: len(layers[name].before))
    return name, *layers[name]


@measure(Fit, argument=int)
def spread_before(fit: Fit[Any], step: int) -> float:
    before = singular_values(fit, step)[1]
    return float(before.max() / np.median(before))


@measure(Fit, argument=int)
def spread_after(fit: Fit[Any], step: int) -> float:
    after = singular_values(fit, step)[2]
    return float(after.max() / np.median(after))


@measure(Graph, argument=float)
def error_at(graph: Graph, h: float) -> float:
    return float(graph.errors(h)[graph.experiment.quotient])


@measure(Graph)
def best_h(graph: Graph) -> float:
    return POWERS_OF_TEN[graph.errors(POWERS_OF_TEN)[graph.experiment.quotient].argmin()]


@measure(Graph)
def least_error(graph: Graph) -> float:
    return error_at(graph, best_h(graph))


@measure(Backprop, WorkedExpression)
def checks(result: Any) -> int:
    return len(result.checks)


@measure(Backprop, WorkedExpression)
def failed_checks(result: Any) -> int:
    return sum(not check.agrees for check in result.checks)


@measure(Backprop)
def module_at_fault(result: Backprop) -> str:
    return result.module_at_fault or "none"


@measure(Backprop, WorkedExpression)
def value(result: Any) -> float:
    return result.output if isinstance(result, Backprop) else result.graph.value


@measure(WorkedExpression, argument=str)
def gradient(result: WorkedExpression, variable: str) -> float:
    return _one_of(result.graph.gradients, variable)


@measure(WorkedExpression, argument=str)
def shares(result: WorkedExpression, variable: str) -> str:
    graph = result.graph
    node = _one_of({node.name: i for i, node in enumerate(graph.nodes)}, variable)
    return " + ".join(f"{edge.share:.4g}" for edge in graph.edges if edge.source == node)


def _first(steps: Array, reached: Array) -> int | None:
    return int(steps[reached.argmax()]) if reached.any() else None


def _known(found: Any, problem: str) -> Any:
    if found is None:
        raise ValueError(problem)
    return found


def _one_of(known: Any, name: str) -> Any:
    return _known(known.get(name), f"There is no {name!r}; it has {', '.join(known) or 'none'}.")


def _bend(result: Any) -> Curvature:
    plan = result.run.plan
    return _known(curvature(plan.objective, plan.start), "The curvature there is undefined.")


def _deep(fit: Fit[Any]) -> Fit[Any]:
    if not getattr(fit.experiment, "hidden", ()):
        raise ValueError("It needs a network with a hidden layer.")
    return fit
