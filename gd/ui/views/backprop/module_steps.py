"""Each step of a network's two passes, in symbols and in numbers. Every result is its own."""

from collections.abc import Iterable, Sequence

import numpy as np

from gd.experiments.backprop.experiment import Backprop
from gd.experiments.backprop.passes import ModuleCall, Quantity, softmax_of
from gd.experiments.practice import rules
from gd.experiments.practice.rules import factor, number, symbol
from gd.models.losses import Loss
from gd.models.modules import Activation
from gd.ui.views.backprop.steps import PassStep, maths


def module_steps(result: Backprop) -> list[PassStep]:
    stages, x = result.stages, result.stages[0].input
    given = [
        *x.entries(),
        *(name for s in stages for own in s.parameters for name in own.entries()),
    ]
    opening = "Values flow forward, module by module. Then gradients flow back."
    forward = [PassStep(False, "The inputs", [opening, maths("x", _list(x.value.flat))], given)]
    backward: list[PassStep] = []
    for stage in stages:
        if isinstance(stage.module, Loss):
            steps = _cross_entropy(stage, result) or _loss(stage, result)
        elif isinstance(stage.module, Activation):
            steps = _activation(stage, stage.module, hide_slope=bool(result.experiment.fault))
        else:
            steps = _linear(stage)
        forward += [step for step in steps if not step.backward]
        backward[:0] = [step for step in steps if step.backward]
    return forward + backward


def _operand(value: float) -> str:
    return factor(number(value))


def _products(left: Iterable[float], right: Iterable[float]) -> str:
    return " + ".join(
        rf"{{{_operand(a)} \cdot {_operand(b)}}}" for a, b in zip(left, right, strict=True)
    )


def _list(values: Iterable[float]) -> str:
    return "(" + r",\allowbreak ".join(map(number, values)) + ")"


def _step(
    module: str, title: str, rule: Sequence[str], result: Quantity, workings: Sequence[str]
) -> PassStep:
    """A forward step, with one line for each entry of its result."""
    lines = zip(result.entries(), workings, result.value.flat, strict=True)
    sums = [maths(symbol(name), working, number(value)) for name, working, value in lines]
    return PassStep(False, title, [*rule, *sums], result.entries(), [module])


def _step_back(
    module: str, title: str, rule: Sequence[str], below: Quantity, workings: Sequence[str]
) -> PassStep:
    gradient = Quantity(f"∂{below.name}", below.gradient, below.gradient)
    return _step(module, title, rule, gradient, workings)._replace(backward=True)


def _linear(stage: ModuleCall) -> list[PassStep]:
    name, _, below, result, (weights, bias) = stage
    x, h, w, b = (symbol(quantity.name) for quantity in (below, result, weights, bias))
    inputs, above = below.value[:, 0], result.gradient[:, 0]
    sums = [
        _products(row, inputs) + f" + {_operand(added)}" * bool(added)
        for row, added in zip(weights.value, bias.value.flat, strict=True)
    ]
    rows = [
        maths(rf"\partial {w}[{i},:]", rf"{_operand(share)} \cdot {x}", _list(row))
        for i, (share, row) in enumerate(zip(above, weights.gradient, strict=True), start=1)
    ]
    rule = maths(rf"\partial {w}", rf"\partial {h}\, {x}^\top")
    for_bias = maths(rf"\partial {b}", rf"\partial {h}", _list(bias.gradient.flat))
    lines = [rule, *rows, for_bias]
    downward = [maths(rf"\partial {x}", rf"{w}^\top \partial {h}")]
    shares = [_products(column, above) for column in weights.value.T]
    return [
        _step(name, f"{name}: weigh and add", [maths(h, f"{w} {x} + {b}")], result, sums),
        PassStep(True, f"{name}: its weights", lines, lit=[name], covers=weights.entries()),
        _step_back(name, f"{name}: its input", downward, below, shares),
    ]


def _activation(stage: ModuleCall, module: Activation, hide_slope: bool) -> list[PassStep]:
    """While a fault is planted, no activation shows its slope: that would point at it."""
    name, _, below, result, _ = stage
    (formula, rule), h, z = rules.ACTIVATION_RULES[module.label], below.name, result.name

    def chained(slope: str, above: str) -> str:
        return rf"{factor(slope)} \cdot {factor(above)}"

    applied = [formula.format(number(value)) for value in below.value.flat]
    slopes = [
        r"\text{its slope}"
        if hide_slope
        else rules.slope_latex(rule.slopes[0], [number(x)], number(y))
        for x, y in zip(below.value.flat, result.value.flat, strict=True)
    ]
    scaled = list(map(chained, slopes, map(number, result.gradient.flat), strict=True))
    slope = rules.slope_latex(rule.slopes[0], [symbol(h)], symbol(z))
    in_symbols = maths(symbol(f"∂{h}"), chained(slope, symbol(f"∂{z}")))
    return [
        _step(name, name, [maths(symbol(z), formula.format(symbol(h)))], result, applied),
        _step_back(name, f"{name}: its input", [rule.words, in_symbols], below, scaled),
    ]


def _first_gradient(stage: ModuleCall, slope: str, workings: Sequence[str]) -> PassStep:
    z = symbol(stage.input.name)
    rule = [
        rf"$\partial {z}$ is short for $\partial L / \partial {z}$.",
        maths(rf"\partial {z}", slope),
    ]
    step = _step_back(stage.name, "Loss: the first gradient", rule, stage.input, workings)
    return step._replace(reveals=[*step.reveals, "∂L"])


def _loss(stage: ModuleCall, result: Backprop) -> list[PassStep]:
    z, experiment = stage.input, result.experiment
    formula, derivative = rules.LOSS_RULES[experiment.loss]
    letters = {"z": symbol(z.name), "y": "y", "g": "g"}
    each = [
        {"z": number(output), "y": number(target), "g": number(experiment.above)}
        for output, target in zip(z.value.flat, result.model.data.y.flat, strict=True)
    ]
    rule = [maths("L", r"\sum " * (len(each) > 1) + rules.filled_in(formula, **letters))]
    rule += ["This stands in for all that lies above."] * (experiment.loss == "given")
    total = " + ".join(rules.filled_in(formula, **numbers) for numbers in each)
    slopes = [rules.filled_in(derivative, **numbers) for numbers in each]
    return [
        _step(stage.name, "Loss: score the output", rule, stage.output, [total]),
        _first_gradient(stage, rules.filled_in(derivative, **letters), slopes),
    ]


def _cross_entropy(stage: ModuleCall, result: Backprop) -> list[PassStep]:
    if not (p := softmax_of(stage)):
        return []
    z, logits, y = symbol(stage.input.name), stage.input.value[:, 0], result.model.data.y[0]
    total = " + ".join(f"e^{{{number(logit)}}}" for logit in logits)
    rule = [maths("p", rf"e^{{{z}}} / S"), maths("S", total)]
    shares = [f"e^{{{number(logit)}}} / S" for logit in logits]
    right = int(np.argmax(y))
    score = [f"The right class is {right + 1}.", maths("L", rf"-\ln {p.entry(right)}")]
    logarithm = [rf"-\ln({number(p.value.item(right))})"]
    slopes = [f"{number(a)} - {number(b)}" for a, b in zip(p.value.flat, y, strict=True)]
    back = _first_gradient(stage, "p - y", slopes)
    return [
        _step("Softmax", "Softmax: probabilities", rule, p, shares),
        _step(stage.name, "Loss: cross-entropy", score, stage.output, logarithm),
        back._replace(lit=[stage.name, "Softmax"], title="Loss and softmax, as one"),
    ]
