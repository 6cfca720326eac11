"""Reads maths as people write it into a list of steps. The text is never executed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gd.objectives.formula.operations import CONSTANTS, FUNCTIONS, OPERATORS, Operation

LONGEST, DEEPEST = 500, 40
SPELLINGS = {"**": "^", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi", "√": "sqrt"}
SPELLINGS |= {"[": "(", "{": "(", "]": ")", "}": ")"}
SPELLINGS |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
HEADING = re.compile(r"\s*(?:[a-z]\s*(?:\([a-z, ]*\))?\s*=)?", re.IGNORECASE)  # f(x, y) =


class FormulaError(ValueError):
    def __init__(self, problem: str, text: str, position: int) -> None:
        first = max(position - 30, 0)
        line = " ".join(text[first : position + 30].splitlines())
        super().__init__(
            f"{problem} (at character {position + 1})\n{line}\n{' ' * (position - first)}^"
        )
        self.position = position


class Step(NamedTuple):
    operation: Operation
    inputs: tuple[int | float, ...]


class Term(NamedTuple):
    node: int | float  # a float is a number; an int counts the variables, then the steps' results
    latex: str


def parse(text: str, variables: Sequence[str]) -> tuple[list[Step], Term]:
    """The steps in the order that they are computed, and the term that is the whole formula."""
    if len(text) > LONGEST:
        raise FormulaError(f"A formula may be {LONGEST} characters long at most", text, LONGEST)
    parser = _Parser(text, variables)
    term = parser.sum()
    if parser.token:
        raise parser.error("This bracket was never opened" if parser.token == ")" else None)
    return parser.steps, term


class _Parser:
    """Recursive descent: one method for each level of precedence, loosest first."""

    def __init__(self, text: str, variables: Sequence[str]) -> None:
        self.text, self.variables = text, list(variables)
        self.tokens = self._tokens()
        self.steps: list[Step] = []
        self.depth = self.open_bars = 0

    def _tokens(self) -> list[tuple[str, int]]:
        known = sorted([*SPELLINGS, *FUNCTIONS, *CONSTANTS, *self.variables], key=len, reverse=True)
        names = "|".join(map(re.escape, known))
        pattern = re.compile(rf"{NUMBER}|{names}|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+|[-+*/^(),|]|(\S)", re.IGNORECASE)
        heading = HEADING.match(self.text)
        tokens = []
        for match in pattern.finditer(self.text, heading.end() if heading else 0):
            word, at = match[0].lower(), match.start()
            if match[1]:
                allowed = ", ".join([*self.variables, *CONSTANTS, *FUNCTIONS])
                hint = f". The names are {allowed}" if word.isalpha() else ""
                raise FormulaError(f"I cannot read {match[0]!r} here{hint}", self.text, at)
            if (lowered := word.translate(RAISED)) != word:
                tokens += [(part, at) for part in ["^", *re.findall(r"-|[0-9]+", lowered)]]
            else:
                tokens.append((SPELLINGS.get(word, word), at))
        return [("", len(self.text)), *reversed(tokens)]

    @property
    def token(self) -> str:
        return self.tokens[-1][0]

    def take(self) -> tuple[str, int]:
        return self.tokens.pop()

    def error(self, problem: str | None = None, at: int | None = None) -> FormulaError:
        unexpected = f"I did not expect {self.token!r}" if self.token else "The formula ends early"
        return FormulaError(
            problem or unexpected, self.text, self.tokens[-1][1] if at is None else at
        )

    def apply(self, operation: Operation, at: int, *terms: Term) -> Term:
        latex = operation.latex.format(*(term.latex for term in terms))
        nodes = tuple(term.node for term in terms)
        if not all(isinstance(node, float) for node in nodes):
            self.steps.append(Step(operation, nodes))
            return Term(len(self.variables) + len(self.steps) - 1, latex)
        with np.errstate(all="ignore"):
            return self.number(float(operation.value(*nodes)), latex, at)

    def number(self, value: float, latex: str, at: int) -> Term:
        if not np.isfinite(value):
            raise self.error("This part is undefined, or too large to compute", at)
        return Term(value, latex)

    def sum(self) -> Term:
        term = self.product()
        while self.token in ("+", "-"):
            sign, at = self.take()
            term = self.apply(OPERATORS[sign], at, term, self.product())
        return term

    def product(self) -> Term:
        term = self.signed()
        while True:
            if self.token in ("*", "/"):
                sign, at = self.take()
            elif (
                self.token[:1].isalpha()
                or self.token == "("
                or (self.token == "|" and not self.open_bars)
            ):
                sign, at = "*", self.tokens[-1][1]  # side by side, as in 10y
            elif re.fullmatch(NUMBER, self.token):
                raise self.error("Put * or ^ before this number")
            else:
                return term
            term = self.apply(OPERATORS[sign], at, term, self.signed())

    def signed(self) -> Term:
        self.depth += 1
        if self.depth > DEEPEST:
            raise self.error(f"A formula may be nested {DEEPEST} deep at most")
        if self.token in ("+", "-"):
            sign, at = self.take()
            term = self.signed()
            term = self.apply(OPERATORS["negate"], at, term) if sign == "-" else term
        else:
            term = self.power()
        self.depth -= 1
        return term

    def power(self) -> Term:
        base = self.atom()
        if self.token != "^":
            return base
        _, at = self.take()
        exponent = self.signed()
        if exponent.latex == "2":
            return self.apply(OPERATORS["square"], at, base)
        return self.apply(OPERATORS["^"], at, base, exponent)

    def atom(self) -> Term:
        word, at = self.tokens[-1]
        if word == "(":
            (inner,) = self.bracketed(1)
            return inner._replace(latex=rf"\left({inner.latex}\right)")
        if not (word[:1].isalpha() or word == "|" or re.fullmatch(NUMBER, word)):
            raise self.error()
        self.take()
        if word in self.variables:
            return Term(self.variables.index(word), word)
        if word in CONSTANTS:
            return Term(*CONSTANTS[word])
        if word in FUNCTIONS:
            if self.token != "(":
                raise self.error(f"{word} needs brackets, as in {word}(x)")
            return self.apply(FUNCTIONS[word], at, *self.bracketed(len(FUNCTIONS[word].slopes)))
        if word == "|":
            self.open_bars += 1
            inner = self.sum()
            self.close("|", at)
            self.open_bars -= 1
            return self.apply(FUNCTIONS["abs"], at, inner)
        return self.number(float(word), word, at)

    def bracketed(self, count: int) -> list[Term]:
        _, opened = self.take()
        bars, self.open_bars = self.open_bars, 0
        terms = [self.sum()]
        while len(terms) < count:
            if self.token != ",":
                raise self.error(f"This function takes {count} values, with a comma between")
            self.take()
            terms.append(self.sum())
        self.close(")", opened)
        self.open_bars = bars
        return terms

    def close(self, bracket: str, opened: int) -> None:
        if self.token != bracket:
            raise self.error() if self.token else self.error("This bracket is never closed", opened)
        self.take()
