"""From a table's numbers to a model's inputs, and from a line's weights back to the table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gd.arrays import Array

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Scaler(NamedTuple):
    mean: Array
    spread: Array

    @classmethod
    def learn(cls, x: Array, on: bool = True) -> Scaler:
        """Standardises each column to mean 0 and spread 1; if not `on`, changes nothing."""
        if not on:
            return cls(np.zeros(x.shape[1]), np.ones(x.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):
            mean = x.mean(axis=0)
            centred = x - mean
            spread = np.sqrt(np.vecdot(centred.T, centred.T) / len(x))
        if not np.isfinite(spread).all():
            raise ValueError("A column holds numbers too large to square. Use larger units.")
        # A constant column's spread is round-off, which must not be blown up.
        return cls(mean, np.where(spread > 1e-15 * np.abs(mean), spread, 1.0))

    def apply(self, x: Array) -> Array:
        scaled = x - self.mean
        scaled /= self.spread
        return scaled

    def undo(self, x: Array) -> Array:
        return x * self.spread + self.mean


class Term(NamedTuple):
    """A product of columns, such as (0, 0, 1) for x₁²·x₂, or the sine of one."""

    columns: tuple[int, ...]
    sine: bool = False

    def values(self, x: Array) -> Array:
        value = x[:, self.columns].prod(axis=1)
        return np.sin(value) if self.sine else value

    def name(self, names: Sequence[str]) -> str:
        name = "·".join(
            names[column] + (str(power).translate(RAISED) if power > 1 else "")
            for column, power in Counter(self.columns).items()
        )
        return f"sin({name})" if self.sine else name


# The inputs that a network on one or two features may be given.
INPUTS = {
    "x1": Term((0,)),
    "x2": Term((1,)),
    "x1_squared": Term((0, 0)),
    "x2_squared": Term((1, 1)),
    "product": Term((0, 1)),
    "sin_x1": Term((0,), sine=True),
    "sin_x2": Term((1,), sine=True),
}


def polynomial_terms(yes_or_no: Array, degree: int, most: int) -> tuple[Term, ...]:
    """Every product of up to `degree` columns, but no power of a yes-or-no column."""
    terms = [Term((column,)) for column in range(len(yes_or_no))]
    newest = terms
    for _ in range(degree - 1):
        starts = [term.columns[-1] + yes_or_no[term.columns[-1]] for term in newest]
        if len(terms) + sum(len(yes_or_no) - start for start in starts) > most:
            raise ValueError(
                f"Degree {degree} makes more than the limit of {most:,} features. "
                "Lower the degree, or use fewer columns."
            )
        newest = [
            Term((*term.columns, column))
            for term, start in zip(newest, starts, strict=True)
            for column in range(start, len(yes_or_no))
        ]
        terms = terms + newest
    return tuple(terms)


@dataclass(frozen=True, eq=False)
class Features:
    """Scale the columns (`before`), form the terms, and scale those (`after`)."""

    terms: tuple[Term, ...] | None  # None keeps the columns as they are
    before: Scaler | None
    after: Scaler

    def __call__(self, x: Array) -> Array:
        return self.after.apply(expand(x, self.terms, self.before))

    def to_own_units(self) -> Array:
        """The matrix that turns (bias, weights) into (intercept, coefficients of raw terms)."""
        count = len(self.after.mean)
        unscale = np.diag(np.append(1, 1 / self.after.spread))
        unscale[0, 1:] = -self.after.mean / self.after.spread
        if self.before is None or self.terms is None:
            return unscale
        # Multiply out each product of (x − mean) / spread, one factor at a time.
        place = {term.columns: i for i, term in enumerate([Term(()), *self.terms])}
        multiplied = np.zeros((count + 1, count + 1))
        mean, spread = self.before
        for columns, i in place.items():
            parts: dict[tuple[int, ...], float] = {(): 1.0}
            for column in columns:
                grown: dict[tuple[int, ...], float] = defaultdict(float)
                for part, factor in parts.items():
                    grown[(*part, column)] += factor / spread[column]
                    grown[part] -= factor * mean[column] / spread[column]
                parts = grown
            for part, factor in parts.items():
                multiplied[place[part], i] = factor
        return multiplied @ unscale


def expand(x: Array, terms: tuple[Term, ...] | None, before: Scaler | None = None) -> Array:
    if terms is None:
        return x
    x = before.apply(x) if before else x
    with np.errstate(over="ignore"):
        return np.column_stack([term.values(x) for term in terms])
