"""What stands around a table's data, the record of it, and the user's last word."""

import numpy as np
import pandas as pd
import pytest

import gd
from gd.tables import ReadingOptions, encode, read_file, read_table
from gd.tables.decoding import spellings

HOURS = np.random.default_rng(0).integers(1, 12, 25)
MARKS = (30 + 5 * HOURS + np.random.default_rng(1).normal(0, 4, 25)).round()
PUPILS = "name,hours,mark\n" + "".join(
    f"Pupil {index},{hours},{mark:g}\n"
    for index, (hours, mark) in enumerate(zip(HOURS, MARKS, strict=True))
)


def row(label, statistic, decimals=2):
    return f"{label},{round(statistic(HOURS), decimals)},{round(statistic(MARKS), decimals)}\n"


def deviation(values):
    return values.std(ddof=1)


def read(text, **options):
    return read_table(text.encode(), **options)


SUMMARIES = {
    "English": row("Total", np.sum)
    + row("Average", np.mean)
    + row("Standard deviation", deviation),
    "German": row("Summe", np.sum) + row("Mittelwert", np.mean),
    "Finnish": row("Keskiarvo", np.mean, 1),
    "Polish": row("Razem", np.sum),
    "Japanese": row("平均", np.mean) + row("最大", np.max) + row("最小", np.min),
    "least first": row("Lowest", np.min) + row("Highest", np.max) + row("Typical", np.mean),
    "no label": row("", np.mean),
    "one column": f"Yhteensä,,{MARKS.sum()}\n",
    "with a footnote": row("Promedio", np.mean) + "Source: the register\n",
}


@pytest.mark.parametrize("gap", ["", "\n", ",,\n"])
@pytest.mark.parametrize("name", SUMMARIES)
def test_summaries_are_known_by_their_numbers(name, gap):
    table = read(PUPILS + gap + SUMMARIES[name])
    assert table["mark"].tolist() == MARKS.tolist()


def test_the_slope_is_that_of_the_pupils_alone():
    fit = gd.fit(read(PUPILS + "\n" + SUMMARIES["English"]), "mark", ["hours"])
    assert fit.coefficients["hours"] == pytest.approx(np.polyfit(HOURS, MARKS, 1)[0])


def test_totals_of_groups_and_a_total_on_top():
    groups = "g,x,y\nA,1,2\nA,2,5\nA,4,7\nA yht.,7,14\nB,3,3\nB,5,9\nB,6,11\nB yht.,14,23\n"
    assert read(groups + "Kaikki,21,37\n")["y"].tolist() == [2, 5, 7, 3, 9, 11]
    on_top = PUPILS.replace("\n", "\n" + row("Razem", np.sum), 1)
    assert read(on_top)["mark"].tolist() == MARKS.tolist()


def test_a_block_below_an_empty_row_goes_whole():
    block = "\nStatistik,,\n" + row("Schnitt", np.mean) + row("Streuung", deviation) + "Ziel,8,75\n"
    assert len(read(PUPILS + block)) == 25


@pytest.mark.parametrize(
    "text",
    [
        "name,hours,mark\nAnn,2,50\nBo,4,61\nCy,6,68\nDi,8,85\nMax,5,71\n",
        "name,mark\nAnn,50\nBo,60\nCy,70\nDi,80\nMax,65\n",
        "x,y\n1,1\n2,2\n3,3\n",
        PUPILS + row("Zoe", np.max),
        PUPILS + "\nZoe,3,47\nYan,9,71\n",
        "name,a,b\n" + "".join(f"p{i},{int(i < 9)},{int(i < 5)}\n" for i in range(40)),
    ],
)
def test_data_that_resembles_a_summary_stays(text):
    assert len(read(text)) == len(text.split()) - 1 - text.count("Pupil")


@pytest.mark.parametrize("seed", range(60))
def test_no_row_of_a_random_table_is_taken_for_a_summary(seed):
    random = np.random.default_rng(seed)
    rows, columns, top = random.integers(3, 30), random.integers(1, 4), random.choice([2, 6, 100])
    table = pd.DataFrame(random.integers(0, top, (rows, columns))).add_prefix("c")
    table.insert(0, "name", [f"p{index}" for index in range(rows)])
    assert len(read(table.to_csv(index=False))) == rows


SIDE_BY_SIDE = "height,weight,,height,weight\n170,65,,150,45\n180,80,,160,52\n175,74,,,\n"


def test_of_tables_side_by_side_the_first_is_read():
    table = read(SIDE_BY_SIDE)
    assert table.to_dict("list") == {"height": [170, 180, 175], "weight": [65, 80, 74]}
    assert "2 tables stand side by side" in " ".join(table.attrs["notes"])
    assert read(SIDE_BY_SIDE, block=2)["weight"].tolist() == [45, 52]
    assert read(SIDE_BY_SIDE, block=0).shape == (3, 4)


