"""The same small table, saved in the many ways that people save it."""

import io

import numpy as np
import pandas as pd
import pytest

from gd.tables import AmbiguousTable, read_table

ROWS = [("Oslo", 1.5, 10), ("Köln", 2.25, 20), ("Oslo", -3.0, 35), ("Bern", 4.75, 40)]
EXPECTED = pd.DataFrame(ROWS, columns=["city", "x", "y"])
HEADER = "city,x,y\n"
BODY = "Oslo,1.5,10\nKöln,2.25,20\nOslo,-3.0,35\nBern,4.75,40\n"
CSV = HEADER + BODY


def read(text, **options):
    return read_table(text.encode(), **options)


def notes(table):
    return " ".join(table.attrs["notes"])


SAME_TABLE = {
    "plain": CSV,
    "semicolons": CSV.replace(",", ";"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CSV.replace(",", "\t").replace(".", ","),
    "spaces": CSV.replace(",", " "),
    "spaces and decimal commas": CSV.replace(",", " ").replace(".", ","),
    "aligned": "  " + CSV.replace(",", "    ").replace("\n", " \n  "),
    "spaces and tabs": CSV.replace(",", " \t").replace("o \t", "o ").replace("n \t", "n  "),
    "a doubled tab": CSV.replace(",", "\t").replace("Bern\t", "Bern\t\t"),
    "padded": CSV.replace(",", " , "),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "no last line end": CSV.strip(),
    "all quoted": '"' + CSV.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "quoted after a space": CSV.replace(",10", ', "10"'),
    "trailing separators": CSV.replace("\n", ",\n"),
    "trailing separators in the body": HEADER + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "city,x,y,\n" + BODY,
    "empty rows": "\n\n" + CSV.replace("20\n", "20\n\n , ,\n  \n") + ",,\n,,\n",
    "empty row under the header": HEADER + "\n" + BODY,
    "sep line": "sep=;\n" + CSV.replace(",", ";"),
    "title": "Sales report\n" + CSV,
    "title with a comma": "Sales, 2024\n\n" + CSV,
    "padded title": "Sales report,,\n,,\n" + CSV,
    "title that is a year": "2024\n" + CSV,
    "title above spaces": "Sales in all of the cities\n" + CSV.replace(",", " "),
    "title as wide as the table": "The sales report\n\n" + CSV.replace(",", " "),
    "the same without a gap": "The sales report\n" + CSV.replace(",", " "),
    "title above tabs": "My Sales Report\n" + CSV.replace(",", "\t"),
    "export details": "Exported,2024-01-31\nRows,4\nSource,Shop\n" + CSV,
    "many details": "".join(f"Setting {n}: on\n" for n in range(30)) + CSV,
    "comments": "# made by, a, tool\n#\n" + CSV.replace("20\n", "20\n# checked\n"),
    "header as a comment": "# A note\n# " + CSV,
    "header as a comment, with spaces": "# " + CSV.replace(",", " "),
    "group names": "Place,Values,\n" + CSV,
    "repeated group names": "Place,Values,Values\n" + CSV,
    "units": HEADER + ",m,(kg)\n" + BODY,
    "total": CSV + "Total,5.5,105\n",
    "unlabelled total": CSV + ",5.5,105\n",
    "average and total": CSV + "Average,1.375,26.25\nTotal,5.5,105\n",
    "statistics": CSV + "Mean,1.375,26.25\nMax,4.75,40\n",
    "footnotes": CSV + "\nSource: our shop, 2024\n* provisional\n",
    "padded footnote": CSV + "Source: our shop,,\n",
    "long footnote": CSV + "Prices, taxes, fees, and tips are in euros\n",
    "second table": CSV + "\nname,low,high\nx,1,2\ny,3,4\n",
    "joined files": CSV.replace("20\n", "20\n" + HEADER),
    "subtotals": CSV.replace("20\n", "20\nSubtotal,3.75,30\n") + "Bern Total,4.75,40\n",
    "double-spaced": CSV.replace("\n", "\r\r\n"),
    "each line as one cell": '"' + CSV.strip().replace("\n", '"\n"') + '"',
    "code fence": f"```csv\n{CSV}```\n",
    "markdown": "|city|x|y|\n|:--|--:|---|\n|" + BODY.replace(",", "|").replace("\n", "|\n|"),
    "unicode minus": CSV.replace("-", "−"),
    "decomposed accent": CSV.replace("ö", "o\u0308"),
    "padded with NUL": CSV.replace("Bern", "Bern\0\0"),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_same_table(name):
    pd.testing.assert_frame_equal(read(SAME_TABLE[name]), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    pd.testing.assert_frame_equal(read_table(CSV.encode(encoding)), EXPECTED)


def test_short_windows_file_full_of_euro_signs():
    assert read_table("p;q\n€1,5;2\n€2,5;3\n".encode("cp1252"))["p"].tolist() == [1.5, 2.5]


def test_sources(tmp_path):
    path = tmp_path / "not really.xlsx"
    path.write_bytes(CSV.encode())
    upload = io.BytesIO(CSV.encode())
    for source in [path, str(path), upload, upload, io.StringIO("\ufeff" + CSV)]:
        pd.testing.assert_frame_equal(read_table(source), EXPECTED)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("decimal commas", "separated by semicolons"),
        ("decimal commas", "decimal mark is a comma in 'x'"),
        ("title", "1 line above the table (line 1: 'Sales report')"),
        ("total", "below the data (line 6: 'Total 5.5 105')"),
        ("units", "units below the header (line 2"),
    ],
)
def test_notes_say_what_was_done(name, note):
    assert note in notes(read(SAME_TABLE[name]))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["col1", "col2", "col3"], 4),
        ("A title\n\n" + BODY, ["col1", "col2", "col3"], 4),
        ("Report for 2024\n\n1 2\n3 4\n5 6", ["col1", "col2"], 3),
        ("Cars\nn size\n1 350.0\n1 232.0\n2 111.0", ["n", "size"], 3),
        ('Cars\nn name\n1 "ford t"\n3 "fiat 500 l"\n2 "vw up"', ["n", "name"], 3),
        ("1,2\n2,4\n3,6", ["col1", "col2"], 3),
        ("0,1\n1,3.5\n2,5.1", ["col1", "col2"], 3),
        ("?,2\n2,4\n3,6", ["col1", "col2"], 3),
        ("2001,5\n2002,6\n2003,8", ["col1", "col2"], 3),
        ("2000,2005\n1500,1700\n2100,2400", ["col1", "col2"], 3),
        ("a,x\nb,x\na,y", ["col1", "col2"], 3),
        ("colour,kind\nred,x\nblue,y", ["colour", "kind"], 2),
        (" x , x ,y\n1,2,3\n4,5,6", ["x", "x.1", "y"], 2),
        (",y\n0,2.5\n1,3.5", ["Unnamed: 0", "y"], 2),
        ('"a","b"\n"1",5,6\n"2",7,8', ["Unnamed: 0", "a", "b"], 2),
        ("     a  b\nann  5  6\nbob  7  8", ["Unnamed: 0", "a", "b"], 2),
        ("country,2019,2020\nA,1.5,2\nB,3,4", ["country", "2019", "2020"], 2),
        ("0,1,2\n.5,1.5,2.5\n3.5,4.5,5.5", ["0", "1", "2"], 2),
        ("land,lat,1/22/20\nA,1.5,2\nB,3,4", ["land", "lat", "1/22/20"], 2),
        ("#,Na,Mg\n1,2,3\n2,5,6", ["#", "Na", "Mg"], 2),
        ("x,NA\n1,2\n2,5", ["x", "NA"], 2),
        ("# of rooms,price\n1,2\n3,4", ["# of rooms", "price"], 2),
        ("colour,n\n#ff0000,1\n#00ff00,2\nred,3", ["colour", "n"], 3),
        ('"size\n(m²)",y\n1,2\n3,4', ["size (m²)", "y"], 2),
        ("home town  n\nNew York   1\nRio        2", ["home town", "n"], 2),
        ("x\n1\n2\n3", ["x"], 3),
        ("town\nNew York\nRio\nRome", ["town"], 3),
        ("Source,Shop\n\nx,y\n1,2\n3,4", ["x", "y"], 2),
        ("Exported on,2024-01-31\nx,y\n1,2\n3,4", ["x", "y"], 2),
        ("a\tb\tc\n\t1\t2\n\t3\t4", ["a", "b", "c"], 2),
        ("１.５,2\ninf,4\n3,6", ["col1", "col2"], 3),
        ("x,y\n1,2\n3,4\n\nerr,err\n5,6\n7,8", ["x", "y"], 5),
        ("name,score\nbob,absent\nann,3\neve,4\njoe,5", ["name", "score"], 4),
        ("x,y\nerr,err\n1,2\n3,4\n5,6", ["x", "y"], 3),
        ("film,n\nUp,1\nJaws,2\nHeat,7\nTotal Recall,4", ["film", "n"], 4),
        ("rating,n\nGood,1\nPoor,2\nFine,7\nAverage,9", ["rating", "n"], 4),
        ("name,a,b\nann,1,2\nbob,3,4\neve,5,6\njoe,,", ["name", "a", "b"], 4),
    ],
)
def test_header_and_rows(text, names, rows):
    table = read(text)
    assert (list(table.columns), len(table)) == (names, rows)


