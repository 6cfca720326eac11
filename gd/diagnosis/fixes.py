"""Changes of settings that may mend a run. Each gives None where it does not apply.

None is offered until it has been tried, and the experiment refuses any that is past its limits.
"""

import math

import numpy as np

from gd.arrays import Array
from gd.diagnosis.case import Case
from gd.diagnosis.instruments import RECTIFIERS
from gd.diagnosis.landscape import Landscape
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Fix, number, uncapitalised
from gd.models.linear import LinearModel

AUTOMATIC_RATE = Fix("Let the rate be chosen", {"lr": None})

# How a run trains, as against what it is asked to learn or where it starts.
TRAINING_SETTINGS = """
    optimizer lr tuning schedule warmup schedule_steps clip steps epochs batch_size patience changes
    gtol xtol ftol estimated gradient_noise scaling l1 l2 dropout early_stopping
    hidden activation initialisation inputs normalisation residual
"""


def together(*parts: Fix) -> Fix:
    """Several changes at one press. One that a later one wholly undoes is not named."""
    labels: list[str] = []
    settings: dict[str, object] = {}
    for part in reversed(parts):
        if part.settings.keys() - settings.keys():
            labels.insert(0, part.label)
        settings = part.settings | settings
    *others, last = labels[:1] + [uncapitalised(label) for label in labels[1:]]
    return Fix(f"{', '.join(others)} and {last}" if others else last, settings)


def usual_settings(case: Case) -> Fix | None:
    if case.run.origin is None:
        return None
    keys = [key for key in TRAINING_SETTINGS.split() if key in case.settings]
    return Fix("Go back to the usual settings", dict.fromkeys(keys))


def use_rate(case: Case, rate: float | None) -> Fix | None:
    if case.optimizer is not case.plan.optimizer:
        return Fix("Undo the mid-run changes", {"changes": ()})
    if case.optimizer.searches or rate is None or not 0 < rate < math.inf:
        return None
    rate = float(f"{rate:.2g}")
    return Fix(f"Use rate {number(rate)}", {"lr": rate})


def automatic_rate(case: Case) -> Fix | None:
    """An experiment finds a rate for itself. For a caller's own function, go down a decade."""
    if case.optimizer.searches or case.optimizer is not case.plan.optimizer:
        return use_rate(case, None)
    return AUTOMATIC_RATE if case.run.origin else use_rate(case, case.optimizer.lr / 10)


def clip_gradient(case: Case) -> Fix | None:
    if case.settings.get("clip") != 0 or case.optimizer.searches:
        return None
    return Fix("Clip the gradient at 1", {"clip": 1.0})


def turn_round(case: Case) -> Fix | None:
    if case.terrain is None:
        return None
    label = f"Look for a {'minimum' if case.climbing else 'maximum'} instead"
    return Fix(label, {"maximize": not case.climbing, "lr": None})


def no_weight_decay(case: Case) -> Fix:
    tuning = case.optimizer.settings() | {"weight_decay": 0.0}
    return Fix("Turn weight decay off", {"tuning": tuple(tuning.items())})


def standardise(case: Case) -> Fix | None:
    if not case.unscaled:
        return None
    budget = {"epochs": None} if isinstance(case.model, LinearModel) else {}
    return Fix("Standardise the features", {"scaling": True, "lr": None} | budget)


def switch_to(optimizer: str, name: str, rate: float | None = None) -> Fix:
    rate = float(f"{rate:.2g}") if rate else None
    return Fix(f"Switch to {name}", {"optimizer": optimizer, "tuning": (), "lr": rate})


def less_momentum(case: Case) -> Fix | None:
    if case.momentum <= 0.9:
        return None
    # Less momentum also lowers the limit, so a rate close to it is chosen afresh.
    near_limit = case.rate_limit and case.optimizer.lr > 0.8 * case.rate_limit
    return switch_to("momentum", "momentum 0.9", None if near_limit else case.optimizer.lr)


def decay_rate(case: Case) -> Fix | None:
    if case.plan.schedule or case.plan.patience or case.optimizer.searches:
        return None
    return Fix("Let the rate decay", {"schedule": "cosine"})


def keep_rate(case: Case) -> Fix | None:
    """For a schedule that has shrunk the rate, or a warm-up that never let it grow."""
    if case.rate >= case.optimizer.lr / 3:
        return None
    return Fix("Keep the rate constant", {"schedule": "constant", "warmup": 0})


def train_longer(case: Case, more_steps: float | None = None) -> Fix | None:
    if isinstance(case, NetworkFacts) and case.validation_rises:
        return None
    plan = case.plan
    steps = max(2 * plan.steps, case.steps + 1.5 * (more_steps or 0), 10)
    if steps == math.inf:
        steps = 4 * plan.steps
    if case.model is None:
        return Fix(f"Take {round_up(steps):,} steps", {"steps": round_up(steps)})
    epochs = round_up(steps / plan.steps_per_epoch)
    return Fix(f"Train for {epochs:,} epochs", {"epochs": epochs})


