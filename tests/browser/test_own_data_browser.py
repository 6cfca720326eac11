"""From a messy workbook to predictions and a saved model, as a visitor goes."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

WORKBOOK = Path(__file__).parents[1] / "tables" / "files" / "marks.xlsx"
NEW_ROWS = "Pupil;Hours;Room;Wing\n007;4,5;101;West\n=1+1;40;102;East\n"
NEXT_FRAME = "new Promise(requestAnimationFrame)"


def give(page, label, file):
    box = page.get_by_test_id("stFileUploader").filter(has_text=label)
    box.locator("input[type=file]").set_input_files(file)


def as_file(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def test_from_a_messy_workbook_to_predictions_and_a_reloaded_model(
    server, open_page, settle, new_run
):
    page = open_page(f"{server}/Regression?dataset=upload")
    give(page, "Your file", WORKBOOK)
    expect(page.get_by_test_id("stSidebar")).to_contain_text("12 rows, 5 lines skipped")
    expect(page.get_by_text("On unseen rows: R² 1.000")).to_be_attached()
    settle(page)

    with new_run(page):  # a room's number is a code
        box = page.get_by_test_id("stMultiSelect").filter(has_text="Read as categories")
        box.scroll_into_view_if_needed()
        page.evaluate(NEXT_FRAME)  # when the scroll is reported, which would close the list
        box.get_by_role("combobox").click()
        page.get_by_role("option", name="Room").click()
        page.keyboard.press("Escape")
    expect(page.get_by_test_id("stMain")).to_contain_text("Room=102")
    assert "categories%3D3" in page.url

    page.get_by_text("Use it: predict").click()
    expect(page.get_by_text("Predicted 1 of 1 row")).to_be_visible()
    [fay] = pd.read_csv(download(page, "Download predictions")).to_dict("records")
    assert (fay["Pupil"], fay["predicted Mark"]) == ("Fay", pytest.approx(45))
    model = download(page, "Save the model").read_text(encoding="utf-8")

    other = open_page(f"{server}/Neural_network?dataset=upload")
    other.get_by_text("Use a saved model").click()
    give(other, "Open a saved model", as_file("model.json", model))
    other.get_by_text("Upload rows").click()
    give(other, "New rows", as_file("new.csv", NEW_ROWS))
    expect(other.get_by_text("'Hours' is far outside the training range").first).to_be_visible()
    settle(other)
    found = pd.read_csv(download(other, "Download predictions"))
    assert found["Pupil"].tolist() == ["007", "'=1+1"]
    assert found["predicted Mark"].tolist() == pytest.approx([56.5, 230])


def test_too_large_a_file_is_told_why(server, open_page, tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(56 << 20)
    page = open_page(f"{server}/Regression?dataset=upload")
    give(page, "Your file", tmp_path / "large.csv")
    assert page.get_by_text("must be 50.0MB or smaller").bounding_box()["width"] > 100
