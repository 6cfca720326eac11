"""The whole verdict: the cause, and the fixes that helped when they were tried."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from gd.diagnosis import causes, generalising
from gd.diagnosis.examination import examine, open_case
from gd.diagnosis.network_facts import NetworkFacts
from gd.diagnosis.search import Search
from gd.diagnosis.trials import Outcome, Trial, Trials
from gd.diagnosis.validation import best_epoch
from gd.diagnosis.verdict import Verdict, VerdictKind, count, uncapitalised
from gd.training.run import Run

_explained: WeakKeyDictionary[Run, dict[tuple[int, int, bool, bool], Verdict]] = WeakKeyDictionary()


def explain(run: Run, pause: Callable[[], object] | None = None, thorough: bool = False) -> Verdict:
    """What happened in one run and why, with the evidence and up to two fixes.

    `pause` is called between slices of the trials. `thorough` lets those of a large run go on.

    >>> import gd
    >>> verdict = explain(gd.minimize(lambda v: v @ v, [1], optimizer=gd.SGD(lr=1.5)))
    >>> verdict.title, verdict.fixes
    ('Diverged', (Fix(label='Use rate 0.25', settings={'lr': 0.25}),))
    """
    known, moment = (
        _explained.setdefault(run, {}),
        (run.now.step, run.plan.steps, run.done, thorough),
    )
    if moment not in known:
        with np.errstate(all="ignore"):  # a run that overflowed is a case like any other
            known[moment] = _inquire(run, pause, thorough)
    return known[moment]


def _inquire(run: Run, pause: Callable[[], object] | None, thorough: bool) -> Verdict:
    case = open_case(run)
    verdict = examine(case)
    if not run.done:
        return verdict
    if isinstance(case, NetworkFacts) and verdict.kind == VerdictKind.OVERFITTING:
        exact = generalising.overfitted_from(best_epoch(run, pause), case)
        verdict = replace(verdict, sentence=exact.sentence, ideas=exact.ideas)

    trials = Trials(case, pause, thorough)
    search = Search(trials, Outcome.of(case, verdict))
    search.run()
    if isinstance(case, NetworkFacts):
        verdict = causes.by_experiment(case, verdict, trials.made)
    offered = search.offered()
    settled = any(trial.whole and search.cures(trial.outcome) for trial in offered)
    return replace(
        verdict,
        sentence=verdict.sentence + ("" if verdict.healthy else _advice(offered, trials)),
        fixes=tuple(trial.fix for trial in offered),
        reached=tuple(f"In a trial, that {trial.reached}." for trial in offered),
        more_to_try=trials.cut_short and not thorough and not settled,
    )


def _advice(offered: list[Trial], trials: Trials) -> str:
    if offered:
        best, *others = offered
        advice = f" {best.fix.label}: in a trial, that {best.reached}."
        return advice + "".join(f" Or {uncapitalised(other.fix.label)}." for other in others)
    if trials.cut_short:
        return " The run is too large for its fixes to be tried in full without being asked."
    return f" Nothing helped in {count(len(trials.made), 'trial')}." if trials.made else ""
