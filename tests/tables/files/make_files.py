"""Writes the workbooks and CSVs here, by having LibreOffice save them: python make_files.py"""

import datetime
import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl

HERE = Path(__file__).parent
NAMES = ["Zoë", "Björn", "Chloé", "Dara", "Emil", "Fay", "Gus", "Hana", "Ivo", "Jun", "Kai", "Max"]
HOURS = [2, 4.5, 6, 8, 1.5, 3, 7, 9.5, 5, 2.5, 10, 6.5]
# As LibreOffice's CSV filter spells them: separator, quote, encoding, …, and the sheet.
CSV_FILTERS = {
    "marks-utf8.csv": "44,34,76,1,,0,false,true,true,false,false,2",
    "marks-windows.csv": "59,34,1,1,,0,true,true,true,false,false,2",
    "marks-utf16.csv": "9,34,65535,1,,0,false,true,true,false,false,2",
}


def messy_workbook():
    """A mark is 30, and 5 an hour, and 4 more in the West. Fay has none yet."""
    book = openpyxl.Workbook()
    book.active.title = "Summary"
    for row in [["Measure", "Value"], ["Pupils", 12], ["Best mark", "=MAX(Marks!F5:F16)"]]:
        book.active.append(row)
    sheet = book.create_sheet("Marks")
    sheet.append(["Spring term, all classes"])
    sheet.append([])
    sheet.append(["Wing", "Pupil", "Room", "Joined", "Study", None])
    sheet.append([None, None, None, None, "Hours", "Mark"])
    for line, (name, hours) in enumerate(zip(NAMES, HOURS, strict=True), start=5):
        wing = {5: "East", 11: "West"}.get(line)
        mark = None if name == "Fay" else f"=30+5*E{line}+{4 * (line >= 11)}"
        sheet.append([wing, name, 101 + line % 3, datetime.date(2024, 1, line + 9), hours, mark])
    sheet.append([])
    for label, function in [("Summe", "SUM"), ("Mittelwert", "AVERAGE"), ("Streuung", "STDEV")]:
        sheet.append([None, label, None, None, f"={function}(E5:E16)", f"={function}(F5:F16)"])
    for cells in ["A1:F1", "A3:A4", "B3:B4", "C3:C4", "D3:D4", "E3:F3", "A5:A10", "A11:A16"]:
        sheet.merge_cells(cells)
    return book


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        messy_workbook().save(folder / "marks.xlsx")
        filters = {f"marks.{ending}": ending for ending in ("xlsx", "xls", "ods")}
        filters |= {k: f"csv:Text - txt - csv (StarCalc):{v}" for k, v in CSV_FILTERS.items()}
        for file, kind in filters.items():
            profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
            command = [
                "soffice",
                profile,
                "--headless",
                "--convert-to",
                kind,
                "--outdir",
                file + "s",
            ]
            subprocess.run([*command, "marks.xlsx"], cwd=folder, check=True)
            shutil.copy(next((folder / f"{file}s").iterdir()), HERE / file)
