"""How a network does on the rows that it was not trained on."""

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.validation import BestStep
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, count, found
from gd.training.referee import Status


def overfitting(case: NetworkFacts) -> Verdict | None:
    if case.turn is None or case.plan.patience or case.steps < 2:
        return None
    step, best, _ = case.turn
    trained_on = case.loss < np.interp(step, case.loss_steps, case.losses)
    rose = case.held_out - best > max(0.15 * best, 0.12 * case.blind_error)
    if not (trained_on and rose and case.held_out > 1.2 * case.error):
        return None
    return overfitted_from(case.turn, case)


def overfitted_from(best: BestStep, case: NetworkFacts) -> Verdict:
    # Early stopping has to sit through every wait on the way, or it would keep an earlier step.
    patience = max(fixes.round_up(best.longest_wait + 1), 20)
    return found(
        VerdictKind.OVERFITTING,
        f"Overfitting: the training loss fell to {case.shown(case.error)}, but the validation "
        f"loss rose from {case.shown(best.loss)} at step {best.step:,} "
        f"to {case.shown(case.held_out)}",
        Fix("Stop early", {"early_stopping": patience}),
        Fix("Add an L2 penalty of 0.01", {"l2": 0.01}) if case.model.l2 < 0.003 else None,
    )


def stopped_early(case: NetworkFacts) -> Verdict | None:
    """With early stopping on, all is said of the step that it kept."""
    best, patience = case.run.now.best, case.plan.patience
    if not (best and patience and case.run.done):
        return None
    ran_out = case.status == Status.CONVERGED
    if not ran_out and best.misses < max(0.1 * case.steps / case.plan.steps_per_epoch, 1):
        return None  # the best is one of the last, so the run is judged like any other
    seen = "Stopped early, keeping" if ran_out else "Early stopping keeps"
    seen += f" step {int(best.step):,}: its validation loss of {case.shown(float(best.loss))}"
    # A loose fit is the price of stopping early, if the steps that followed were far worse.
    last = float(case.model.held_out_loss(case.run.now.theta))
    overfitted = last > 1.02 * best.loss and case.loss < 0.98 * case.measure(case.theta)
    if not case.poor or (overfitted and case.unlearned < 0.7 and case.missed < 0.6):
        seen += f" was the lowest, with {case.score}"
        return found(VerdictKind.STOPPED_EARLY, seen, healthy=True)
    if not ran_out or patience.epochs * case.plan.steps_per_epoch >= 1000:
        return None
    longer = fixes.round_up(max(5 * patience.epochs, 500 / case.plan.steps_per_epoch))
    return found(
        VerdictKind.STOPPED_SHORT,
        f"{seen} was not beaten in {count(patience.epochs, 'epoch')}, "
        f"but the fit is poor, with {case.score}",
        Fix(f"Wait {longer:,} epochs for a new best", {"early_stopping": longer}),
        *fixes.usual_suspects(case),
        Fix("Turn early stopping off", {"early_stopping": 0}),
    )
