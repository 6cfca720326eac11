"""An update rule's text, read: its constants, its memory, and the lines of one step."""

import keyword
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from gd.objectives.formula.parser import Assignment, inputs_of, parse
from gd.objectives.formula.tape import Tape
from gd.objectives.formula.tokens import FormulaError
from gd.objectives.formula.writing import as_numpy

GIVEN = ("theta", "g", "lr", "t")
OTHER_NAMES = {"alpha": "lr", "eta": "lr", "grad": "g"}  # unless the rule sets them itself


@dataclass(frozen=True, eq=False)
class Maths:
    constants: dict[str, float]  # from lines such as beta = 0.9
    lines: tuple[Assignment, ...]  # all the others
    given: tuple[str, ...]  # which of theta, g, lr and t it reads
    memory: tuple[str, ...]  # read before they are set, so carried from step to step
    tape: Tape

    def work(self, known: Mapping[str, Any]) -> list[Any]:
        """The value of each line, from those of `given` and `memory`."""
        values = [known[name] for name in (*self.given, *self.memory)]
        values += self.constants.values()
        for operation, inputs, _ in self.tape.instructions:
            value = operation.value(*[values[i] if type(i) is int else i for i in inputs])
            # One of NumPy's own numbers would turn a float32 network into float64.
            values.append(float(value) if isinstance(value, np.generic) else value)
        return [values[i] if type(i) is int else i for i in self.tape.results]

    def numpy_constants(self) -> list[str]:
        return [f"{python_name(name)} = {value!r}" for name, value in self.constants.items()]

    def numpy_lines(self) -> list[str]:
        """One step as Python source. It needs np, `given`, and `memory` that starts at 0.

        >>> print(*read_maths("b = 0.9; m = b m + g; θ -= α sign(m)").numpy_lines(), sep="\\n")
        m = b * m + g
        theta = theta - lr * np.sign(m)
        """
        return [f"{python_name(line.name)} = {as_numpy(line, python_name)}" for line in self.lines]


def python_name(name: str) -> str:
    if name.rstrip("_") in ("np", *keyword.kwlist):
        return name + "_"
    return name


@lru_cache(maxsize=256)
def read_maths(text: str) -> Maths:
    is_blank = all(not line.partition("#")[0].strip() for line in text.splitlines())
    lines = [] if is_blank else parse(text)
    names = [line.name for line in lines]
    if "theta" not in names or not names[-1]:
        problem = "A rule sets the new parameters, with a line such as theta = theta - lr g"
        raise FormulaError(problem, text, lines[-1].at if lines else 0)
    aliases = {other: name for other, name in OTHER_NAMES.items() if other not in names}
    lines = [_renamed(line, aliases) for line in lines]

    inputs = inputs_of(lines)
    for name, at in inputs.items():
        if name not in (*GIVEN, *names):
            problem = f"{name} has no value. A rule knows theta, g, lr and t, and what it sets"
            usual = "1e-8" if name.startswith("eps") else "0.9"
            raise FormulaError(f"{problem} with a line such as {name} = {usual}", text, at)
    # A rule may count its own steps, with t = t + 1.
    memory = tuple(name for name in inputs if name in names and name not in GIVEN[:3])
    given = tuple(name for name in GIVEN if name in inputs and name not in memory)

    constants = {
        line.name: float(Tape(text, [line], ()).results[0])
        for line in lines
        if names.count(line.name) == 1
        and line.name not in (*inputs, "theta")
        and not inputs_of([line])
    }
    steps = tuple(line for line in lines if line.name not in constants)
    return Maths(constants, steps, given, memory, Tape(text, steps, [*given, *memory, *constants]))


def _renamed(line: Assignment, names: Mapping[str, str]) -> Assignment:
    work = [token._replace(word=names.get(token.word, token.word)) for token in line.work]
    return line._replace(work=tuple(work))
