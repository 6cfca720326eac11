"""The memory budget: what is refused, who makes room, and what a visitor is told."""

import time
import weakref

import numpy as np
import pandas as pd
import pytest

from gd.ui.server import budget
from gd.ui.server.budget import BUDGET, MEGABYTE, Budget, NoRoom
from gd.ui.server.memory import hand_back
from gd.ui.session.events import Set
from gd.ui.session.visitor import Visitor


class Holder:
    """A visitor who holds 100 MB of runs and a 50 MB file."""

    def __init__(self, away, is_connected=True):
        self.last_seen, self.is_connected = time.monotonic() - away, is_connected
        self.megabytes, self.is_resting, self.is_drawing = 150, False, False

    def vacate(self, with_file, is_urgent):
        before, self.megabytes = self.megabytes, min(self.megabytes, 0 if with_file else 50)
        return self.megabytes < before


def budget_of(*holders):
    """900 MB may be used, and the server itself takes 200."""
    small = Budget()
    small.limit, small._floor = 1000 * MEGABYTE, 200 * MEGABYTE
    small.used = lambda: (200 + sum(holder.megabytes for holder in holders)) * MEGABYTE
    small.tenants.update(holders)
    return small


@pytest.mark.parametrize(
    ("wanted", "left"),
    [(200, [150, 150, 150]), (300, [150, 150, 50]), (400, [150, 50, 50]), (480, [150, 50, 0])],
)
def test_those_who_have_left_make_room_first_and_files_go_last(wanted, left):
    holders = Holder(away=1), Holder(away=300), Holder(away=60, is_connected=False)
    budget_of(*holders).claim(wanted * MEGABYTE, "")
    assert [holder.megabytes for holder in holders] == left


def test_what_can_never_fit_is_refused_at_once_and_costs_nobody_anything():
    idle = Holder(away=300)
    with pytest.raises(NoRoom, match=r"about 800 MB.*has 700 MB.*Use fewer rows"):
        budget_of(idle).claim(800 * MEGABYTE, "Use fewer rows.")
    assert idle.megabytes == 150


def test_a_visitor_at_work_is_never_turned_out(monkeypatch):
    monkeypatch.setattr(budget, "LONGEST_WAIT", 0.1)
    busy = Holder(away=1)
    with pytest.raises(NoRoom, match="Try again"):
        budget_of(busy).claim(600 * MEGABYTE, "")
    assert busy.megabytes == 150


def test_someone_alone_is_not_told_to_wait_for_memory_that_will_never_come():
    alone = Holder(away=0)
    alone.is_drawing = True
    with pytest.raises(NoRoom, match=r"about 600 MB.*has 550 MB"):
        budget_of(alone).claim(600 * MEGABYTE, "")


def test_memory_comes_back_with_no_visit_but_a_break_loses_nothing():
    holders = Holder(15 * 60), Holder(15 * 60, is_connected=False), Holder(3600, is_connected=False)
    budget_of(*holders).sweep()
    assert [holder.megabytes for holder in holders] == [150, 50, 0]


def test_the_budget_follows_the_container_or_the_variable(tmp_path, monkeypatch):
    (limit := tmp_path / "memory.max").write_text("690000000\n")
    monkeypatch.setattr(budget, "CONTAINER_LIMITS", [limit])
    monkeypatch.delenv("GD_LAB_MEMORY_MB", raising=False)
    assert budget.allowed_bytes() == 690e6
    monkeypatch.setenv("GD_LAB_MEMORY_MB", "2000")
    assert budget.allowed_bytes() == 2e9
    monkeypatch.setenv("GD_LAB_MEMORY_MB", "2 GB")
    with pytest.raises(ValueError, match="GD_LAB_MEMORY_MB"):
        budget.allowed_bytes()


@pytest.fixture
def room_for_60_mb(monkeypatch):
    monkeypatch.setattr(BUDGET, "limit", 400 * MEGABYTE)
    monkeypatch.setattr(BUDGET, "_floor", 300 * MEGABYTE)
    monkeypatch.setattr(BUDGET, "used", lambda: 300 * MEGABYTE)


def test_a_fit_that_would_not_fit_says_what_to_reduce(room_for_60_mb):
    random, me = np.random.default_rng(0), Visitor()
    table = pd.DataFrame({name: random.integers(48, size=60_000) for name in "abcd"}).map(
        "k{}".format
    )
    me.bring(
        "Regression", "t.csv", table.assign(y=random.random(60_000)).to_csv(index=False).encode()
    )
    assert "fewer features" in me.outcome("Regression").refusals[""]
    me.send(Set("Regression", {"target": "y", "features": ["a"]}))
    assert me.outcome("Regression").job


def test_a_step_that_would_not_fit_blames_the_batch_and_the_network(room_for_60_mb):
    me, table = Visitor(), pd.DataFrame(np.random.default_rng(0).random((20_000, 3)).round(3))
    me.bring("Neural_network", "t.csv", table.add_prefix("x").to_csv(index=False).encode())
    me.send(Set("Neural_network", {"hidden": (128, 128, 128), "batch_size": 15_000}))
    assert "smaller batch size or a smaller network" in me.outcome("Neural_network").refusals[""]


def test_a_sweep_that_would_not_fit_is_refused_on_the_page(room_for_60_mb, visit):
    app = visit("Neural_network", hidden="128,128,128,128", size=5000, batch_size=1000, epochs=1)
    app.segmented_control("deeper").set_value("Find the rate").run()
    assert "MB of memory" in app.error[0].value and not app.exception


def test_real_code_is_not_offered_where_its_data_would_not_fit(room_for_60_mb, visit):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(48, size=(30_000, 2))).map("k{}".format).add_prefix("c")
    data = table.assign(y=random.random(30_000)).to_csv(index=False).encode()
    app = visit("Regression", dataset="upload")
    app.sidebar.file_uploader[0].set_value(("t.csv", data, "text/csv")).run()
    assert [one.label for one in app.download_button if one.disabled] == ["Real code"]
    assert any("too little memory" in caption.value for caption in app.caption)


def test_a_page_that_was_put_to_rest_says_so_and_comes_back_whole(visit, shown):
    app = visit("Regression", dataset="upload")
    app.sidebar.file_uploader[0].set_value(
        ("t.csv", b"a,b\n1.5,2\n2.5,4\n4,7.5\n", "text/csv")
    ).run()
    before, me = shown(app, "Regression").experiment, app.session_state["visitor"]
    assert me.vacate(with_file=False, is_urgent=False) and not me.jobs and not me.file.source
    assert "put to rest" in app.run().info[0].value
    assert shown(app.button[0].click().run(), "Regression").experiment == before

    assert me.vacate(with_file=True, is_urgent=False) and me.file is None
    app.run().button[0].click().run()
    assert "dropped t.csv" in app.toast[0].value and "needs the file" in app.info[0].value


def test_a_session_lets_go_of_runs_and_files_that_it_no_longer_shows(visit):
    app = visit("Regression", dataset="upload")
    box = app.sidebar.file_uploader[0]
    box.set_value(("t.csv", b"a,b\n1.5,2\n2.5,4\n4,7.5\n", "text/csv")).run()
    table = weakref.ref(app.session_state["visitor"].file.source)
    app.session_state["visitor"].forget("Regression")
    app.run()
    hand_back()
    assert table() is None
