"""The pages, driven as a visitor would drive them."""

import numpy as np
import pytest

from gd.experiments import presets
from gd.experiments.sharing import to_json
from gd.optimizers import OPTIMIZERS
from gd.ui.widgets.shell import PAGES

WIDGETS = [
    "selectbox",
    "multiselect",
    "number_input",
    "slider",
    "select_slider",
    "toggle",
    "text_input",
    "button",
]
EXAMPLES = {
    "Optimizers": presets.SURFACES,
    "Regression": presets.REGRESSION,
    "Neural_network": presets.NETWORKS,
}


def press(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


@pytest.mark.parametrize("page", PAGES)
def test_every_page_opens_on_a_chart_and_every_control_has_help(page, visit, healthy):
    app = healthy(visit(page, lesson=1) if page == "Lessons" else visit(page))  # past its overview
    assert not app.error
    assert not app.warning
    assert [w.label for kind in WIDGETS for w in getattr(app, kind) if not w.help] == []


@pytest.mark.parametrize(
    ("page", "label"), [(page, label) for page in EXAMPLES for label in EXAMPLES[page]]
)
def test_every_example(page, label, visit, healthy):
    assert not healthy(press(visit(page), label)).error


def test_the_lectures_line_on_the_page(visit):
    app = press(visit("Regression"), "A line through 20 points, at a fixed rate")
    assert "4,035" in app.success[0].value
    app.session_state["fold coefficients"] = True
    found = app.run().table[-1].value["After 4,035 steps"]
    assert found.tolist() == ["0.5158328582", "0.9699216324"]


def test_a_diverged_run_says_so_and_its_fix_works(visit, healthy, shown, type_rate):
    app = press(visit("Regression"), "A line through 20 points, at a fixed rate")
    app = healthy(type_rate(app, 0.0139))
    assert "Diverged" in app.warning[0].value
    assert shown(press(app, "Use rate"), "Regression").run.status == "converged"


def test_another_optimizer_brings_its_own_rate(visit, shown, type_rate, rate_box):
    app = type_rate(visit("Neural_network"), 0.0139)
    app.selectbox("optimizer").set_value("adadelta").run()
    assert shown(app, "Neural_network").experiment.lr == OPTIMIZERS["adadelta"].optimizer.lr
    assert rate_box(app.selectbox("optimizer").set_value("adam").run())["value"] == "0.0139"


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_address_bar_gives_a_new_visitor_the_same_run(page, visit, shown):
    first = visit(page, optimizer="momentum", seed=5)
    second = visit(page, **{key: np.ravel(value)[0] for key, value in first.query_params.items()})
    assert not second.warning or "link" not in second.warning[0].icon
    assert np.array_equal(shown(first, page).run.losses, shown(second, page).run.losses)


def test_after_a_full_link_open_choices_follow_again(visit, shown):
    link = {key: np.ravel(value)[0] for key, value in visit("Neural_network").query_params.items()}
    app = visit("Neural_network", **link).selectbox("activation").set_value("relu").run()
    assert shown(app, "Neural_network").experiment.initialisation == "he"
    app.selectbox("dataset").set_value("digits").run()
    assert shown(app, "Neural_network").experiment.hidden == (64,)


def test_a_links_bad_values_are_named_and_the_rest_loads(visit, healthy, shown):
    app = healthy(visit("Neural_network", dataset="xor", lr="fast", hidden="4,4", epochs=900_000))
    messages = " ".join(warning.value for warning in app.warning)
    assert "Learning rate (lr=fast)" in messages
    assert "work limit" in messages
    experiment = shown(app, "Neural_network").experiment
    assert (experiment.dataset, experiment.hidden) == ("xor", (4, 4))


def test_a_refused_change_keeps_the_run_and_what_was_typed(visit, healthy):
    app = visit("Optimizers", surface="formula").text_input("formula").set_value("x^2 + * y").run()
    assert "character 7" in healthy(app).error[0].value
    assert app.text_input("formula").value == "x^2 + * y"
    assert not app.text_input("formula").set_value("x^2 + 10y^2").run().error


def test_train_further_leaves_the_past_alone(visit, shown):
    app = visit("Neural_network", schedule="cosine", epochs=10)
    before = shown(app, "Neural_network").run
    after = shown(press(app, "Train further"), "Neural_network").run
    assert after.steps == 1.5 * before.steps
    assert np.array_equal(after.update_at(before.steps).theta, before.theta)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_pause_shows_each_optimizers_own_numbers(optimizer, visit, healthy, shown, pause):
    pause(0.1)
    app = healthy(visit("Optimizers", optimizer=optimizer, surface="rosenbrock", steps=50))
    step = next(box.value for box in app.number_input if box.label == "From step")
    arrived = shown(app, "Optimizers").run.path[step + 1][0]
    assert rf"= {arrived:.5g}\end" in app.tabs[0].latex[0].value


def test_a_long_run_arrives_whole(visit, healthy, shown):
    app = healthy(visit("Neural_network", epochs=2500))
    assert shown(app, "Neural_network").run.steps == 25_000


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("Optimizers", {}),
        ("Regression", {}),
        ("Neural_network", {"dataset": "digits", "epochs": 2}),
    ],
)
def test_every_deeper_view(page, query, visit, healthy):
    app = visit(page, **query)
    drawn = len(app.get("vega_lite_chart")) + len(app.table)
    for view in app.segmented_control("deeper").options:
        app.segmented_control("deeper").set_value(view).run()
        assert not healthy(app).error
        assert len(app.get("vega_lite_chart")) + len(app.table) > drawn


def test_presenter_view_hides_all_but_the_chosen_controls(visit, healthy):
    app = healthy(visit("Neural_network", present="activation"))
    assert [box.label for box in app.sidebar.selectbox] == ["Activation"]
    assert not app.sidebar.number_input
    assert app.toggle("presenter_True").set_value(False).run().sidebar.number_input


def test_a_saved_experiment_opens_on_its_own_page(visit, shown):
    saved = shown(visit("Neural_network", dataset="xor", seed=4), "Neural_network").experiment
    app = visit("Regression")
    app.file_uploader[-1].upload("experiment.json", to_json(saved).encode()).run()
    assert shown(app, "Neural_network").experiment == saved
