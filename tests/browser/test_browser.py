import re
from urllib.parse import parse_qs, urlsplit

import pytest

from benchmarks import harness
from gd.ui.widgets.shell import PAGES

expect = pytest.importorskip("playwright.sync_api").expect

CHART = "[data-testid=stVegaLiteChart] svg.marks"
MOVING = ".gd-plot:not([hidden]) > svg"


def pictures(page):
    return page.locator(MOVING).evaluate_all("charts => charts.map(chart => chart.innerHTML)")


def scrub(page, frame):
    """Go to a frame, give the charts two screen refreshes to draw it, and return the readout."""
    page.get_by_role("slider", name="Frame").fill(str(frame))
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(".readout").inner_text()


def scrub_to_end(page):
    expect(page.locator(".readout")).not_to_be_empty()
    return scrub(page, page.get_by_role("slider", name="Frame").get_attribute("max"))


def wait_until_all_differ(page, before):
    page.wait_for_function(
        "([selector, before]) => [...document.querySelectorAll(selector)]"
        ".every((chart, i) => chart.innerHTML !== before[i])",
        arg=[MOVING, before],
    )


def test_a_deep_link_on_a_cold_server_plays_pauses_and_scrubs(cold_server, open_page, settle):
    page = open_page(f"{cold_server}/Neural_network?dataset=circles&optimizer=momentum&lr=0.03")
    expect(page.locator(".gd-tile")).to_have_count(3)
    expect(page.get_by_role("spinbutton", name="Learning rate")).to_have_value("0.03")
    page.get_by_label("Speed").select_option("0.25")
    page.get_by_label("Restart").click()
    wait_until_all_differ(page, pictures(page))

    page.get_by_label("Pause", exact=True).click()
    expect(page.get_by_role("button", name="Continue from step")).to_be_visible()
    settle(page)
    page.wait_for_timeout(500)
    paused = pictures(page)
    page.wait_for_timeout(300)
    assert pictures(page) == paused

    assert "Step 0 " in scrub(page, 0)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".readout")).to_contain_text("Step 1 ")
    assert "Step 1,000" in scrub_to_end(page)
    wait_until_all_differ(page, paused)


def test_the_loss_curve_gives_exact_values_on_hover(server, open_page):
    page = open_page(f"{server}/Regression?dataset=line20&scaling=false&optimizer=sgd&lr=0.01")
    scrub(page, 20)
    head = page.locator(".st-key-tile_side_loss .gd-plot path").last
    place = head.evaluate("mark => mark.getBoundingClientRect().toJSON()")
    page.mouse.move(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile(r"Step \d.* \d\.\d{5}"))


def test_continuing_from_a_pause_is_marked_and_goes_into_the_link(server, open_page, settle):
    page = open_page(f"{server}/Neural_network")
    step = scrub(page, 100).split()[1]
    button = page.get_by_role("button", name=f"Continue from step {step}")
    button.wait_for()
    settle(page)
    page.get_by_role("textbox", name="At rate").fill("0.003")
    button.click()
    expect(page.locator(".st-key-tile_side_loss")).to_contain_text("Adam 0.003")
    expect(page).to_have_url(re.compile(f"changes={step}%3Aadam%3A0.003"))


def test_a_click_sets_the_start_and_a_pause_shows_the_arithmetic(server, open_page, new_run):
    page = open_page(f"{server}/Optimizers?surface=bowl&optimizer=search")
    box = page.locator(MOVING).first.bounding_box()
    with new_run(page):
        page.mouse.click(box["x"] + 0.9 * box["width"], box["y"] + 0.8 * box["height"])
    [start] = parse_qs(urlsplit(page.url).query)["start"]
    assert [*map(float, start.split(","))] == pytest.approx([4, -3], abs=0.05)
    scrub(page, 2)
    expect(page.get_by_text("the winner")).to_be_visible()


def test_a_lesson_from_question_to_lab(server, open_page):
    page = open_page(f"{server}/Lessons?lesson=cliff")
    expect(page.locator(".readout")).to_contain_text("Make a prediction")
    page.get_by_role("radio", name="Blow up").click()
    expect(page.locator(".readout")).to_contain_text("Step")
    page.get_by_text("Show the answer").click()
    expect(page.get_by_text("2,923 steps")).to_be_visible()
    page.get_by_role("link", name="Rate 0.0139").click()
    expect(page.get_by_role("spinbutton", name="Learning rate")).to_have_value("0.0139")
    expect(page.get_by_text("Diverged at step")).to_be_visible()


@pytest.fixture(scope="module")
def other_server(chromium):
    with harness.server() as (address, _):
        yield address


@pytest.mark.parametrize("name", list(PAGES)[1:-1])
def test_each_pages_link_gives_the_same_numbers_on_another_server(
    name, server, other_server, open_page, new_run
):
    page = open_page(f"{server}/{name}")
    default = page.url
    page.get_by_role("button", name="Examples").click()
    examples = page.get_by_test_id("stPopoverBody").get_by_test_id("stBaseButton-tertiary")
    with new_run(page):
        examples.locator("visible=true").nth(2).click()
    expect(page).not_to_have_url(default)
    page.get_by_role("button", name="Share").click()
    link = page.get_by_test_id("stPopoverBody").get_by_test_id("stCode").inner_text()
    page.keyboard.press("Escape")
    assert link.startswith(f"{server}/{name}?v=1&")
    assert parse_qs(urlsplit(link).query) == parse_qs(page.url.split("?")[1].split("&kept=")[0])
    assert scrub_to_end(open_page(link.replace(server, other_server))) == scrub_to_end(page)


def test_an_uploads_names_show_as_text(server, open_page, settle):
    name = "**a** :smile: www.x.test [b](c) <i>d.e</i>"
    page = open_page(f"{server}/Regression?dataset=upload")
    file = {
        "name": "t.csv",
        "mimeType": "text/csv",
        "buffer": f"{name};y\n1,5;2\n2,5;4\n4;7\n".encode(),
    }
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
    expect(page.locator(CHART).first).to_contain_text(name)
    settle(page)
    page.get_by_text("Coefficients, to ten digits").click()
    table = page.get_by_test_id("stTable").locator("visible=true").first
    expect(table).to_contain_text("smile")
    assert name in table.inner_text().replace("\u2060", "")
    assert table.locator("a, strong, i").count() == 0
    page.get_by_role("button", name="Share").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions").click()
    assert len(download.value.path().read_text().splitlines()) == 4


def test_the_installed_command_serves_every_page_within_a_small_screen(installed_server, open_page):
    for name in PAGES:
        query = "?lesson=cliff" * (name == "Lessons")  # its overview has no picture
        page = open_page(f"{installed_server}/{name}{query}")
        for part in page.locator(".gd-tile").first, page.get_by_role("slider", name="Frame"):
            expect(part).to_be_in_viewport(ratio=1)
