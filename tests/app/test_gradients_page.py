"""The Gradients page as a visitor meets it: every example, odd links, and the controls."""

import pytest

from gd.experiments.gradients import EXAMPLES, GradientsExperiment
from gd.experiments.sharing import from_query, load_experiment, to_json, to_query

EXTREMES = [
    {"function": "x", "x": "0", "h": "10", "half_width": "0.001"},
    {"function": "0x", "h": "1e-16"},
    {"function": "1/x", "x": "1e-9", "quotient": "central"},
    {"function": "exp(x^2)", "x": "18", "half_width": "1e6"},
    {"function": "sqrt(1e-12 - x^2)", "x": "0", "h": "1", "part": "derivative"},
    {"function": "tan(x)", "x": "-1e6", "part": "derivative", "half_width": "0.001"},
    {"part": "plane", "start": "0,0"},
    {"part": "plane", "formula": "0x", "start": "3,-3"},
    {"part": "plane", "formula": "ln(x y)", "quotient": "central", "h": "10"},
    {"part": "plane", "formula": "exp(x^2 + y^2)", "half_width": "30", "start": "1,1"},
    {"part": "line", "rate": "10", "intercept": "1000", "slope": "-1000"},
    {"part": "line", "rate": "1e-9", "steps": "1"},
    {"part": "ball", "curve": "1/x", "drop": "1e-9"},
    {"part": "ball", "curve": "0x"},
    {"part": "ball", "curve": "ln(x)", "lr": "50"},
    {"part": "ball", "curve": "abs(x)", "drop": "0", "momentum": "0.99"},
    {"part": "ball", "curve": "exp(x^2)", "between": "30,-30", "lr": "1e12", "drop": "1"},
    {"part": "ball", "drop": "1e6", "ball_steps": "200"},
    {"part": "plane", "formula": "1/(x y)", "view": "3d"},
]
PRINTED = [
    "Diverged",
    "0.83",
    "-0.79",
    "-19.99999",
    "-7.99999",
    "4,035 steps",
    "0.00021",
    "∂f/∂x",
]


def text_of(app):
    words = [part.value for part in [*app.info, *app.success, *app.warning, *app.latex]]
    return " ".join([table.value.to_string() for table in app.table] + words).replace("\\", "")


def test_every_example_is_one_click_from_its_figure(visit, healthy):
    app = visit("Gradients")
    for label, figure in zip(EXAMPLES, PRINTED, strict=True):
        healthy(next(button for button in app.button if button.label == label).click().run())
        assert figure in text_of(app).replace("−", "-")
        assert not app.error


@pytest.mark.parametrize("query", EXTREMES)
def test_extremes_still_give_charts(query, visit, healthy):
    app = healthy(visit("Gradients", **query))
    assert not app.error
    assert "left out" not in text_of(app)


def test_links_and_files_hold_every_setting():
    for values in EXAMPLES.values():
        experiment = GradientsExperiment(**values).prepare().experiment
        unset = {key for key, value in vars(experiment).items() if value is None}
        assert unset == (set() if experiment.part == "ball" else {"drop", "lr"})
        linked = from_query(GradientsExperiment, to_query(experiment)).values
        assert GradientsExperiment(**linked) == experiment
        assert load_experiment(to_json(experiment)).prepare().experiment == experiment


def test_the_page_opens_on_the_ball_but_named_settings_keep_their_meaning(visit, shown):
    assert shown(visit("Gradients"), "Gradients").experiment.part == "ball"
    for query in {"function": "x^2"}, {"x": 1}, {"h": 1e-5}:
        assert shown(visit("Gradients", **query), "Gradients").experiment.part == "slope"
    assert GradientsExperiment(h=1e-3).run().slope.x == 1


def test_a_mistyped_formula_is_pointed_at_and_the_charts_stay(visit, healthy):
    app = healthy(visit("Gradients").text_input(key="curve").set_value("sin(x").run())
    assert "bracket" in app.error[0].value


@pytest.mark.parametrize("key", ["curve", "function"])
def test_a_formula_is_shown_as_it_was_read(key, visit):
    app = visit("Gradients", part="ball" if key == "curve" else "slope", **{key: "e^2x"})
    [read] = [text.value for text in app.sidebar.markdown if text.value.startswith("$")]
    assert read == r"$\displaystyle f = {e}^2\,x$"


def test_a_corner_has_no_exact_slope(visit):
    app = visit("Gradients", part="derivative", function="abs(x)", x=0)
    assert app.table[0].value["Exact"].tolist()[9:12] == ["-1", "undefined", "1"]


def test_the_rate_is_the_parts_own(visit, shown, type_rate, rate_box):
    ball = shown(type_rate(visit("Gradients"), 0.25), "Gradients").experiment
    line = shown(type_rate(visit("Gradients", part="line"), 0.002), "Gradients").experiment
    assert (ball.lr, ball.rate, line.lr, line.rate) == (0.25, 0.01, None, 0.002)
    assert rate_box(visit("Gradients", part="ball", curve="2x^2", lr=0.2))[
        "limit"
    ] == pytest.approx(0.5)
