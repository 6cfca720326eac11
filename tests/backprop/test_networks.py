"""The two passes, against printed figures and finite differences."""

import math
import re

import numpy as np
import pytest

from gd.experiments.backprop import EXAMPLES
from gd.experiments.backprop.checks import Corner
from gd.experiments.backprop.experiment import BackpropExperiment
from gd.experiments.backprop.passes import code_for
from gd.kinds import SettingError
from gd.models.modules import ACTIVATIONS
from gd.ui.server.jobs import Job
from gd.ui.views.backprop.module_steps import module_steps
from gd.ui.views.backprop.scene import backprop_scene, checks_table

SHAPES = [
    {"model": model, "output": output, "loss": loss}
    for model in ("unit", "network")
    for output in ("linear", "sigmoid")
    for loss in ("squared", "half", "given")
]
SHAPES += [
    {"model": "own", "sizes": (2, 3, 3), "activation": activation, "output": output, "loss": loss}
    for activation in ACTIVATIONS
    for output, loss in (("linear", "softmax"), (activation, "half"))
]


def example(words):
    [values] = [values for label, values in EXAMPLES.items() if words in label]
    return BackpropExperiment(**values).prepare()


def gradients(result, name):
    return [check.gradient for check in result.checks if check.name.split("[")[0] == name]


def drawn_at_random(shape, spread, seed):
    random, usual = np.random.default_rng(seed), BackpropExperiment(**shape).prepare().experiment
    return usual.changed(
        **{
            key: random.uniform(-spread, spread, len(getattr(usual, key)))
            for key in ("x", "weights", "biases")
        }
    )


def test_the_logistic_unit_and_its_worked_gradients():
    unit, z = example("logistic unit"), 0.64387923
    assert unit.output == pytest.approx(z, abs=1e-6)
    for_h = (z - 1) * z * (1 - z)
    assert gradients(unit, "z") == pytest.approx([z - 1], abs=1e-6)
    assert gradients(unit, "h") == pytest.approx([for_h], abs=1e-6)
    assert gradients(unit, "W") == pytest.approx(for_h * np.array([-5.5, 2, -0.5]), abs=1e-6)


def test_the_printed_backward_pass():
    unit = example("given gradient")
    assert gradients(unit, "z") == [0.1]
    assert gradients(unit, "W") == pytest.approx([-0.13708647, 0.04984963, -0.01246241], abs=1e-6)
    assert gradients(unit, "b") == pytest.approx([0.02492481], abs=1e-6)
    assert gradients(unit, "x") == pytest.approx([0.00034354, -0.00093437, -0.00204336], abs=1e-8)


def test_the_networks_output():
    assert example("5-3-3-1").output == pytest.approx(1.35592151, abs=1e-6)
    squeezed = 1 / (1 + math.exp(-1.35592151))
    assert example("sigmoid output").output == pytest.approx(squeezed, abs=1e-6)


def test_all_six_parameter_blocks_have_checked_gradients():
    network = example("sigmoid output")
    sizes = {"W₁": 15, "b₁": 3, "W₂": 9, "b₂": 3, "W₃": 3, "b₃": 1, "x": 5}
    assert {name: len(gradients(network, name)) for name in sizes} == sizes
    for check in network.checks:
        assert check.gradient == pytest.approx(check.estimate, abs=1e-10)


def test_five_adagrad_steps():
    result = example("Adagrad")
    printed = [0.07483862, 0.00129254, 7.06945e-06, 3.0188e-08, 1.2557e-10]
    assert result.run.steps == 5
    assert result.run.losses[:5] == pytest.approx(printed, rel=0.01)
    output = result.model.outputs(result.run.theta, result.model.data.x)
    assert output.item() == pytest.approx(0.99999923, abs=1e-7)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_right_gradient_never_fails_its_check(shape):
    for seed, spread in enumerate([0, 1e-6, 1, 5, 20, 100]):
        result = drawn_at_random(shape, spread, seed).prepare()
        assert (result.disagreeing, result.module_at_fault) == ([], None)


