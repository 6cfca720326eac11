"""Sharing one server: the cache, taking turns, and the command."""

import gc
import os
import subprocess
import sys
import threading
import time
import tomllib
import weakref
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import gd
from gd import cli
from gd.ui.server import jobs, memory
from gd.ui.server.scenes import scene_of
from gd.ui.server.turns import TURNS, Turns
from gd.ui.server.workers import Workers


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


@pytest.fixture(scope="module")
def workers():
    workers = Workers(cores=lambda: 2)
    workers.wake_and_wait()
    return workers


@pytest.mark.parametrize(
    "experiment",
    [
        gd.NetworkExperiment(seed=3, epochs=20, dropout=0.1, early_stopping=30),
        gd.NetworkExperiment(hidden=(24, 24), epochs=1500),  # too long for one slice
        gd.RegressionExperiment(dataset="circles", degree=2, optimizer="adam"),
        gd.SurfaceExperiment(surface="formula", steps=60),
    ],
    ids=lambda experiment: experiment.page,
)
def test_a_worker_gives_the_same_run_and_charts(experiment, workers):
    here, there = jobs.Job(experiment), jobs.Job(experiment)
    prepared = there.result
    workers.begin(there)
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


def test_an_upload_never_goes_to_a_worker(workers):
    job = jobs.Job(gd.RegressionExperiment(dataset="upload"), gd.datasets.load("line"))
    prepared = job.result
    workers.begin(job)
    assert job.result is prepared and job.spent


def test_a_worker_that_has_died_costs_no_run():
    workers, job = Workers(cores=lambda: 2), jobs.Job(gd.NetworkExperiment(epochs=1))
    workers.wake_and_wait()
    with pytest.raises(BrokenExecutor):
        workers._pool.submit(os._exit, 1).result()
    workers.begin(job)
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


@pytest.mark.parametrize(("flags", "address"), [([], "127.0.0.1"), (["--classroom"], "0.0.0.0")])
def test_the_command_opens_to_the_room_only_when_asked(flags, address, monkeypatch, capsys):
    started = {}
    monkeypatch.setattr(
        cli, "served", lambda *_: SimpleNamespace(run=lambda config: started.update(config))
    )
    monkeypatch.setattr(cli.addresses, "network_addresses", lambda: ["192.0.2.7"])
    more = ["--server.port", "9", "--theme.base", "dark", "--server.allowedHosts", "lab.example"]
    monkeypatch.setattr(sys, "argv", ["gd-lab", *flags, *more])
    cli.main()
    assert (started["server.address"], started["theme.base"]) == (address, "dark")
    assert {"localhost", "192.0.2.7", "lab.example"} <= set(started["server.allowedHosts"])
    assert ("http://192.0.2.7:9" in capsys.readouterr().out) == bool(flags)


def test_a_bare_start_is_safe_too(root):
    config = tomllib.loads((root / ".streamlit/config.toml").read_text(encoding="utf-8"))
    assert config["server"]["address"] == "127.0.0.1"
    assert config["server"]["disconnectedSessionTTL"] > 15 * 60
    assert config["logger"]["hideWelcomeMessage"]


def test_importing_the_app_changes_nothing_in_the_process():
    program = (
        "import numpy, threadpoolctl as t; t.threadpool_limits(2); import gd.cli, threading;"
        "print({pool['num_threads'] for pool in t.threadpool_info()}, threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "{2} 1\n"


def test_many_who_open_one_slow_job_prepare_it_once(monkeypatch):
    prepare, calls = gd.SurfaceExperiment.prepare, []

    def slowly(*arguments):
        calls.append(time.sleep(0.7))  # longer than a turn is kept
        return prepare(*arguments)

    def view(_):
        with jobs.TURNS.turn():
            return jobs.job_for(gd.SurfaceExperiment(seed=4321))

    monkeypatch.setattr(gd.SurfaceExperiment, "prepare", slowly)
    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(view, range(6)))) == len(calls) == 1


def test_a_crowded_server_sends_ahead_only_the_previews_that_it_already_has(visit, monkeypatch):
    def has_preview(seed):
        app = visit("Regression", dataset="line", seed=seed)
        return any(one.proto.component_name == "previews" for one in app.get("bidi_component"))

    assert has_preview(501)
    monkeypatch.setattr(type(TURNS), "waiting", 10)
    assert has_preview(501) and not has_preview(502)
