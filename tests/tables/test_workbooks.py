import datetime
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import gd
from gd.tables import AmbiguousTable, read_table, sheet_names
from gd.tables.limits import MAX_UNPACKED_BYTES, MEGABYTE

DATA = [["x", "y"], [1.234, 10], [5.678, 20], [1 / 3, 30]]
EXPECTED = pd.DataFrame(DATA[1:], columns=DATA[0])


def workbook(top=1, left=1, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, values in enumerate(rows, start=top):
            for column, value in enumerate(values, start=left):
                sheet.cell(row, column, value)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_offset_table_with_title_and_total():
    rows = [["Report"], [], *DATA, ["Total", 60], [], ["Source: our shop"]]
    table = read_table(workbook(top=3, left=2, data=rows))
    pd.testing.assert_frame_equal(table, EXPECTED, rtol=1e-15)
    assert "line 3: 'Report'" in " ".join(table.attrs["notes"])


def test_first_sheet_with_a_table_is_taken_unless_one_is_chosen():
    about = [["Item", "Text"], ["Author", "Us"], ["Topic", "Sales"]]
    data = workbook(empty=[], about=about, data=DATA, more=[["a", "b"], [1, 2], [3, 4]])
    assert sheet_names(data) == ["empty", "about", "data", "more"]
    table = read_table(data)
    assert list(table.columns) == ["x", "y"]
    assert "'data', of 4" in table.attrs["notes"][0]
    assert read_table(data, sheet="more")["b"].tolist() == [2, 4]
    with pytest.raises(ValueError, match=r"no sheet 'other'.*'data'"):
        read_table(data, sheet="other")
    with pytest.raises(ValueError, match="empty"):
        read_table(data, sheet="empty")


def test_text_has_no_sheets():
    assert sheet_names(b"x,y\n1,2") == []


def test_cell_types():
    first, second = datetime.datetime(2024, 2, 1), datetime.datetime(2024, 3, 4, 12, 30)
    rows = [["when", "ok", "text", "error"], [first, True, "1.5", 1], [second, False, 2, "#N/A"]]
    table = read_table(workbook(data=rows))
    assert table["when"].tolist() == [first, second]
    assert table["ok"].tolist() == [True, False]
    assert table["text"].tolist() == [1.5, 2]
    assert table["error"].isna().tolist() == [False, True]


def test_stored_numbers_are_never_read_by_the_style_of_text_cells():
    table = read_table(workbook(data=[["x", "y"], [1.234, "1,5"], [5.678, "2,5"]]))
    assert table.to_dict("list") == {"x": [1.234, 5.678], "y": [1.5, 2.5]}
    with pytest.raises(AmbiguousTable, match="Row 2: '6,110'"):
        read_table(workbook(data=[["x", "y"], [1.5, "6,110"], [2.5, "5,527"]]))


def test_unpacked_size_is_limited():
    file = io.BytesIO(workbook(data=DATA))
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/media/large.bin", "w") as part,
    ):
        for _ in range(MAX_UNPACKED_BYTES // MEGABYTE + 1):
            part.write(bytes(MEGABYTE))
    for function in (read_table, sheet_names):
        with pytest.raises(ValueError, match="unpacks to 201 MB"):
            function(file.getvalue())


def test_far_off_cell_is_refused_before_the_sheet_is_loaded():
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=DATA)))
    book["data"]["ZZ20000"] = 1
    file = io.BytesIO()
    book.save(file)
    with pytest.raises(ValueError, match="row 20,000 and column 702"):
        read_table(file)


def test_other_zip_archive():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data.csv", "x,y")
    with pytest.raises(ValueError, match="not an xlsx workbook"):
        read_table(file)


FILES = Path(__file__).parent / "files"  # saved by LibreOffice; see make_files.py there


@pytest.mark.parametrize("name", ["marks.xlsx", "marks.xls", "marks.ods"])
def test_a_messy_workbook_in_each_format(name):
    table = read_table(FILES / name)
    assert list(table) == ["Wing", "Pupil", "Room", "Joined", "Hours", "Mark"]
    assert table["Wing"].tolist() == ["East"] * 6 + ["West"] * 6
    assert table["Joined"][0] == pd.Timestamp("2024-01-14")
    fit = gd.fit(table, "Mark", ["Wing", "Hours"])
    assert fit.equation == "Mark = 30 + 4 × [Wing=West] + 5 × Hours"
    assert sheet_names((FILES / name).read_bytes()) == ["Summary", "Marks"]
    assert read_table(FILES / name, sheet="Summary")["Value"].tolist() == [12, 84]


@pytest.mark.parametrize("name", ["marks-utf8.csv", "marks-windows.csv", "marks-utf16.csv"])
def test_the_same_sheet_saved_as_text(name):
    expected = read_table(FILES / "marks.xlsx").drop(columns="Wing")  # text has no merged cells
    pd.testing.assert_frame_equal(read_table(FILES / name).drop(columns="Wing"), expected)


def test_merged_cells_of_a_table_that_stands_off_the_corner():
    rows = [["group", "y"], ["a", 1], [None, 2], ["b", 3], [None, 4], [None, 5]]
    book = openpyxl.load_workbook(io.BytesIO(workbook(top=3, left=3, data=rows)))
    book["data"].merge_cells("C4:C5")
    book["data"].merge_cells("C6:C7")
    book.save(file := io.BytesIO())
    assert read_table(file)["group"].fillna("").tolist() == ["a", "a", "b", "b", ""]


def test_formulas_with_no_stored_value():
    rows = [["x", "y", "price"], *([n, n * n, f"=A{n + 1}*2"] for n in range(1, 5))]
    with pytest.raises(ValueError, match=r"Row 2 of 'price'.*no stored value.*save it again"):
        read_table(workbook(data=rows))
    with pytest.raises(ValueError, match="no stored value"):
        read_table(workbook(data=[["=B!A1", "=B!B1"]] * 3))
    assert len(read_table(workbook(data=[*DATA, ["Total", "=SUM(B2:B4)"]]))) == 3


def test_a_far_off_cell_in_ods_and_xls():
    file = io.BytesIO()
    with zipfile.ZipFile(FILES / "marks.ods") as old, zipfile.ZipFile(file, "w") as new:
        far = (
            b'<table:table-row table:number-rows-repeated="900000"><table:table-cell '
            b'table:number-columns-repeated="900" office:value-type="float" office:value="1"/>'
            b"</table:table-row></table:table>"
        )
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"</table:table>", far))
    with pytest.raises(ValueError, match="past the limit of 10,000,000 cells"):
        read_table(file)

    data = (FILES / "marks.xls").read_bytes()
    first_text_cell = b"\xfd\x00\x0a\x00\x00\x00\x00\x00"
    with pytest.raises(ValueError, match="row 65,536 and column 256"):
        read_table(data.replace(first_text_cell, first_text_cell[:4] + b"\xff\xff\xff\x00", 1))


@pytest.mark.parametrize("name", ["marks.xlsx", "marks.xls", "marks.ods"])
def test_a_damaged_workbook_gets_a_message(name):
    data, random = (FILES / name).read_bytes(), np.random.default_rng(0)
    with pytest.raises(ValueError, match="damaged"):
        read_table(data[: len(data) // 8])
    for _ in range(25):
        broken = np.frombuffer(data, np.uint8).copy()
        broken[random.integers(8, len(data), 3)] = random.integers(256, size=3)
        try:
            assert len(read_table(broken.tobytes())) >= 2
        except ValueError as error:
            assert str(error).endswith(".")
