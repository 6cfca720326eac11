import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from gd.tables import encode, read_table

NAN = np.nan


@pytest.fixture
def people():
    return pd.DataFrame(
        {
            "age": [30, NAN, 50, 60, 20],
            "sex": ["male", "female", "female", "male", None],
            "smokes": [True, False, False, True, True],
            "kg": [80.5, 60, 70, 90, 55],
        },
        index=list("vwxxz"),
    )


def test_arrays_names_and_dropped_rows(people):
    encoded = encode(people, "kg", ["age", "sex", "smokes"])
    assert encoded.encoding.names == ("age", "sex=male", "smokes=True")
    assert encoded.x.tolist() == [[30, 1, 1], [50, 0, 0], [60, 1, 1]]
    assert encoded.x.dtype == np.float64 and encoded.x.flags.c_contiguous
    assert encoded.y.tolist() == [80.5, 70, 90]
    assert encoded.rows.tolist() == [0, 2, 3]
    assert encoded.encoding.classes is None
    assert encoded.notes == (
        "Dropped 2 of 5 rows for missing values in 'age' (1) and 'sex' (1): rows 2 and 5.",
    )


def test_new_table_is_encoded_the_same_way(people):
    encoding = encode(people, "kg", ["age", "sex", "smokes"]).encoding
    new = pd.DataFrame({"smokes": ["TRUE", False, True], "sex": [" Male", "female", None]})
    x = encoding.inputs(new.assign(age=["41", "42", "43"]))
    np.testing.assert_array_equal(x, [[41, 1, 1], [42, 0, 0], [NAN] * 3])
    assert encoding.inputs(people.iloc[:0]).shape == (0, 3)
    with pytest.raises(ValueError, match="no column 'age'"):
        encoding.inputs(new)
    with pytest.raises(ValueError, match="'sex' holds 'other'"):
        encoding.inputs(people.assign(sex="other"))
    with pytest.raises(ValueError, match="'age' must hold numbers, but it holds 'old'"):
        encoding.inputs(people.assign(age="old"))


def test_labels_that_look_like_numbers_in_a_new_table():
    table = pd.DataFrame({"kids": ["0", "1", "2+"] * 2, "y": np.arange(6) / 2})
    encoding = encode(table, "y", ["kids"]).encoding
    assert encoding.inputs(pd.DataFrame({"kids": [1.0, 0.0]})).tolist() == [[1, 0], [0, 0]]


def test_first_level_is_alphabetical_and_among_the_rows_used():
    table = pd.DataFrame({"pet": ["ant", "Zebra", "cat", "cat"], "y": [NAN, 1.5, 2, 3]})
    encoding = encode(table, "y", ["pet"]).encoding
    assert encoding.names == ("pet=Zebra",)
    np.testing.assert_array_equal(encoding.inputs(table), [[NAN], [1], [0], [0]])


@pytest.mark.parametrize(
    "values",
    [
        pd.array([1, None, 3, 4], dtype="Int64"),
        pd.array([1, None, 3, 4], dtype="float32[pyarrow]"),
        pd.array([1, "?", 3.0, Decimal(4)], dtype=object),
        pd.array(["1", None, " 3", "4.0"], dtype="string"),
        pd.to_timedelta([1, None, 3, 4], unit="D"),
        [1, np.inf, 3, 4],
        ["1", "two", "3", "4"],
    ],
)
def test_numbers_however_they_are_held(values):
    encoded = encode(pd.DataFrame({0: values, 1: [0.5, 1, 2, 3]}), 1, [0])
    assert encoded.x.tolist() == [[1], [3], [4]]
    assert (encoded.encoding.target, encoded.encoding.names) == ("1", ("0",))


def test_categorical_numbers_are_categories():
    table = pd.DataFrame({"c": pd.Categorical([3, 1, 2], categories=[3, 2, 1, 0]), "y": [1, 2, 4]})
    assert encode(table, "y", ["c"]).encoding.names == ("c=2", "c=3")


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-01-03", "2024-01-01", "2024-02-01"],
        [datetime.date(2024, 1, 3), datetime.date(2024, 1, 1), datetime.date(2024, 2, 1)],
        pd.to_datetime(["2024-01-03", "2024-01-01", "2024-02-01"], utc=True),
        pd.PeriodIndex(["2024-01-03", "2024-01-01", "2024-02-01"], freq="D"),
    ],
)
def test_dates_are_elapsed_days(dates):
    encoded = encode(pd.DataFrame({"d": dates, "y": [1.5, 2, 3]}), "y", ["d"])
    assert encoded.x.tolist() == [[2], [0], [31]]
    assert "'d' is used as days elapsed since 2024-01-01." in encoded.notes
    assert encoded.encoding.inputs(pd.DataFrame({"d": ["2023-12-31"]})).tolist() == [[-1]]


