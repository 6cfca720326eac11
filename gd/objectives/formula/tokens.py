"""Cuts maths, as people type or paste it, into numbers, names and signs."""

import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from gd.objectives.formula.operations import CONSTANTS, FUNCTIONS

SIGNS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "⊙": "*", "÷": "/"}
SIGNS |= {"[": "(", "{": "(", "]": ")", "}": ")"}
SYNONYMS = {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "√": "sqrt", "sigma": "sigmoid"}
SYNONYMS |= {"maximum": "max", "minimum": "min", "sgn": "sign"}
GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "eps", "ϵ": "eps"}
GREEK |= {"η": "eta", "θ": "theta", "λ": "lambda", "μ": "mu", "π": "pi", "ρ": "rho"}
GREEK |= {"σ": "sigma", "τ": "tau", "φ": "phi", "ω": "omega"}
LOWERED = {low: str(digit) for digit, low in enumerate("₀₁₂₃₄₅₆₇₈₉")}
PLAIN = str.maketrans(GREEK | LOWERED | {"\u0302": "_hat", "ŷ": "y_hat"})
RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵗ", "0123456789-t")

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
NAME = rf"(?:[{''.join(GREEK)}ŷ][0-9₀-₉]*|[a-zA-Z][a-zA-Z0-9_]*[₀-₉]*)\u0302?"
# What a line begins with, if it names its result: h =, f(x, y) =, theta -= or m ←.
HEADING = rf"(?P<named>{NAME})\s*(?:\([a-zA-Z0-9_, ]*\)\s*)?(?:(?P<by>[-+*/])?=|:=|←|<-)"
PIECE = re.compile(
    rf"(?P<skipped>[^\S\n]+|#.*|(?:np|numpy|math|torch)\.(?=[a-z]))|(?P<number>{NUMBER})"
    rf"|(?P<name>{NAME}|√)|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+|ᵗ)"
    rf"|(?P<sign>{'|'.join(map(re.escape, SIGNS))}|[-+*/^(),|;\n])"
)


class FormulaError(ValueError):
    def __init__(self, problem: str, text: str, position: int) -> None:
        start = text.rfind("\n", 0, position) + 1
        first = max(position - 30, start)
        excerpt = text[first : position + 30].partition("\n")[0]
        line = text.count("\n", 0, position) + 1
        place = f"line {line}, " * ("\n" in text) + f"character {position - start + 1}"
        super().__init__(f"{problem} (at {place})\n{excerpt}\n{' ' * (position - first)}^")
        self.problem, self.text, self.position = problem, text, position

    def __reduce__(self) -> tuple[type, tuple[str, str, int]]:
        return type(self), (self.problem, self.text, self.position)


class Token(NamedTuple):
    kind: Literal["number", "name", "constant", "operation", "sign", "heading"]
    word: str
    at: int  # where in the text


def plain_name(name: str) -> str:
    """β₁ is beta1, and m̂ is m_hat."""
    return name.translate(PLAIN)


def tokens(text: str, variables: Collection[str] | None) -> Iterator[Token]:
    """With no list of variables, every new word is one. With a list, xy may be x times y."""
    heading = re.compile(HEADING)
    known = {*(variables or ())}
    named, at, line_begins = "", 0, True
    while at < len(text):
        if line_begins and (match := heading.match(text, at)):
            named, line_begins = plain_name(match["named"]), False
            yield Token("heading", named, at)
            if match["by"]:
                yield Token("sign", match["by"] + "=", at)
        elif not (match := PIECE.match(text, at)):
            raise FormulaError(f"I cannot read {text[at]!r} here", text, at)
        elif match["name"]:
            yield from _names(match[0], known, variables is None, text, at)
            line_begins = False
        elif match["raised"]:
            yield Token("sign", "^", at)
            if (power := match[0].translate(RAISED)).startswith("-"):
                yield Token("sign", "-", at)
            yield Token("name" if power == "t" else "number", power.lstrip("-"), at)
        elif not match["skipped"]:
            word = SIGNS.get(match[0], match[0]).replace("−", "-")  # as in 1e−3, too
            yield Token("number" if match["number"] else "sign", word, at)
            if line_begins := match[0] in ";\n":
                known.add(named)  # that step is now there to use
        at = match.end()


def _names(typed: str, known: set[str], any_name: bool, text: str, at: int) -> Iterator[Token]:
    word = plain_name(typed)
    token = _meaning(word, known, at)
    if any_name:
        called = text[at + len(typed) :].lstrip(" ").startswith("(")
        is_function = token and token.kind == "operation" and (called or word != "sigma")
        is_constant = word in CONSTANTS and word not in known
        yield token if token and (is_function or is_constant) else Token("name", word, at)
    elif token:
        yield token
    else:  # names that were run together, as in 2xsin(y)
        names = sorted({*known, *CONSTANTS, *FUNCTIONS, *SYNONYMS} - {""}, key=len, reverse=True)
        pattern = rf"{NUMBER}|{'|'.join(map(re.escape, names))}|(.)"
        for part in re.finditer(pattern, word, re.IGNORECASE):
            place = at + min(part.start(), len(typed) - 1)
            token = _meaning(part[0], known, place)
            if not token and not re.fullmatch(NUMBER, part[0]):
                allowed = ", ".join([*sorted(known - {""}), *CONSTANTS, *FUNCTIONS])
                raise FormulaError(f"I cannot read {typed!r}. The names are {allowed}", text, at)
            yield token or Token("number", part[0], place)


def _meaning(word: str, known: set[str], at: int) -> Token | None:
    """Capitals matter only where they tell two names apart."""
    for spelling in (word, word.lower()):
        if spelling in known and spelling not in FUNCTIONS:
            return Token("name", spelling, at)
        if spelling in CONSTANTS:
            return Token("constant", spelling, at)
        if (function := SYNONYMS.get(spelling, spelling)) in FUNCTIONS:
            return Token("operation", function, at)
    return None
