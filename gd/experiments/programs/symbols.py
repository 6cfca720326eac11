"""Python source that can be calculated with: `Symbol("a") * 2` is the source `a * 2`.

So the derivatives of gd.objectives.formula, given symbols for numbers, write themselves out.
"""

import builtins
import keyword
from collections.abc import Collection
from typing import Any

import numpy as np

from gd.experiments.programs.listing import function, number, paragraphs
from gd.objectives.formula.operations import OPERATIONS
from gd.objectives.formula.parser import Assignment
from gd.objectives.formula.tokens import Token
from gd.objectives.formula.writing import ATOM, BINDING, POWER, SIGNED, SUM
from gd.optimizers import OPTIMIZERS

# A user's own name must not hide one of the program's.
IN_PROGRAMS = """
    np torch nn F copy data X Y rows sample turn bends random first unpack matrices forward loss
    gradient objective training_loss validation_loss sigmoid softmax leaky_relu gate gelu gelu_slope
    normalise normalise_backward dropout descend own_rule backtrack orthogonalise memory batches
    schedule best best_t misses lowest now units last_loss model optimizer scheduler self group p
    state check expected point three_steps own_t larger smaller
"""
TAKEN = {*keyword.kwlist, *dir(builtins), *OPTIMIZERS, *IN_PROGRAMS.split()}


def own_name(name: str) -> str:
    """
    >>> own_name("m"), own_name("lambda"), own_name("lambda_")
    ('m', 'lambda_', 'lambda__')
    """
    return name + "_" * (name.rstrip("_0123456789") in TAKEN)


def _operator(word: str, reflected: bool = False) -> Any:
    return lambda a, b: applied(word, *((b, a) if reflected else (a, b)))


def _comparison(word: str) -> Any:
    return lambda a, b: Symbol(f"({a.text} {word} {symbol(b).text})")


class Symbol:
    def __init__(self, text: str, tightness: int = ATOM, is_tensor: bool = False) -> None:
        self.text, self.tightness, self.is_tensor = text, tightness, is_tensor

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __lt__, __le__, __eq__, __ge__, __gt__ = map(_comparison, ["<", "<=", "==", ">=", ">"])

    def __neg__(self) -> Symbol:
        return applied("negate", self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> Symbol:
        words = {"divide": "/", "multiply": "*", "power": "^"}
        return applied(words.get(ufunc.__name__, ufunc.__name__), *inputs)

    def any(self, **options: Any) -> bool:
        return True


def symbol(value: Any) -> Symbol:
    if isinstance(value, Symbol):
        return value
    text = {np.pi: "np.pi", np.e: "np.e"}.get(value) or number(value).removesuffix(".0")
    return Symbol(text, SIGNED if text.startswith("-") else ATOM)


def applied(word: str, *values: Any) -> Symbol:
    """An operation of a formula, in NumPy or, if it is on a tensor, in PyTorch."""
    inputs = [symbol(value) for value in values]
    if word == "*" and "1" in (texts := [part.text for part in inputs]):
        return inputs[1 - texts.index("1")]
    if word == "*" and inputs[1].text == "-1":
        return -inputs[0]
    if word == "+" and inputs[1].tightness == SIGNED:
        return inputs[0] - Symbol(inputs[1].text[1:], POWER, inputs[1].is_tensor)
    tightness, *needs = BINDING.get(word, (ATOM, *[SUM] * len(inputs)))
    parts = [
        part.text if part.tightness >= need else f"({part.text})"
        for part, need in zip(inputs, needs, strict=True)
    ]
    is_tensor, form = any(part.is_tensor for part in inputs), OPERATIONS[word].numpy
    if is_tensor and word in ("min", "max"):
        form = "larger({}, {})" if word == "max" else "smaller({}, {})"
    elif is_tensor:
        form = f"torch.{word}({{}})" if word in ("relu", "sigmoid") else form
        form = form.replace("np.", "torch.")
    return Symbol(form.format(*parts), tightness, is_tensor)


def written(line: Assignment, tensors: Collection[str] = ()) -> Symbol:
    """The right-hand side of a typed line. Only what the parser understood is written."""

    def leaf(token: Token) -> Symbol:
        if token.kind == "name":
            return Symbol(own_name(token.word), is_tensor=token.word in tensors)
        return symbol(float(token.word)) if token.kind == "number" else Symbol(f"np.{token.word}")

    return line.fold(leaf, lambda token, *inputs: applied(token.word, *inputs))


def statements(lines: Collection[Assignment], tensors: Collection[str] = ()) -> list[str]:
    """Typed lines as Python. `tensors` names the inputs that are PyTorch's."""
    tensors, source = set(tensors), []
    for line in lines:
        value = written(line, tensors)
        (tensors.add if value.is_tensor else tensors.discard)(line.name)
        source.append(f"{own_name(line.name or 'value')} = {value.text}")
    return source


def choosers(source: list[str]) -> list[str]:
    """The functions that such PyTorch lines call for max and min."""
    doc = "Either may be a plain number. In a tie, the gradient goes to the first."
    return paragraphs(
        *(
            function(name, "ab", [f"return torch.where(a {sign} b, a, b)"], doc)
            for name, sign in [("larger", ">="), ("smaller", "<=")]
            if any(f"{name}(" in line for line in source)
        )
    )