def test_constant_columns_are_left_out():
    columns = {"tenth": [0.1] * 4, "sum": [0.3, 0.1 + 0.2] * 2, "late": [1, 1, 1, 2], "none": NAN}
    table = pd.DataFrame({**columns, "x": [1e9, 1e9 + 1e-4, 1e9, NAN], "y": [1.5, 2, 3, 4]})
    encoded = encode(table, "y", [*columns, "x"])
    assert encoded.encoding.features == ("x",)
    assert "'tenth', 'sum', 'late' and 'none' (empty)" in encoded.notes[-1]


def test_stray_word_in_a_file_is_pointed_out_again():
    encoded = encode(read_table(b"x,y\n1,2.5\noops,3\n3,4\n5,6"), "y", ["x"])
    assert encoded.x.tolist() == [[1], [3], [5]]
    assert "Line 3: 'oops' in 'x'" in encoded.notes[0]


@pytest.mark.parametrize(
    ("labels", "task", "classes", "y"),
    [
        (["b", "a", "b"], None, ("a", "b"), [1, 0, 1]),
        ([True, False, True], None, (False, True), [1, 0, 1]),
        (pd.array([True, None, False]), None, (False, True), [1, 0]),
        ([10.0, NAN, 2.0, 2.0], None, (2, 10), [1, 0, 0]),
        (["10", "2", "10"], None, ("2", "10"), [1, 0, 1]),
        (pd.Categorical(["b", "a", "b"], categories=["b", "a"]), None, ("a", "b"), [1, 0, 1]),
        ([0.5, 1.5, 0.5], "classification", (0.5, 1.5), [0, 1, 0]),
        ([0.5, 1.5, 0.5], None, None, [0.5, 1.5, 0.5]),
        ([3, 1, 3], "regression", None, [3, 1, 3]),
        ([True, False, True], "regression", None, [1, 0, 1]),
        ([0, 1, 2] * 2, None, (0, 1, 2), [0, 1, 2] * 2),
        ([*range(10)] * 2, None, tuple(range(10)), [*range(10)] * 2),
        ([1, 2, 3, 4, 5] * 9, None, None, [1, 2, 3, 4, 5] * 9),
        ([0, 1, 2] * 9 + [3], None, None, [0, 1, 2] * 9 + [3]),
        (range(5), None, None, list(range(5))),
        (pd.Categorical([7, 3, 5]), None, (3, 5, 7), [2, 0, 1]),
    ],
)
def test_targets(labels, task, classes, y):
    encoded = encode(pd.DataFrame({"x": range(len(labels)), "y": labels}), "y", ["x"], task)
    assert repr(encoded.encoding.classes) == repr(classes)
    assert encoded.y.tolist() == y
    assert encoded.y.dtype == (np.float64 if classes is None else np.int64)


@pytest.mark.parametrize(
    ("changes", "arguments", "cause"),
    [
        ({}, ("KG", ["age"]), "no column 'KG'. Did you mean 'kg'"),
        ({}, ("kg", ["agee"]), "Did you mean 'age'"),
        ({}, ("kg", ["kg"]), "cannot also be a feature"),
        ({}, ("kg", []), "no features"),
        ({}, ("kg", ["age"], "guess"), "task must be"),
        ({}, ("sex", ["age"], "regression"), "holds text, such as 'male'"),
        ({"sex": "male"}, ("sex", ["age"]), "single class, 'male'"),
        ({"age": 3}, ("kg", ["age"]), "no usable features.*'age'"),
        ({"kg": NAN}, ("kg", ["age"]), "No usable rows.*'kg'"),
        ({"kg": [1, *[NAN] * 4]}, ("kg", ["age"]), "single row"),
        ({"age": 1j}, ("kg", ["age"]), "complex"),
        ({"age": "6,110"}, ("kg", ["age"]), "decimals or thousands"),
    ],
)
def test_refusal_names_the_cause(people, changes, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        encode(people.assign(**changes), *arguments)


def test_single_row(people):
    with pytest.raises(ValueError, match="single row"):
        encode(people.iloc[:1], "kg")
