"""Check an update rule against a built-in one, and name the slip if there is one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gd.arrays import Array
from gd.objectives.checking import Marking, factor_slip, told_apart
from gd.objectives.objective import Batch, Objective
from gd.optimizers.base import Here, Optimizer, State
from gd.optimizers.catalogue import OPTIMIZERS
from gd.optimizers.own import Rule, StepFunction, Stepper, as_optimizer
from gd.optimizers.slips import CORRECTED_RATE, edited, with_slips

STEPS = 40
START = np.array([1.0, -2.0, 0.5, 1.5, -0.25])
SIZES = np.array([2.0, -0.5, 30.0, 1e-3, -1e-7])  # of the gradients: ε shows only in a tiny one
CLOSE_ENOUGH = 1e-6
FORGETS = "Its memory is not kept from one step to the next."


@dataclass(frozen=True)
class SharedTrack:
    """The points and gradients that both rules are given, and the right moves: (STEPS, P) each."""

    thetas: Array
    gradients: Array
    right: Array

    def moves_of(self, optimizer: Optimizer, forgetful: bool = False) -> Array:
        state, moves = optimizer.start(START), np.full_like(self.right, np.nan)
        for step, (theta, g) in enumerate(zip(self.thetas, self.gradients, strict=True)):
            state = optimizer.start(START) if forgetful else state
            moves[step], state = _step(optimizer, theta, g, state)
        return moves

    def differ(self, moves: Array, others: Array) -> Array:
        # A move is read from theta, so it has theta's round-off; and it may be a small difference.
        sizes = np.abs(others) + 1e-3 * np.abs(others).max(axis=0)
        return ~(np.abs(moves - others) <= CLOSE_ENOUGH * sizes + 1e-14 * np.abs(self.thetas))

    def factor(self, moves: Array, others: Array) -> float | None:
        """The one number that turns `others` into `moves`, if there is one."""
        factor = float(np.vdot(moves, others) / np.vdot(others, others))
        fits = factor and np.isfinite(factor) and not self.differ(moves, factor * others).any()
        return factor if fits else None


def check_optimizer(step: Optimizer | Stepper, like: Optimizer) -> Marking:
    """Whether a `Rule`, or a function `step(theta, g, state) -> theta`, takes the steps of `like`.

    >>> import gd
    >>> uphill = check_optimizer(lambda theta, g, state: theta + 0.1 * g, like=gd.SGD(lr=0.1))
    >>> uphill.ok, uphill.sentence[-56:]
    (False, 'goes to 1.2, but SGD takes it to 0.8. The sign is wrong.')
    """
    if not isinstance(like, Optimizer) or like.searches or like.refusal(Objective(), len(START)):
        raise ValueError("like must be an optimizer that needs only gradients, such as gd.Adam().")
    mine, name = as_optimizer(step), type(like).__name__
    if mine.searches or mine.refusal(Objective(), len(START)):
        return Marking(False, f"{type(mine).__name__} needs more than gradients, unlike {name}.")
    with np.errstate(all="ignore"):
        course = _course(like)
        moves = course.moves_of(mine)
        ways = [course.right, *(course.moves_of(rule) for rule in _other_forms(like))]
        if any(not course.differ(moves, way).any() for way in ways):
            return Marking(True, f"It takes the same {STEPS} steps as {name}.")
        at, i = np.argwhere(course.differ(moves, course.right))[0]
        theta, g = course.thetas[at, i], course.gradients[at, i]
        yours, right = told_apart(theta + moves[at, i], theta + course.right[at, i])
        return Marking(
            False,
            f"Step {at + 1} differs: from {theta:.6g}, with gradient {g:.6g}, entry {i} goes to "
            f"{yours}, but {name} takes it to {right}. {_slip(course, moves, mine, like)}".strip(),
        )


def climbs(optimizer: Optimizer) -> bool:
    """Whether its first step goes up the slope, whichever way that slopes."""
    theta, g = np.zeros(2), np.array([1.0, -1.0])
    with np.errstate(all="ignore"):
        return bool((_step(optimizer, theta, g, optimizer.start(theta))[0] * g > 0).all())


def _step(optimizer: Optimizer, theta: Array, g: Array, state: State) -> tuple[Array, State]:
    here = Here(theta, optimizer.lr, Objective(), Batch())
    return optimizer.update(optimizer.decayed(g, theta), state, here)


def _course(like: Optimizer) -> SharedTrack:
    """Gradients that change their size and sign, and now and then die down."""
    waves = np.cos(np.outer(np.arange(STEPS), [0.7, 0.3, 1.9, 0.5, 1.1]))
    gradients = SIZES * waves * 0.9 ** (np.arange(STEPS) % 25)[:, None]
    thetas, moves, state = [START], [], like.start(START)
    for g in gradients:
        move, state = _step(like, thetas[-1], g, state)
        moves.append(move)
        thetas.append(thetas[-1] + move)
    return SharedTrack(np.array(thetas[:-1]), gradients, np.array(moves))


def _other_forms(like: Optimizer) -> list[Rule]:
    text = edited(like.maths(), CORRECTED_RATE)
    return [] if isinstance(like, Rule) or text == like.maths() else [Rule(text, like.lr)]


def _slip(course: SharedTrack, moves: Array, mine: Optimizer, like: Optimizer) -> str:
    if not np.isfinite(moves[0]).all():
        return "Is something divided by zero? t counts from 1."
    if not moves.any():
        return "It never moves: is the new theta returned?"
    if not course.differ(moves + course.thetas, course.right).any():
        return "It gives the move, and should give theta + move."
    scaled = ""
    for words, candidate in _candidates(course, like):
        if factor := course.factor(moves, candidate):
            explanation = f"{words} {factor_slip(factor)}".strip()
            if round(abs(factor), 4) in (0.5, 1, 2):
                # Adam without its 1 − β₁ takes the very steps of Adam at ten times the rate.
                if words and (times := course.factor(moves, course.right)):
                    rate = abs(times) * like.lr
                    explanation += f" Or is its rate {rate:.4g}, and not {like.lr:g}?"
                return explanation
            scaled = scaled or f"{explanation} Is the rate {like.lr:g}?"
    if scaled:
        return scaled
    remembers = course.differ(course.moves_of(like, forgetful=True), course.right).any()
    if remembers and not course.differ(course.moves_of(mine, forgetful=True), moves).any():
        return FORGETS + " Store it in `state`." * isinstance(mine, StepFunction)
    if not course.differ(moves, course.right)[:, :3].any():
        return "It differs only where the gradient is tiny: look at ε."
    return ""


def _candidates(course: SharedTrack, like: Optimizer) -> Iterator[tuple[str, Array]]:
    """Explanations, the simplest first, each with the moves that it would give."""
    for form in like, *_other_forms(like):
        yield "", course.moves_of(form)
    yield FORGETS, course.moves_of(like, forgetful=True)
    if like.lines():
        for slips, text in with_slips(like.maths()):
            yield " ".join(slip.words for slip in slips), course.moves_of(Rule(text, like.lr))
    for entry in OPTIMIZERS.values():
        if entry.optimizer.lines():
            yield (
                f"Those are the steps of {entry.label}.",
                course.moves_of(entry.optimizer.changed(lr=like.lr)),
            )
