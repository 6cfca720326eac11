import datetime
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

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
