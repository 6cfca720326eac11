"""Theory's stable rate is where runs really begin to diverge."""

import numpy as np
import pytest

import gd
from gd.diagnosis import rate_limit


def quadratic_run(seed, optimizer):
    """A run on a random least-squares problem, and the problem's largest eigenvalue."""
    random = np.random.default_rng(seed)
    columns = random.integers(1, 6)
    x = random.normal(size=(30, columns)) @ random.normal(size=(columns, columns))
    x *= 10 ** random.uniform(-1, 2)
    fit = gd.fit(
        x, random.normal(size=30), model="linear", optimizer=optimizer, scaling=False, epochs=300
    )
    design = np.column_stack([np.ones(30), x])
    return fit.run, np.linalg.eigvalsh(design.T @ design / 30)[-1]


@pytest.mark.parametrize("seed", range(8))
def test_the_sweeps_edge_is_at_two_over_the_largest_eigenvalue(seed):
    run, largest = quadratic_run(seed, gd.SGD(1e-7))
    assert rate_limit(run) == pytest.approx(2 / largest)
    sweep = gd.sweep(run, np.geomspace(1e-7, 10, 96))
    edge = sweep.diverged.argmax()
    assert sweep.diverged[edge:].all()
    assert 0 <= edge - np.searchsorted(sweep.rates, 2 / largest) <= 1


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    "settings",
    [
        {"momentum": 0.5},
        {"momentum": 0.9},
        {"momentum": 0.5, "nesterov": True},
        {"momentum": 0.9, "nesterov": True},
        {"momentum": 0.9, "dampening": 0.5},
        {"weight_decay": 30},
    ],
)
def test_the_limit_is_right_with_momentum_and_decay(settings, seed):
    run, _ = quadratic_run(seed, gd.SGD(1e-7, **settings))
    sweep = gd.sweep(run, rate_limit(run) * np.array([0.97, 1.03]))
    assert sweep.diverged.tolist() == [False, True]


@pytest.mark.parametrize("optimizer", [gd.Adam(), gd.RMSprop(), gd.LBFGS()])
def test_no_limit_is_made_up_where_theory_gives_none(optimizer):
    assert rate_limit(quadratic_run(0, optimizer)[0]) is None
