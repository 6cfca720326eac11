import math
import re

import pytest

PYTHON = [
    (r"\\left|\\right|\\allowbreak", ""),
    (r"\(1 \\text\{ if \} (.*?) \\text\{, else \} (.*?)\)", r"(1 if \1 else \2)"),
    (r"\{\\times\}|\\cdot|\\,", "*"),
    (r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\^", "**"),
    (r"\{", "("),
    (r"\}", ")"),
    (r"\\", ""),
]
KNOWN = vars(math) | {"sigma": lambda h: 1 / (1 + math.exp(-h)), "ln": math.log}


def evaluated(latex):
    for pattern, python in PYTHON:
        latex = re.sub(pattern, python, latex)
    return eval(latex, dict(KNOWN))


@pytest.fixture
def sums_in():
    """For each line that ends "= numbers = result": what the numbers give, and the result."""

    def sums_in(steps):
        lines = [line.strip("$").split(" = ") for s in steps for line in s.lines if line[0] == "$"]
        pairs = [sides[-2:] for sides in lines if len(sides) > 2]
        numeric = [
            pair for pair in pairs if not re.search("partial|GELU|allowbreak|S|_", str(pair))
        ]
        return [tuple(map(evaluated, pair)) for pair in numeric]

    return sums_in
