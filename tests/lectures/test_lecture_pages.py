"""The Backpropagation page as a visitor meets it: every example, odd links, and the controls."""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from gd.experiments import backprop
from gd.experiments.sharing import from_query, load_experiment, to_json, to_query
from gd.optimizers import OPTIMIZERS
from gd.ui.widgets.shell import PAGES

APP = str(Path(__file__).parents[2] / "app.py")
EXAMPLES = {"Backpropagation": backprop.EXAMPLES}
HUGE = {"x": ",".join(["100"] * 5), "weights": ",".join(["-100", "100", "100"] * 9)}
EXTREMES = {
    "Backpropagation": [
        HUGE | {"target": "-100", "fault": "1"},
        HUGE | {"part": "training", "optimizer": "sgd", "lr": "1e12", "steps": "200"},
        {"x": "-1.234e-9," * 4 + "-1.234e-9", "weights": ",".join(["-1.234e-100"] * 27)},
        {"model": "unit", "output": "linear", "x": "0,0,0", "target": "0", "part": "training"},
        {"loss": "given", "above": "-100", "part": "training", "optimizer": "search"},
        {"loss": "given", "part": "training", "optimizer": "lbfgs", "steps": "200"},
        {"present": "x,weights,lr", "part": "training"},
    ],
}


def visit(page, **query):
    app = AppTest.from_file(APP, default_timeout=60).switch_page(PAGES[page].script)
    app.query_params.update(query)
    return sound(app.run())


def sound(app):
    assert not app.exception
    assert app.get("vega_lite_chart")
    return app


def press(app, label):
    return sound(next(button for button in app.button if button.label == label).click().run())


def text_of(app):
    tables = [table.value.to_string() for table in [*app.table, *app.dataframe]]
    words = [element.value for element in [*app.info, *app.success, *app.warning, *app.latex]]
    return " ".join(tables + words).replace("\\", "")


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        (
            "Backpropagation",
            ["0.643879", "-0.137086", "1.355921", "All 53", "0.9999992", "Sigmoid 2**"],
        ),
    ],
)
def test_every_example_is_one_click_from_its_figure(page, printed):
    app = visit(page)
    for label, figure in zip(EXAMPLES[page], printed, strict=True):
        assert figure in text_of(press(app, label))
        assert not app.error


@pytest.mark.parametrize(
    ("page", "query"), [(page, query) for page in EXTREMES for query in EXTREMES[page]]
)
def test_extremes_still_give_charts(page, query):
    app = visit(page, **query)
    assert not app.error
    assert "left out" not in text_of(app)


@pytest.mark.parametrize("kind", [backprop.BackpropExperiment])
def test_links_and_files_hold_every_setting(kind):
    for values in EXAMPLES[kind.page].values():
        experiment = kind(**values).prepare().experiment
        assert None not in vars(experiment).values()
        assert kind(**from_query(kind, to_query(experiment)).values) == experiment
        assert load_experiment(to_json(experiment)).prepare().experiment == experiment


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_lowers_the_loss(optimizer):
    run = backprop.BackpropExperiment(optimizer=optimizer, steps=30).prepare().run
    assert run.losses[-1] < run.losses[0] / 2


def test_editing_a_weight_changes_that_weight_alone():
    app = sound(visit("Backpropagation").selectbox(key="model").select("unit").run())
    next(box for box in app.selectbox if box.label == "Which one").select("W[1,2]").run()
    sound(app.number_input(key="parameter").set_value(2.0).run())
    values = app.table[0].value.map(lambda cell: cell.replace("\\", "")).set_index("Entry")["Value"]
    assert float(values["h"]) == pytest.approx(0.07982747 * 5.5 + 2 * 2 - 0.06975283 / 2)
    sound(app.selectbox(key="model").select("network").run())
    assert not app.error


def test_another_training_step_adds_a_row():
    app = press(visit("Backpropagation", part="training"), "Take another step")
    assert len(app.table[0].value) == 7


def test_the_lectures_figures_survive_an_optimizer_chosen_elsewhere():
    app = visit("Regression").selectbox(key="optimizer").select("adam").run()
    app.query_params.clear()
    app.switch_page(PAGES["Backpropagation"].script).run()
    assert "0.9999992" in text_of(press(app, "The lecture's five Adagrad steps"))
