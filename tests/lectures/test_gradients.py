"""Difference quotients and the line's gradient, against calculus and the lecture's figures."""

import math
from dataclasses import replace

import numpy as np
import pytest

from gd.experiments.gradients import EXAMPLES, GradientsExperiment
from gd.kinds import SettingError


def example(words):
    [values] = [values for label, values in EXAMPLES.items() if words in label]
    return GradientsExperiment(**values).prepare()


def test_the_lectures_forward_quotient_of_x_squared():
    graph = example("x² is 2x")
    x, h = np.arange(-10, 10), graph.experiment.h
    assert (graph.experiment.quotient, h) == ("forward", 1e-5)
    assert graph.places.tolist() == graph.slope.exact(x / 2).tolist() == x.tolist()
    # ((x + h)² − x²) / h is exactly 2x + h.
    estimates = graph.slope.estimate("forward", h, graph.places)
    assert estimates == pytest.approx(2 * x + 1e-5, abs=3e-9)


def test_the_lectures_partial_quotients():
    plane = example("straight uphill")
    assert plane.estimate(1e-5) == pytest.approx([-8 + 1e-5, 6 + 1e-5], abs=1e-9)


def test_a_partial_quotient_holds_the_other_coordinate_still():
    plane = GradientsExperiment(part="plane", formula="x^2 y", start=(1, 2)).prepare()
    assert plane.estimate(np.array([1.0, 0.5])).tolist() == [[6, 1], [5, 1]]
    assert [partial.exact() for partial in plane.partials] == [4, 1]


def test_a_smaller_nudge_helps_until_round_off_wins():
    central = example("Round-off wins").errors(np.array([1e-5, 1e-12]))["central"]
    assert [f"{error:.0e}" for error in central] == ["6e-11", "2e-04"]


def test_the_errors_follow_taylors_series():
    errors = GradientsExperiment(function="exp(x)", x=1).prepare().errors(1e-3)
    assert errors["forward"] == pytest.approx(math.e * 1e-3 / 2, rel=1e-3)
    assert errors["central"] == pytest.approx(math.e * 1e-6 / 6, rel=1e-3)


def test_the_round_off_line_runs_through_the_errors_of_tiny_steps():
    slope, h = example("Round-off wins").slope, np.geomspace(1e-15, 1e-10, 200)
    assert 0.1 < np.median(slope.error("forward", h) / slope.round_off(h)) < 1


def test_the_quotients_disagree_at_a_corner_so_no_exact_slope_is_claimed_there():
    beside = GradientsExperiment(function="abs(x)", x=1).prepare().slope
    slope = replace(beside, point=np.zeros(1))
    assert (slope.estimate("forward", 1e-5), slope.estimate("central", 1e-5)) == (1, 0)
    with pytest.raises(ValueError, match="corner"):
        GradientsExperiment(function="abs(x)", x=0).prepare()


def test_there_is_no_slope_where_there_is_no_curve():
    slope = GradientsExperiment(function="ln(x)").prepare().slope
    assert slope.exact(np.array([-2.0, 2.0])) == pytest.approx([math.nan, 0.5], nan_ok=True)


@pytest.mark.parametrize("part", ["slope", "derivative", "plane"])
def test_playback_starts_wide_and_ends_at_the_chosen_nudge(part):
    sizes = GradientsExperiment(part=part, h=3e-7).step_sizes()
    assert (len(sizes), sizes[-1]) == (240, 3e-7)
    assert sizes[0] >= GradientsExperiment().half_width / 4
    assert (np.diff(sizes[:-1]) < 0).all()


def test_the_lectures_line():
    descent = example("Fitting a line")
    run = descent.run.finish()
    assert (run.steps, run.status) == (4035, "converged")
    assert run.theta == pytest.approx([0.5158328581734093, 0.9699216324486175], abs=1e-12)
    assert descent.line.loss(run.theta) == pytest.approx(1.0149624062331, abs=1e-12)


def test_the_derivation_gives_the_gradient_that_the_run_follows():
    descent = example("Fitting a line")
    # For the line 1 + x: Σe = 20 + Σx − Σy, and Σex = Σx + Σx² − Σxy.
    sums = np.array([20 + 210 - 214, 210 + 2870 - 2892])
    assert descent.line.gradient(np.ones(2)) == pytest.approx(sums / 20)
    thetas = np.random.default_rng(0).normal(0, 5, (30, 2))
    loss, gradient = descent.run.plan.objective.evaluate(thetas)
    assert descent.line.loss(thetas) == pytest.approx(loss)
    assert descent.line.gradient(thetas) == pytest.approx(gradient)


def test_the_likelihood_is_that_of_normal_noise():
    line = example("Fitting a line").line
    density = np.exp(-((1 + line.x - line.y) ** 2) / 2) / math.sqrt(2 * math.pi)
    assert line.log_likelihood(np.ones(2)) == pytest.approx(math.log(density.prod()))


@pytest.mark.parametrize(
    ("values", "blamed"),
    [
        ({"function": "x +"}, "function"),
        ({"function": "x y"}, "function"),
        ({"function": "ln(x)", "x": -1}, "x"),
        ({"function": "sqrt(x)", "x": 0}, "x"),
        ({"h": 0}, "h"),
        ({"part": "plane", "formula": "sqrt(-1 - x^2)"}, "formula"),
        ({"part": "plane", "start": (1,)}, "start"),
        ({"part": "plane", "start": (9, 0)}, "start"),
        ({"part": "plane", "formula": "ln(x) + y", "start": (-1, 0)}, "start"),
    ],
)
def test_bad_input_names_its_setting(values, blamed):
    with pytest.raises(SettingError) as refusal:
        GradientsExperiment(**values).prepare()
    assert refusal.value.key == blamed
