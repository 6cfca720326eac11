"""An optimizer's update rule in LaTeX: in symbols, or with one step's own numbers."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from gd.objectives.formula.wrapping import wrapped
from gd.objectives.formula.writing import aligned, as_latex, latex_name
from gd.objectives.formula.writing import latex_number as number
from gd.optimizers import Optimizer
from gd.optimizers.maths import Maths, read_maths
from gd.training.loop import Update

__all__ = ["aligned", "in_numbers", "in_symbols", "number"]

SIDEBAR, COLUMN = 24, 35  # their widths on a small laptop, in digits
SYMBOLS = {
    "move": r"\Delta\theta",
    "lr": r"\alpha",
    "size": r"\alpha",
    "momentum": r"\beta",
    "velocity": "v",
    "squares": "s",
    "direction": "d",
    "weight_decay": r"\lambda",
}
PLACE = re.compile(r"<(\w+)(-?)>")


def in_symbols(optimizer: Optimizer, width: int = SIDEBAR) -> str:
    rows = []
    if equations := optimizer.equations():
        for name, line in equations.items():
            line = PLACE.sub(
                lambda place: f"{{{_symbol(place[1])}}}", line.replace(r"\cdot", r"\,")
            )
            if name == "move":
                name, line = "theta", rf"\theta {'' if line[0] == '-' else '+ '}{line}"
            rows.append((_symbol(name), rf"\leftarrow {line}"))
    elif text := optimizer.maths():
        maths = read_maths(text)
        letter = _letters(maths)
        rows = [
            (letter(line.name), rf"\leftarrow {as_latex(line, letter)}") for line in maths.lines
        ]
    return aligned([wrapped(*row, width) for row in rows])


def in_numbers(optimizer: Optimizer, update: Update, coordinate: int, width: int = COLUMN) -> str:
    """The same lines for one parameter, at one step of a run."""

    def pick(values: Any) -> float:
        return float(np.ravel(values)[min(coordinate, np.size(values) - 1)])

    by_hand = optimizer.equations() or not optimizer.maths()
    rows = (_filled_in if by_hand else _worked)(optimizer, update, pick)
    if (kept := pick(update.kept_share)) < 1:
        rows.insert(0, ("g", rf"\text{{ is clipped to }} {number(kept)} \text{{ of its size}}"))
    return aligned([wrapped(*row, width) for row in rows])


def _symbol(name: str) -> str:
    return SYMBOLS.get(name) or latex_name(name)


def _letters(maths: Maths) -> Callable[[str], str]:
    """The rate is α, unless the rule has an α of its own."""
    taken = "alpha" in (*maths.constants, *(line.name for line in maths.lines))
    return lambda name: latex_name("alpha" if name == "lr" and not taken else name)


def _worked(
    optimizer: Optimizer, update: Update, pick: Callable[[Any], float]
) -> list[tuple[str, str]]:
    maths, before = read_maths(optimizer.maths()), update.before
    decay = optimizer.decayed(0 * update.gradient, update.theta)  # the maths adds it again
    known = {"theta": update.theta, "g": update.gradient - decay, "lr": update.lr}
    known["t"] = before.get("t", len(before)) + 1  # one that keeps no count only asks if it is 1
    known |= {name: before.get(optimizer.memory_names.get(name, name), 0) for name in maths.memory}
    values = {name: pick(value) for name, value in known.items()} | maths.constants
    with np.errstate(all="ignore"):
        results = maths.work(values)

    letter, rows = _letters(maths), [("g", f"= {number(values['g'])}")]
    for line, result in zip(maths.lines, results, strict=True):
        sums = as_latex(line, lambda name: number(values[name]))
        sign = r"\leftarrow" if line.name == "theta" else "="
        rows.append((letter(line.name), f"{sign} {sums} = {number(result)}"))
        values[line.name] = result
    return rows


def _filled_in(
    optimizer: Optimizer, update: Update, pick: Callable[[Any], float]
) -> list[tuple[str, str]]:
    known = {"theta": update.theta, "g": update.gradient, "lr": update.lr, "move": update.move}
    known = optimizer.settings() | known | update.after

    def value(name: str, before: str = "") -> str:
        return number(pick(update.before.get(name, 0) if before else known[name]))

    def operand(place: re.Match[str]) -> str:
        text = value(*place.groups())
        return f"({text})" if text[0] == "-" or "^" in text else text

    rows = [("g", f"= {value('g')}")]
    for name, line in optimizer.equations().items():
        rows.append((_symbol(name), f"= {PLACE.sub(operand, line)} = {value(name)}"))
    step = PLACE.sub(operand, r"\leftarrow <theta> + <move>")
    return [*rows, (r"\theta", f"{step} = {number(pick(update.theta + update.move))}")]
