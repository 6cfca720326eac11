"""The Neural network and Regression pages' own views."""

import pytest

import gd
from gd.charts.colours import PREVIOUS, VALIDATION
from gd.charts.packing import unpack
from gd.optimizers import OPTIMIZERS
from gd.ui.views.network.pins import differences


def settled(**chosen):
    return gd.NetworkExperiment(**chosen).prepare().experiment


@pytest.mark.parametrize(
    ("chosen", "named"),
    [
        ({}, []),
        ({"dropout": 0.2}, ["dropout 0.2"]),
        ({"optimizer": "rmsprop"}, ["RMSprop"]),
        ({"seed": 3}, ["seed 3"]),
        ({"hidden": (4, 4), "residual": True}, ["hidden layers 4,4", "residual connections on"]),
    ],
)
def test_a_pin_names_what_differs(chosen, named):
    assert differences(settled(lr=0.01, **chosen), settled(lr=0.01)) == named


def test_no_optimizer_has_the_colour_of_the_validation_or_the_previous_curve():
    assert not {entry.colour for entry in OPTIMIZERS.values()} & {VALIDATION, PREVIOUS}


@pytest.fixture
def figures(pictures):
    """What the player is sent of each chart on a page."""
    return lambda app: [unpack(p["motion"].tobytes()) for p in pictures(app) if len(p["motion"])]


def look_deeper(app, view):
    return app.segmented_control("deeper").set_value(view).run()


def test_the_race_is_drawn_whole_when_the_main_run_diverged(visit, figures, shown):
    app = visit("Neural_network", dataset="line", optimizer="sgd", lr=1000, epochs=5)
    frames = len(shown(app, "Neural_network").run.path_steps)
    race = figures(look_deeper(app, "Race optimizers"))[-1]
    lines = [layer["columns"] for layer in race["layers"] if layer["mark"] == "line"]
    assert len(lines) == 3 and frames < 50
    for line in lines:
        assert line["x"]["values"][-1] == 50 and line["from_frame"]["values"][-1] < frames


def test_a_longer_pinned_run_is_whole_and_named(visit, figures):
    app = visit("Neural_network", epochs=8)
    next(button for button in app.button if button.label == "Pin this run").click().run()
    loss = figures(app.number_input("epochs").set_value(2).run())[-1]
    assert loss["x"][2] >= 80 and "1: epochs 8" in [name for name, *_ in loss["legend"]]


def test_other_seeds_give_the_figures_of_the_kept_step(visit, shown):
    app = visit("Neural_network", dataset="wave", size=30, noise=0.5, early_stopping=3, lr=0.05)
    run = shown(app, "Neural_network").run
    first = look_deeper(app, "Other seeds").table[-1].value.iloc[0]
    assert run.kept_step < run.steps
    assert float(first["Training loss"].replace("\\", "")) == pytest.approx(run.kept_loss, rel=1e-3)


def test_clipped_steps_are_marked_on_the_loss_curve(visit, figures, shown):
    app = visit("Neural_network", clip=0.3, epochs=5)
    clipped = shown(app, "Neural_network").run.clipped_steps.tolist()
    marked = [layer["columns"]["x"]["values"].tolist() for layer in figures(app)[-1]["layers"]]
    assert 0 < len(clipped) < 50 and clipped in marked


@pytest.mark.parametrize("view", ["network", "layers", "landscape", "3d"])
@pytest.mark.parametrize(
    "query",
    [{}, {"dataset": "hills", "activation": "relu", "optimizer": "sgd", "lr": 1e6}],
    ids=str,
)
def test_every_picture_can_be_the_main_one(view, query, visit, healthy):
    assert not healthy(visit("Neural_network", view=view, epochs=2, **query)).error


def test_with_no_path_the_landscape_says_why(visit):
    app = visit("Neural_network", view="landscape", dataset="xor4", initialisation="zeros")
    assert any("never moved" in info.value for info in app.info)


@pytest.mark.parametrize("page", ["Regression", "Neural_network"])
def test_typed_points_are_trained_on_and_wait_with_their_dataset(page, visit, shown):
    app = visit(page, dataset="line", size=20, epochs=2)
    app.text_input("points").set_value("9:-5, 8:−4").run()
    assert shown(app, page).experiment.points == ((9, -5), (8, -4))
    assert not shown(app.selectbox("dataset").set_value("wave").run(), page).experiment.points
    assert shown(app.selectbox("dataset").set_value("line").run(), page).rows == 22
    assert "three numbers" in app.text_input("points").set_value("9").run().error[0].value


def test_a_control_that_the_browser_builds_late_starts_from_its_setting(visit):
    app = visit("Neural_network", epochs=7, hidden="5,3", activation="relu", residual="true").run()
    assert app.number_input(key="epochs").proto.default == 7
    assert app.text_input(key="hidden").proto.default == "5, 3"
    assert app.toggle(key="residual").proto.default is True
    activation, inputs = app.selectbox(key="activation").proto, app.multiselect(key="inputs").proto
    assert activation.options[activation.default] == "ReLU"
    assert list(inputs.default) == [0, 1]
