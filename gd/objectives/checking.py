"""Check a gradient that was worked out by hand, and name the slip if there is one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gd.arrays import Array, as_vector
from gd.objectives.comparison import Comparison, compare_gradient


@dataclass(frozen=True, repr=False)
class Marking:
    """What a check found. It prints as its sentence, and is true if all is well."""

    ok: bool
    sentence: str

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return self.sentence


def check_gradient(f: Callable[[Any], Any], grad: Callable[[Any], Any], at: ArrayLike) -> Marking:
    """Compare `grad(at)` with the slopes of `f` there. `at` is a number, a vector or a matrix.

    >>> check_gradient(lambda v: v @ v, lambda v: v, at=[3, 4])
    Entry 0 differs: grad gives 3, but the slope of f is 6. A factor of two is missing.
    """
    try:
        shape = np.shape(at)
    except ValueError:
        raise ValueError("at must be a number, a list of numbers or an array.") from None
    point = as_vector(np.ravel(at), "at")

    def ask(function: Callable[[Any], Any], point: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(function(point.reshape(shape).copy()[()]), float)

    def value(point: Array) -> float:
        try:
            return ask(f, point).item()
        except ArithmeticError, ValueError, TypeError:  # a nudge has left f's domain
            return np.nan

    here, claimed = ask(f, point), ask(grad, point)
    if here.size != 1 or not np.isfinite(here):
        raise ValueError(f"f must return one finite number at this point, but it gives {here}.")
    if claimed.squeeze().shape not in (np.empty(shape).squeeze().shape, point.shape):
        return Marking(False, f"grad returns shape {claimed.shape}, but `at` has shape {shape}.")

    found = compare_gradient(value, claimed.ravel(), point)
    if not found.ok:
        i = int(found.wrong.argmax())
        place = ", ".join(map(str, np.unravel_index(i, shape or (1,))))
        yours, right = told_apart(found.claimed[i], found.measured[i])
        entry = f"Entry [{place}]" if len(shape) > 1 else f"Entry {place}"
        differs = f"{entry} differs: grad gives {yours}, but the slope of f is {right}."
        return Marking(False, f"{differs} {gradient_slip(found)}".strip())
    if np.isinf(found.doubt).any():
        return Marking(False, "f is undefined right beside this point. Check at another one.")
    sentence = "grad matches the slopes of f" + f" in all {point.size} entries" * (point.size > 1)
    if found.agrees_with(2 * found.claimed).all():
        sentence += (
            ", but they are 0 or unclear here, which hides most slips. Try another point too"
        )
    return Marking(True, sentence + ".")


def gradient_slip(found: Comparison) -> str:
    """The usual slip that explains every wrong entry, or "" if none does."""
    wrong, claimed = found.wrong, found.claimed
    if not np.isfinite(claimed).all():
        return "grad gives something that is not a finite number."
    some = not (wrong | found.agrees_with(0 * claimed)).all()
    others = f" {wrong.sum()} of the {wrong.size} entries differ." * some
    if not claimed[wrong].any():
        return "Its term seems to be left out." + others
    clearest = np.where(wrong, np.abs(claimed), 0).argmax()
    with np.errstate(all="ignore"):
        ratio = float(claimed[clearest] / found.measured[clearest])
        simplest = np.round(ratio) if abs(ratio) > 0.9 else 1 / np.round(1 / np.float64(ratio))
        # One entry alone is always off by some factor, so there only a round one means anything.
        for factor in [simplest, ratio] if wrong.sum() > 1 else [simplest]:
            if factor and np.isfinite(factor) and found.agrees_with(claimed / factor)[wrong].all():
                return factor_slip(factor, counts_rows=not some) + others
    if wrong.sum() > 1 and np.allclose(np.sort(claimed), np.sort(found.measured), 1e-4, 0):
        return "The right numbers are in the wrong order: is something swapped or transposed?"
    return others.strip()


def factor_slip(factor: float, counts_rows: bool = False) -> str:
    """Words for an answer that is `factor` times the right one."""
    size, slips = float(f"{abs(factor):.5g}"), ["The sign is wrong."] * int(factor < 0)
    count = float(f"{max(abs(factor), 1 / abs(factor)):.5g}")
    if count == 2:
        slips.append(
            "There is a factor of two too many." if size > 1 else "A factor of two is missing."
        )
    elif count != 1:
        slips.append(f"It is {count:g} times too {'large' if size > 1 else 'small'}.")
        if counts_rows and count.is_integer():
            yours, right = ("sum", "mean") if size > 1 else ("mean", "sum")
            slips.append(f"Is it a {yours} over {count:g} rows, where f takes their {right}?")
    return " ".join(slips)


def told_apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers in six digits, or in as many more as it takes to see the difference."""
    digits = next((d for d in range(6, 17) if f"{a:.{d - 1}g}" != f"{b:.{d - 1}g}"), 17)
    return f"{a + 0.0:.{digits}g}", f"{b + 0.0:.{digits}g}"