def test_quoted_separators_quotes_and_line_breaks():
    table = read('note,y\n"a, b",1\n"say ""hi""",2\n"two\n\nlines",3\n5" disk,4\n')
    assert table["note"].tolist() == ["a, b", 'say "hi"', "two lines", '5" disk']
    assert table["y"].tolist() == [1, 2, 3, 4]


def test_units_between_spaces_are_not_the_header():
    table = read("time distance\nseconds metres\n1 5\n2 20\n3 45")
    assert table.to_dict("list") == {"time": [1, 2, 3], "distance": [5, 20, 45]}
    assert "line 2: 'seconds metres'" in notes(table)


def test_short_row_ends_in_missing_values():
    table = read("a,b,c\n1,2,3\n4,5\n7,8,9")
    np.testing.assert_array_equal(table["c"], [3, np.nan, 9])
    assert "line 3" in notes(table)


def test_short_row_between_spaces_is_not_shifted_left():
    table = read("a b c\n1 2 3\n4   6\n7 8 9")
    assert table["b"].tolist() == [2, 8]
    assert "line 3" in notes(table)


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("x y\n1,5 2,5\n3,5 4,5", [1.5, 2.5]),
        ("x y\n170,5 165,2\n171,5 145,2", [170.5, 165.2]),
        ("name x\nAnna 1,5\nBob 2,5", ["Anna", 1.5]),
        ("x,y\n1 500,2 500\n3 000,4 500", [1500, 2500]),
        ("the room,x\nRoom 1,5\nRoom 2,7", ["Room 1", 5]),
    ],
)
def test_the_header_says_whether_spaces_or_commas_separate(text, first_row):
    assert read(text).iloc[0].tolist() == first_row


