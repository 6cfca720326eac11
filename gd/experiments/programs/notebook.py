"""The NumPy program as a notebook, with its key lines left blank and a check after each cell."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.experiments.programs.listing import Piece, blanked, lines_of, paragraphs

INTRODUCTION = """\
# {title}

Replace each `...` with its line, and run the check below it. It compares your numbers with those \
of the run in GD Lab, and names the first that differs. Any right way to write a line passes.

It needs only NumPy, and the `.npz` files beside it. The answers are in `train_numpy.py`."""

CHECK = """
    expected = np.load("checks.npz")
    point = expected["point"]  # the parameters at which your functions are tried

    def check(exercise, function, results):
        assert ... not in function.__code__.co_consts, f"{function.__name__} still has a blank."
        results = results()
        for key in expected.files:
            if key.startswith(f"{exercise} "):
                name, right = key.split()[1], expected[key]
                yours = np.asarray(results[name], float)
                assert yours.shape == right.shape, f"{name} is {yours.shape}, not {right.shape}."
                slack = 1e-3 * np.abs(right[np.isfinite(right)]).max(initial=0) + 1e-6
                for at in np.argwhere(~np.isclose(yours, right, 0, slack, equal_nan=True))[:1]:
                    place, at = f"{name}{at.tolist() or ''}", tuple(at)
                    raise AssertionError(f"{place} is {yours[at]:.5g}, not {right[at]:.5g}.")
        print("Right.")
    """

THREE_STEPS = '''
    def three_steps(update, names, counts):
        """With made-up gradients. One step would not do, as memory starts at zero."""
        theta, memory = point.copy(), [np.zeros_like(point) for _ in names]
        for t in 1, 2, 3:
            new = update(theta, np.cos(t * point + 1), *memory, 0.1, *[t] * counts)
            theta, *memory = new if names else [new]
        return dict(zip(names, memory), move=theta - point)
    '''


def exercise(
    title: str, pieces: Sequence[Piece], point: Array, ending: str
) -> tuple[str, dict[str, Array]]:
    """The notebook, and the numbers that its checks expect."""
    given, *rest = pieces
    stepped = any("three_steps" in piece.check for piece in pieces)
    tools = paragraphs(lines_of(CHECK), lines_of(THREE_STEPS) * stepped)
    cells = [_text(INTRODUCTION.format(title=title)), _code(blanked(given.lines))]
    cells += [_code("\n".join(["# The checks. Run this cell, and go on.", *tools]))]
    expected, count = {"point": point}, 0
    for piece in rest:
        if piece.check:
            count += 1
            name = piece.lines[0].removeprefix("def ").partition("(")[0]
            cells += [_text(f"## {count}. {piece.title}\n\n{piece.lesson}")]
            cells += [_code(blanked(piece.lines))]
            cells += [_code(f"check({count}, {name}, lambda: {piece.check})")]
            expected |= {f"{count} {key}": np.asarray(v) for key, v in piece.expected.items()}
        elif piece.title:  # the loop, which starts afresh however often it is run
            cells += [_text(f"## {piece.title}\n\n{ending}")]
            start = next(line for line in given.lines if line.startswith("theta = "))
            cells += [_code(blanked(paragraphs([start], piece.lines)))]
        elif piece.lines:
            cells += [_code(blanked(piece.lines))]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    book = {
        "cells": [cell | {"id": f"cell-{i}"} for i, cell in enumerate(cells)],
        "metadata": {"kernelspec": kernel, "language_info": {"name": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(book, indent=1, ensure_ascii=False) + "\n", expected


def _text(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}


def _code(source: str) -> dict[str, Any]:
    return _text(source) | {"cell_type": "code", "execution_count": None, "outputs": []}
