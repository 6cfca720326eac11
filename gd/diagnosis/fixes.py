"""Changes of settings that mend a run. Each gives None where it does not apply."""

import math

from gd.diagnosis.case import Case
from gd.diagnosis.instruments import RECTIFIERS
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Fix, number
from gd.models.linear import LinearModel

# A fix should take seconds, so these lie within what any experiment allows.
MOST_STEPS, MOST_STEPS_ON_A_SURFACE, MOST_WORK = 200_000, 20_000, 1e11
RATES = 1e-30, 1e12


def use_rate(case: Case, rate: float | None) -> Fix | None:
    if case.optimizer is not case.plan.optimizer:
        return Fix("Undo the mid-run changes", {"changes": ()})
    if case.optimizer.searches or rate is None or not RATES[0] <= rate <= RATES[1]:
        return None
    rate = float(f"{rate:.2g}")
    return Fix(f"Use rate {number(rate)}", {"lr": rate}) if rate != case.optimizer.lr else None


def automatic_rate(case: Case) -> Fix | None:
    """Where theory gives no limit, an experiment finds a rate for itself."""
    if case.optimizer.searches or case.optimizer is not case.plan.optimizer:
        return use_rate(case, None)
    if case.model or case.terrain:
        return Fix("Let the rate be chosen", {"lr": None})
    return use_rate(case, case.optimizer.lr / 10)


def standardise(case: Case) -> Fix | None:
    if not case.unscaled:
        return None
    budget = {"epochs": None} if isinstance(case.model, LinearModel) else {}
    return Fix("Standardise the features", {"scaling": True, "lr": None} | budget)


def switch_to(optimizer: str, name: str, rate: float | None = None) -> Fix:
    rate = float(f"{rate:.2g}") if rate and RATES[0] <= rate <= RATES[1] else None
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
    plan = case.plan
    steps = max(2 * plan.steps, case.steps + 1.5 * (more_steps or 0), 10)
    if steps > (MOST_STEPS if case.model else MOST_STEPS_ON_A_SURFACE):
        return None
    if case.model is None:
        return Fix(f"Take {_round_up(steps):,} steps", {"steps": _round_up(steps)})
    epochs = _round_up(steps / plan.steps_per_epoch)
    rows = min(plan.batch_size, case.model.rows) or len(case.model.full_batch().x)
    if epochs * plan.steps_per_epoch * plan.start.size * (rows + 32) > MOST_WORK:
        return None
    return Fix(f"Train for {epochs:,} epochs", {"epochs": epochs})


def rebuild(case: NetworkFacts, label: str, **settings: object) -> Fix:
    """A change to the network. It would be wasted at a wild rate, so that is put right too."""
    return Fix(label, settings if 0.03 < case.boldness < 3 else settings | {"lr": None})


def fresh_weights(case: NetworkFacts) -> Fix:
    name = "He" if isinstance(case.network.activation, RECTIFIERS) else "Xavier"
    return rebuild(case, f"Start from {name} weights", initialisation=name.lower())


def usual_suspects(case: NetworkFacts) -> list[Fix | None]:
    """Whichever of a network's scaling, first weights and rate is plainly unusual."""
    return [
        standardise(case),
        None if 0.3 < case.first_spread < 3 else fresh_weights(case),
        None if 0.03 < case.boldness < 3 else automatic_rate(case),
    ]


def _round_up(amount: float) -> int:
    unit = 10 ** max(int(math.log10(amount)) - 1, 0)
    return math.ceil(amount / unit) * unit
