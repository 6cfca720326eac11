"""Share gives the run on screen as programs."""

import subprocess
import sys
import zipfile

import pytest

import gd


def test_the_download_repeats_the_run_on_screen(server, open_page, settle, tmp_path):
    page = open_page(f"{server}/Neural_network?dataset=circles&optimizer=momentum&lr=0.05&epochs=9")
    settle(page)
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Real code").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert {"train_torch.py", "exercise.ipynb"} < set(archive.namelist())
        archive.extractall(tmp_path)
    printed = subprocess.check_output([sys.executable, "train_numpy.py"], cwd=tmp_path, timeout=60)
    fit = gd.NetworkExperiment(dataset="circles", optimizer="momentum", lr=0.05, epochs=9).run()
    assert float(printed.split()[-1]) == pytest.approx(fit.run.losses[-1], rel=1e-5)
