"""What the charts draw, held to closed forms and to the runs themselves."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.charts import colours
from gd.charts.axis import Axis
from gd.charts.curves import Curve, curves_figure
from gd.charts.ground import Ground, ground_of
from gd.charts.preview import lanes_of
from gd.charts.step import believed_contour
from gd.experiments.gradients import GradientsExperiment
from gd.objectives.surfaces import FIXED, Window
from gd.optimizers import OPTIMIZERS

NUMBERS = st.floats(allow_nan=True, allow_infinity=True)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(NUMBERS, min_size=1, max_size=4), st.booleans())
def test_any_values_get_an_axis_whose_labels_differ(values, log):
    axis = Axis.around("y", values, log=log)
    ticks = axis.ticks()
    assert 1 <= len(set(ticks.values())) == len(ticks) <= 9
    for place, label in ticks.items():
        assert float(label.replace("−", "-").replace(",", "")) == pytest.approx(place, rel=1e-13)


@pytest.mark.parametrize("name", FIXED)
def test_contours_rise_and_none_breaks_into_specks(name):
    ground = ground_of(FIXED[name])
    assert len(ground.levels) >= 7 and (np.diff(ground.levels) > 0).all()
    assert ground._specks(ground.levels[0]) <= 2


def test_a_bowl_keeps_its_shape_in_3d():
    ground = ground_of(FIXED["bowl"])
    lifts = ground._lift(np.array([0, 12.5, 25, 50])) / 4095
    assert lifts == pytest.approx([0, 0.25, 0.5, 1], abs=1e-3)


@pytest.mark.parametrize("height", [0, np.nan, np.inf, 1e308])
def test_a_flat_or_empty_ground_has_no_contours(height):
    ground = Ground(np.full((9, 9), float(height)), Window.square(1))
    assert not len(ground.levels) and ground.layer.columns["shape"].shape == (1,) and ground.relief


@pytest.mark.parametrize(("name", "values"), [("lr", [0.001, 0.02, 9]), ("momentum", [0, 0.5])])
def test_each_previewed_run_is_the_run_at_that_value(name, values):
    race = gd.SurfaceExperiment(optimizer="momentum", lr=0.01, rivals=(), steps=60)
    lanes, diverged = lanes_of(race.prepare().run.plan, name, values, 60)
    for value, thetas, failed in zip(values, lanes.thetas, diverged, strict=True):
        change = {"lr": value} if name == "lr" else {"tuning": {"momentum": value}}
        run = race.changed(**change).run().run
        assert failed == (run.status == "diverged")
        assert thetas[: len(run.path)] == pytest.approx(run.path, rel=1e-9)


def test_on_a_quadratic_newtons_ellipse_is_the_true_contour():
    race = gd.SurfaceExperiment(optimizer="newton", rivals=()).run()
    update = race.run.update_at(0)
    ring = believed_contour(update)
    assert len(ring) and race.terrain.loss(ring) == pytest.approx(race.run.losses[0], rel=1e-6)


def test_a_ball_in_a_bowl_shrinks_by_one_factor_a_step():
    ball = GradientsExperiment(part="ball", curve="3x^2", drop=2, lr=0.25, ball_steps=6).run()
    assert ball.places == pytest.approx(2 * (1 - 0.25 * 6) ** np.arange(7))


@pytest.mark.parametrize("curve", ["x^2", "x^4", "sin(5x)", "exp(x) - 2x", "1000x^2", "x^2/1000"])
def test_the_balls_automatic_rate_goes_downhill(curve):
    losses = GradientsExperiment(part="ball", curve=curve).run().run.losses
    assert (np.diff(losses) <= 1e-12).all() and losses[-1] < losses[0]


def test_no_optimizer_has_the_colour_of_another_curve():
    taken = [entry.colour for entry in OPTIMIZERS.values()]
    assert len({*taken, colours.VALIDATION, colours.PREVIOUS}) == len(taken) + 2


def test_the_loss_chart_holds_a_longer_pinned_run_and_outlasts_a_blow_up():
    steps = np.arange(50)
    curves = [
        Curve("Blows up", steps, 10.0**steps, "red"),
        Curve("Falls", steps, 0.9**steps, "blue"),
        Curve("Pinned", 10 * steps, 0.8**steps, "grey", backdrop=True),
    ]
    datasets = curves_figure(curves, steps, "Loss").datasets
    [box] = pa.ipc.open_stream(datasets["box"]).read_all().to_pylist()
    assert box["x_high"] >= 490 and box["y_high"] < 4