def train_much_longer(case: NetworkFacts) -> Fix | None:
    return train_longer(case, max(2 * case.steps, 60 if case.optimizer.searches else 600))


def start_near(case: Landscape, goal: Array, label: str) -> Fix | None:
    """Not on the goal itself, so that there is a way to watch; and at a rate that suits it."""
    assert case.terrain
    window, back = case.terrain.surface.window, case.plan.start - goal
    away = 0.03 * min(1, (window.right - window.left) / (np.linalg.norm(back) or 1))
    fix = start_at(goal + away * back, label)
    return fix and Fix(label, fix.settings | {"lr": None})


def start_at(point: Array, label: str) -> Fix | None:
    start = tuple(float(f"{value:.6g}") for value in point)
    return Fix(label, {"start": start}) if np.abs(point).max() < 1e9 else None


def rebuild(case: NetworkFacts, label: str, **settings: object) -> Fix:
    """A change to the network. It would be wasted at a wild rate, so that is put right too."""
    return Fix(label, settings if 0.03 < case.boldness < 3 else settings | {"lr": None})


def fresh_weights(case: NetworkFacts) -> Fix:
    name = "He" if isinstance(case.network.activation, RECTIFIERS) else "Xavier"
    return rebuild(case, f"Start from {name} weights", initialisation=name.lower())


def another_seed(case: NetworkFacts) -> Fix:
    """For the first weights and the batches. The data stays as it is."""
    same_data = {"data_seed": case.settings.get("data_seed")}
    return Fix("Try another seed", {"seed": case.plan.seed + 1} | same_data)


def widen(case: NetworkFacts) -> Fix:
    wider = tuple(max(units, 8) for units in case.hidden) or (8, 8)
    return Fix("Use at least 8 units a layer", {"hidden": wider})


def add_bends(case: NetworkFacts) -> Fix:
    return Fix("Add tanh units", widen(case).settings | {"activation": "tanh"})


def use_relu(case: NetworkFacts) -> Fix | None:
    if isinstance(case.network.activation, RECTIFIERS):
        return None
    return rebuild(case, "Use ReLU with He weights", activation="relu", initialisation="he")


def normalise(case: NetworkFacts) -> Fix | None:
    if case.settings.get("normalisation") != "none":
        return None
    return rebuild(case, "Add batch normalisation", normalisation="batch")


def for_deep_stacks(case: NetworkFacts) -> list[Fix | None]:
    """The ways to get a gradient through many layers."""
    if len(case.hidden) < 2 or case.straight:
        return []
    if len(case.hidden) == 2:
        return [use_relu(case)]
    can_skip = not case.network.residual and len(set(case.hidden)) < len(case.hidden)
    return [
        use_relu(case),
        normalise(case),
        rebuild(case, "Add residual connections", residual=True) if can_skip else None,
        rebuild(case, "Use two tanh layers", hidden=case.hidden[:2], activation="tanh"),
    ]


def usual_suspects(case: NetworkFacts) -> list[Fix | None]:
    """Whichever of a network's settings is plainly unusual."""
    penalised = case.model.l1 > 1e-3 or case.model.l2 > 3e-3
    return [
        standardise(case),
        None if 0.3 < case.first_spread < 3 else fresh_weights(case),
        None if 0.03 < case.boldness < 3 else automatic_rate(case),
        rebuild(case, "Turn the penalty off", l1=0.0, l2=0.0) if penalised else None,
        Fix("Turn dropout off", {"dropout": 0.0}) if case.settings.get("dropout") else None,
        keep_rate(case)
        if case.plan.schedule and case.rate_at(case.steps // 2) < case.optimizer.lr / 5
        else None,
    ]


def other_methods(case: Case) -> list[Fix | None]:
    """For when nothing that the cause suggests is enough."""
    if isinstance(case, NetworkFacts):
        return [switch_to("adam", "Adam"), train_much_longer(case), switch_to("muon", "Muon")]
    if case.terrain and case.noisy:
        calmer = decay_rate(case)
        return [
            calmer and together(calmer, AUTOMATIC_RATE),
            Fix("Turn the gradient noise off", {"gradient_noise": 0.0, "lr": None}),
        ]
    ideas: list[Fix | None] = [switch_to("lbfgs", "L-BFGS")]
    if isinstance(case, Landscape) and case.lowest is not None and not case.objective.quadratic:
        # The lowest point of a picture may be only its edge, on a slope that has no minimum.
        is_known = case.terrain is not None and len(case.terrain.minima) > 0
        ground = f"on {'higher' if case.climbing else 'lower'} ground"
        where = f"nearer the {case.goal}" if is_known else ground
        ideas.append(start_near(case, case.lowest, f"Start {where}"))
    return ideas


def round_up(amount: float) -> int:
    unit = 10 ** max(int(math.log10(amount)) - 1, 0)
    return math.ceil(amount / unit) * unit
