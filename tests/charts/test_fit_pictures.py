"""The pictures of a fit say what the model says."""

import json
import zlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import gd
from gd.charts import answers, parameters
from gd.charts.data import data_plot
from gd.charts.film import Film, Footage, SceneOptions
from gd.charts.fit_scene import fit_scene
from gd.charts.layers import distribution_figures
from gd.charts.packing import track, unpack
from gd.charts.shading import key_frames
from gd.charts.still import picture_of
from gd.objectives.surfaces import Window


def film_of(kind=gd.NetworkExperiment, **chosen):
    return Film(Footage(kind(**chosen).run()))


def scene_of(film):
    return fit_scene(film.footage, SceneOptions())


def played(sent):
    whole = sent["changes"].cumsum(0, dtype=sent["changes"].dtype)
    return (whole.T * sent["scales"].T).T / sent["levels"]


def places(fit, side):
    across, up = answers.feature_axes(fit)
    grid = Window(*across[1:3], *up[1:3]).grid(side).reshape(-1, 2)
    return pd.DataFrame(grid, columns=[across.title, up.title])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(arrays(float, (5, 2, 3), elements=st.floats(-1e6, 1e6)), st.sampled_from([31, 127, 2047]))
def test_a_track_comes_back_to_within_half_a_level(values, levels):
    error = np.abs(played(track(values, levels)) - values)
    assert (error <= 0.501 * np.abs(values).max(-1, keepdims=True) / levels + 1e-29).all()


def test_a_run_that_flips_at_every_step_is_not_blended_smooth():
    flips = np.resize([1.0, -1.0], 33)
    assert key_frames(flips, 0.1, most=99).tolist() == list(range(33))
    assert len(key_frames(flips, 0.1, most=20)) == 20


@pytest.mark.parametrize("dataset", ["moons", "blobs3"])
def test_the_shading_is_the_log_odds_of_the_predicted_class(dataset):
    film = film_of(dataset=dataset, epochs=3)
    shading = data_plot(film, True, answers.frames_to_measure(film)).shading
    [last] = played(unpack(shading.packed())["grids"]["tracks"][-1])
    p = np.sort(film.fit.predict_probabilities(places(film.fit, last.shape[-1])).to_numpy(), 1)
    assert np.abs(last.max(0).ravel()) == pytest.approx(np.log(p[:, -1] / p[:, -2]), abs=0.07)
    coloured = last[0] > 0 if len(last) == 1 else last.argmax(0)
    predicted = film.fit.predict(places(film.fit, last.shape[-1]))
    assert (np.array(film.fit.classes)[coloured.ravel() * 1] == predicted).mean() > 0.99


def test_blended_frames_stay_close_to_the_true_boundary():
    film = film_of()
    grids = answers.answer_shading(film, answers.frames_to_measure(film)).grids
    side = grids.moving.shape[-1]
    true = film.fit.outputs(film.thetas, places(film.fit, side).to_numpy())[: grids.frames[-2], 0]
    keys = grids.moving.reshape(len(grids.moving), -1).T
    blends = np.transpose([np.interp(range(len(true)), grids.frames[:-1], key) for key in keys])
    assert ((blends > 0) != (true > 0)).mean(1).max() < 0.03


def test_the_default_pictures_are_small():
    scene = scene_of(film_of())
    [figure] = scene.figures
    sent = b"".join([figure.motion, *figure.datasets.values(), scene.diagram.packed])
    assert len(zlib.compress(sent)) < 100_000


def test_the_diagram_holds_the_weights_and_what_each_unit_responds_to():
    film = film_of(hidden=(3,), epochs=5)
    diagram, weights = unpack(scene_of(film).diagram.packed), film.fit.weights
    assert played(diagram["weights"][1])[-1, 0] == pytest.approx(
        weights["W2"], rel=0, abs=float(np.abs(weights["W2"]).max()) / 2000
    )
    [units] = played(diagram["grids"][1]["tracks"][-1])
    x = film.fit.problem.inputs(places(film.fit, units.shape[-1]).to_numpy())
    expected = np.tanh(x @ weights["W1"].T + weights["b1"]).T
    assert units.reshape(3, -1) == pytest.approx(expected, abs=0.02)


def test_the_output_tile_of_the_spirals_is_strongly_coloured():
    diagram = unpack(scene_of(film_of(dataset="spirals", epochs=120)).diagram.packed)
    [[tile]] = played(diagram["grids"][-1]["tracks"][-1])
    assert min((tile > 0.5).mean(), (tile < -0.5).mean()) > 0.3


def test_the_diagram_names_normalisation_and_residual_connections():
    film = film_of(hidden=(4, 4, 3), normalisation="layer", residual=True, epochs=1)
    diagram = scene_of(film).diagram
    assert [layer["residual"] for layer in unpack(diagram.packed)["layers"]] == [0, 0, 1, 0, 0]
    assert {"Layer normalisation", "Residual connection"} < diagram.legend.keys()