def test_notes_in_the_margin_are_no_columns_and_a_spacer_splits_nothing():
    lines = PUPILS.splitlines()
    margin = [f"{line},,{note}" for line, note in zip(lines, ["pass,50", "top,90"], strict=False)]
    assert list(read("\n".join(margin + lines[2:]))) == ["name", "hours", "mark"]
    assert list(read("a,b,,y\n1,2,,3\n4,6,,5\n7,7,,9\n")) == ["a", "b", "y"]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Pupil,Age,Marks,\n,,Maths,Art\n", ["Pupil", "Age", "Maths", "Art"]),
        ("Pupil,Marks,,Age\n,Maths,Art,\n", ["Pupil", "Maths", "Art", "Age"]),
        ("Pupil,Age,Marks,\nName,,Maths,Art\n", ["Name", "Age", "Maths", "Art"]),
        ("Pupil,Age,Marks,Marks\n,,Maths,Art\n", ["Pupil", "Age", "Maths", "Art"]),
        ("School report,,,\n,Age,Maths,Art\n", ["Unnamed: 0", "Age", "Maths", "Art"]),
    ],
)
def test_stacked_headers(header, names):
    table = read(header + "Ann,11,50,61\nBo,12,64,55\nCy,11,71,80\n")
    assert (list(table), len(table)) == (names, 3)


@pytest.mark.parametrize(
    "letter",
    [
        "Dear Sam,\n\nThank you for the parcel, which came on Monday.\nThe children loved it.\n"
        "We hope to see you in May, or else in June.\n\nBest wishes,\nAlex\n",
        "Hello there\nI am writing about the flat.\nIt has 3 rooms and a garden.\n"
        "Please call me back soon.\nKind regards\n",
        "One line is here.\nAnother one is too.\nAnd a third one.\n",
        "Dear Ms Lee,\nI hope you are well,\nand that term went well,\nSee you at the fair,\nJo\n",
    ],
)
def test_a_letter_is_not_a_table(letter):
    with pytest.raises(ValueError, match="not a table"):
        read(letter)


def test_a_table_of_sentences_is_a_table():
    reviews = "review,mood\nI loved this film.,good\nIt was far too long.,bad\nA fine cast.,good\n"
    assert read(reviews).shape == (3, 2)


def test_months_are_fitted_over_time():
    months = pd.date_range("2024-01-01", periods=14, freq="MS")
    days = (months - months[0]).days
    pasted = "".join(
        f"{month:%b-%y}\t{100 + 2 * day}\n" for month, day in zip(months, days, strict=True)
    )
    fit = gd.fit(read("Month\tSales\n" + pasted))
    assert fit.coefficients == pytest.approx({"Month": 2})
    assert read("Day,n\nJan-01,1\nJan-02,5\nJan-03,4\n")["Day"][0] == "Jan-01"
    assert read("Day,n\nJan 12,1\nFeb 27,5\nMar 20,4\n")["Day"][0] == "Jan 12"
    for first, second in [("Dec 99", "Jan 00"), ("1999年12月", "2000年1月")]:
        assert read(f"m,n\n{first},1\n{second},5\n")["m"][1] == pd.Timestamp("2000-01-01")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "城市,身高,体重\n北京,170,65\n上海,180,80\n"),
        ("big5", "城市,價格,面積\n台北,170,65\n高雄,180,80\n"),
        ("cp949", "도시,가격,면적\n서울,170,65\n부산,180,80\n"),
        ("cp932", "名前,身長,体重\nたなか,170,65\nサトウ,180,80\n"),
        ("cp1251", "Город,Цена,Площадь\nМосква,170,65\nКазань,180,80\n"),
        *(
            ("cp1252", f"a,b,{word}\nx,170,65\ny,180,80\n")
            for word in ["µg", "£", "naïve", "±", "Œuvre", "Größe", "m²", "°C", "ação", "Créée"]
        ),
        ("utf-32", "a,b,é\nx,170,65\ny,180,80\n"),
    ],
)
def test_encodings_are_told_and_named(encoding, text):
    reading = read_file(text.encode(encoding))
    pd.testing.assert_frame_equal(reading.table, read(text))
    assert text.encode(encoding).decode(reading.origin.encoding) == text
    assert "The encoding is" in reading.table.attrs["notes"][0]


def test_a_user_picks_an_encoding_by_her_own_header():
    data = "wysokość,y\n1,2\n3,5\n".encode("cp1250")
    assert spellings(data)["cp1250"] == "wysokość,y"
    assert list(gd.read_table(data, encoding="cp1250")) == ["wysokość", "y"]
    with pytest.raises(ValueError, match="Line 1 is not UTF-8"):
        gd.read_table(data, encoding="utf-8")


@pytest.mark.parametrize("unit", ["℃", "㎡", " ㎏", "℉", "‰", "％"])
def test_a_unit_in_one_character(unit):
    assert read(f"a,b\n12{unit},1\n-5.5{unit},2\n50{unit},4\n")["a"].tolist() == [12, -5.5, 50]


