"""The same numbers as PyTorch in float64. See fixtures/make_pytorch_reference.py."""

import json
from pathlib import Path

import numpy as np
import pytest

import gd
from gd.models.losses import CrossEntropy
from gd.models.modules import ACTIVATIONS
from gd.models.network import Network
from gd.models.supervised import Supervised
from gd.objectives.objective import Batch

REFERENCE = json.loads((Path(__file__).parents[1] / "fixtures/pytorch_reference.json").read_text())


def f(v):
    x, y, z = v
    return (1 - x) ** 2 + 3 * (y - x**2) ** 2 + np.sin(z * y) + z**2 / 4


def grad(v):
    x, y, z = v
    wave = np.cos(z * y)
    return [-2 * (1 - x) - 12 * x * (y - x**2), 6 * (y - x**2) + z * wave, y * wave + z / 2]


@pytest.mark.parametrize(
    "case", REFERENCE["optimizers"], ids=lambda c: f"{c['name']}{c['settings']}"
)
def test_fifty_steps_match(case):
    optimizer = getattr(gd, case["name"])(**case["settings"])
    run = gd.minimize(f, REFERENCE["start"], grad, optimizer, steps=50)
    np.testing.assert_allclose(run.path[10::10], case["every_tenth"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("case", REFERENCE["networks"], ids=lambda case: case["activation"])
def test_backpropagation_matches_autograd(case):
    network = Network([2, 3, 3], ACTIVATIONS[case["activation"]])
    objective = Supervised(
        network, CrossEntropy(), Batch(np.array(case["x"]), np.eye(3)[case["labels"]])
    )
    loss, gradient = objective.evaluate(np.array(case["theta"]))
    assert loss == pytest.approx(case["loss"], abs=1e-12)
    np.testing.assert_allclose(gradient, case["gradient"], rtol=0, atol=1e-12)