@pytest.mark.parametrize("scaling", [True, False])
def test_the_map_of_a_line_is_in_the_units_of_its_readout(scaling):
    film = film_of(gd.RegressionExperiment, dataset="line20", scaling=scaling, optimizer="lbfgs")
    x, y = gd.datasets.load("line20").to_numpy(float).T
    slope, intercept = np.polyfit(x, y, 1)
    shown = parameters.shown_parameters(film.fit, film.thetas)[-1]
    assert shown == pytest.approx([y.mean() if scaling else intercept, slope], rel=1e-5)
    assert parameters.line_at(film.fit, *shown) == pytest.approx((intercept, slope), rel=1e-5)
    assert f"slope {slope:.5g}"[:-1] in scene_of(film).readouts[-1]


def test_both_parameters_of_the_default_line_have_a_way_to_go():
    start, *_, end = film_of(gd.RegressionExperiment).thetas
    assert np.abs(end - start).min() > 1


def test_an_outlier_pulls_the_line_and_leaves_the_axes_and_the_split_alone():
    chosen = {"dataset": "line", "size": 20, "validation": 0.25}
    before = film_of(gd.RegressionExperiment, **chosen)
    plain = data_plot(before, True, np.array([0]))
    outlier = (round(0.8 * plain.x.high, 2), round(0.9 * plain.y.low, 2))
    after = film_of(gd.RegressionExperiment, **chosen, points=[outlier])
    assert after.fit.problem.held_out.tolist() == [*before.fit.problem.held_out, False]

    plot = data_plot(after, True, np.array([0]))
    assert (plot.x, plot.y) == (plain.x, plain.y)
    rows = gd.datasets.load("line", 20).to_numpy()[~before.fit.problem.held_out]
    exact, without = (layer.columns for layer in plot.layers if "strokeDash" in layer.style)
    for line, fitted in (exact, np.vstack([rows, outlier])), (without, rows):
        assert line["y"] == pytest.approx(np.polyval(np.polyfit(*fitted.T, 1), line["x"]))


@pytest.mark.parametrize(
    ("dataset", "points", "cause"),
    [
        ("moons", "1:2", "needs 3 numbers"),
        ("moons", "1:2:2", "from 0 to 1"),
        ("digits", "1:2:0", "one or two features"),
        ("moons", "1:x:0", "must be a number"),
        ("moons", ",".join(["1:2:0"] * 31), "at most 30"),
    ],
)
def test_points_that_do_not_suit_the_data_are_refused_with_the_cause(dataset, points, cause):
    with pytest.raises(ValueError, match=cause):
        gd.NetworkExperiment(dataset=dataset, points=points).prepare()


def test_gradients_are_seen_to_vanish_through_sigmoid_layers():
    film = film_of(hidden=(8,) * 6, activation="sigmoid", epochs=1)
    medians = unpack(distribution_figures(film)[1].motion)["layers"][-1]["columns"]["y"]
    at_start = medians["values"][:6]
    assert (np.diff(at_start) > 0).all() and at_start[0] < at_start[-1] / 100


@pytest.mark.parametrize(
    "chosen",
    [
        {"lr": 1e12, "optimizer": "sgd", "activation": "relu", "dataset": "hills"},
        {"initialisation": "zeros"},
        {"hidden": ()},
        {"dataset": "xor4"},
        {"dataset": "wave", "normalisation": "batch"},
        {"dataset": "blobs3", "features": ("x₁",)},
        {"dataset": "species"},
    ],
    ids=str,
)
def test_every_kind_of_run_has_its_pictures(chosen):
    film = film_of(epochs=2, **chosen)
    scene = scene_of(film)
    assert len(scene.readouts) == len(unpack(scene.diagram.packed)["weights"][0]["scales"])
    assert len(distribution_figures(film)) == 2
    json.dumps(picture_of(film.fit).to_dict(validate=False), allow_nan=False)


def test_a_notebook_gets_the_last_frame_with_names_as_text():
    name = "a.b[0]: 'x'"
    fit = gd.fit(pd.DataFrame({name: [0, 1, 2, 3], "y": [1.0, 3, 5, 7]}), target="y")
    spec = picture_of(fit).to_dict()
    assert spec["encoding"]["x"]["title"] == name and spec["encoding"]["x"]["field"] == "x"
    line = next(layer for layer in spec["layer"] if layer["mark"]["type"] == "line")
    for row in spec["datasets"][line["data"]["name"]]:
        assert row["y"] == pytest.approx(1 + 2 * row["x"], abs=1e-5)


def test_with_many_features_an_output_shows_which_rows_it_answers_to():
    diagram = unpack(scene_of(film_of(dataset="digits", epochs=5)).diagram.packed)
    [tiles] = played(diagram["grids"][-1]["tracks"][-1])
    assert (tiles[:, 0].argmax(0) == np.repeat(range(10), 8)).mean() > 0.9


@pytest.mark.parametrize("dataset", ["moons", "wave"])
def test_the_legend_names_the_hollow_points_only_where_they_are_drawn(dataset, monkeypatch):
    monkeypatch.setattr("gd.charts.data.figure", lambda *parts, **options: parts[4])
    film = film_of(dataset=dataset, epochs=1)
    for shown in True, False:
        assert ("Validation rows" in data_plot(film, shown, np.array([0])).figure()) == shown
