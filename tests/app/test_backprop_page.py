"""The Backpropagation page as a visitor meets it: every example, odd links, and the controls."""

import json

import pytest

from gd.experiments.backprop import EXAMPLES, BackpropExperiment
from gd.experiments.sharing import from_query, load_experiment, to_json, to_query
from gd.optimizers import OPTIMIZERS
from gd.ui.widgets.shell import PAGES

PAGE = "Backpropagation"
HUGE = {"x": ",".join(["100"] * 5), "weights": ",".join(["-100", "100", "100"] * 9)}
WIDEST = {"model": "own", "sizes": "5,5,5,5,5", "activation": "gelu", "loss": "softmax"}
EXTREMES = [
    HUGE | {"target": "-100", "fault": "1"},
    HUGE | {"part": "training", "optimizer": "sgd", "lr": "1e12", "steps": "200"},
    HUGE | {"activation": "linear", "part": "training", "optimizer": "sgd", "lr": "1e12"},
    {"x": "-1.234e-9," * 4 + "-1.234e-9", "weights": ",".join(["-1.234e-100"] * 27)},
    {"model": "unit", "output": "linear", "x": "0,0,0", "target": "0", "part": "training"},
    {"loss": "given", "above": "-100", "part": "training", "optimizer": "search"},
    {"loss": "given", "part": "training", "optimizer": "lbfgs", "steps": "200"},
    {"present": "x,weights,lr", "part": "training"},
    WIDEST | {"part": "training"},
    WIDEST | {"practice": "true"},
    {"model": "own", "sizes": "1,1", "practice": "true"},
    {"part": "graph", "expression": "x"},
    {"part": "graph", "expression": "x", "practice": "true"},
    {"part": "graph", "expression": "sqrt(x)", "at": "x:0", "descents": "3"},
    {"part": "graph", "expression": "sqrt(x) + y", "at": "x:0", "practice": "true"},
    {"part": "graph", "expression": "x^4", "rate": "1e12", "descents": "200"},
    {"part": "graph", "expression": "a = 2; b = x + 1; c = b^2; b"},
]
PRINTED = ["0.643879", "-0.137086", "1.355921", "All 53", "All 32", "0.9999992"]
PRINTED += ["Multiply swaps", "Max routes", "Where paths meet", "sigmoid's slope"]
PRINTED += ["0 of 8 right", "0 of 19 right", "Compare the last two columns"]


@pytest.fixture
def page(visit):
    return lambda **query: sound(visit(PAGE, **query))


def sound(app):
    assert not app.exception
    assert diagram(app)["drawings"]
    return app


def diagram(app):
    [flow] = [part for part in app.get("bidi_component") if part.proto.component_name == "flow"]
    return json.loads(flow.proto.json)


def press(app, label):
    return sound(next(button for button in app.button if button.label == label).click().run())


def text_of(app):
    tables = [table.value.to_string() for table in [*app.table, *app.dataframe]]
    words = [part.value for part in [*app.info, *app.success, *app.warning, *app.markdown]]
    return " ".join(tables + words).replace("\\", "")


def test_every_example_is_one_click_from_its_figure(page):
    app = page()
    for label, figure in zip(EXAMPLES, PRINTED, strict=True):
        assert figure in text_of(press(app, label))
        assert not app.error


@pytest.mark.parametrize("query", EXTREMES)
def test_extremes_still_give_a_diagram(page, query):
    app = page(**query)
    assert not app.error
    assert "left out" not in text_of(app)


def test_links_and_files_hold_every_setting():
    for values in EXAMPLES.values():
        experiment = BackpropExperiment(**values).prepare().experiment
        linked = from_query(BackpropExperiment, to_query(experiment)).values
        assert BackpropExperiment(**linked) == experiment
        assert load_experiment(to_json(experiment)).prepare().experiment == experiment


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_lowers_the_loss(optimizer):
    run = BackpropExperiment(optimizer=optimizer, steps=30).prepare().run
    assert run.losses[-1] < run.losses[0] / 2


def test_editing_a_weight_changes_that_weight_alone(page):
    app = sound(page().selectbox(key="model").select("unit").run())
    app.selectbox(key="entry").select("W[1,2]").run()
    sound(app.number_input(key="parameter").set_value(2.0).run())
    values = app.table[0].value.map(lambda cell: cell.replace("\\", "")).set_index("Entry")["Value"]
    assert float(values["h"]) == pytest.approx(0.07982747 * 5.5 + 2 * 2 - 0.06975283 / 2)


def test_numbers_and_a_fault_outlast_another_model_output_or_part(page, shown):
    app = page(x="1,2,3,4,5", fault=1).number_input(key="parameter").set_value(2.0).run()
    before = shown(app, PAGE).experiment
    for key, away, back in ("model", "own", "network"), ("output", "tanh", "linear"):
        sound(app.selectbox(key=key).select(away).run().selectbox(key=key).select(back).run())
    for part in "graph", "passes":
        sound(app.segmented_control(key=f"part_{PAGE}").set_value(part).run())
    assert shown(app, PAGE).experiment == before
    assert (before.x[4], before.weights[0], before.fault) == (5, 2, 1)


