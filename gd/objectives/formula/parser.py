"""Reads maths as people write it, a named step to a line. The text is never executed."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gd.objectives.formula.operations import FUNCTIONS, OPERATIONS
from gd.objectives.formula.tokens import FormulaError, Token, tokens

LONGEST, DEEPEST = 1000, 40


class Assignment(NamedTuple):
    """One line. `h = w x + b` has the name h, and the order of work w, x, *, b, +."""

    name: str  # only the last line may have none
    work: tuple[Token, ...]
    at: int

    def fold[Part](self, leaf: Callable[[Token], Part], apply: Callable[..., Part]) -> Part:
        """Work through the line: `leaf(token)` for a number or name, else `apply(token, a, b)`."""
        stack: list[Part] = []
        for token in self.work:
            if token.kind == "operation":
                count = len(OPERATIONS[token.word].slopes)
                stack[-count:] = [apply(token, *stack[-count:])]
            else:
                stack.append(leaf(token))
        return stack[0]


def parse(
    text: str, variables: Collection[str] | None = None, longest: int = LONGEST
) -> list[Assignment]:
    """The lines of `text`. Without `variables`, any word may be a name."""
    if len(text) > longest:
        raise FormulaError(f"A formula may be {longest:,} characters long at most", text, longest)
    return _Parser(text, list(_joined(list(tokens(text, variables)), text))).lines()


def inputs_of(lines: list[Assignment]) -> dict[str, int]:
    """The names that are read before any line sets them, and where each first stands."""
    inputs: dict[str, int] = {}
    named = set()
    for line in lines:
        for token in line.work:
            if token.kind == "name" and token.word not in named:
                inputs.setdefault(token.word, token.at)
        named.add(line.name)
    return inputs


def _joined(pieces: list[Token], text: str) -> Iterator[Token]:
    """A line break ends a named step, unless the step plainly goes on."""
    open_brackets, unfinished, named = 0, True, False
    for i, token in enumerate(pieces):
        if token.word == "\n":
            after = next((later for later in pieces[i:] if later.word != "\n"), token)
            carried = after.word in ("+", "*", "/", "^") or text[after.at :].startswith("- ")
            if after.kind != "heading" and (open_brackets or unfinished or carried or not named):
                continue
            token = token._replace(word=";")
        named = token.kind == "heading" or (named and token.word != ";")
        unfinished = token.kind == "heading" or token.word[-1] in "+-*/^=;"
        open_brackets += (token.word == "(") - (token.word == ")")
        yield token


class _Parser:
    """Recursive descent: one method for each level of precedence, loosest first."""

    def __init__(self, text: str, pieces: list[Token]) -> None:
        self.text = text
        self.ahead = [Token("sign", "", len(text)), *reversed(pieces)]
        self.work: list[Token] = []
        self.depths: Counter[str] = Counter()
        self.open_bars = 0

    @property
    def token(self) -> Token:
        return self.ahead[-1]

    def take(self) -> Token:
        return self.ahead.pop()

    def do(self, operation: str, where: Token) -> None:
        self.work.append(Token("operation", operation, where.at))

    def error(self, problem: str = "", at: int | None = None) -> FormulaError:
        word = self.token.word
        early = {"": "The formula ends early", ";": "This line ends early"}
        problem = problem or early.get(word, f"I did not expect {word!r}")
        return FormulaError(problem, self.text, self.token.at if at is None else at)

    @contextmanager
    def inside(self, what: str) -> Iterator[None]:
        self.depths[what] += 1
        if self.depths[what] > DEEPEST:
            raise self.error(f"{what} may be nested {DEEPEST} deep at most")
        yield
        self.depths[what] -= 1

    def lines(self) -> list[Assignment]:
        lines: list[Assignment] = []
        while self.token.word or not lines:
            if self.token.word == ";":
                self.take()
                continue
            if lines and not lines[-1].name:
                raise self.error("Give this step a name, as in h = x + 1", lines[-1].at)
            lines.append(self.line())
            if self.token.word not in ("", ";"):
                raise self.error("This bracket was never opened" if self.token.word == ")" else "")
        return lines

    def line(self) -> Assignment:
        self.work, at = [], self.token.at
        name = self.take().word if self.token.kind == "heading" else ""
        if name.lower() in FUNCTIONS:
            raise self.error(f"{name} is a function. Give this step another name", at)
        if self.token.word.endswith("="):  # theta -= lr g
            sign = self.take()
            self.work.append(Token("name", name, at))
            self.sum()
            self.do(sign.word[0], sign)
        else:
            self.sum()
        return Assignment(name, tuple(self.work), at)

    def sum(self) -> None:
        self.product()
        while self.token.word in ("+", "-"):
            sign = self.take()
            self.product()
            self.do(sign.word, sign)

    def product(self) -> None:
        self.signed()
        while True:
            if self.token.word in ("*", "/"):
                sign = self.take()
            elif (
                self.token.kind in ("name", "constant", "operation")
                or self.token.word == "("
                or (self.token.word == "|" and not self.open_bars)
            ):
                sign = self.token._replace(word="*")  # side by side, as in 10y
            elif self.token.kind == "number":
                raise self.error("Put * or ^ before this number")
            else:
                return
            self.signed()
            self.do(sign.word, sign)

    def signed(self) -> None:
        if self.token.word not in ("+", "-"):
            self.power()
            return
        with self.inside("Signs"):
            sign = self.take()
            self.signed()
        if sign.word == "-":
            self.do("negate", sign)

    def power(self) -> None:
        self.atom()
        if self.token.word != "^":
            return
        with self.inside("Powers"):
            sign = self.take()
            self.signed()
        if self.work[-1].word == "2":
            self.work.pop()
            self.do("square", sign)
        else:
            self.do("^", sign)

    def atom(self) -> None:
        token = self.token
        if token.word == "(":
            self.bracketed(1, ")")
        elif token.word == "|":
            self.bracketed(1, "|")
            self.do("abs", token)
        elif token.kind == "operation":
            self.take()
            if self.token.word != "(":
                raise self.error(f"{token.word} needs brackets, as in {token.word}(x)")
            inputs = len(FUNCTIONS[token.word].slopes)
            given = self.bracketed(inputs, ")", or_more=token.word in ("max", "min"))
            for _ in range(given - inputs + 1):  # max(a, b, c) is max(a, max(b, c))
                self.do(token.word, token)
        elif token.kind in ("number", "name", "constant"):
            self.work.append(self.take())
        else:
            raise self.error()

    def bracketed(self, count: int, closing: str, or_more: bool = False) -> int:
        """Read `count` values between brackets. Returns how many there were."""
        bars, self.open_bars = self.open_bars, int(closing == "|")
        with self.inside("Brackets"):
            opened = self.take()
            self.sum()
            for _ in range(count - 1):
                if self.token.word != ",":
                    raise self.error(f"This function takes {count} values, with a comma between")
                self.take()
                self.sum()
            while or_more and self.token.word == ",":
                self.take()
                self.sum()
                count += 1
        if self.token.word in ("", ";"):
            raise self.error("This bracket is never closed", opened.at)
        if self.token.word != closing:
            raise self.error()
        self.take()
        self.open_bars = bars
        return count
