"""Sharing one server: the cache, taking turns, and the command."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gd
from gd import cli
from gd.ui import jobs
from gd.ui.charts.pictures import regions
from gd.ui.scenes import scene_of
from gd.ui.turns import Turns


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


def test_the_cache_is_bounded_in_bytes():
    for seed in range(5):
        job = jobs.job_for(gd.NetworkExperiment(seed=seed, hidden=(128, 128), epochs=12))
        job.advance(60)
        jobs.share(job)
    assert 0 < sum(job.result.run.path.nbytes for job in jobs._shared.values()) <= jobs.CACHE_BYTES
    assert gd.NetworkExperiment(seed=0, hidden=(128, 128), epochs=12) not in jobs._shared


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


@pytest.mark.parametrize(("flags", "address"), [([], "127.0.0.1"), (["--classroom"], "0.0.0.0")])
def test_the_command_opens_to_the_room_only_when_asked(flags, address, monkeypatch, capsys):
    monkeypatch.setattr(cli.cli, "main", lambda **_: None)
    monkeypatch.setattr(cli, "network_addresses", lambda: ["192.0.2.7"])
    monkeypatch.setattr(
        sys, "argv", ["gd-lab", *flags, "--server.port", "9", "--theme.base", "dark"]
    )
    cli.main()
    assert [flag for flag in sys.argv if "address" in flag][-1] == f"--server.address={address}"
    assert sys.argv[-2:] == ["--theme.base", "dark"]
    assert ("http://192.0.2.7:9" in capsys.readouterr().out) == bool(flags)