def test_each_shape_of_your_own_keeps_its_weights(page, shown):
    app = page(model="own", x="3,4").number_input(key="parameter").set_value(2.0).run()
    sound(app.text_input(key="sizes").set_value("3, 4, 2").run())
    assert not app.error
    assert shown(app, PAGE).model.network.sizes == (3, 4, 2)
    again = shown(app.text_input(key="sizes").set_value("2 2 1").run(), PAGE).experiment
    assert (again.x, again.weights[0]) == ((3, 4), 2)


def test_a_weight_out_of_range_stays_in_its_box_and_reset_gives_the_examples(page, shown):
    app = press(page(), "A backward pass from a given gradient")
    sound(app.number_input(key="parameter").set_value(150.0).run())
    assert app.number_input(key="parameter").value == 150
    assert "-100 to 100" in app.sidebar.error[0].value.replace("\\", "")
    assert shown(press(app, "Reset all"), PAGE).experiment.weights[0] == 0.01378324
    assert not app.error


def test_another_training_step_adds_a_row(page):
    assert len(press(page(part="training"), "Take another step").table[0].value) == 7


def test_the_worked_figures_survive_an_optimizer_chosen_elsewhere(visit):
    app = visit("Regression").selectbox(key="optimizer").select("adam").run()
    app.query_params.clear()
    app.switch_page(PAGES[PAGE].script).run()
    assert "0.9999992" in text_of(press(app, "Five Adagrad steps reach the target"))


def test_a_planted_fault_is_named_by_the_student_and_not_by_the_page(page):
    app = sound(page().selectbox(key="fault").select("2").run())
    assert app.selectbox(key="fault").value == "planted"
    assert int(app.query_params["fault"]) >= 1000
    assert list(app.dataframe[0].value) == [
        "Entry",
        "Value",
        "Backpropagation",
        "Finite difference",
    ]
    assert not (app.success or app.warning)
    for suspect, reply in ("Linear 3", "are right"), ("Sigmoid 1", "already wrong"):
        assert reply in text_of(app.selectbox(key="suspect").select(suspect).run())
        assert "✗" not in text_of(app)
    assert "Yes: Sigmoid 2" in text_of(app.selectbox(key="suspect").select("Sigmoid 2").run())
    assert "✗" in text_of(app)


def test_a_typed_expression_gets_boxes_and_descends(page, shown):
    app = sound(page(part="graph").text_area(key="expression").set_value("(w a - 6)^2").run())
    app.number_input(key="at w").set_value(1.0).run().number_input(key="at a").set_value(2.0).run()
    app.multiselect(key="held").select("a").run()
    graph = shown(press(app, "Take a descent step"), PAGE).graph
    assert [node.value for node in graph.nodes[:2]] == pytest.approx([1 + 0.1 * 16, 2])
    assert shown(press(app, "Undo"), PAGE).graph.value == 16


def test_a_mistyped_expression_is_pointed_at_and_kept(page):
    app = sound(page(part="graph").text_area(key="expression").set_value("sin(x").run())
    assert "bracket" in app.sidebar.error[0].value
    assert app.text_area(key="expression").value == "sin(x"


def test_a_retyped_line_overrules_its_box(page, shown):
    app = page(part="graph", expression="a = 2; a x").number_input(key="at a").set_value(3.0).run()
    assert shown(app, PAGE).graph.gradients["x"] == 3
    app.text_area(key="expression").set_value("a = 7; a x").run()
    assert shown(app, PAGE).graph.gradients["x"] == 7


@pytest.mark.parametrize(
    ("query", "answers"),
    [
        ({"part": "graph", "expression": "x y", "at": "x:37,y:23"}, ["851"]),
        ({"model": "own", "sizes": "1,1", "x": "37", "weights": "23"}, ["851", "1700"]),
    ],
)
def test_practice_gives_nothing_away_until_asked(page, query, answers):
    def sent(app):
        return text_of(app) + json.dumps(diagram(app)["moments"])

    app = page(practice=True, **query)
    assert not any(answer in sent(app) for answer in answers)
    assert all(answer in sent(press(app.run(), "Show the solution")) for answer in answers[:1])
    assert diagram(press(app, "Back to my answers"))["blanks"]


def test_a_link_repeats_new_numbers(page):
    app = page(part="graph", practice=True)
    first = diagram(app)["blanks"][0]
    second = diagram(press(app, "New numbers"))["blanks"][0]
    assert first != second == diagram(page(**app.query_params))["blanks"][0]


def test_training_does_not_show_the_answers_while_practice_is_on(visit):
    app = visit(PAGE, part="training", practice=True, model="own", sizes="1,1", x=37, weights=23)
    assert not app.exception and "851" not in text_of(app)
    assert "flow" not in [part.proto.component_name for part in app.get("bidi_component")]
    assert "851" in text_of(press(app, "Leave Practice and train"))
