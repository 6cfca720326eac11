"""Slices through a network's loss."""

import numpy as np
import pytest

import gd
from gd.experiments import landscape


def test_the_plane_is_the_one_that_lies_closest_to_the_path():
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(9, 3)))[0].T
    path = 5 + np.vstack([np.diag([4.0, 2, 1]) @ axes, np.zeros(9)])
    plane = landscape.best_plane(path)
    assert plane.share == pytest.approx(20 / 21)
    assert plane.path == pytest.approx(np.array([[-4, 0], [0, plane.path[1, 1]], [0, 0], [0, 0]]))
    assert abs(plane.path[1, 1]) == pytest.approx(2)


def test_the_plane_of_a_two_parameter_network_is_its_whole_loss():
    fit = gd.NetworkExperiment(dataset="line", hidden=(), validation=0, epochs=5).run()
    plane = landscape.best_plane(fit.run.path)
    assert plane.share == pytest.approx(1)
    losses = landscape.plane_losses(fit, plane)
    x, y = gd.datasets.load("line").to_numpy().T
    bias, weight = plane.origin + plane.window().grid(len(losses))[3, 40] @ plane.directions
    predicted = y.mean() + y.std() * (bias + weight * (x - x.mean()) / x.std())
    assert losses[3, 40] == pytest.approx(np.mean((predicted - y) ** 2) / 2, rel=1e-4)


def test_a_ridge_stands_between_two_seeds_solutions():
    ours, theirs = (gd.NetworkExperiment(seed=seed, data_seed=0).run() for seed in (0, 1))
    places, losses = landscape.line_losses(ours, theirs.run.theta)
    ends = [ours.run.losses[-1], theirs.run.losses[-1]]
    assert np.interp([0, 1], places, losses) == pytest.approx(ends, rel=1e-3)
    assert np.interp(0.5, places, losses) > 10 * max(ends)


@pytest.mark.parametrize(
    ("path", "cause"), [(np.ones((3, 4)), "never moved"), (np.diag([np.inf, 1]), "overflowed")]
)
def test_without_a_path_there_is_no_plane(path, cause):
    with pytest.raises(ValueError, match=cause):
        landscape.best_plane(path)