@pytest.mark.parametrize("fault", [1, 2, 3])
def test_the_checks_find_the_planted_fault(fault):
    for seed in range(4):
        sound = drawn_at_random({"output": "sigmoid"}, 1, seed)
        right, wrong = sound.prepare(), sound.changed(fault=fault).prepare()
        assert wrong.output == right.output
        assert wrong.module_at_fault == f"Sigmoid {fault}"
        pairs = zip(right.checks, wrong.checks, strict=True)
        assert wrong.disagreeing == [a.name for a, b in pairs if a.gradient != b.gradient]


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_coded_fault_is_found_in_any_activation(activation):
    sound = BackpropExperiment(model="own", sizes=(2, 3, 3, 2), activation=activation)
    for layer in 1, 2:
        code = code_for(layer, np.random.default_rng(layer))
        assert code >= 1000
        assert sound.changed(fault=code).prepare().module_at_fault.endswith(f" {layer}")


def test_only_the_numbers_tell_one_fault_from_another():
    first, second = (backprop_scene(Job(BackpropExperiment(fault=n))) for n in (1, 2))
    words = [re.sub(r"-?[\d.]+|\\left\(|\\right\)", "", "".join(s.pages)) for s in (first, second)]
    assert words[0] == words[1]
    assert (first.readouts, first.diagram.drawings) == (second.readouts, second.diagram.drawings)


def test_softmax_hands_down_probability_minus_target():
    result = BackpropExperiment(
        model="own", sizes=(1, 3), x=[1], weights=np.log([1, 2, 5]), loss="softmax", right_class=2
    ).prepare()
    assert result.stages[-1].output.value.item() == pytest.approx(-math.log(2 / 8))
    assert gradients(result, "h") == pytest.approx([1 / 8, 2 / 8 - 1, 5 / 8])


def test_each_output_has_its_own_target():
    result = BackpropExperiment(
        model="own", sizes=(1, 2), x=[2], weights=(1, 3), targets=(5, 4), loss="half"
    ).prepare()
    assert gradients(result, "W") == pytest.approx([(2 - 5) * 2, (6 - 4) * 2])


def test_relu_at_zero_is_called_a_corner_and_not_a_fault():
    result = BackpropExperiment(
        model="own", sizes=(1, 1), x=[2], weights=[1], biases=[-2], output="relu"
    ).prepare()
    assert [check.name for check in result.checks if type(check) is Corner] == ["h", "W", "b", "x"]
    assert not result.disagreeing


def test_the_table_marks_what_disagrees():
    job = Job(BackpropExperiment(fault=1))
    table = checks_table(job)
    assert table["Entry"][table["Check"] == "✗ differs"].tolist() == job.result.disagreeing
    assert len(job.result.disagreeing) == 3 + 15 + 3 + 5  # h₁, W₁, b₁ and x


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_arithmetic_shown_adds_up(shape, sums_in):
    result = drawn_at_random(shape, 1, seed=0).prepare()
    sums = sums_in(module_steps(result))
    assert len(sums) >= len(result.stages)
    for worked, printed in sums:
        assert worked == pytest.approx(printed, rel=2e-3, abs=5e-4)


@pytest.mark.parametrize(
    ("values", "blamed"),
    [
        ({"x": (1, 2)}, "x"),
        ({"x": "1,2,3,4,nan"}, "x"),
        ({"model": "unit", "weights": (1, 2)}, "weights"),
        ({"biases": ()}, "biases"),
        ({"model": "own", "sizes": [3]}, "sizes"),
        ({"model": "own", "sizes": [3, 6]}, "sizes"),
        ({"loss": "softmax"}, "loss"),
        ({"model": "own", "sizes": [1, 2], "loss": "softmax", "right_class": 3}, "right_class"),
        ({"model": "own", "sizes": [1, 2], "targets": [1]}, "targets"),
        ({"part": "graph", "expression": "x +"}, "expression"),
        ({"part": "graph", "expression": "ln(x)", "at": {"x": -1}}, "expression"),
        ({"part": "graph", "expression": "x" + "+x" * 60}, "expression"),
        ({"fault": 3}, "fault"),
        ({"model": "unit", "fault": 2}, "fault"),
        ({"tuning": {"momentum": 0.5}}, "tuning"),
    ],
)
def test_bad_input_names_its_setting(values, blamed):
    with pytest.raises(SettingError) as refusal:
        BackpropExperiment(**values).prepare()
    assert refusal.value.key == blamed
