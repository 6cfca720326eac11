"""The two passes, against the lecture's figures and finite differences."""

import math
import re

import numpy as np
import pytest

from gd.experiments.backprop import EXAMPLES
from gd.experiments.backprop.experiment import BackpropExperiment
from gd.kinds import SettingError
from gd.ui.server.jobs import Job
from gd.ui.views.backprop.scene import backprop_scene, checks_table
from gd.ui.views.backprop.workings import steps_of

SHAPES = [
    {"model": model, "output": output, "loss": loss}
    for model in ("unit", "network")
    for output in ("linear", "sigmoid")
    for loss in ("squared", "half", "given")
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
    unit = example("backward pass")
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


def test_only_the_numbers_tell_one_fault_from_another():
    def words(fault):
        result = BackpropExperiment(fault=fault).prepare()
        steps = steps_of(result.stages, result.experiment)
        return re.sub(r"\(?−?[\d.]+(e−\d+)?\)?|[()]", "", str(steps))

    assert words(1) == words(2)
    first, second = (backprop_scene(Job(BackpropExperiment(fault=n))) for n in (1, 2))
    assert first.readouts == second.readouts
    assert first.figures[0].outline == second.figures[0].outline


def test_the_table_marks_what_disagrees():
    job = Job(BackpropExperiment(fault=1))
    table = checks_table(job)
    assert table["Entry"][table["Check"] == "✗ differs"].tolist() == job.result.disagreeing
    assert len(job.result.disagreeing) == 3 + 15 + 3 + 5  # h₁, W₁, b₁ and x


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_the_arithmetic_shown_adds_up(shape):
    result = drawn_at_random(shape, 1, seed=0).prepare()
    lines = [line for step in steps_of(result.stages, result.experiment) for line in step.numbers]
    sums = [line.split(" = ")[1:] for line in lines if line.count(" = ") == 2 and "Row" not in line]
    assert len(sums) >= len(result.stages) + 3
    python = str.maketrans({"−": "-", "×": "*", "²": "**2", "½": "0.5"})
    for working, answer in sums:
        value = eval(working.translate(python), {"σ": lambda h: 1 / (1 + math.exp(-h))})
        assert value == pytest.approx(float(answer.translate(python)), rel=2e-3, abs=3e-4)


@pytest.mark.parametrize(
    ("values", "blamed"),
    [
        ({"x": (1, 2)}, "x"),
        ({"x": "1,2,3,4,nan"}, "x"),
        ({"model": "unit", "weights": (1, 2)}, "weights"),
        ({"biases": ()}, "biases"),
        ({"fault": 3}, "fault"),
        ({"model": "unit", "fault": 2}, "fault"),
        ({"tuning": {"momentum": 0.5}}, "tuning"),
    ],
)
def test_bad_input_names_its_setting(values, blamed):
    with pytest.raises(SettingError) as refusal:
        BackpropExperiment(**values).prepare()
    assert refusal.value.key == blamed
