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
    UPHILL = auto()
    UNCLEAR = auto()


TITLES = {
    VerdictKind.IMPROVING: "Still improving",
    VerdictKind.BOTTOMLESS: "Unbounded",
    VerdictKind.CRAWLING_RATE: "Crawling",
    VerdictKind.CRAWLING_CONDITIONING: "Crawling",
    VerdictKind.HELD_OFF: "Settled",
    VerdictKind.LOCAL_MINIMUM: "Local optimum",
    VerdictKind.OVER_PENALISED: "Over-penalised",
}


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
    fixes: tuple[Fix, ...] = ()  # each was tried, and helped; the best first
    curvature: Curvature | None = field(default=None, repr=False, compare=False)
    rate_limit: float | None = None
    distance: float | None = None  # to the optimum, in the parameters as they are trained
    step: int = 0  # the last step that it speaks of
    reached: tuple[str, ...] = ()  # for each fix, what came of trying it
    more_to_try: bool = False  # the run is so large that some trials wait to be asked for
    ideas: tuple[Fix, ...] = field(default=(), repr=False)  # what the cause suggests, untried

    @property
    def title(self) -> str:
        """How the run ended, in a word or two."""
        return TITLES.get(self.kind) or self.kind.replace("_", " ").capitalize()

    def __str__(self) -> str:
        return self.sentence


def found(
    kind: VerdictKind,
    seen: str,
    *ideas: Fix | None,
    healthy: bool = False,
    evidence: dict[str, str] | None = None,
) -> Verdict:
    """What was seen, and what might help. An idea becomes a fix only by passing a trial."""
    return Verdict(kind, healthy, f"{seen}.", evidence or {}, ideas=tuple(filter(None, ideas)))


def uncapitalised(label: str) -> str:
    return label[0].lower() + label[1:]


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
