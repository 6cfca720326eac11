"""In a notebook, a result shows its verdict, its figures and its picture."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import gd


def shown(result):
    """The words, and the chart's specification."""
    words, _, rest = result._repr_html_().partition("<style>")
    return words, json.loads(re.search(r"\}\)\((\{.*\}), \{", rest)[1])


def test_a_regression_shows_its_line():
    fit = gd.RegressionExperiment().run()
    words, chart = shown(fit)
    assert "Converged" in words
    assert fit.equation in words
    assert f"{fit.quality['r2']:.3f}" in words
    assert "flipper_length_mm" in chart["encoding"]["x"]["title"]


def test_a_race_shows_each_path():
    race = gd.SurfaceExperiment().run()
    words, chart = shown(race)
    assert all(label in words for label in race.table()["Optimizer"])
    assert all(repr(float(run.theta[0])) in json.dumps(chart) for run in race.runs.values())


def test_a_run_shows_where_it_ended():
    words, chart = shown(gd.minimize(lambda v: (v[0] - 3) ** 2 + (v[1] + 1) ** 2, [0, 0]))
    assert ">3, -1<" in words
    assert chart["encoding"]["y"]["field"] == "loss"


def test_after_early_stopping_the_figures_are_the_kept_steps():
    fit = gd.NetworkExperiment(noise=0.4, size=60, early_stopping=3, lr=0.1).run()
    words, _ = shown(fit)
    assert re.search(rf"Training loss at the kept step.*?>{fit.run.kept_loss:.6g}<", words)
    assert f"{fit.run.losses[-1]:.6g}" not in words


@pytest.mark.parametrize("kind", [gd.RegressionExperiment, gd.SurfaceExperiment])
def test_a_run_that_blows_up_says_so(kind):
    assert "Diverged" in shown(kind(lr=1e6).run())[0]


def test_a_users_words_stay_text():
    x = np.arange(30.0)
    html = gd.fit(pd.DataFrame({"</script><b>x": x, "y": x**1.5}), target="y")._repr_html_()
    assert html.count("</script>") == 1
    assert "<b>x" not in html


def test_a_confusion_matrix_has_no_empty_legend():
    _, chart = shown(gd.NetworkExperiment(dataset="species", epochs=2).run())
    assert all(chart["datasets"].values())
    assert not any("color" in layer.get("encoding", {}) for layer in chart["layer"])