@pytest.mark.parametrize(
    ("text", "option", "place", "results"),
    [
        ("6,110\n5,527", "separator", "Line 1: '6,110'", {",": 6, "none": None}),
        ("x\n6,5\n5,25", "separator", "Line 2: '6,5'", {",": 6, "none": 6.5}),
        ("170,5 165,2\n171,5 145,2", "separator", "'170,5 165,2'", {",": 170, " ": 170.5}),
        ("x;y\n6,110;1\n5,527;2", "decimal", "Line 2: '6,110'", {".": 6110, ",": 6.11}),
        ('x,y\n"6,110",1\n7,2', "decimal", "Line 2: '6,110'", {".": 6110, ",": 6.11}),
        ("x\ty\n1.200\t1\n850\t2", "decimal", "Line 2: '1.200'", {".": 1.2, ",": 1200}),
        ("x,400\n1,2\n3,4", "header", "Line 1: 'x, 400'", {True: 1, False: np.nan}),
        (
            "d,y\n01/02/2024,1\n03/04/2024,2",
            "day_first",
            "Line 2: '01/02/2024'",
            {True: pd.Timestamp("2024-02-01"), False: pd.Timestamp("2024-01-02")},
        ),
    ],
)
def test_ambiguous_file_asks_and_each_answer_is_followed(text, option, place, results):
    with pytest.raises(AmbiguousTable, match=f"{place}.*{option}=") as asked:
        read(text)
    assert asked.value.option == option
    assert set(asked.value.choices.values()) == set(results)
    for answer, first_cell in results.items():
        if first_cell is None:  # one answer leads to the next question
            with pytest.raises(AmbiguousTable, match="decimal="):
                read(text, **{option: answer})
        else:
            np.testing.assert_equal(read(text, **{option: answer}).iloc[0, 0], first_cell)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n,,\n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(30), "picture"),
        (b"\xff\xd8\xff\xe0" + bytes(30), "picture"),
        (b"%PDF-1.7\n", "PDF"),
        (bytes(range(256)) * 4, "binary"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b'[{"x": 1}, {"x": 2}]', "JSON"),
        (b"x,y\n", "header but no rows"),
        (b"A title\n\nx,y\n", "header but no rows"),
        (b"x,y\n1,2\n", "single row"),
        (b"1.5,2\n", "single row"),
        (b"x,y\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 cells"),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 cells"),
        (b"x,y\n1,200,5\n1,400,6\n", "Line 2 has 3 cells"),
        (b'x,y\n"a,1\nb,2\nc,3\n', "Line 2 opens a quote"),
        (b'x,y\na,1\nb,2\n"c,3', "Line 4 opens a quote"),
    ],
)
def test_refusal_names_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(data)


@pytest.mark.parametrize("option", ["separator", "decimal", "header", "day_first"])
def test_bad_option(option):
    with pytest.raises(ValueError, match=f"{option} must be"):
        read(CSV, **{option: "maybe"})


def test_missing_file(tmp_path):
    with pytest.raises(ValueError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")
