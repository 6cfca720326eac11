"""A teacher on a projector, and three students on phones."""

import re

from playwright.sync_api import expect

from gd.lessons import catalogue

PHONE = {"viewport": {"width": 390, "height": 750}}
NICKNAME = "<b>*Al*</b> $x$"
WIDE = "W" * 24
TICKED = "bars => bars.findIndex(bar => getComputedStyle(bar, '::before').content.includes('✓'))"


def press(page, name):
    page.get_by_role("button", name=name).locator("visible=true").first.click()


def vote(page, choice):
    page.locator("[class*=st-key-guess_] button[aria-checked]").nth(choice).click()
    expect(page.get_by_text("Your vote is in")).to_be_visible()


def enter(page, nickname, rate):
    page.get_by_role("textbox", name="Learning rate").fill(rate)
    page.get_by_role("textbox", name="Nickname").fill(nickname)
    press(page, "Submit")
    expect(page.get_by_text("Your best")).to_be_visible()


def test_a_vote_and_a_challenge(server, open_page, settle, tmp_path):
    lesson = catalogue().lessons["momentum"]
    teacher = open_page(f"{server}/Lessons?present=", viewport={"width": 1280, "height": 720})
    press(teacher, "Room")
    press(teacher, "Open a room")
    expect(teacher.get_by_text("Phones cannot reach this address")).to_be_visible()
    code = re.search("room=([A-Z]+)", teacher.locator(".st-key-short_address").inner_text())[1]
    first = open_page(f"{server}/?room={code}", **PHONE)
    second = open_page(f"{server}/Lessons?room={code}", **PHONE)
    third = open_page(f"{server}/Lessons", **PHONE)
    press(third, "Room")
    third.get_by_role("textbox", name="Room code").fill(code.lower())
    press(third, "Join")
    expect(teacher.locator(".st-key-lobby")).to_contain_text("3 students")

    press(teacher, lesson.title)
    for student, choice in (first, 0), (second, 0), (third, 1):
        vote(student, choice)
    vote(third, 1)  # to make sure
    settle(third)
    expect(teacher.locator(".st-key-live_count")).to_contain_text("3 of 3 voted")
    second.reload()
    expect(second.get_by_text("Your vote is in")).to_be_visible()
    vote(second, 1)
    teacher.reload()
    secret = teacher.evaluate("localStorage['gd-lab room secret']")
    press(teacher, "Close the vote")
    assert secret not in teacher.url + teacher.content()
    counts = teacher.locator(".st-key-tally li > strong")
    expect(counts).to_have_text(["1 vote", "2 votes", *["0 votes"] * (len(lesson.guesses) - 2)])
    settle(teacher)
    bars = teacher.locator(".st-key-tally li")
    last, reveal = bars.last.bounding_box(), teacher.get_by_role("button", name="Reveal").first
    assert last["y"] + last["height"] <= reveal.bounding_box()["y"]
    assert bars.evaluate_all(TICKED) == -1
    expect(first.get_by_text("The vote has closed")).to_be_visible()
    expect(first.get_by_test_id("stAlert")).to_have_count(0)
    press(teacher, "Reveal")
    for student in first, second, third:
        expect(student.get_by_test_id("stAlert")).to_contain_text(lesson.guesses[lesson.right])
    press(first, "Watch the run")
    expect(first.locator(".bar[data-run]")).to_be_visible()
    expect(teacher.locator(".st-key-answer")).to_be_visible()
    assert bars.evaluate_all(TICKED) == lesson.right

    press(teacher, f"Room {code}")
    press(teacher, "Set a challenge")
    teacher.get_by_role("button", name="Start", exact=True).first.click()
    enter(first, NICKNAME, "0.001")
    enter(second, WIDE, "0.0001")
    enter(third, "Rude", "1")
    second.reload()
    expect(second.get_by_text("place 2 of 3")).to_be_visible()
    names = teacher.locator(".st-key-standings tbody td:nth-child(2)")
    expect(names).to_have_text([NICKNAME, WIDE, "Rude"])
    press(teacher, "Remove")
    teacher.get_by_role("combobox", name="Entry").click()
    teacher.get_by_role("option", name="Rude").click()
    press(teacher, "Remove it")
    expect(names).to_have_text([NICKNAME, WIDE])
    expect(third.get_by_text("has removed your entry")).to_be_visible()
    teacher.keyboard.press("Escape")

    draft = first.get_by_role("textbox", name="Learning rate")
    draft.fill("0.002")
    first.wait_for_timeout(600)  # it is sent after a pause, with the cursor still in the box
    press(teacher, f"Room {code}")
    expect(draft).to_be_hidden()
    press(teacher, "Back to the board")
    expect(draft).to_have_value("0.002")
    press(teacher, "Close entries")
    expect(third.locator(".st-key-standings")).to_contain_text(NICKNAME)
    score = third.locator(".st-key-standings tbody td").last.bounding_box()
    assert score["x"] + score["width"] <= PHONE["viewport"]["width"]
    press(teacher, "Race the best")
    expect(teacher.locator(".st-key-main_place")).to_contain_text(f"1. {NICKNAME}")
    settle(teacher)

    press(teacher, f"Room {code}")
    press(teacher, "Results")
    with teacher.expect_download() as download:
        press(teacher, "Download the board")
    download.value.save_as(tmp_path / "board.csv")
    assert NICKNAME in (tmp_path / "board.csv").read_text(encoding="utf-8-sig")
    teacher.get_by_text("I have all that I want to keep").click()
    press(teacher, "End the room")
    expect(first.get_by_text(f"There is no room {code}")).to_be_visible()
