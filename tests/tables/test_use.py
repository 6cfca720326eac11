"""Predictions for new rows, saved models, and downloads."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.experiments.exports import to_csv
from gd.tables import ReadingOptions
from gd.tables.new_rows import read_new_rows

SAVED = Path(__file__).parent / "files" / "model_version1.json"


@pytest.fixture(scope="module")
def flats():
    random = np.random.default_rng(0)
    area, days = random.uniform(30, 90, 40).round(), random.integers(0, 300, 40)
    town = np.array(["Bern", "Köln", "Oslo"])[random.integers(3, size=40)]
    sold = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D")
    price = 20 + 3 * area + 0.1 * days + 50 * (town == "Oslo")
    return pd.DataFrame({"area": area, "town": town, "sold": sold, "price": price})


@pytest.fixture(scope="module")
def fit(flats):
    return gd.fit(flats, "price", ["area", "town", "sold"])


def test_new_rows_keep_their_columns_and_doubtful_ones_are_pointed_out(fit):
    new = pd.DataFrame(
        {
            "remark": list("abcdef"),
            "town": ["oslo", "Bern", "Rome", "Bern", "Bern", "Bern"],
            "area": ["50", "500", "50", "", "big", "50"],
            "sold": ["2024-01-11"] * 5 + ["2030-01-01"],
        }
    )
    found = fit.annotate(new)
    pd.testing.assert_frame_equal(found[new.columns], new)
    assert found["predicted price"].tolist() == pytest.approx(
        [221, 1521, np.nan, np.nan, np.nan, 170 + 219.2], nan_ok=True
    )
    assert [remark.split(",")[0] for remark in found["remark.1"]] == [
        "",
        "'area' is far outside the training range",
        "'town' is not a known category.",
        "'area' is missing.",
        "'area' is not a number.",
        "'sold' is far outside the training range",
    ]


def test_rows_whose_target_is_blank_are_predicted(flats):
    table = flats.assign(price=flats["price"].mask(flats.index.isin([3, 8, 9])))
    table.loc[9, "area"] = np.nan
    blank = (
        gd.fit(table, "price", ["area", "town", "sold"]).predictions().query("set == 'no target'")
    )
    assert blank["row"].tolist() == [4, 9]
    assert blank["predicted"].tolist() == pytest.approx(flats["price"][[3, 8]].tolist())


@pytest.mark.parametrize(
    "settings",
    [
        {"target": "price", "features": ["area", "town", "sold"], "degree": 2},
        {"target": "town", "features": ["area", "price"], "l2": 0.01},
        {
            "target": "price",
            "model": "mlp",
            "hidden": [4, 4],
            "normalisation": "batch",
            "residual": True,
        },
        {"target": "town", "features": ["area"], "model": "mlp", "inputs": ["x1", "sin_x1"]},
    ],
)
def test_a_loaded_model_answers_exactly_as_the_fit(flats, settings, tmp_path):
    fit = gd.fit(flats, epochs=20, **settings)
    fit.save(tmp_path / "model.json")
    model = gd.load_model(tmp_path / "model.json")
    new = flats.iloc[:, ::-1].assign(area=flats["area"] * 1.5)
    pd.testing.assert_frame_equal(model.annotate(new), fit.annotate(new), check_exact=True)


def test_the_threshold_and_the_labels_are_saved(flats, tmp_path):
    fit = gd.fit(flats[["area"]], flats["price"] > 250)
    fit.save(tmp_path / "model.json", threshold=0.9)
    answers = gd.load_model(tmp_path / "model.json").predict(flats)
    assert answers.dtype == bool and answers.sum() < fit.predict(flats).sum()
    assert answers.tolist() == fit.predict(flats, threshold=0.9).tolist()


def test_a_model_of_version_1_opens():
    new = {"sold": ["2024-01-11", "2024-01-01"], "town": ["Oslo", "Köln"], "area": [50, 60]}
    assert gd.load_model(SAVED).predict(new) == pytest.approx([221, 200])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\x80\x04pickle", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[1]", "not a model"),
        (b'{"format": "gd-lab"}', "a saved experiment"),
        (b'{"format": "gd-lab-model", "version": 2}', "format 2"),
        (b'{"format": "gd-lab-model", "version": 1}', "damaged: it lacks"),
    ],
)
def test_what_is_no_model_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        gd.load_model(text)


def places(value, path=()):
    parts = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    return [path] + [place for key, part in parts for place in places(part, (*path, key))]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(
    st.sampled_from(places(json.loads(SAVED.read_bytes()))[1:]),
    st.sampled_from([None, "x", -1, 0, 1e308, float("nan"), [], {}, [[1]], True]),
)
def test_a_damaged_model_is_refused_or_still_answers(place, junk):
    saved = part = json.loads(SAVED.read_bytes())
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = junk
    try:
        model = gd.load_model(json.dumps(saved).encode())
    except ValueError as error:
        assert "model" in str(error)
    else:
        assert len(model.annotate({name: ["1"] for name in model.features})) == 1


@pytest.mark.parametrize("separator", ",;\t")
def test_no_spreadsheet_finds_a_formula_in_a_download(separator):
    labels = ["a;=1+1", "=1+1", " @cmd", "a\t+1", 'a;"=1', "x,-cmd", "two\n=1", "-5", "plain"]
    text = to_csv(pd.DataFrame({"n": 1.5, "b;=2": labels})).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.strip(' "').startswith(tuple("=+@"))]
    assert pd.read_csv(io.StringIO(text)).iloc[-2:, 1].tolist() == ["-5", "plain"]


def as_uploaded(text, model):
    _, table, _ = read_new_rows(text.encode(), model.encoding, ReadingOptions())
    return model.annotate(table)


@pytest.mark.parametrize(("unit", "other"), [(" kg", " lb"), (" €", "$"), ("℃", "℉")])
def test_a_number_in_another_unit_is_not_taken_for_the_same(tmp_path, unit, other):
    text = "n,x,y\n" + "".join(f"a,{x}{unit},{2 * x}\n" for x in (10, 35, 20, 30, 12))
    gd.fit(gd.read_table(text.encode()), "y", ["x"]).save(tmp_path / "model.json")
    model = gd.load_model(tmp_path / "model.json")
    for same in f"20{unit.upper()}", "20":
        assert model.predict({"x": [same]}) == pytest.approx([40], rel=1e-3)
    with pytest.raises(ValueError, match="must hold numbers in"):
        model.predict({"x": [f"20{other}"]})
    new = f"n,x\na,20{other}\nb,25{other}\n"
    found = as_uploaded(new, model)
    assert found["predicted y"].isna().all()
    assert found["remark"].str.contains("is not a number in").all()
    assert model.annotate(gd.read_table(new.encode()))["remark"].str.contains("was read in").all()


def test_new_rows_are_read_as_the_training_file_was_written():
    rows = [("13/01/2024", "1.100,5", 1), ("14/02/2024", "900,5", 7), ("20/03/2024", "1.500", 3)]
    rows += [("21/05/2024", "1.250", 9), ("30/08/2024", "700", 2)]
    text = "day;size;y\n" + "".join(f"{day};{size};{y}\n" for day, size, y in rows)
    model = gd.fit(gd.read_table(text.encode()), "y", ["day", "size"]).predictor
    right = pytest.approx(model.predict({"day": [pd.Timestamp(2024, 7, 1)], "size": [1200]}))
    assert model.predict({"day": ["01/07/2024"], "size": ["1.200"]}) == right
    assert as_uploaded("day;size\n01/07/2024;1.200\n", model)["predicted y"].to_numpy() == right


def test_the_value_to_start_from_is_written_with_the_files_decimal_mark():
    model = gd.fit(gd.read_table(b"x;y\n1,21;1\n1,25;2\n1,28;4\n")).predictor
    [part] = model.encoding.parts
    assert model.predict({"x": [part.example]}) == pytest.approx(model.predict({"x": [1.245]}))


def test_one_row_of_a_table_goes_by_name_and_one_number_is_a_row(flats, fit):
    assert fit.predict(flats.iloc[3]) == pytest.approx([flats["price"][3]], rel=1e-3)
    plane = gd.fit({"a": [0, 1, 0, 2], "b": [0, 0, 1, 3], "y": [0, 1, 10, 32]}, "y")
    assert plane.predict(pd.Series({"b": 2, "a": 1})) == pytest.approx([21], rel=1e-3)
    assert gd.fit([1, 2, 4], [2.5, 5, 10]).predict(3) == pytest.approx([7.5], rel=1e-3)
