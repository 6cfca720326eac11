"""The ways in which work was lost, one by one, with no page around them."""

import random
import string
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest

import gd
from gd.ui.server import addresses
from gd.ui.session.echoes import Echoes
from gd.ui.session.events import Amend, Set
from gd.ui.session.visitor import Visitor
from gd.ui.widgets.address import Visits


@pytest.fixture
def me():
    return Visitor()


def run(visitor, page, **values):
    """Set these, if any, and give the experiment that the page then runs."""
    if values:
        visitor.send(Set(page, values))
    outcome = visitor.outcome(page)
    assert not outcome.refusals
    return outcome.job.result.experiment


def reloaded(visitor, page):
    link, other = urlencode(visitor.link(page, {}, with_kept=True)), Visitor()
    assert len(link) < 1900
    other.open(page, dict(parse_qsl(link, keep_blank_values=True)))
    return other


def test_a_target_on_backpropagation_changes_nothing_else(me):
    run(me, "Backpropagation", model="unit", loss="half")
    run(me, "Backpropagation", target=0)
    result = me.jobs["Backpropagation"].result
    gradient = result.model.gradient(result.run.plan.start)[1:]
    assert gradient == pytest.approx([-0.8120, 0.2953, -0.0738], abs=5e-5)
    assert (run(me, "Regression").target, run(me, "Neural_network").target) == (
        "body_mass_g",
        "class",
    )


def test_a_formula_waits_through_a_fix_another_surface_and_a_reload(me):
    typed = {"formula": "x^2 + y^4", "steps": 1000, "schedule": "cosine", "start": (1, 2)}
    shown = run(me, "Optimizers", surface="formula", **typed)
    me.send(Amend("Optimizers", {"lr": 0.01}, vars(shown)))
    assert run(me, "Optimizers", surface="bowl").start != (1, 2)
    back = run(reloaded(me, "Optimizers"), "Optimizers", surface="formula")
    assert {key: getattr(back, key) for key in typed} == typed


def test_each_optimizer_keeps_its_rate_as_a_rival_or_not(me):
    run(me, "Optimizers", lr=0.015, rival_rates={"adam": 0.4}.items())
    run(me, "Neural_network", optimizer="sgd", lr=0.1)
    for visitor in me, reloaded(me, "Optimizers"):
        race = run(visitor, "Optimizers", optimizer="adam")
        assert (race.lr, dict(race.rival_rates)["sgd"]) == (0.4, 0.015)
        assert visitor.state.set_on("Optimizers")["rival_rates"] == (("sgd", 0.015),)


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def test_automatic_stays_automatic_through_a_reload_and_another_file(me):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 50))
    hard = csv(a=a, b=a + b / 1000, y=a + noise)
    me.bring("Regression", "easy.csv", csv(a=a, b=b, y=a + noise))
    easy = run(me, "Regression")
    again, fresh = reloaded(me, "Regression"), Visitor()
    for visitor in again, fresh:
        visitor.bring("Regression", "hard.csv", hard)
    assert run(again, "Regression") == run(fresh, "Regression")
    assert run(again, "Regression").optimizer != easy.optimizer


def test_mid_run_changes_outlast_more_epochs_and_a_fix(me):
    changes = ((20, "sgd", 0.1),)
    me.send(Amend("Neural_network", {"changes": changes}, vars(run(me, "Neural_network")), 20))
    longer = run(me, "Neural_network", epochs=120)
    me.send(Amend("Neural_network", {"epochs": 600}, vars(longer)))
    assert longer.changes == changes and run(me, "Neural_network") == longer.changed(epochs=600)


def test_a_point_outlasts_its_formula_and_inputs_their_model(me):
    run(me, "Gradients", part="plane", start="1, -2")
    assert run(me, "Gradients", formula="x y").start == (1, -2)
    assert run(me, "Gradients", formula="ln(y)").start[1] > 0
    assert run(me, "Gradients", formula="x + y").start == (1, -2)
    mine = run(me, "Backpropagation", x="1 2 3 4 5", output="sigmoid", fault=3)
    assert run(me, "Backpropagation", output="linear").fault == 0
    run(me, "Backpropagation", model="unit")
    assert run(me, "Backpropagation", model="network", output="sigmoid") == mine


@pytest.mark.parametrize("typed", ["(1, -2, 3)", "1 -2 3", "1, -2, 3,", "[1; −2; 3]"])
def test_numbers_are_read_as_people_type_them(typed):
    assert gd.BackpropExperiment(x=typed).x == (1, -2, 3)


