"""Links, saved files and exports."""

import csv
import io
import json
import runpy
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gd
from gd.experiments import exports
from gd.experiments.sharing import from_json, from_query, to_json, to_query

EXPERIMENTS = [
    gd.SurfaceExperiment(
        surface="formula", formula="x^2 + 10y^2", optimizer="rmsprop", gradient_noise=0.1, steps=40
    ),
    gd.RegressionExperiment(
        dataset="wave",
        degree=3,
        optimizer="nesterov",
        tuning={"momentum": 0.5},
        batch_size=50,
        epochs=9,
    ),
    gd.NetworkExperiment(
        dataset="circles",
        hidden=(5, 3),
        dropout=0.1,
        schedule="cosine",
        epochs=8,
        changes=[(20, "sgd", 0.1)],
    ),
]


def through_a_link(experiment):
    query = dict(parse_qsl(urlencode(to_query(experiment)), keep_blank_values=True))
    values, complaints = from_query(type(experiment), query)
    assert not complaints
    return type(experiment)(**values)


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.page)
def test_links_files_and_scripts_repeat_the_run(experiment, tmp_path, capsys):
    result = experiment.run()
    assert (
        through_a_link(result.experiment)
        == gd.load_experiment(to_json(result.experiment))
        == result.experiment
    )
    (tmp_path / "run.py").write_text(exports.script(result.experiment), encoding="utf-8")
    for again in result.experiment.run(), runpy.run_path(tmp_path / "run.py")["result"]:
        for key, run in result.runs.items():
            assert np.array_equal(again.runs[key].losses, run.losses)
    assert str(result.run.losses[-1]) in capsys.readouterr().out


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.page)
def test_a_link_leaves_nothing_to_a_default(experiment):
    assert set(to_query(experiment.prepare().experiment)) == {"v", *experiment.declared()}


@given(st.lists(st.text(min_size=1, max_size=8), max_size=4))
def test_any_column_names_survive_a_link(names):
    assert through_a_link(gd.RegressionExperiment(features=names)).features == tuple(names)


def test_bad_values_are_named_and_the_rest_loads():
    query = {"lr": "nan", "hidden": "8,999", "seed": "3", "optimizer": "Adam", "colour": "red"}
    values, complaints = from_query(gd.NetworkExperiment, query)
    assert values == {"seed": 3, "optimizer": "adam"}
    assert [
        word in line for word, line in zip(["lr", "hidden", "colour"], complaints, strict=True)
    ] == [True] * 3


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\xff\xd8",
        b"[1]",
        b"[" * 100_000,
        b" " * 2_000_000,
        b'{"format": "gd-lab", "page": []}',
    ],
    ids=len,
)
def test_a_file_that_is_no_experiment_is_refused(data):
    with pytest.raises(ValueError, match="experiment"):
        from_json(data)


def test_version_1_files_and_links_still_give_their_numbers(root):
    folder = root / "tests/fixtures/version1"
    for name, saved in json.loads((folder / "links.json").read_text(encoding="utf-8")).items():
        experiment = gd.load_experiment((folder / f"{name}.json").read_bytes())
        values, complaints = from_query(
            type(experiment), dict(parse_qsl(saved["query"], keep_blank_values=True))
        )
        assert (type(experiment)(**values), complaints) == (experiment, [])
        run = experiment.prepare().run.finish()
        assert run.losses[-1] == pytest.approx(saved["final_loss"], rel=1e-4)


def test_users_text_stays_text_in_a_script_and_a_spreadsheet(tmp_path, monkeypatch):
    name, labels = 'x\'); raise SystemExit(\'"""', ["=1+1", "@cmd"]
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({name: [1.5, 3, 2, 4.5, 7], "y": labels * 2 + labels[:1]}).to_csv(
        "it's.csv", index=False
    )
    fit = gd.RegressionExperiment(file="it's.csv", target="y", features=[name]).run(
        gd.read_table("it's.csv")
    )
    (tmp_path / "run.py").write_text(exports.script(fit.experiment), encoding="utf-8")
    assert runpy.run_path("run.py")["result"].coefficients == fit.coefficients
    rows = list(csv.DictReader(io.StringIO(exports.to_csv(fit.predictions()).decode("utf-8-sig"))))
    assert {row["actual"] for row in rows} == {"'=1+1", "'@cmd"}
    assert exports.to_csv(pd.DataFrame({"-a": [-1.5]})).decode("utf-8-sig").split() == [
        '"\'-a"',
        "-1.5",
    ]


def test_exported_weights_are_enough_to_predict():
    fit = gd.NetworkExperiment(dataset="wave", hidden=(6,), epochs=3).run()
    saved = {key: np.array(value) for key, value in json.loads(exports.weights_json(fit)).items()}
    hidden = np.tanh(
        saved["W1"] @ ((2.0 - saved["input_mean"]) / saved["input_spread"]) + saved["b1"]
    )
    answer = (saved["W2"] @ hidden + saved["b2"]) * saved["target_spread"] + saved["target_mean"]
    assert answer == pytest.approx(fit.predict({"x": [2.0]}), abs=1e-6)
