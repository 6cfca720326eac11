"""Lion and Muon give optax's numbers in float64. See fixtures/make_optax_reference.py."""

import json
from pathlib import Path

import numpy as np
import pytest

import gd
from gd.models.losses import SquaredError
from gd.models.modules import ACTIVATIONS
from gd.models.network import Network
from gd.models.supervised import Supervised
from gd.objectives.objective import Batch
from gd.training.plan import Plan

REFERENCE = json.loads((Path(__file__).parents[1] / "fixtures/optax_reference.json").read_text())


def train(optimizer):
    rows = Batch(np.array(REFERENCE["x"]), np.array(REFERENCE["y"]))
    objective = Supervised(Network(REFERENCE["sizes"], ACTIVATIONS["tanh"]), SquaredError(1), rows)
    return gd.Run(Plan(objective, np.array(REFERENCE["start"]), optimizer, 30)).finish()


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda c: f"{c['name']}{c['settings']}")
def test_thirty_steps_match(case):
    run = train(getattr(gd, case["name"])(**case["settings"]))
    np.testing.assert_allclose(run.theta, case["after_30"], rtol=0, atol=1e-9)


def test_muon_sweeps_rates_and_momenta_as_separate_runs():
    sweep = gd.sweep(train(gd.Muon()), [0.01, 0.03], [0.5, 0.9])
    for theta, rate, momentum in zip(sweep.run.theta, sweep.rates, sweep.momenta, strict=True):
        np.testing.assert_allclose(theta, train(gd.Muon(rate, momentum)).theta, atol=1e-9)


def test_the_singular_values_are_those_of_the_step_that_was_taken():
    run = train(gd.Muon(0.02))
    update, objective = run.update_at(0), run.plan.objective
    found = run.plan.optimizer.singular_values(update.after, objective)
    for block in (block for block in objective.blocks if block.is_matrix):
        before, after = found[block.name]
        gradient = np.linalg.svdvals(block.of(update.gradient))
        scale = 0.02 * max(1, block.shape[0] / block.shape[1]) ** 0.5
        assert before == pytest.approx(gradient / np.linalg.norm(gradient), rel=1e-6)
        assert after == pytest.approx(np.linalg.svdvals(block.of(update.move)) / scale)
        assert after.min() > 0.6 and after.max() < 1.25
