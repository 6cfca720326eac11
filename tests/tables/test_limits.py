import numpy as np
import pandas as pd
import pytest

from gd.tables import MAX_BYTES, MAX_FEATURES, MAX_ROWS, encode, guess_columns, read_table


def test_bytes():
    with pytest.raises(ValueError, match="50 MB"):
        read_table(b"1" * (MAX_BYTES + 1))


def test_titles_and_empty_rows_do_not_count_as_rows():
    assert len(read_table(b"Title\nx,y\n" + b"1,2\n,\n" * MAX_ROWS)) == MAX_ROWS


@pytest.mark.parametrize(("row", "extra"), [(b"1,2\n", 1), (b"1,2\n", 999), (b'"a",2\n', 999)])
def test_rows(row, extra):
    with pytest.raises(ValueError, match="200,000"):
        read_table(b"x,y\n" + row * (MAX_ROWS + extra))


def test_columns():
    with pytest.raises(ValueError, match="1,001 columns"):
        read_table((b"1," * 1000 + b"1\n") * 3)


def test_features():
    numbers = np.random.default_rng(0).normal(size=(5, MAX_FEATURES + 2))
    table = pd.DataFrame(numbers)
    assert len(guess_columns(table)[1]) == MAX_FEATURES
    assert encode(table, 0, range(1, MAX_FEATURES + 1)).x.shape == (5, MAX_FEATURES)
    with pytest.raises(ValueError, match="201 features"):
        encode(table, 0, range(1, MAX_FEATURES + 2))


def test_categories_and_classes():
    table = pd.DataFrame({"name": [f"n{i}" for i in range(300)], "y": np.arange(300) / 7})
    with pytest.raises(ValueError, match=r"299 features.*'name' alone has 300"):
        encode(table, "y", ["name"])
    with pytest.raises(ValueError, match="300 classes; the limit is 100"):
        encode(table, "name", ["y"])
