"""Which changes to try, in what order, and which of them to offer."""

from collections.abc import Iterable

import numpy as np

from gd.diagnosis import fixes
from gd.diagnosis.landscape import Landscape
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.trials import Outcome, Trial, Trials
from gd.diagnosis.verdict import Fix, VerdictKind

MOST_PARTS = 3  # changes at one press
FOLLOW_UPS = 3  # trials to build on, before the last resort and after it
# Such a run lowers its loss without end, so a sound run need not match it.
ENDLESS = VerdictKind.SEPARABLE, VerdictKind.BOTTOMLESS


class Search:
    """Looks for a cure: a healthy run that is about as good as one at the automatic rate."""

    def __init__(self, trials: Trials, original: Outcome) -> None:
        self.trials, self.case, self.original = trials, trials.case, original
        self.automatic: Outcome | None = None
        self._built_on: list[Trial] = []

    def run(self) -> None:
        """The cause's own ideas; then other methods; then several changes at once."""
        verdict = self.original.verdict
        self._try(verdict.ideas)
        if verdict.healthy or verdict.kind == VerdictKind.UPHILL:
            return
        if not (verdict.ideas or self.case.run.origin):
            return
        if self.case.run.origin and not self.case.plan.optimizer.searches:
            self._try([fixes.AUTOMATIC_RATE])
            made = {trial.parts[0].label: trial.outcome for trial in self.trials.made}
            self.automatic = made.get(fixes.AUTOMATIC_RATE.label)
        self._follow_up(1, other_methods=False)
        if not self.cured:
            self._try(self.original.ideas, until_cured=True)
        self._follow_up(FOLLOW_UPS)
        if not self.cured and (usual := fixes.usual_settings(self.case)):
            self._built_on = list(self.trials.made)
            self.trials.last_resort()
            self._try([usual])
            self._follow_up(FOLLOW_UPS)
        self._simplify()

    @property
    def cured(self) -> bool:
        return any(self.cures(trial.outcome) for trial in self.trials.made)

    def _try(self, ideas: Iterable[Fix], *before: Fix, until_cured: bool = False) -> None:
        for idea in ideas:
            self.trials.attempt(*before, idea)
            if (before or until_cured) and self.cured:
                return

    def _follow_up(self, rounds: int, other_methods: bool = True) -> None:
        """A run may have several faults. Take the best trial so far, and mend what it shows."""
        for _ in range(rounds):
            fresh = [trial for trial in self.trials.made if trial not in self._built_on]
            fresh = [trial for trial in fresh if len(trial.parts) < MOST_PARTS]
            if self.cured or not fresh:
                return
            best = min(fresh, key=lambda trial: self._measure(trial.outcome, self.original))
            self._try(best.outcome.verdict.ideas, *best.parts)
            if other_methods and not self.cured:
                self._built_on.append(best)
                self._try(best.outcome.ideas, *best.parts)

    def _simplify(self) -> None:
        """A later change may have made an earlier one needless."""
        for trial in [trial for trial in self.trials.made if self.cures(trial.outcome)][:1]:
            if trial.parts[1:]:
                self.trials.attempt(*trial.parts[1:])

    def offered(self) -> list[Trial]:
        """Up to two that help. Of two that are about as good, the more direct comes first."""
        helpful = [trial for trial in self.trials.made if self.helps(trial.outcome)]
        helpful.sort(key=lambda trial: len(trial.parts))
        chosen: list[Trial] = []
        while helpful and len(chosen) < 2:
            grades = [self._grade(trial) for trial in helpful]
            peers = [t for t, grade in zip(helpful, grades, strict=True) if grade == max(grades)]
            if (
                chosen
                and chosen[0].outcome.verdict.healthy
                and not peers[0].outcome.verdict.healthy
            ):
                # Beside a cure, half a cure is of interest only if it mends the cause itself.
                direct = self.original.verdict.ideas[:1], (fixes.AUTOMATIC_RATE,)
                if not (peers := [trial for trial in peers if trial.parts in direct]):
                    break
            losses = [self._measure(trial.outcome, self.original) for trial in peers]
            enough = min(losses) + self._tolerance(min(losses), 1e-3)
            if peers[0].outcome.verdict.kind == VerdictKind.BOTTOMLESS:
                enough = np.inf  # on a slope with no end, further is no better
            chosen.append(next(t for t, loss in zip(peers, losses, strict=True) if loss <= enough))
            # The same fix with more added to it is no alternative.
            helpful = [t for t in helpful if not all(p in t.parts for p in chosen[-1].parts)]
            helpful = [t for t in helpful if t.fix.label != chosen[-1].fix.label]
        return chosen

    def _grade(self, trial: Trial) -> tuple[bool, bool, bool]:
        return self.cures(trial.outcome), trial.outcome.verdict.healthy, trial.whole

    def helps(self, outcome: Outcome) -> bool:
        before, after = self.original, outcome.verdict
        if outcome.failed or (before.verdict.healthy and not after.healthy):
            return False
        if before.verdict.kind in ENDLESS:
            return after.healthy
        if after.kind == VerdictKind.BOTTOMLESS and before.verdict.kind != VerdictKind.SADDLE:
            return False  # running off downhill is progress only for a run that sat on a saddle
        if self._solved(outcome) and not before.verdict.healthy:
            return True
        old, new = self._measure(before, before), self._measure(outcome, before)
        if after.healthy and not before.verdict.healthy:
            return new < old
        # Short of a cure, a lower training loss must not be bought with the unseen rows.
        gain = 0 if after.healthy else self._clear_gain(old)
        return new < old - gain and outcome.held_out <= before.held_out

    def cures(self, outcome: Outcome) -> bool:
        if not (outcome.verdict.healthy and self.helps(outcome)):
            return False
        automatic = self.automatic
        if automatic is None or automatic.verdict.kind in ENDLESS or self._solved(outcome):
            return True
        if self.original.verdict.kind in ENDLESS:
            return True
        judge = (
            self.original if self.original.verdict.kind == VerdictKind.OVERFITTING else automatic
        )
        bar = self._measure(automatic, judge)
        return automatic.failed or self._measure(outcome, judge) <= bar + self._tolerance(bar, 1e-6)

    def _solved(self, outcome: Outcome) -> bool:
        """A regression has one optimum, so nothing beats converging."""
        return bool(self.case.model) and outcome.verdict.kind == VerdictKind.CONVERGED

    @staticmethod
    def _measure(outcome: Outcome, judge: Outcome) -> float:
        """Against a run that overfits, only the validation loss counts."""
        return outcome.held_out if judge.verdict.kind == VerdictKind.OVERFITTING else outcome.loss

    def _tolerance(self, loss: float, share_of_fall: float) -> float:
        """How far above this loss is about as good."""
        case, scale = self.case, abs(self.case.plan.loss_scale)
        if isinstance(case, NetworkFacts):
            return 0.02 * scale * case.blind_error
        fall = scale * case.losses[0] - loss
        if isinstance(case, Landscape) and case.line:
            fall = min(fall, scale * case.fall) if np.isfinite(case.fall) else fall
        return share_of_fall * abs(fall) if np.isfinite(fall) else 0.0

    def _clear_gain(self, loss: float) -> float:
        """A change that leaves an alarm has to show more than luck or round-off."""
        if loss == np.inf:
            return 0.0
        return 2 * self._tolerance(loss, 5e-4) + 1e-9 * abs(loss)
