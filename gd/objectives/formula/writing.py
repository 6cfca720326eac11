"""A parsed line written out again, as LaTeX or as NumPy, with only the brackets that it needs."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gd.objectives.formula.operations import OPERATIONS
from gd.objectives.formula.parser import Assignment
from gd.objectives.formula.tokens import GREEK, Token

SUM, PRODUCT, SIGNED, POWER, ATOM = range(5)  # how tightly a piece holds together
# For each operator: how tight its result is, and how tight each input must be to need no brackets.
BINDING = {
    "+": (SUM, SUM, PRODUCT),
    "-": (SUM, SUM, PRODUCT),
    "*": (PRODUCT, PRODUCT, POWER),
    "/": (PRODUCT, PRODUCT, POWER),
    "negate": (SIGNED, POWER),
    "^": (POWER, ATOM, ATOM),
    "square": (POWER, ATOM),
}
TYPESET_BINDING = BINDING | {"/": (POWER, SUM, SUM), "^": (POWER, ATOM, SUM)}
LETTERS = {name: "\\" + name for name in GREEK.values()} | {"eps": r"\epsilon"}
LETTERS |= {"epsilon": r"\epsilon"}


class Written(NamedTuple):
    text: str
    tightness: int = ATOM


def latex_name(name: str) -> str:
    r"""
    >>> print(*map(latex_name, ["x", "beta1", "m_hat", "w_in", "loss"]))
    x \beta_{1} \hat{m} w_{\mathrm{in}} \mathrm{loss}
    """
    if name.endswith("_hat"):
        return rf"\hat{{{latex_name(name.removesuffix('_hat'))}}}"
    parts = re.fullmatch(r"([a-zA-Z]+)(?:_?([0-9]+)|_([a-zA-Z0-9]+))?", name)
    if not parts:
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    stem, index = parts[1], parts[2] or parts[3]
    letter = LETTERS.get(stem, stem if len(stem) == 1 else rf"\mathrm{{{stem}}}")
    if not index:
        return letter
    return letter + (
        f"_{{{index}}}" if parts[2] or len(index) == 1 else rf"_{{\mathrm{{{index}}}}}"
    )


def latex_number(value: float, digits: int = 5) -> str:
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if not exponent:
        return mantissa.replace("inf", r"\infty").replace("nan", r"\text{undefined}")
    return f"{mantissa}{{\\times}}".removeprefix(r"1{\times}") + f"10^{{{int(exponent)}}}"


def typeset(text: str) -> Written:
    """A symbol or a number in LaTeX, ready to take its place in a line."""
    if text.startswith("-") or r"\times" in text:
        return Written(text, SUM if r"\times" in text else SIGNED)
    return Written(text, POWER if "^" in text else ATOM)


def typeset_operation(word: str, *inputs: Written) -> Written:
    if word in ("+", "-") and inputs[1].text.startswith("-"):
        inputs = inputs[0], inputs[1]._replace(tightness=SUM)
    tightness, parts = _bracketed(word, inputs, TYPESET_BINDING, r"\left({}\right)")
    if word == "*" and not _needs_a_dot(*parts):
        return Written(r"\,".join(parts), tightness)
    return Written(OPERATIONS[word].latex.format(*parts), tightness)


def _needs_a_dot(left: str, right: str) -> bool:
    """Side by side, two numbers would read as one, and so would 2 and ½."""
    if right.startswith(r"\frac") and re.search(r"[0-9]$|10\^\{-?[0-9]+\}$", left):
        return True
    return bool(re.match(r"\{*(?:[0-9.]|\\frac\{[0-9.]+\}|\\left\([-0-9])", right))


def as_latex(line: Assignment, symbol: Callable[[str], str] = latex_name) -> str:
    """The right-hand side. `symbol` says what stands for each name: a letter, or its value."""

    def leaf(token: Token) -> Written:
        if token.kind == "number":
            return typeset(latex_number(float(token.word), 15))
        return typeset((symbol if token.kind == "name" else latex_name)(token.word))

    return line.fold(leaf, lambda token, *inputs: typeset_operation(token.word, *inputs)).text


def lines_as_latex(lines: Sequence[Assignment]) -> str:
    """A whole formula, as it was understood."""
    if len(lines) == 1:
        return as_latex(lines[0])
    return aligned([f"{latex_name(line.name or 'f')} &= {as_latex(line)}" for line in lines])


def aligned(rows: Sequence[str]) -> str:
    spaced = [row + r" \\" + "[0.9em]" * (r"\frac" in row) for row in rows[:-1]]
    return r"\begin{aligned}" + " ".join([*spaced, *rows[-1:]]) + r"\end{aligned}"


def as_numpy(line: Assignment, variable: Callable[[str], str] = str) -> str:
    """The right-hand side as Python source. `variable` says what stands for each name."""

    def leaf(token: Token) -> Written:
        if token.kind == "number":
            return Written(re.sub(r"^0+(?=[0-9])", "", token.word))
        return Written(variable(token.word) if token.kind == "name" else f"np.{token.word}")

    def apply(token: Token, *inputs: Written) -> Written:
        tightness, parts = _bracketed(token.word, inputs, BINDING, "({})")
        return Written(OPERATIONS[token.word].numpy.format(*parts), tightness)

    return line.fold(leaf, apply).text


def _bracketed(
    word: str, inputs: Sequence[Written], binding: dict[str, tuple[int, ...]], brackets: str
) -> tuple[int, list[str]]:
    tightness, *needs = binding.get(word, (ATOM, *[SUM] * len(inputs)))
    return tightness, [
        part.text if part.tightness >= need else brackets.format(part.text)
        for part, need in zip(inputs, needs, strict=True)
    ]
