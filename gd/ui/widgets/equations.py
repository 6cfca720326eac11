"""An optimizer's update rule in LaTeX: in symbols, or with one step's own numbers."""

import re

import numpy as np

from gd.optimizers import Optimizer
from gd.training.loop import Update

SYMBOLS = {
    "theta": r"\theta",
    "move": r"\Delta\theta",
    "lr": r"\alpha",
    "size": r"\alpha",
    "momentum": r"\beta",
    "velocity": "v",
    "squares": "s",
    "steps": "u",
    "direction": "d",
    "alpha": r"\rho",
    "rho": r"\rho",
    "beta1": r"\beta_1",
    "beta2": r"\beta_2",
    "eps": r"\epsilon",
    "weight_decay": r"\lambda",
}
PLACE = re.compile(r"<(\w+)(-?)>")


def number(value: float, digits: int = 5) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}" if exponent else mantissa


def aligned(lines: list[str]) -> str:
    return r"\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}"


def in_symbols(optimizer: Optimizer) -> str:
    lines = []
    for name, line in optimizer.equations().items():
        line = PLACE.sub(
            lambda place: f"{{{SYMBOLS.get(place[1], place[1])}}}", line.replace(r"\cdot", r"\,")
        )
        if name == "move":
            lines.append(rf"\theta &\leftarrow \theta {'' if line[0] == '-' else '+'} {line}")
        else:
            lines.append(rf"{SYMBOLS.get(name, name)} &\leftarrow {line}")
    return aligned(lines)


def in_numbers(optimizer: Optimizer, update: Update, coordinate: int) -> str:
    """The same lines for one parameter. Every number is read from the run; none is recomputed."""
    known = {"theta": update.theta, "g": update.gradient, "lr": update.lr, "move": update.move}
    known = optimizer.settings() | known | update.after

    def value(name: str, before: str = "") -> str:
        values = np.ravel(update.before.get(name, 0) if before else known[name])
        return number(values[min(coordinate, len(values) - 1)])

    def operand(place: re.Match[str]) -> str:
        text = value(*place.groups())
        return f"({text})" if text[0] == "-" or "times" in text else text

    lines = [f"g &= {value('g')}"]
    for name, line in optimizer.equations().items():
        lines.append(f"{SYMBOLS.get(name, name)} &= {PLACE.sub(operand, line)} = {value(name)}")
    moved = number((update.theta + update.move)[coordinate])
    lines.append(PLACE.sub(operand, r"\theta &\leftarrow <theta> + <move>") + f" = {moved}")
    return aligned(lines)
