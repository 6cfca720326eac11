"""Numbers, dates, truth values and labels in their many spellings."""

import numpy as np
import pandas as pd
import pytest

from gd.tables import read_table

NAN = np.nan


def table_of(cells):
    lines = ["n\tv", *(f"{index}\t{cell}" for index, cell in enumerate(cells))]
    return read_table("\n".join(lines).encode())


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["32.502345269453031", "0.1", "1e-320"], [32.502345269453031, 0.1, 1e-320]),
        (["+1", "-.5", "2.", "1E3"], [1, -0.5, 2, 1000]),
        (["1,5", "-2,25e2", "6,110"], [1.5, -225, 6.11]),
        (["0,125", "6,110"], [0.125, 6.11]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1,234.5", "6,110", "7"], [1234.5, 6110, 7]),
        (["1,234,567", "6,110"], [1234567, 6110]),
        (["1.234,5", "6.110"], [1234.5, 6110]),
        (["1.234.567", "6.110"], [1234567, 6110]),
        (["12,34,567", "1,00,000"], [1234567, 100000]),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000]),
        (["1'234.50", "2’000"], [1234.5, 2000]),
        (["$1,200.50", "-$3", "$-4", "($5.25)", "6"], [1200.5, -3, -4, -5.25, 6]),
        (["1,5 €", "12,- €", "-3 €"], [1.5, 12, -3]),
        (["CHF 12.50", "CHF 3"], [12.5, 3]),
        (["12%", "7.5 %", "-1%"], [12, 7.5, -1]),
        (["(300)", "25-", "−4", "–5"], [-300, -25, -4, -5]),
        (["12 kg", "7.5kg", "3 kg"], [12, 7.5, 3]),
        (["40 m²", "55 m²", "１２ m²"], [40, 55, 12]),
        (['="01"', "'2"], [1, 2]),
        (["１２", "3"], [12, 3]),
        (["1", "NA", "n/a", "?", "", "-", "#DIV/0!", "None", "2"], [1, *[NAN] * 7, 2]),
        (["1.5", "inf", "1e999", "2", "3", "4", "5", "6", "7", "8"], [1.5, NAN, NAN, *range(2, 9)]),
        (["1", "10²", "3"], [1, NAN, 3]),
        (["1", "5k", "3"], [1, NAN, 3]),
        (["1", "<5", "3"], [1, NAN, 3]),
        (["1", "2-3", "3"], [1, NAN, 3]),
        (["1.5", "1.2.3", "3"], [1.5, NAN, 3]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(table_of(cells)["v"].to_numpy(float), values)


def test_stray_word_is_pointed_out():
    table = table_of(["1.5", "about 2", "3"])
    np.testing.assert_array_equal(table["v"], [1.5, NAN, 3])
    assert "Line 3: 'about 2' in 'v' is not a number" in " ".join(table.attrs["notes"])


def test_late_cells_count_as_much_as_early_ones():
    assert table_of(["7"] * 500 + ["1,5"])["v"].iloc[-1] == 1.5
    assert table_of(["6,110"] * 500 + ["1,234,567"])["v"].iloc[0] == 6110
    assert table_of(["2.5"] * 500 + ["1,234.5"])["v"].iloc[-1] == 1234.5


def test_other_columns_settle_a_doubtful_one():
    assert read_table(b"a;b\n6,110;1,5\n5,527;2")["a"].tolist() == [6.11, 5.527]
    assert read_table(b"a;b\n6,110;1.5\n5,527;2")["a"].tolist() == [6110, 5527]
    assert read_table(b"a;b\n6.110;1,5\n5.527;2")["a"].tolist() == [6110, 5527]
    dates = read_table(b"a,b\n1/2/2024,13/2/2024\n3/4/2024,5/6/2024")
    assert dates["a"].dt.month.tolist() == [2, 4]


@pytest.mark.parametrize("cells", [["$1", "€2"], ["50%", "0.25"]])
def test_mixed_units_are_pointed_out(cells):
    assert "mixes units" in " ".join(table_of(cells).attrs["notes"])


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"] * 5,
        ["1st", "2nd", "1st", "3rd"],
        ["5 kg", "300 g", "2 kg"],
        ["5k", "3k", "800"],
        ["A1", "A2", "A3"],
        ["10-19", "20-29", "30-39"],
        ["None", "Mild", "Severe"],
        ["+", "-", "+"],
        ["AA", "Aa", "aa"] * 3,
    ],
)
def test_labels_stay_labels(cells):
    assert table_of(cells)["v"].tolist() == cells


def test_spellings_of_a_label_are_merged():
    table = table_of(["male", " Male ", "male", "MALE.", "female", "NA"])
    assert table["v"].dropna().tolist() == ["male"] * 4 + ["female"]
    assert "'Male' as 'male'" in " ".join(table.attrs["notes"])


def test_true_and_false():
    assert table_of(["TRUE", "false", " True"])["v"].tolist() == [True, False, True]
    assert table_of(["TRUE", "false"])["v"].dtype == bool
    assert table_of(["TRUE", "", "false"])["v"].tolist() == [True, pd.NA, False]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *(
            (spelling, "2024-01-31")
            for spelling in [
                *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.1.2024", "31.01.24"),
                *("31-Jan-24", "31st January 2024", "Jan 31, 2024", "Wed, 31 Jan 2024"),
            ]
        ),
        ("2024-01", "2024-01-01"),
        ("March 2024", "2024-03-01"),
        ("31/12/99", "1999-12-31"),
        ("1/31/2024 5:30 PM", "2024-01-31 17:30"),
        ("1/31/2024 12:05 AM", "2024-01-31 00:05"),
        ("2024-01-31T10:00:00.25Z", "2024-01-31 10:00:00.25"),
        ("2024-01-31 10:00:00+05:30", "2024-01-31 04:30"),
    ],
)
def test_dates_in_mixed_spellings(cell, moment):
    dates = table_of([cell, "2020-05-06"])["v"]
    assert dates.tolist() == [pd.Timestamp(moment), pd.Timestamp("2020-05-06")]


@pytest.mark.parametrize("number", [20240131, 45322])
def test_numbers_are_dates_only_under_such_a_name(number):
    table = read_table(f"Order date,updates\n{number},{number}\n,1{number}".encode())
    assert table["Order date"].tolist() == [pd.Timestamp("2024-01-31"), pd.NaT]
    assert table["updates"][0] == number


def test_impossible_date_is_a_stray():
    table = table_of(["2024-01-31", "2024-02-30", "2024-03-01"])
    assert table["v"].isna().tolist() == [False, True, False]
    assert "'2024-02-30' in 'v' is not a date" in " ".join(table.attrs["notes"])
