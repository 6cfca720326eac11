"""Each step of the two passes, in symbols and in numbers. Every result is the network's own."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gd.experiments.backprop.experiment import BackpropExperiment
from gd.experiments.backprop.passes import ModuleCall, Quantity
from gd.models.losses import Loss

LOSS_RULES = {  # the loss and its derivative, for the output z, the target y and a given g
    "squared": ("({z} − {y})²", "2 × ({z} − {y})"),
    "half": ("½ × ({z} − {y})²", "{z} − {y}"),
    "given": ("{g} × {z}", "{g}"),
}


class Step(NamedTuple):
    stage: int  # the module at work; −1 before the first
    backward: bool
    title: str
    symbols: list[str]
    numbers: list[str]
    holds_back: bool = False  # it works on W and b, so its input's gradient is still to come


def short(value: float, form: str = ".4g") -> str:
    return format(value + 0.0, form).replace("e-0", "e-").replace("e+", "e").replace("-", "−")


def _operand(value: float) -> str:
    return f"({short(value)})" if value < 0 else short(value)


def _products(left: Iterable[float], right: Iterable[float]) -> str:
    return " + ".join(f"{_operand(a)}×{_operand(b)}" for a, b in zip(left, right, strict=True))


def _list(values: Iterable[float]) -> str:
    return f"({', '.join(map(short, values))})"


def _lines(result: Quantity, workings: Sequence[str], backward: bool = False) -> list[str]:
    sign, values = ("∂", result.gradient) if backward else ("", result.value)
    return [
        f"{sign}{result.entry(row)} = {working} = {short(values[row, 0])}"
        for row, working in enumerate(workings)
    ]


def _chain(below: Quantity, above: Quantity) -> str:
    return f"∂L/∂{below.name} = ∂L/∂{above.name} · ∂{above.name}/∂{below.name}"


def steps_of(stages: Sequence[ModuleCall], experiment: BackpropExperiment) -> list[Step]:
    x = stages[0].input
    opening = ["Values flow to the right, module by module.", "Then gradients flow back."]
    forward = [Step(-1, False, "The inputs", opening, [f"x = {_list(x.value[:, 0])}"])]
    backward: list[Step] = []
    for position, stage in enumerate(stages):
        if isinstance(stage.module, Loss):
            there, *back = _loss(position, stage, experiment)
        elif stage.parameters:
            there, *back = _linear(position, stage)
        else:
            there, *back = _sigmoid(position, stage, hide_slope=bool(experiment.fault))
        forward, backward = [*forward, there], back + backward
    return forward + backward


def _linear(position: int, stage: ModuleCall) -> list[Step]:
    name, _, x, h, (weights, bias) = stage
    inputs, above = x.value[:, 0], h.gradient[:, 0]
    sums = [
        f"{_products(row, inputs)} + {_operand(b)}"
        for row, b in zip(weights.value, bias.value[:, 0], strict=True)
    ]
    forward = [f"{h.name} = {weights.name} {x.name} + {bias.name}"], _lines(h, sums)

    rule = f"∂{weights.name} = ∂{h.name} ⊗ {x.name},  ∂{bias.name} = ∂{h.name}"
    rows = [
        f"Row {i} of ∂{weights.name} = {_operand(share)} × {x.name} = {_list(row)}"
        for i, (share, row) in enumerate(zip(above, weights.gradient, strict=True), start=1)
    ]
    rows = [f"{x.name} = {_list(inputs)}", *rows, f"∂{bias.name} = {_list(bias.gradient[:, 0])}"]

    shares = [_products(column, above) for column in weights.value.T]
    downward = [_chain(x, h), f"∂{x.name} = {weights.name}ᵀ ∂{h.name}"], _lines(x, shares, True)
    return [
        Step(position, False, f"{name}: weigh and add", *forward),
        Step(position, True, f"{name}: its weights", [_chain(weights, h), rule], rows, True),
        Step(position, True, f"{name}: its input", *downward),
    ]


def _sigmoid(position: int, stage: ModuleCall, hide_slope: bool) -> list[Step]:
    """While a fault is planted, no sigmoid shows its slope: that would point at the wrong one."""
    name, _, h, z, _ = stage
    squeezed = [f"σ({short(value)})" for value in h.value[:, 0]]
    forward = [f"{z.name} = σ({h.name}) = 1 / (1 + exp(−{h.name}))"], _lines(z, squeezed)
    scaled = [
        f"{_operand(above)} × " + ("its slope" if hide_slope else f"{short(y)} × (1 − {short(y)})")
        for above, y in zip(z.gradient[:, 0], z.value[:, 0], strict=True)
    ]
    rule = f"∂{h.name} = ∂{z.name} · {z.name}(1 − {z.name})"
    return [
        Step(position, False, f"{name}: squeeze", *forward),
        Step(position, True, f"{name}: its input", [_chain(h, z), rule], _lines(h, scaled, True)),
    ]


def _loss(position: int, stage: ModuleCall, experiment: BackpropExperiment) -> list[Step]:
    z, (loss, derivative) = stage.input, LOSS_RULES[experiment.loss]
    symbols = {"z": z.name, "y": "y", "g": "g"}
    given = {"z": z.value.item(), "y": experiment.target, "g": experiment.above}
    numbers = {key: _operand(value) for key, value in given.items()}
    forward = [f"L = {loss.format(**symbols)}"], _lines(stage.output, [loss.format(**numbers)])
    rule = [f"∂{z.name} is short for ∂L/∂{z.name}", f"∂{z.name} = {derivative.format(**symbols)}"]
    backward = _lines(z, [derivative.format(**numbers)], True)
    if experiment.loss == "given":
        forward[0].append("This stands in for all that lies above.")
        backward = [f"∂{z.name} = {short(z.gradient.item())}"]
    return [
        Step(position, False, "Loss: score the output", *forward),
        Step(position, True, "Loss: the first gradient", rule, backward),
    ]