def test_na_is_a_label_only_among_its_like():
    def column(*labels):
        return read("g,y\n" + "".join(f"{label},{i}.5\n" for i, label in enumerate(labels * 2)))

    regions = column("EU", "NA", "APAC")
    assert encode(regions, "y", ["g"]).encoding.names == ("g=EU", "g=NA")
    assert len(encode(regions, "y", ["g"]).y) == 6
    assert column("K", "Na", "Mg")["g"].notna().all()
    for others in [("male", "female"), ("M", "F"), ("YES", "NO")]:
        assert column("NA", *others)["g"].isna().sum() == 2


def test_codes_with_leading_zeros_are_categories():
    text = "area,y\n" + "02134,1\n10001,5\n00501,3\n" * 3
    fit = gd.fit(read(text), "y", model="linear")
    assert fit.coefficients == pytest.approx({"area=02134": -2, "area=10001": 2})
    named = gd.fit(gd.read_table(text.replace("area", "zip").encode()))
    assert named.coefficients == pytest.approx({"zip=02134": -2, "zip=10001": 2})
    assert fit.predict({"area": [2134, "00501"]}) == pytest.approx([1, 3])
    assert read(text, numbers="area")["area"][0] == 2134


MESSY = "Report\n\nx,group,y\n1,1,2.5\n# checked\n2,2,\n3,1,6.5\n4,2,9\n,1,3\nTotal,,21\n"


def test_the_record_accounts_for_every_line():
    reading = read_file(MESSY.encode())
    assert (reading.header_line, reading.lines.tolist()) == (3, [4, 6, 7, 8, 9])
    assert [(group.lines.tolist(), group.reason) for group in reading.skipped] == [
        ([1], "above the table"),
        ([5], "of comment"),
        ([10], "of totals or statistics below the data"),
    ]
    assert reading.types == {"x": "number", "group": "number", "y": "number"}


def test_dropped_rows_are_named_by_their_lines():
    table = read(MESSY)
    assert any(note.endswith("lines 6 and 9.") for note in gd.fit(table, "y", ["x"]).notes)
    assert any(note.endswith("rows 1 and 4.") for note in gd.fit(table[::-1], "y", ["x"]).notes)


def test_every_guess_can_be_overruled():
    assert read(MESSY, skip=[4, 7])["y"].fillna(0).tolist() == [0, 9, 3]
    assert read(MESSY, keep=10)["y"].iloc[-1] == 21
    assert read(MESSY, categories=[2])["group"].dtype == "category"
    assert encode(read(MESSY, categories="group"), "y", ["group"]).encoding.names == ("group=2",)
    assert list(read("a,b\nc,d\n1,2\n3,4\n", header_line=1)) == ["a", "b"]
    assert list(read("a,b\nc,d\n1,2\n3,4\n", header_line=2)) == ["c", "d"]
    assert read("k,y\n0,1\n3+,2\n1,2\n3+,5\n", numbers=1)["k"].isna().tolist() == [0, 1, 0, 1]
    assert len(read("x,y\n1,2\n3,4,5\n6,7\n", skip=[3])) == 2


def test_options_survive_a_link_and_stay_short():
    options = ReadingOptions(
        sheet="a & b", encoding="cp932", separator=" ", header_line=2, block=0, day_first=False,
        categories=tuple(range(1, 81)), keep=(9,), skip=(4, 5, 6),
    )  # fmt: skip
    assert ReadingOptions.from_text(options.text()) == options
    assert len(options.text()) < 130
    released = "separator=%3B&header=False&decimal=%2C"
    assert ReadingOptions.from_text(released).given() == {
        "separator": ";",
        "header": False,
        "decimal": ",",
    }


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header_line": 2}, "Line 2 is empty"),
        ({"header_line": 0}, "header_line must be"),
        ({"categories": ["z"]}, "no column 'z'"),
        ({"numbers": [1], "categories": ["x"]}, "both as numbers and"),
        ({"keep": [4], "skip": [4]}, "both kept and skipped"),
        ({"skip": ["a"]}, "line numbers"),
        ({"encoding": "rot13"}, "encoding must be"),
        ({"block": 2}, "no table 2"),
        ({"sep": ";"}, "no option 'sep'"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        read(MESSY, **options)


@pytest.mark.parametrize("text", ["skip=1-99999999", "encoding=punycode", "keep=x", "block=-1"])
def test_a_bad_link_is_refused(text):
    with pytest.raises(ValueError):
        ReadingOptions.from_text(text)


def test_a_read_table_is_an_ordinary_one(tmp_path):
    read(MESSY).to_parquet(tmp_path / "table.parquet")
    assert pd.read_parquet(tmp_path / "table.parquet").shape == (5, 3)


def test_na_among_words_can_be_ruled_a_label():
    text = b"region,room,y\n" + b"Asia,1,1\nNA,NA,5\nEurope,2,3\n,2,4\n" * 3
    assert gd.read_table(text)["region"].isna().sum() == 6
    table = gd.read_table(text, categories=["region", "room"])
    assert table[["region", "room"]].isna().sum().tolist() == [3, 3]
    fit = gd.fit(table, "y", ["region"])
    assert fit.predict({"region": ["NA", "Asia"]}) == pytest.approx([5, 1], rel=1e-3)
