"""Each lesson's step "in the lab", taken as a student takes it: from its link, by its controls."""

import json
import re

import numpy as np
import pytest
from streamlit.components.v2.bidi_component.main import _make_trigger_id

from gd.experiments.sharing import to_query
from gd.lessons import LESSONS, measures

WIDGETS = ("selectbox", "text_input", "text_area", "number_input", "toggle")
WALKS = {}


class Student:
    """In the lab of one of a lesson's runs. She notes each control that she uses."""

    def __init__(self, key, visit):
        self.lesson, self.visit, self.used = LESSONS[key], visit, set()

    def opens(self, run):
        asked = list(self.lesson.experiments.values())[self.lesson.names.index(run)]
        self.page = asked.page
        return self._sees(self.visit(self.page, **to_query(asked.prepare().experiment, asked)))

    def sets(self, label, value):
        self.used.add(label)
        for widget in (each for kind in WIDGETS for each in self.app.get(kind)):
            if widget.label == label:
                return self._sees(widget.set_value(value).run())
        parts = (part.proto for part in self.app.get("bidi_component"))
        dials = (part for part in parts if part.component_name == "dial")
        [dial] = (dial for dial in dials if json.loads(dial.json)["label"] == label)
        states = self.app._tree.get_widget_states()
        event = {"event": "set", "value": {"text": str(value), "time": value}}
        said = states.widgets.add(id=_make_trigger_id(dial.id, "events"))
        said.json_trigger_value = json.dumps([event])
        return self._sees(self.app._run(states))

    def looks_at(self, view):
        self.used.add(view)
        return self._sees(self.app.segmented_control("deeper").set_value(view).run())

    def _sees(self, app):
        assert not (app.exception or [error for error in app.error if "differ" not in error.value])
        self.app, self.job = app, app.session_state["visitor"].jobs[self.page]
        return self.job.result

    def column(self, name):
        [table] = (table.value for table in self.app.table if name in table.value)
        return np.array([float(re.sub(r"[\\%\u2060]", "", cell)) for cell in table[name]])

    def sees_a_chart_of(self, words):
        tiles = (part.proto.bytes for part in self.app.get("bidi_component"))
        still = (chart.proto.SerializeToString() for chart in self.app.get("vega_lite_chart"))
        return any(words.encode() in chart for chart in [*tiles, *still])


def walk(step):
    WALKS[step.__name__] = step


@pytest.mark.parametrize("key", LESSONS)
def test_a_step_in_the_lab_can_be_taken_as_the_guide_says(key, visit, root, pause):
    step = " ".join(LESSONS[key].try_next.split())
    guide = (root / "docs/teaching.md").read_text(encoding="utf-8")
    assert re.search(rf"`{key}` \|.*\| {re.escape(step)} \|", guide)
    if step.startswith("Pause at step 0"):
        pause(0)
    WALKS[key](student := Student(key, visit))
    assert student.used >= set(re.findall(r"\*\*(.*?)\*\*", step))


@walk
def downhill(student):
    student.opens("gentle")
    assert np.abs(np.diff(student.sets("Learning rate", 3).places[-5:])).max() > 1  # it goes round


@walk
def slope(student):
    central = measures.best_h(student.opens("exp"))
    assert measures.best_h(student.sets("Quotient", "forward")) <= central / 100


@walk
def cliff(student):
    student.opens("below")
    student.looks_at("Find the rate")
    assert student.sees_a_chart_of("Limit 0.01386")


@walk
def scaling(student):
    student.opens("scaled")
    fit = student.sets("Standardise", False)
    assert (fit.experiment.lr, fit.run.status) == (1, "diverged")


@walk
def momentum(student):
    usual = student.opens("some").run.steps
    assert all(usual < student.sets("Momentum", other).run.steps for other in (0.8, 0.95))


@walk
def adam(student):
    student.opens("straight")
    assert any("0.1" in sums.value and r"\hat" in sums.value for sums in student.app.latex)


@walk
def noise(student):
    before = student.opens("small")
    student.sets("Learning rate", before.experiment.lr / 2)
    after = student.sets("Batch size", before.experiment.batch_size // 2)
    assert after.run.plan.batch_size == 1
    assert measures.floor(after, 0.8) == pytest.approx(measures.floor(before, 0.8), rel=0.3)


@walk
def saddle(student):
    student.opens("balanced")
    assert abs(student.sets("Gradient noise", 0.01).run.theta[1]) > 1


@walk
def cross_entropy(student):
    student.opens("entropy")
    student.sets("Epochs", 4000)
    fit = student.looks_at("Inside the layers")
    assert student.sees_a_chart_of("Size of the weights")
    assert measures.weight_size_at(fit, 4000) > 1.05 * measures.weight_size_at(fit, 2000)


@walk
def chain_rule(student):
    student.opens("sound")
    culprit = student.sets("Plant a fault", "random").module_at_fault
    said = (each.value for kind in ("error", "warning", "info") for each in student.app.get(kind))
    assert culprit and culprit not in " ".join(said) and not student.app.success
    assert student.app.selectbox("fault").value == "planted"
    assert culprit in student.app.selectbox("suspect").set_value(culprit).run().success[0].value


@walk
def xor(student):
    student.opens("two")
    student.looks_at("Other seeds")
    assert 1 <= (student.column("Training loss") < 0.05).sum() <= 3


@walk
def vanishing(student):
    for run in "sigmoid", "relu":
        student.opens(run)
        student.looks_at("Inside the layers")
        assert student.sees_a_chart_of("Gradient size")


@walk
def overfitting(student):
    early, held = (student.opens(run) for run in ("early", "held"))
    both = student.sets("Early stopping", 50)
    assert early.run.steps < held.run.steps and both.experiment.l2 == held.experiment.l2 > 0
    assert measures.validation_loss(both) < measures.validation_loss(held)


@walk
def paths_add(student):
    student.opens("sum")
    assert measures.shares(student.sets("Expression", "x*x*x"), "x") == "9 + 9 + 9"


@walk
def newton(student):
    assert student.opens("plain").run.losses[-1] > 60
    assert student.sets("Safeguarded", True).run.losses[-1] < 1e-12


@walk
def clipping(student):
    student.opens("free")
    assert student.sets("Learning rate", 0.03).validation_accuracy > 0.9


@walk
def depth(student):
    student.opens("residual")
    student.looks_at("Inside the layers")
    assert student.sees_a_chart_of("Gradient size")


@walk
def edge(student):
    student.opens("wave")
    student.sets("Learning rate", 0.3)
    assert measures.late_sharpness(student.looks_at("Curvature")) == pytest.approx(2 / 0.3, rel=0.1)


@walk
def muon(student):
    spreads = []
    for run in "muon", "adam":
        student.opens(run)
        student.looks_at("Other seeds")
        spreads.append(student.column("Validation accuracy"))
    assert abs(np.diff(np.mean(spreads, axis=1))) < np.ptp(spreads, axis=1).max()


@walk
def accuracy(student):
    student.opens("rare")
    student.used.add(fold := "How good is it?")
    [key] = (each.key for each in student.app.expander if each.label == fold)
    student.app.session_state[key] = True
    slider = student.app.run().slider("threshold")
    student.app.session_state[key] = True
    slider.set_value(0.03).run()
    assert student.column("Recall (share found)")[1] >= 90
