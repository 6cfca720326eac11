"""An exercise, and how its answers are marked."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from gd.objectives.formula.parser import parse
from gd.objectives.formula.tape import Tape

TOLERANCE = 0.01  # as a share of the right answer
LONGEST_ANSWER = 60

Numbers = Mapping[str, float]
Mark = Literal["right", "carried", "wrong", "unreadable"]


class Question(NamedTuple):
    key: str  # a value's name; with ∂ before it, its gradient's
    work: Callable[[Numbers], float]  # one step, from the numbers that come before it
    hint: str  # Markdown. It names the rule, and holds none of the answers


class Exercise(NamedTuple):
    given: Numbers
    questions: Sequence[Question]  # in the order of work

    @np.errstate(all="ignore")
    def solution(self) -> dict[str, float]:
        known = dict(self.given)
        for question in self.questions:
            known[question.key] = question.work(known)
        return {question.key: float(known[question.key]) for question in self.questions}

    @np.errstate(all="ignore")
    def mark(self, typed: Mapping[str, str]) -> dict[str, Mark]:
        """A mark for each box that is filled in.

        An answer is "carried" if it is wrong only because it builds on an earlier slip.
        """
        solution, marks = self.solution(), dict[str, Mark]()
        # Two more workings: from all of her numbers, and from those alone that were right, which
        # she may have rounded. Where she gave none, each goes on by itself.
        hers = {key: as_shown(value) for key, value in self.given.items()}
        rounded = dict(hers)
        for key, work, _ in self.questions:
            hers[key], rounded[key] = work(hers), work(rounded)
            if not typed.get(key, "").strip():
                continue
            if (answer := read_answer(typed[key])) is None:
                marks[key] = "unreadable"
                continue
            if is_close(answer, solution[key]) or is_close(answer, rounded[key]):
                marks[key], rounded[key] = "right", answer
            else:
                marks[key] = "carried" if is_close(answer, hers[key]) else "wrong"
            hers[key] = answer
        return marks


def as_shown(value: float) -> float:
    """A given number as the diagram prints it, which is what a student works from."""
    return float(format(value, ".0f" if 1000 <= abs(value) < 1e6 else ".3g"))


def is_close(answer: float, truth: float) -> bool:
    """Within the tolerance, or rightly rounded to two significant digits.

    >>> is_close(0.12, 0.1249), is_close(0.1, 0.1249), is_close(0, 0.0004)
    (True, False, False)
    """
    if not math.isfinite(truth):
        return False
    half_a_digit = 0.05 * 10 ** math.floor(math.log10(abs(truth) or 1e-300))
    is_rounded = abs(truth) < 10 and answer == float(f"{answer:.2g}")
    allowed = max(TOLERANCE * abs(truth), half_a_digit * is_rounded)
    if float(truth).is_integer() and abs(truth) < 1000:
        allowed = min(allowed, 0.5)  # 124 for 125 is a slip, and no rounding
    return bool(abs(answer - truth) <= allowed * (1 + 1e-9) + 1e-12)


def read_answer(text: str) -> float | None:
    """A number as people type it, or arithmetic on numbers.

    >>> [read_answer(text) for text in ("−0,25", "1/4", "2e-3", "x", "1,000")]
    [-0.25, 0.25, 0.002, None, None]
    """
    text = text.strip()
    may_be_thousands = re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3}", text)
    if re.fullmatch(r"[-−+]?\d*,\d+", text) and not may_be_thousands:
        text = text.replace(",", ".")
    try:
        return float(Tape(text, parse(text, [], LONGEST_ANSWER), ()).results[-1])
    except ValueError:
        return None
