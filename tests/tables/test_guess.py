import numpy as np
import pandas as pd
import pytest

from gd.tables import encode, guess_columns

ROWS = 60


@pytest.fixture
def passengers():
    random = np.random.default_rng(0)
    survived, port = random.integers(2, size=ROWS), random.integers(3, size=ROWS)
    return pd.DataFrame(
        {
            "Unnamed: 0": np.arange(ROWS),
            "PassengerId": random.permutation(ROWS) + 500,
            "survived": survived,
            "name": [f"Person {index}" for index in range(ROWS)],
            "age": random.integers(1, 80, ROWS),
            "heat index": random.integers(20, 40, ROWS),
            "port": np.array(["C", "Q", "S"])[port],
            "town": np.array(["Cherbourg", "Queenstown", "Southampton"])[port],
            "deck": ["A", "B", *[None] * 4] * (ROWS // 6),
            "ship": "Titanic",
            "booked": pd.date_range("1912-01-01", periods=ROWS),
            "alive": np.array(["no", "yes"])[survived],
            "died": 1 - survived,
            "alone": random.random(ROWS) < 0.5,
        }
    )


def test_defaults(passengers):
    assert guess_columns(passengers) == ("survived", ["age", "heat index", "port", "alone"])


def test_given_target(passengers):
    features = guess_columns(passengers.drop(columns="died"), "town")[1]
    assert features == ["survived", "age", "heat index", "alone"]


def test_encode_says_why_columns_were_not_picked(passengers):
    note = encode(passengers, "survived").notes[0]
    assert "'ship' (constant)" in note
    assert "'alive' (duplicates the target)" in note


def test_target_in_other_units_is_no_feature():
    size, cost = np.random.default_rng(0).random((2, ROWS))
    table = pd.DataFrame({"size": size, "cents": cost * 100, "cost": cost})
    assert guess_columns(table) == ("cost", ["size"])


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"x": [1, 2, 3, 4], "y": [3, 5, 7, 9]}, ("y", ["x"])),
        ({"col1": [1, 2, 3, 4], "col2": [3, 5, 7, 9]}, ("col2", ["col1"])),
        ({"rooms": [1, 2, 3], "b": [5, 1, 2], "c": [1, 7, 3]}, ("c", ["rooms", "b"])),
        ({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]}, ("xor", ["a", "b"])),
        ({"x": [4, 2, 3], "y": [5, 1, 2], "z": [1, 7, 3]}, ("z", ["x", "y"])),
        ({"a": [4, 2, 3], "b": [5, 1, 2], "note": ["p", "q", "r"]}, ("b", ["a"])),
        ({"day": pd.date_range("2024-01-01", periods=3), "n": [5, 1, 2]}, ("n", ["day"])),
    ],
)
def test_small_tables(columns, expected):
    assert guess_columns(pd.DataFrame(columns)) == expected
