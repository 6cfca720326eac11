"""The Backpropagation page's examples."""

from typing import Any

from gd.experiments.backprop.worked_models import NETWORK_FORWARD, UNIT_BACKWARD
from gd.experiments.presets import Examples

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