@pytest.mark.parametrize(
    ("page", "values", "words"),
    [
        ("Optimizers", {"lr": 0.0}, "Learning rate: it must be a number from"),
        (
            "Neural_network",
            {"hidden": "129"},
            "Hidden layers: it must be a whole number from 1 to 128",
        ),
        ("Neural_network", {"hidden": "2 " * 11}, "Hidden layers: it takes at most 10"),
        ("Neural_network", {"changes": [(379, "momentum", 0)]}, "Mid-run changes: it must be"),
        ("Optimizers", {"surface": "formula", "formula": "x+" * 9000}, "500 characters"),
    ],
)
def test_a_refusal_names_the_control_and_can_be_taken_back(page, values, words, me):
    before = run(me, page, seed=3)
    me.send(Set(page, values))
    outcome = me.outcome(page)
    assert words in outcome.refusals[list(values)[-1]]
    assert outcome.job.result.experiment == before
    me.take_back(page)
    assert run(me, page) == before


def test_a_refused_value_that_has_no_effect_blocks_nothing(me):
    me.send(Set("Optimizers", {"condition": 0}))
    assert run(me, "Optimizers", surface="bowl").surface == "bowl"
    me.send(Set("Optimizers", {"surface": "ravine"}))
    assert "condition" in me.outcome("Optimizers").refusals


@pytest.mark.parametrize(
    "letters", [string.ascii_letters, "".join(map(chr, range(0x4E00, 0x5E00)))]
)
def test_a_link_is_short_whatever_the_names(letters, me):
    chance = random.Random(0)
    names = ["".join(chance.choices(letters, k=200)) for _ in range(81)]
    data = csv(**dict(zip(names, np.random.default_rng(0).normal(size=(81, 120)), strict=True)))
    me.bring("Regression", names[0] + ".csv", data)
    mine = run(me, "Regression", target=names[3], features=chance.sample(names[4:], 70))
    other = reloaded(reloaded(me, "Regression"), "Regression")  # once while it awaits the file
    other.bring("Regression", names[0] + ".csv", data)
    assert run(other, "Regression") == mine
    assert other.state.set_on("Regression") == me.state.set_on("Regression")


def test_a_long_formula_is_packed_and_a_cut_link_is_named(me):
    mine = run(me, "Optimizers", surface="formula", formula="+".join(["√(x²)·y²"] * 55), steps=2)
    assert run(reloaded(me, "Optimizers"), "Optimizers") == mine
    me.open("Optimizers", {"z": me.link("Optimizers", {})["z"][:-30]})
    assert "cut short" in me.state.page("Optimizers").complaints[0]


def test_an_old_value_is_an_echo_until_the_browser_has_had_the_new_one():
    echoes = Echoes()
    assert echoes.must_send("lr", 0.01, received=0, is_new=True)
    echoes.drawing = 2
    assert not echoes.must_send("lr", 0.01, received=1, is_new=False)
    assert echoes.must_send("lr", 0.5, received=1, is_new=False)  # a fix changed it
    assert not echoes.is_change("lr", 0.01, received=1)
    assert echoes.is_change("lr", 0.01, received=2)  # typed again, on purpose


def test_a_late_address_is_no_link():
    visits, old, new = Visits(), {"lr": "1"}, {"lr": "2"}
    assert visits.is_news("Optimizers", old)
    visits.wrote("Optimizers", new)
    assert not visits.is_news("Optimizers", old)
    assert not visits.is_news("Regression", new)  # the last page's, still in the address bar
    assert visits.is_news("Optimizers", old)  # a link that is followed again
    visits.is_news("Regression", {})
    assert not visits.is_news("Optimizers", old, is_as_left=True)  # Back came before the answer
    assert Visits().is_news("Optimizers", old, is_as_left=True)  # but the server has restarted


@pytest.mark.parametrize(
    ("url", "listening_on", "shared"),
    [
        ("http://localhost:8501/Lessons", "0.0.0.0", "http://192.0.2.7:8501/Lessons"),
        ("http://localhost:8501/Lessons", "127.0.0.1", "http://localhost:8501/Lessons"),
        ("https://lab.example/Lessons", "0.0.0.0", "https://lab.example/Lessons"),
    ],
)
def test_a_shared_address_is_one_that_others_can_open(url, listening_on, shared, monkeypatch):
    monkeypatch.setattr(addresses, "network_addresses", lambda: ["192.0.2.7"])
    assert addresses.for_others(url, listening_on) == shared
