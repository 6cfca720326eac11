"""How a network's learning went, judged by its training loss."""

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.network_facts import FEW_ROWS, MOSTLY_NOISE, NetworkFacts
from gd.diagnosis.verdict import Verdict, VerdictKind, count, found, number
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


def fitted(case: NetworkFacts) -> Verdict | None:
    if not case.unlearned < 0.05:
        return None
    return found(VerdictKind.FITTED, f"The network fits its data, with {case.score}", healthy=True)


def timid(case: NetworkFacts) -> Verdict | None:
    """Little is learned, and the weights have hardly left their start."""
    start = case.plan.start
    moved = np.linalg.norm(case.theta - start) / np.linalg.norm(start)
    if not (case.steps and case.boldness < 0.03 and case.poor and moved < 0.3):
        return None
    return found(
        VerdictKind.CRAWLING_RATE,
        f"Crawling: at rate {number(case.optimizer.lr)} the weights have moved only "
        f"{number(100 * moved, 2)}% in {count(case.steps, 'step')}",
        fixes.automatic_rate(case),
    )


def still_learning(case: NetworkFacts) -> Verdict | None:
    brief = case.steps < 100 and case.loss < case.losses[0]
    # A narrow or straight network creeps towards a poor fit for long, so more is asked of it.
    limited = case.narrow or case.straight
    falling = case.late_fall > (0.1 if limited else 0.03)
    recent = case.late[-5:]
    breaking_out = (
        len(recent) > 4 and (np.diff(recent) < 0).all() and recent[-1] < 0.995 * recent[0]
    )
    falling = falling or bool(breaking_out and not limited)
    if case.status != Status.MAX_STEPS and case.run.done:
        return None
    if not (falling or brief) or case.validation_rises or case.needs_a_bend:
        return None
    seen = f"Still improving after {count(case.steps, 'step')}, with {case.score}"
    if not case.poor:
        return found(VerdictKind.IMPROVING, seen, fixes.train_longer(case), healthy=True)
    return found(
        VerdictKind.IMPROVING,
        f"{seen}, but that is a poor fit so far",
        fixes.train_much_longer(case),
        *fixes.usual_suspects(case),
        *fixes.for_deep_stacks(case),
    )


def stuck(case: NetworkFacts) -> Verdict | None:
    """Too few units, bad luck and noisy data all look alike. Only trials can tell them apart."""
    if not (case.steps or case.run.done) or not case.poor:
        return None
    ideas = [*fixes.for_deep_stacks(case), fixes.another_seed(case)]
    if case.noise > MOSTLY_NOISE and case.model.rows >= FEW_ROWS:
        why = "even rows that are alike differ in their targets, so there may be little to learn"
    elif case.needs_a_bend:
        why = "a linear network cannot bend, so it can only draw straight lines"
        ideas = [fixes.add_bends(case)]
    elif case.narrow and not case.straight:
        why = "so few units may be too few, or may have had an unlucky start"
        ideas.insert(0, fixes.widen(case))
    elif case.unlearned < 0.9:
        why = "the data allows a much better fit"
    else:
        why = "that is hardly better than ignoring the inputs"
    seen = f"Stuck with {case.score}: {why}"
    return found(VerdictKind.STUCK, seen, *fixes.usual_suspects(case), *ideas)


def levelled_off(case: NetworkFacts) -> Verdict | None:
    if not case.steps:
        return None
    seen = f"Levelled off with {case.score}; ignoring the inputs would give a loss of "
    seen += case.shown(case.blind_error)
    if case.validation_rises:
        seen = f"Levelled off on unseen rows, with {case.score}: "
        seen += f"the validation loss of {case.shown(case.held_out)} is past its lowest"
    return found(VerdictKind.LEVELLED_OFF, seen, healthy=True)
