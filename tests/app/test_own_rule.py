"""The sidebar's list of optimizers, and its box for a rule of your own."""

import numpy as np
import pytest

import gd
from gd.ui.widgets.singular_values import singular_values_figure, uses_muon

MINE = "theta = theta - lr sign(g)"


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


@pytest.mark.parametrize("page", ["Optimizers", "Regression", "Neural_network"])
def test_a_typed_rule_runs_and_a_mistake_stands_at_its_box(page, visit, healthy, shown):
    app = healthy(visit(page, optimizer="rule", lr=0.01))
    app.text_area(key="rule").set_value(MINE).run()
    assert shown(healthy(app), page).run.plan.optimizer == gd.Rule(MINE, 0.01)
    app.text_area(key="rule").set_value("theta = theta - rate g").run()
    assert "rate has no value" in app.sidebar.error[0].value
    assert app.text_area(key="rule").value == "theta = theta - rate g"


def test_a_rule_that_climbs_or_ignores_the_rate_says_so(visit):
    sidebar = visit("Optimizers", optimizer="rule", rule="theta += g", rivals="", steps=5).sidebar
    assert "uphill" in sidebar.warning[0].value
    assert any("does not use lr" in caption.value for caption in sidebar.caption)


def test_editing_a_built_in_rule_begins_with_the_same_run(visit, shown):
    app = visit("Optimizers", optimizer="adam", tuning="beta1:0.5", rivals="", steps=40)
    before = shown(app, "Optimizers").run
    after = shown(press(app, "Edit this rule"), "Optimizers").run
    assert "beta1 = 0.5" in after.plan.optimizer.text
    assert after.path == pytest.approx(before.path)


def test_is_this_adam_and_what_was_typed_comes_back(visit):
    app = visit("Optimizers", optimizer="rule", rule=MINE, rivals="", steps=20)
    app.menu_button(key="compare").click("adam").run()
    assert "Not Adam" in app.sidebar.info[0].value
    app.menu_button(key="start_from").click("adam").run()
    assert "Yes, this is Adam" in app.sidebar.success[0].value
    app.menu_button(key="start_from").click("earlier_rule").run()
    assert app.text_area(key="rule").value == MINE


def test_a_rule_that_is_only_a_rival_can_be_typed_too(visit, shown):
    app = visit("Optimizers", rivals="rule", steps=20)
    app.text_area(key="rule").set_value(MINE).run()
    assert shown(app, "Optimizers").runs["rule"].plan.optimizer.text == MINE


def test_the_list_offers_what_suits_and_a_heading_picks_its_first(visit, shown):
    app = visit("Optimizers", rivals="", steps=20)
    box = app.selectbox(key="optimizer")
    assert "Newton's method" in box.options and "Muon" not in box.options
    box.set_value("Adaptive").run()
    assert shown(app, "Optimizers").experiment.optimizer == "adagrad"
    assert "Muon" in visit("Neural_network", epochs=2).selectbox(key="optimizer").options


def test_newtons_safeguard_is_a_switch_that_changes_its_equations(visit, shown):
    app = visit("Optimizers", surface="saddle", optimizer="newton", rivals="", steps=20)
    assert "|H|" in app.sidebar.latex[0].value
    app.toggle(key="tuning_safeguarded").set_value(False).run()
    assert "|H|" not in app.sidebar.latex[0].value
    assert np.abs(shown(app, "Optimizers").run.theta).max() < 1e-6


def test_each_layer_has_a_figure_of_singular_values():
    run = gd.NetworkExperiment(optimizer="muon", epochs=2).run().run
    found = run.plan.optimizer.singular_values(run.update_at(3).after, run.plan.objective)
    assert uses_muon(run) and [len(values.after) for values in found.values()] == [2, 8, 1]
    assert "W2" in singular_values_figure("W2", found["W2"]).description
