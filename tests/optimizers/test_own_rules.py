import contextlib
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.experiments.sharing import from_query, to_query
from gd.kinds import SettingError
from gd.objectives.formula import FormulaError
from gd.optimizers import as_optimizer
from gd.optimizers.maths import read_maths
from gd.ui.widgets.equations import in_numbers, in_symbols

START = np.array([1.2, -0.8, 0.3])


def gradient(v):
    return v * [1, 2, 0.01] + np.sin(v[::-1]) / 3


def descend(optimizer, steps=50):
    return gd.minimize(lambda v: v @ v, START, gradient, optimizer, steps, gtol=0)


def test_a_built_in_rule_typed_out_takes_the_same_steps(writable):
    typed = pickle.loads(pickle.dumps(gd.Rule(writable.maths(), writable.lr)))
    np.testing.assert_allclose(descend(typed).path, descend(writable).path, rtol=0, atol=1e-9)


def test_so_do_its_lines_of_numpy(writable):
    maths = read_maths(writable.maths())
    names = {"np": np, "theta": START, "lr": writable.lr} | dict.fromkeys(maths.memory, 0)
    for t in range(1, 51):
        names |= {"t": t, "g": gradient(names["theta"])}
        exec("\n".join(maths.numpy_constants() + maths.numpy_lines()), names)
    np.testing.assert_allclose(names["theta"], descend(writable).theta, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        """β₁ = 0.9; β₂ = 0.999; ε = 1e-8
        t ← t + 1
        m ← β₁·m + (1 − β₁)·g
        v ← β₂·v + (1 − β₂)·g²
        m̂ ← m/(1 − β₁ᵗ)
        v̂ ← v/(1 − β₂ᵗ)
        θ ← θ − α·m̂/(√(v̂) + ε)""",
        "m += 0.1*(grad - m); v += .001*(grad**2 - v)  # averages\r\n"
        "theta -= lr * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)\r\n",
    ],
)
def test_adam_as_a_paper_or_a_program_has_it(text):
    assert descend(gd.Rule(text, 0.1)).path == pytest.approx(descend(gd.Adam(0.1)).path, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("m = beta m + g; theta = theta - lr m", "beta has no value"),
        ("theta - lr g", "sets the new parameters"),
        ("# to do\n", "sets the new parameters"),
        ("w = w - lr g", "sets the new parameters"),
        ("theta = theta - lr g / (|g| + ε)", "such as eps.* = 1e-8"),
        ("theta = theta - lr clamp(g)", "clamp has no value"),
        ("theta = __import__('os')", "cannot read"),
        ("b = 1/0; theta = b", "undefined"),
        ("theta = theta" + " - g" * 300, "1,000 characters"),
    ],
)
def test_a_mistake_is_named_and_blamed_on_the_rule(text, cause):
    with pytest.raises(SettingError, match=cause) as caught:
        gd.SurfaceExperiment(optimizer="rule", rule=text).prepare()
    assert caught.value.key == "rule"


def test_a_rule_trains_a_network_in_single_precision_and_goes_into_a_link():
    experiment = gd.NetworkExperiment(optimizer="rule", rule=gd.Adam().maths(), lr=0.01, epochs=3)
    linked = gd.NetworkExperiment(**from_query(gd.NetworkExperiment, to_query(experiment)).values)
    run, adam = linked.run().run, experiment.changed(optimizer="adam").run().run
    assert run.theta.dtype == np.float32
    assert run.theta == pytest.approx(adam.theta, abs=1e-4)
    swept = gd.sweep(run, [0.01, 0.1]).run.theta
    assert swept.dtype == np.float32 and swept[0] == pytest.approx(run.theta, abs=1e-4)


def test_a_python_function_may_work_in_place_and_still_replays_and_sweeps():
    def momentum(theta, g, state):
        v = state.setdefault("v", np.zeros(3))
        v *= 0.9
        v += g
        theta -= 0.05 * v
        return theta

    run = descend(as_optimizer(momentum))
    assert run.path == pytest.approx(descend(gd.SGD(0.05, 0.9)).path)
    assert run.update_at(7).move == pytest.approx(run.path[8] - run.path[7])
    assert gd.sweep(run, [1, 2]).run.theta[1] == pytest.approx(descend(gd.SGD(0.1, 0.9)).theta)
    with pytest.raises(ValueError, match="must return the new theta"):
        descend(as_optimizer(lambda theta, g, state: None))


def test_settings_name_the_optimizer_that_was_given(writable):
    experiment = gd.SurfaceExperiment(optimizer="adam").settled(writable)
    assert descend(experiment.build_optimizer()).path == pytest.approx(descend(writable).path)
    assert gd.SurfaceExperiment().settled(gd.SGD(0.1, 0.8)).optimizer == "momentum"


def test_an_optimizer_with_no_maths_keeps_its_name():
    experiment = gd.SurfaceExperiment()
    assert experiment.settled(gd.LBFGS(history_size=99)).optimizer == "lbfgs"
    assert experiment.settled(gd.Newton(safeguarded=False)).tuning == (("safeguarded", 0),)


@pytest.mark.parametrize(
    ("make", "hint"),
    [(lambda: gd.SGD(0.05, 0.9, 0.3), "dampening="), (lambda: gd.Adagrad(0.1, 0.1), "lr_decay=")],
)
def test_arguments_cannot_be_mistaken_for_pytorchs(make, hint):
    with pytest.raises(TypeError, match=f"by name.*{hint}"):
        make()


PIECES = [*"gtm+-*/^(); 02", " lr ", " theta ", "m = ", "t = ", "g = ", "sqrt(", "sign(", "1e300"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from(PIECES), max_size=5).map("".join)] * 2)
def test_any_text_is_a_rule_that_runs_or_a_clear_refusal(first, last):
    with contextlib.suppress(FormulaError):
        rule = gd.Rule(f"m = m {first}\ntheta = {last}")
        run = descend(rule, steps=3)
        assert run.theta.shape == (3,)
        for latex in in_symbols(rule), in_numbers(rule, run.update_at(0), 1):
            assert latex.count("{") == latex.count("}")


def test_guests_and_a_typed_rival_run_the_same_race():
    race = gd.SurfaceExperiment(
        optimizer="sgd",
        lr=0.01,
        steps=30,
        rivals=["rule"],
        rival_rates={"rule": 0.01},
        rule="theta -= lr g",
    ).run()
    race.enter(function=lambda theta, g, state: theta - 0.01 * g, built=gd.SGD(0.01))
    for name in "rule", "function", "built":
        assert race.runs[name].path == pytest.approx(race.run.path)
    assert len(race.table()) == 4


def test_a_rule_that_climbs_gets_an_alarm():
    race = gd.SurfaceExperiment(optimizer="rule", rule="theta += lr g", lr=0.01, rivals=()).run()
    assert not race.run.verdict.healthy
