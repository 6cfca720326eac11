"""Lessons in a browser: their sizes on each screen, the wait for playback, ticks and a clicker."""

import re

import pytest

from gd.lessons import LESSONS

expect = pytest.importorskip("playwright.sync_api").expect

MAIN, ANSWER = ".st-key-tile_main_0", ".st-key-answer [data-testid=stAlert]"
PHONE = {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True}
SCREENS = {  # the link's ending, the browser, and the picture's least size
    "laptop": ("", {}, 500),
    "projector": ("&present=", {"viewport": {"width": 1280, "height": 720}}, 440),
    "phone": ("", PHONE, 200),
}


def predict(page, lesson, settle):
    guess = lesson.guesses[lesson.right]
    page.locator(".st-key-asking").get_by_role("radio", name=guess, exact=True).click()
    expect(page.locator(".readout")).not_to_contain_text("Make a prediction")
    settle(page)


def reveal(page, settle):
    page.get_by_text("Show the answer").click()
    page.locator(ANSWER).wait_for(state="attached")
    settle(page)


def to_the_end(page):
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("End")
    expect(page.locator(ANSWER)).to_be_visible()


def assert_whole(page, least, *others):
    """The plot inside its axes or, for a component of its own, the box that it is given."""
    expect(page.locator(MAIN)).to_have_attribute("style", re.compile("--picture-height"))
    plot = page.locator(f"{MAIN} .gd-plot")
    picture = plot if plot.is_visible() else page.locator(f"{MAIN} > *").first
    for part in picture, page.get_by_role("slider", name="Frame"), *map(page.locator, others):
        expect(part).to_be_in_viewport(ratio=0.999)
    assert min(picture.bounding_box()[side] for side in ("width", "height")) >= least


@pytest.mark.parametrize("screen", SCREENS)
def test_every_lesson_is_large_and_whole(screen, server, open_page, settle):
    ending, browser, least = SCREENS[screen]
    page = open_page(f"{server}/Lessons?lesson=0{ending}", **browser)
    whole_tile = [MAIN] * (screen != "phone")
    for key, lesson in LESSONS.items():
        page.locator(f".st-key-guess_{key}").wait_for()
        settle(page)
        assert_whole(page, least, ".st-key-question", ".st-key-asking", *whole_tile)
        predict(page, lesson, settle)
        assert_whole(page, least, *whole_tile)
        reveal(page, settle)
        to_the_end(page)
        assert_whole(page, least, ANSWER, *whole_tile)
        if screen == "projector":
            others = "h1, a, [class*=st-key-tile_side], .st-key-question"
            seen = page.get_by_test_id("stMain").locator(others).locator("visible=true")
            assert seen.evaluate_all("all => all.map(one => one.outerHTML)") == [], key
            page.keyboard.press("PageDown")
        elif (onwards := page.get_by_role("button", name="Next lesson").first).is_enabled():
            onwards.click()


def test_the_answer_waits_for_playback_and_is_kept(server, open_page, settle):
    page = open_page(f"{server}/Lessons?lesson=paths_add")
    predict(page, LESSONS["paths_add"], settle)
    page.get_by_role("slider", name="Frame").fill("1")
    reveal(page, settle)
    expect(page.locator(ANSWER)).to_be_hidden()
    to_the_end(page)

    page.get_by_role("link", name="Open in the lab").click()
    expect(page).to_have_url(re.compile("/Backpropagation"))
    settle(page)
    page.go_back()
    expect(page.locator(ANSWER)).to_be_visible(timeout=7000)  # sooner than it could play again

    page.get_by_role("button", name="All lessons").first.click()
    expect(page.get_by_text("1 of 20 done")).to_be_visible()
    expect(page).to_have_url(f"{server}/Lessons")
    page.reload()
    expect(page.locator(".st-key-open_paths_add")).to_contain_text("done")
    page.get_by_role("button", name="Start afresh").first.click()
    expect(page.get_by_text("1 of 20 done")).to_be_hidden()
    settle(page)
    assert page.evaluate("localStorage.getItem('gd-lab lessons done')") == "[]"


def test_a_clicker_turns_the_lessons_and_present_can_be_left(server, open_page, settle):
    page = open_page(f"{server}/Lessons?lesson=2&present=")
    for key, lesson in ("PageDown", "scaling"), ("PageUp", "cliff"), ("PageUp", "slope"):
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"lesson={lesson}&present="))
        settle(page)
    page.reload()
    expect(page.get_by_text("Your prediction")).to_be_visible()
    expect(page.get_by_role("heading")).to_be_hidden()
    page.get_by_text("Present", exact=True).click()
    expect(page.get_by_role("heading")).to_be_visible()
    expect(page).to_have_url(re.compile("lesson=slope$"))
