"""The usual slips in an update rule, each as the edits that put it into a built-in rule's text."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from gd.optimizers.maths import read_maths


class Slip(NamedTuple):
    words: str
    pattern: str
    replacement: str


# Adam's paper offers this order of work too. It differs only in how much a tiny ε counts.
CORRECTED_RATE = Slip("", r"sqrt\(v_hat\) \+ eps", "sqrt(v_hat) + eps / sqrt(1 - beta2^t)")
SLIPS = [
    Slip("The bias correction is missing.", r" / \(1 - beta\d\^t\)", ""),
    Slip("The bias correction of m is missing.", r" / \(1 - beta1\^t\)", ""),
    Slip("The bias correction of v is missing.", r" / \(1 - beta2\^t\)", ""),
    Slip("The bias correction stays that of step 1: is t kept, and used?", r"\^t", ""),
    Slip("The bias correction is a step ahead: t is 1 at the first step.", r"\^t", "^(t + 1)"),
    Slip("The bias correction is kept in memory; keep m and v as they were.", r"_hat", ""),
    Slip("ε is inside the root, and belongs outside it.", r"\) \+ eps", " + eps)"),
    Slip("ε is left out.", r" \+ eps", ""),
    Slip("The square root is missing.", r"sqrt", ""),
    *(
        Slip(f"It keeps a sum where the rule keeps a mean: (1 − {letter}) is missing.", share, "+")
        for letter, share in [
            ("ρ", r"\+ \(1 - rho\)"),
            ("β₁", r"\+ \(1 - beta1\)"),
            ("β₂", r"\+ \(1 - beta2\)"),
        ]
    ),
    Slip("It keeps a mean where the rule keeps a sum.", r"beta v \+ g", "beta v + (1 - beta) g"),
    Slip("The old sum never fades.", r"= rho s \+ \(1 - rho\)", "= s +"),
    Slip("β and 1 − β are swapped.", r"= (\w+) (\w) \+ \(1 - \w+\)", r"= (1 - \1) \2 + \1"),
    Slip("The weight decay is missing.", r"lambda theta", "(0)"),
]


def with_slips(text: str) -> Iterator[tuple[list[Slip], str]]:
    """The rule with each slip that it could have, and then with each pair of them."""
    forgetting = [
        Slip(f"The memory {name} is not kept from one step to the next.", "^", f"{name} = 0\n")
        for name in read_maths(text).memory
    ]
    possible = [slip for slip in SLIPS + forgetting if re.search(slip.pattern, text)]
    for count in 1, 2:
        for slips in combinations(possible, count):
            yield list(slips), edited(text, *slips)


def edited(text: str, *slips: Slip) -> str:
    for slip in slips:
        text = re.sub(slip.pattern, slip.replacement, text)
    return text
