"""Sharing one server: the cache, taking turns, and the command."""

import gc
import os
import sys
import threading
import weakref
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import gd
from gd import cli
from gd.charts.pictures import moving_regions, regions
from gd.ui.server import jobs, memory
from gd.ui.server.scenes import scene_of
from gd.ui.server.turns import Turns
from gd.ui.server.workers import Helper
from gd.ui.views.lessons import scene


def test_a_class_that_opens_one_experiment_shares_one_computation():
    experiment = gd.NetworkExperiment(seed=987)

    def view(_):
        with jobs.TURNS.turn():
            job = jobs.job_for(experiment)
            job.advance(60)
            return job, scene_of(job)

    with ThreadPoolExecutor(20) as pool:
        seen = list(pool.map(view, range(20)))
    assert len({id(job) for job, _ in seen}) == 1
    assert np.array_equal(seen[0][0].result.run.theta, experiment.run().run.theta)


def test_a_class_that_opens_one_lesson_shares_one_computation():
    scene._stage.cache_clear()

    def view(_):
        with jobs.TURNS.turn():
            return scene.shown_lesson("vanishing")

    with ThreadPoolExecutor(20) as pool:
        assert len(set(map(id, list(pool.map(view, range(20)))))) == 1


@pytest.fixture(scope="module")
def helper():
    helper = Helper()
    helper.wake().result()
    return helper


@pytest.mark.parametrize(
    "experiment",
    [
        gd.NetworkExperiment(seed=3, epochs=20, dropout=0.1, early_stopping=30),
        gd.NetworkExperiment(hidden=(64, 64), epochs=400),  # too long for one slice
        gd.RegressionExperiment(dataset="circles", degree=2, optimizer="adam"),
        gd.SurfaceExperiment(surface="formula", steps=60),
    ],
    ids=lambda experiment: experiment.page,
)
def test_the_helper_process_gives_the_same_run_and_charts(experiment, helper):
    here, there = jobs.Job(experiment), jobs.Job(experiment)
    prepared = there.result
    helper.begin(there)
    assert there.result is not prepared and there.spent
    for job in here, there:
        job.advance(60)
    assert np.array_equal(there.result.run.losses, here.result.run.losses)
    assert scene_of(there).figures == scene_of(here).figures


@pytest.mark.parametrize("first_shown_at", [300, 700, 900])
def test_the_charts_do_not_depend_on_how_the_run_arrived(first_shown_at):
    whole, growing = (jobs.Job(gd.NetworkExperiment()) for _ in range(2))
    growing.result.run.advance(until=first_shown_at)
    scene_of(growing)
    for job in whole, growing:
        job.advance(60)
    assert scene_of(growing).figures == scene_of(whole).figures


def test_an_upload_never_goes_to_the_helper(helper):
    job = jobs.Job(gd.RegressionExperiment(dataset="upload"), gd.datasets.load("line"))
    prepared = job.result
    helper.begin(job)
    assert job.result is prepared and job.spent


def test_a_helper_that_has_died_costs_no_run():
    helper, job = Helper(), jobs.Job(gd.NetworkExperiment(epochs=1))
    helper.wake().result()
    with pytest.raises(BrokenExecutor):
        helper._pool.submit(os._exit, 1).result()
    helper.begin(job)
    assert job.done


def test_the_cache_is_bounded_in_bytes():
    for seed in range(5):
        job = jobs.job_for(gd.NetworkExperiment(seed=seed, hidden=(128, 128), epochs=12))
        job.advance(60)
        job.share()
    assert 0 < sum(job.result.run.path.nbytes for job in jobs._shared.values()) <= jobs.CACHE_BYTES
    assert gd.NetworkExperiment(seed=0, hidden=(128, 128), epochs=12) not in jobs._shared


def test_a_session_that_was_alive_at_a_freeze_is_freed_after_it_ends(monkeypatch):
    class Session:
        pass

    session = Session()
    session.itself, watched = session, weakref.ref(session)
    memory.tidy_up("a page's first run")
    del session
    gc.collect()
    assert watched() is not None
    monkeypatch.setattr(memory, "SECONDS_BETWEEN_THAWS", -1)
    memory.tidy_up("a page's first run")
    assert watched() is None


def test_a_long_job_lets_a_short_one_go_first():
    turns, order = Turns(), []

    def short():
        with turns.turn():
            order.append("short")

    with turns.turn():
        waiting = threading.Thread(target=short)
        waiting.start()
        while not (turns._waiting or order):
            waiting.join(0.001)
        turns.give_way(is_long=True)
        order.append("long")
    assert order == ["short", "long"]


def test_a_traced_region_has_the_right_place_and_area():
    x, y = np.meshgrid(*[np.linspace(0, 1, 41)] * 2)
    fields = np.array([0.25 - np.hypot(x - 0.3, y - 0.6), np.ones_like(x), np.full_like(x, np.nan)])
    disc, everything, nothing = regions(fields, [0], 1000)[:, 0]
    for path, area, centre in (disc, np.pi * 250**2, (300, 400)), (everything, 1000**2, (500, 500)):
        moves = path.replace("M", "").replace("l", "").replace("-", " -").split()
        px, py = np.array(moves, int).reshape(-1, 2).cumsum(0).T
        assert abs(px @ np.roll(py, 1) - py @ np.roll(px, 1)) / 2 == pytest.approx(area, rel=0.01)
        assert ((px.max() + px.min()) / 2, (py.max() + py.min()) / 2) == pytest.approx(
            centre, abs=2
        )
    assert nothing == "M0 0"


def test_a_region_is_traced_again_only_once_it_has_visibly_moved():
    x = np.tile(np.linspace(-1, 1, 10), (10, 1))
    fields = x - np.array([0, 0.01, 0.02, 0.5, 0.51, -0.5])[:, None, None]
    exact = regions(fields, [0], 1000)[:, 0]
    assert len(set(exact)) == 6
    assert moving_regions(fields, 0, 1000, 0.07).tolist() == exact[[0, 0, 0, 3, 3, 5]].tolist()


@pytest.mark.parametrize(("flags", "address"), [([], "127.0.0.1"), (["--classroom"], "0.0.0.0")])
def test_the_command_opens_to_the_room_only_when_asked(flags, address, monkeypatch, capsys):
    monkeypatch.setattr(cli.cli, "main", lambda **_: None)
    monkeypatch.setattr(cli.addresses, "network_addresses", lambda: ["192.0.2.7"])
    monkeypatch.setattr(
        sys, "argv", ["gd-lab", *flags, "--server.port", "9", "--theme.base", "dark"]
    )
    cli.main()
    assert [flag for flag in sys.argv if "address" in flag][-1] == f"--server.address={address}"
    assert sys.argv[-2:] == ["--theme.base", "dark"]
    assert ("http://192.0.2.7:9" in capsys.readouterr().out) == bool(flags)
