"""Name the cause of a poor fit by experiment: it is whatever had to change for it to learn."""

from dataclasses import replace

from gd.diagnosis import fixes
from gd.diagnosis.network_facts import MOSTLY_NOISE, NetworkFacts
from gd.diagnosis.trials import Trial
from gd.diagnosis.verdict import Fix, Verdict, VerdictKind, number


def by_experiment(case: NetworkFacts, verdict: Verdict, trials: list[Trial]) -> Verdict:
    if verdict.kind != VerdictKind.STUCK:
        return verdict
    outcomes = {trial.parts[0].label: trial.outcome for trial in trials if len(trial.parts) == 1}

    def learns(idea: Fix | None) -> bool:
        outcome = outcomes.get(idea.label) if idea else None
        return bool(outcome and outcome.verdict.healthy)

    def because(kind: VerdictKind, sentence: str) -> Verdict:
        return replace(verdict, kind=kind, sentence=sentence)

    stuck = f"Stuck with {case.score}"
    if learns(fixes.AUTOMATIC_RATE):
        rate = f"rate {number(case.optimizer.lr)}"
        if case.boldness < 0.1:
            seen = f"Crawling, with {case.score}: {rate} is too small."
            return because(VerdictKind.CRAWLING_RATE, seen)
        return because(verdict.kind, f"{stuck}: {rate} does not suit this network.")
    if case.noise > MOSTLY_NOISE and any(trial.outcome.verdict.healthy for trial in trials):
        verdict = because(verdict.kind, f"{stuck}, though a trial shows that more can be learned.")
    seed = fixes.another_seed(case)
    if case.straight or seed.label not in outcomes:
        return verdict
    if learns(seed):
        return because(verdict.kind, f"{stuck}: it was an unlucky start, as another seed learns.")
    if any(map(learns, fixes.usual_suspects(case))):
        return verdict
    if case.narrow and learns(fixes.widen(case)):
        return because(verdict.kind, f"{stuck}: more units learn, and another seed does not.")
    if len(case.hidden) > 2 and any(map(learns, fixes.for_deep_stacks(case))):
        return because(
            VerdictKind.VANISHING_GRADIENTS,
            f"Gradients vanish on their way back through {len(case.hidden)} hidden layers, and the "
            f"network ends with {case.score}. Another seed does not learn either.",
        )
    return verdict
