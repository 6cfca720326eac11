"""The LaTeX on the page is worked out here, and held to what `update` did."""

import re
from dataclasses import dataclass

import numpy as np
import pytest

import gd
from gd.optimizers import OPTIMIZERS, Optimizer
from gd.optimizers.maths import read_maths
from gd.ui.widgets.equations import in_numbers, in_symbols

AS_PYTHON = {
    r"\\left|\\right|\\quad \{\}|&|\\\\": "",
    r"\{\\times\}10\^\{(-?\d+)\}": r"e\1",
    r"\\cdot|\\,": "*",
    r"\\operatorname\{sign\}": "sign",
    r"\\frac": "frac",
    r"\}\{": ",",
    r"\{": "(",
    r"\}": ")",
    r"\^": "**",
    r"\\": "",
}
FUNCTIONS = {"frac": np.divide, "sqrt": np.sqrt, "sign": np.sign, "max": max, "min": min}
NOT_ARITHMETIC = re.compile(r"\\text|H|ortho")  # a search, or the work of a whole matrix


def rows(latex):
    """Each left side, with the parts of its right side."""
    body = (
        latex.removeprefix(r"\begin{aligned}").removesuffix(r"\end{aligned}").replace("[0.9em]", "")
    )
    for row in re.split(r"\\\\ +(?![ &])", body):
        left, *parts = re.split(r"=|\\leftarrow", row)
        yield left.strip(" &"), parts


def worked_out(latex, names=()):
    for pattern, python in AS_PYTHON.items():
        latex = re.sub(pattern, python, latex)
    return eval(latex.strip(), FUNCTIONS | dict(names))


def hold_arithmetic_to(run):
    for step in range(min(run.steps, 6)):
        update = run.update_at(step)
        for i in 0, -1:
            for _, parts in rows(in_numbers(run.plan.optimizer, update, i % len(update.theta))):
                if not NOT_ARITHMETIC.search(parts[0]):
                    assert worked_out(parts[0]) == pytest.approx(worked_out(parts[-1]), 1e-3, 1e-4)
            assert worked_out(parts[-1]) == pytest.approx(run.path[step + 1][i], 1e-4)


def descend(optimizer):
    return gd.minimize(
        lambda v: (v[0] ** 2 + v[1] ** 4) / 4, [1.5, -0.8], None, optimizer, steps=6, gtol=0
    )


def test_the_arithmetic_is_right_and_ends_where_the_run_went(writable):
    hold_arithmetic_to(descend(writable))


@pytest.mark.parametrize(
    "key", [k for k, entry in OPTIMIZERS.items() if entry.optimizer.equations()]
)
def test_so_does_that_of_rules_that_are_more_than_arithmetic(key):
    experiment = gd.NetworkExperiment(optimizer=key, hidden=(3,), batch_size=0, epochs=6)
    hold_arithmetic_to(experiment.run().run)


def test_the_symbols_take_the_same_steps(writable):
    def plain(latex):
        latex = re.sub(r"\\hat\{(\w)\}", r"\1_hat", latex).replace(r"_{\mathrm{max}}", "_max")
        return re.sub(r"_\{(\d)\}", r"\1", latex).replace("lambda", "decay").replace("ilon", "")

    run, maths = descend(writable), read_maths(writable.maths())
    names = {plain(name): value for name, value in maths.constants.items()}
    names |= dict.fromkeys(maths.memory, 0) | {"alpha": writable.lr, "theta": run.path[0][1]}
    for step in range(6):
        names |= {"t": step + 1, "g": names["theta"] ** 3}
        for left, (right,) in rows(plain(in_symbols(writable))):
            names[left.lstrip("\\")] = worked_out(right, names)
        assert names["theta"] == pytest.approx(run.path[step + 1][1], abs=1e-6)


def test_a_wrong_sign_is_caught():
    class Mistyped(gd.Adam):
        def lines(self):
            return [line.replace("theta - lr", "theta + lr") for line in super().lines()]

    with pytest.raises(AssertionError):
        hold_arithmetic_to(descend(Mistyped(0.1)))


def test_adam_shows_its_corrected_averages():
    lefts = [left for left, _ in rows(in_symbols(gd.Adam()))]
    assert lefts == ["m", "v", r"\hat{m}", r"\hat{v}", r"\theta"]


def test_an_optimizer_may_give_its_own_latex():
    @dataclass(frozen=True)
    class SignDescent(Optimizer):
        lr: float = 0.01

        def update(self, g, state, here):
            return -here.lr * np.sign(g), state

        def equations(self):
            return {"move": r"-<lr> \cdot \operatorname{sign}(<g>)"}

    assert r"\operatorname{sign}({g})" in in_symbols(SignDescent())
    hold_arithmetic_to(descend(SignDescent(0.1)))
