"""What a diagnosis says: its kind, one sentence, the evidence and the fixes."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple

from gd.objectives.curvature import Curvature


class VerdictKind(StrEnum):
    CONVERGED = auto()
    NEARLY_CONVERGED = auto()
    IMPROVING = auto()
    DIVERGED = auto()
    UNDEFINED = auto()
    BOTTOMLESS = auto()
    OSCILLATING = auto()
    CRAWLING_RATE = auto()
    CRAWLING_CONDITIONING = auto()
    NOISE_FLOOR = auto()
    SADDLE = auto()
    LOCAL_MINIMUM = auto()
    PLATEAU = auto()
    SEPARABLE = auto()
    HELD_OFF = auto()
    STOPPED_SHORT = auto()
    FITTED = auto()
    LEVELLED_OFF = auto()
    STOPPED_EARLY = auto()
    VANISHING_GRADIENTS = auto()
    DEAD_UNITS = auto()
    IDENTICAL_UNITS = auto()
    OVERFITTING = auto()
    OVER_PENALISED = auto()
    STUCK = auto()
    NOISY_FUNCTION = auto()
    WRONG_GRADIENT = auto()
    UNCLEAR = auto()


class Fix(NamedTuple):
    """Apply it with `experiment.changed(**fix.settings)`."""

    label: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    kind: VerdictKind
    healthy: bool  # nothing to be alarmed about
    sentence: str
    evidence: dict[str, str] = field(default_factory=dict)
    fixes: tuple[Fix, ...] = ()  # the best first
    curvature: Curvature | None = field(default=None, repr=False, compare=False)
    rate_limit: float | None = None
    distance: float | None = None  # to the optimum, in the parameters as they are trained
    step: int = 0  # the last step that it speaks of
    reached: tuple[str, ...] = ()  # for each fix, what came of trying it
    more_to_try: bool = False  # the run is so large that some trials wait to be asked for

    def __str__(self) -> str:
        return self.sentence


def found(
    kind: VerdictKind,
    seen: str,
    *offered: Fix | None,
    healthy: bool = False,
    evidence: dict[str, str] | None = None,
) -> Verdict:
    """What was seen, then the first two fixes that apply. An alarm also spells them out."""
    fixes = tuple(fix for fix in offered if fix)[:2]
    advice = ", or ".join(fix.label[0].lower() + fix.label[1:] for fix in fixes)
    sentence = f"{seen}. {advice[0].upper()}{advice[1:]}." if fixes and not healthy else f"{seen}."
    return Verdict(kind, healthy, sentence, evidence or {}, fixes)


def number(value: float, digits: int = 3) -> str:
    """
    >>> number(0.013862), number(1234.5), number(2.5e-9)
    ('0.0139', '1,230', '2.5e-09')
    """
    short = f"{value + 0.0:.{digits}g}"
    return (
        f"{float(short):,.0f}" if 100 <= abs(value) < 1e7 and float(short).is_integer() else short
    )


def apart(first: float, second: float, digits: int = 3) -> tuple[str, str]:
    """Two numbers, with enough digits to tell them apart."""
    while digits < 9 and number(first, digits) == number(second, digits) and first != second:
        digits += 1
    return number(first, digits), number(second, digits)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"
