"""How a network's learning went, judged by its training and validation losses."""

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, count, found, number
from gd.models.modules import Activation
from gd.optimizers import Adam
from gd.training.referee import Status


def thrashing(case: NetworkFacts) -> Verdict | None:
    """The loss jumps about, well above where it has already been."""
    if case.optimizer.searches or len(case.late) < 3 or case.status == Status.CONVERGED:
        return None
    above_best = np.mean(case.late) - case.losses.min()
    jumps = np.diff(case.late).clip(0).sum()
    if not (above_best > 0.15 * case.blind_error and jumps > 0.15 * case.blind_error):
        return None
    low, high = case.shown(case.late.min()), case.shown(case.late.max())
    return found(
        VerdictKind.OSCILLATING,
        f"Oscillating: at rate {number(case.rate)} the loss jumps between {low} and {high}",
        *fixes.usual_suspects(case),
        fixes.less_momentum(case),
        fixes.decay_rate(case),
        fixes.use_rate(case, case.optimizer.lr / 4),
    )


def overfitting(case: NetworkFacts) -> Verdict | None:
    if case.model.validation is None or case.plan.patience or case.steps < 2:
        return None
    steps, points = case.visited
    # The turn often comes early, so look more closely there.
    looks = np.unique(np.searchsorted(steps, np.geomspace(1, steps[-1], 12).round()))
    held_out = np.array([float(case.model.held_out_loss(points[i])) for i in looks])
    best, last = held_out.min(), held_out[-1]
    turn = int(steps[looks[held_out.argmin()]])
    trained_on = case.loss < np.interp(turn, case.loss_steps, case.losses)
    rose = last - best > max(0.3 * best, 0.25 * case.blind_error)
    if not (trained_on and rose and last > 2 * case.error):
        return None
    return found(
        VerdictKind.OVERFITTING,
        f"Overfitting: the training loss fell to {case.shown(case.error)}, but the validation "
        f"loss rose from {case.shown(best)} near step {turn:,} to {case.shown(last)}",
        Fix("Stop early", {"early_stopping": 20}),
        Fix("Add an L2 penalty of 0.01", {"l2": 0.01}) if case.model.l2 < 0.003 else None,
    )


def fitted(case: NetworkFacts) -> Verdict | None:
    if case.status == Status.CONVERGED and (best := case.run.now.best) and case.unlearned < 0.9:
        return found(
            VerdictKind.STOPPED_EARLY,
            f"Stopped early, keeping step {int(best.step):,}: its validation loss of "
            f"{case.shown(float(best.loss))} was the lowest",
            healthy=True,
        )
    if not case.unlearned < 0.05:
        return None
    return found(VerdictKind.FITTED, f"The network fits its data, with {case.score}", healthy=True)


def timid(case: NetworkFacts) -> Verdict | None:
    """Little is learned, and the weights have hardly left their start."""
    start = case.plan.start
    moved = np.linalg.norm(case.theta - start) / np.linalg.norm(start)
    if not (case.steps and case.boldness < 0.03 and case.unlearned > 0.4 and moved < 0.3):
        return None
    return found(
        VerdictKind.CRAWLING_RATE,
        f"Crawling: at rate {number(case.optimizer.lr)} the weights have moved only "
        f"{number(100 * moved, 2)}% in {count(case.steps, 'step')}",
        fixes.automatic_rate(case),
    )


def still_learning(case: NetworkFacts) -> Verdict | None:
    brief = case.steps < 100 and case.loss < case.losses[0]
    # A narrow network creeps towards a poor fit for a long time, so more is asked of it.
    falling = case.late_fall > (0.1 if case.narrow else 0.03)
    recent = case.late[-5:]
    breaking_out = (np.diff(recent) < 0).all() and recent[-1] < 0.995 * recent[0]
    falling = falling or bool(breaking_out and not case.narrow)
    if case.status == Status.CONVERGED or not (falling or brief):
        return None
    return found(
        VerdictKind.IMPROVING,
        f"Still improving after {count(case.steps, 'step')}, with {case.score}",
        fixes.train_longer(case),
        healthy=True,
    )


def stuck(case: NetworkFacts) -> Verdict | None:
    """Too few units, bad luck and noisy data all look alike, so this names no single cause."""
    straight = not case.hidden or type(case.network.activation) is Activation
    if not case.steps or case.unlearned < (0.3 if straight or case.narrow else 0.9):
        return None
    wider = tuple(max(units, 8) for units in case.hidden) or (8, 8)
    reseed = Fix("Try another seed", {"seed": (case.plan.seed + 1) % 10**12})
    if straight:
        why = "with no bend in it, the network can only draw straight lines"
        offered = [Fix("Add tanh units", {"hidden": wider, "activation": "tanh"})]
    elif case.narrow:
        why = "so few units may be too few, or may have had an unlucky start"
        offered = [Fix("Use at least 8 units a layer", {"hidden": wider})]
        if min(case.hidden) > 1:
            offered.append(reseed)
    else:
        why = "that is hardly better than ignoring the inputs"
        offered = [reseed if isinstance(case.optimizer, Adam) else fixes.switch_to("adam", "Adam")]
    return found(
        VerdictKind.STUCK,
        f"Stuck with {case.score}: {why}",
        *fixes.usual_suspects(case),
        *offered,
    )


def levelled_off(case: NetworkFacts) -> Verdict | None:
    if not case.steps or not case.error < np.inf:
        return None
    return found(
        VerdictKind.LEVELLED_OFF,
        f"Levelled off with {case.score}; ignoring the inputs would give a loss of "
        f"{case.shown(case.blind_error)}",
        healthy=True,
    )
