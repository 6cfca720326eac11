"""The page's models and examples. The rows of a weight matrix are its outputs."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gd.experiments.presets import Examples

MOST_LAYERS, MOST_UNITS = 4, 5  # every number must fit in the picture

# fmt: off
UNIT_FORWARD = (-0.07982747, 0.09403337, 0.06975283)
UNIT_BACKWARD = (0.01378324, -0.03748743, -0.08198106)

NETWORK_FORWARD = (
    0.10086262, 0.9701668,  0.84876418, 0.04828131, 0.04852307,  # W₁
    0.77747464, 0.844468,   0.41707492, 0.50995839, 0.65520251,
    0.98815072, 0.36698937, 0.37789786, 0.69118714, 0.99544394,
    0.10086262, 0.9701668,  0.84876418,                          # W₂
    0.04828131, 0.04852307, 0.77747464,
    0.844468,   0.41707492, 0.50995839,
    0.10086262, 0.9701668,  0.84876418,                          # W₃
)
NETWORK_TRAINING = (
    0.80761063, 0.6465466,  0.34056318, 0.09540105, 0.29828215,  # W₁
    0.32033658, 0.56341791, 0.99250758, 0.05442369, 0.1010288,
    0.92271519, 0.55646276, 0.11735475, 0.89186275, 0.06134927,
    0.07802022, 0.86656284, 0.27999449,                          # W₂
    0.64337099, 0.5430454,  0.08154702,
    0.22158062, 0.17172861, 0.32429886,
    0.66860938, 0.41568482, 0.18402481,                          # W₃
)
# fmt: on


class Model(NamedTuple):
    label: str
    sizes: tuple[int, ...]
    x: tuple[float, ...]
    weights: tuple[float, ...]
    output: str


MODELS = {
    "unit": Model("One logistic unit", (3, 1), (-5.5, 2, -0.5), UNIT_FORWARD, "sigmoid"),
    "network": Model(
        "The 5-3-3-1 network", (5, 3, 3, 1), (-5.5, 2, -0.5, 2, 4), NETWORK_TRAINING, "linear"
    ),
}


def own_model(sizes: tuple[int, ...]) -> Model:
    """Its weights are tenths, which are easy to follow, and always the same."""
    count = sum(inputs * outputs for inputs, outputs in pairwise(sizes))
    tenths = np.random.default_rng(1).choice([*range(-6, 0), *range(1, 10)], count)
    x = (1, 2, -1, 0.5, -2)[: sizes[0]]
    return Model("Your own layers", sizes, x, tuple(tenths / 10), "linear")


NEURON = "h = w1 x1 + w2 x2 + b\nz = sigmoid(h)\nL = (z - y)^2"


def _graph(expression: str, **at: float) -> dict[str, Any]:
    return {"part": "graph", "expression": expression, "at": tuple(at.items())}


EXAMPLES: Examples = {
    "One logistic unit, with half the squared error": {"model": "unit", "loss": "half"},
    "A backward pass from a given gradient": {
        "model": "unit",
        "weights": UNIT_BACKWARD,
        "loss": "given",
    },
    "A 5-3-3-1 network": {"weights": NETWORK_FORWARD},
    "The same with a sigmoid output": {"weights": NETWORK_FORWARD, "output": "sigmoid"},
    "Three classes: softmax with cross-entropy": {
        "model": "own",
        "sizes": (2, 3, 3),
        "activation": "tanh",
        "loss": "softmax",
    },
    "Five Adagrad steps reach the target": {"part": "training"},
    "Add copies a gradient, and multiply swaps": _graph("(x + y) * z", x=-2, y=5, z=-4),
    "Max routes a gradient to the larger input": _graph(
        "2 (x y + max(z, w))", x=3, y=-4, z=2, w=-1
    ),
    "Gradients add up where paths meet": _graph("x*x + x", x=3),
    "A neuron with its loss, and descent on its weights": (
        _graph(NEURON, w1=0.5, x1=2, w2=-1, x2=1.5, b=1, y=1)
        | {"held": ("x1", "x2", "y"), "rate": 0.5}
    ),
    "Practice: a small graph": _graph("(a + b) * max(b, c)", a=1, b=3, c=2) | {"practice": True},
    "Practice: a 2-2-1 ReLU network": {
        "model": "own",
        "activation": "relu",
        "x": (1, 2),
        "weights": (2, 1, 1, -2, 2, -1),
        "biases": (-1, 1, 0),
        "loss": "half",
        "target": 4,
        "practice": True,
    },
    "Practice: find the wrong derivative": {"fault": 2021},
}
