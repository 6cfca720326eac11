"""The Backpropagation page in a browser: its diagram, its workings, and an exercise."""

import pytest

from tests.browser.test_work_is_kept import SLOW_NETWORK

expect = pytest.importorskip("playwright.sync_api").expect

PHONE, PROJECTOR = {"width": 390, "height": 844}, {"width": 1280, "height": 720}
SMALLEST_NUMBER = """texts => Math.min(...texts.map(text =>
    parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


def number(page, key):
    return page.locator(f'.flow text[data-key="{key}"]')


def answer(page, label, text):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Enter")
    return box.locator("..")


def test_the_diagram_and_its_typeset_workings_follow_the_clock(server, open_page):
    page = open_page(f"{server}/Backpropagation?part=graph&expression=x*x%2Bx&at=x:3")
    workings = page.locator(".st-key-workings blockquote:visible")
    expect(number(page, "x")).to_have_text("3")
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    expect(number(page, "∂x")).to_have_text("7")
    expect(workings).to_contain_text("Paths meet at x")
    expect(workings.locator(".katex")).to_be_visible()
    page.get_by_role("button", name="Take a descent step").click()
    expect(number(page, "x")).to_have_text("2.3")
    page.keyboard.press("ArrowLeft")
    expect(number(page, "∂x")).to_have_text("")
    expect(page.locator(".katex-error")).to_have_count(0)


def test_the_numbers_are_readable_and_grow_in_present(server, open_page):
    def measured(query, **options):
        page = open_page(f"{server}/Backpropagation?{query}", **options)
        expect(number(page, "x[1]")).to_have_text("−5.5")
        room, sheet = (page.locator(part).bounding_box() for part in (".flow", ".flow .sheet"))
        assert sheet["width"] <= room["width"]
        assert sheet["height"] <= room["height"]
        return room, page.locator(".flow text").evaluate_all(SMALLEST_NUMBER)

    room, usual = measured("")
    assert min(room["width"], room["height"]) >= 500
    assert room["y"] + room["height"] <= 768
    assert usual >= 12
    for query in "present=", "present=x":
        room, presented = measured(query, viewport=PROJECTOR)
        assert room["height"] >= 440
        assert room["y"] + room["height"] <= 720
        assert presented >= 1.15 * usual
    assert measured("", viewport=PHONE)[1] >= 12


def test_answers_are_marked_and_outlast_another_page_and_a_reload(server, open_page):
    page = open_page(f"{server}/Backpropagation?part=graph&practice=true")
    expect(answer(page, "Value of n1", "7")).to_have_attribute("data-mark", "wrong")
    expect(answer(page, "Value of f", "-28")).to_have_attribute("data-mark", "carried")
    page.get_by_text("Hint for the box").click()
    expect(page.locator(".st-key-workings blockquote:visible")).to_contain_text("Multiply swaps")

    last = answer(page, "Gradient of x", "−4")
    links = page.locator(".st-key-navigation")
    links.get_by_role("link", name="GD Lab").click()
    expect(last).to_have_count(0)
    links.get_by_role("link", name="Backpropagation").click()
    expect(last).to_have_attribute("data-mark", "right")
    page.reload()
    expect(last).to_have_attribute("data-mark", "right")
    expect(page.locator(".st-key-score")).to_contain_text("1 of 6 right")

    page.get_by_role("button", name="Show the solution").click()
    expect(page.locator(".flow input")).to_have_count(0)
    page.get_by_role("button", name="Back to my answers").click()
    expect(last).to_have_attribute("data-mark", "right")
    page.get_by_role("button", name="New numbers").click()
    expect(last.locator("input")).to_have_value("")


def test_late_replies_take_no_answer_away(server, open_page):
    page = open_page(f"{server}/Backpropagation?part=graph&practice=true", SLOW_NETWORK)
    page.get_by_role("textbox", name="Value of n1").click()
    page.evaluate("window.lateness = 700")
    page.keyboard.type("3\n-12\n-4\n3\n-4\n-4\n", delay=120)
    expect(page.locator(".st-key-score")).to_contain_text("All 6 are right")
    expect(page.locator('.flow [data-mark="right"]')).to_have_count(6)
