"""The stage: its sizes, its direct controls, and what can be taken home from it."""

import json
import re
import xml.etree.ElementTree as ET
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image

import gd
from gd.ui.widgets.shell import PAGES

expect = pytest.importorskip("playwright.sync_api").expect

MAIN = ".st-key-tile_main_0"
LABS = [*list(PAGES)[1:-1], "Optimizers?view=3d", "Optimizers?view=loss", "Gradients?part=plane"]
PROJECTOR = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True}
# Counts what is sent to the server, and holds back what comes from it by `lateness` milliseconds.
WATCHED = """
window.sent = window.lateness = 0;
window.WebSocket = class extends WebSocket {
  send(message) { sent++; super.send(message); }
  addEventListener(kind, listener, ...rest) {
    const late = (event) => {
      const due = performance.now() + lateness;
      this.queue = Promise.resolve(this.queue)
        .then(() => new Promise((go) => setTimeout(go, due - performance.now())))
        .then(() => listener(event));
    };
    super.addEventListener(kind, kind === "message" ? late : listener, ...rest);
  }
};
"""
SEEN_MARKS = """tiles => tiles.map(tile => [...tile.querySelectorAll('.gd-plot path')]
    .filter(path => path.checkVisibility()).map(path => path.getAttribute('d')).join())"""


def marks(page):
    return page.locator("[class*=st-key-tile_]").evaluate_all(SEEN_MARKS)


def asked(page):
    return {key: values[0] for key, values in parse_qs(urlsplit(page.url).query).items()}


def main_picture(page):
    """The plot inside its axes or, for a component of its own, the box that it is given."""
    plot = page.locator(f"{MAIN} .gd-plot")
    expect(page.locator(MAIN)).to_have_attribute("style", re.compile("--picture-height"))
    return plot if plot.is_visible() else page.locator(f"{MAIN} > *").first


def assert_whole_and_large(page, least):
    picture = main_picture(page)
    for part in page.locator(MAIN), picture, page.get_by_role("slider", name="Frame"):
        expect(part).to_be_in_viewport(ratio=0.999)
    box = picture.bounding_box()
    assert min(box["width"], box["height"]) >= least


def pause_at(page, frame):
    page.get_by_role("slider", name="Frame").fill(str(frame))


def click_at(page, across, down):
    box = main_picture(page).bounding_box()
    page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])


@pytest.mark.parametrize("path", ["", *LABS])
def test_the_main_picture_on_a_small_laptop(path, server, open_page):
    assert_whole_and_large(open_page(f"{server}/{path}"), 500)


@pytest.mark.parametrize("path", LABS)
def test_present_shows_one_large_picture_and_nothing_else(path, server, open_page):
    page = open_page(f"{server}/{path}{'&' if '?' in path else '?'}present=lr", **PROJECTOR)
    assert_whole_and_large(page, 440)
    others = "h1, .stPageLink, table, [data-testid=stAlert], [class*=st-key-tile_side]"
    assert not page.locator(others).locator("visible=true").count()
    expect(page.get_by_role("button", name="Present")).to_be_in_viewport()


@pytest.mark.parametrize("path", list(PAGES)[:-1])
def test_on_a_phone_it_plays_on_the_first_screen(path, server, open_page):
    assert_whole_and_large(open_page(f"{server}/{path}", **PHONE), 240)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("Gradients", "rate"),
        ("Gradients", "momentum"),
        ("Gradients?part=line", "rate"),
        ("Optimizers?view=3d", "rate"),
        ("Optimizers?optimizer=momentum", "momentum"),
        ("Regression?optimizer=sgd&epochs=20", "rate"),  # too few for all rates to end on one line
    ],
)
def test_a_drag_redraws_without_the_server(path, name, server, open_page, new_run):
    page = open_page(f"{server}/{path}", script=WATCHED)
    page.wait_for_function("Object.keys(window.gdPreviews ?? {}).length")
    box = page.get_by_role("slider", name=f"Drag the {name}").bounding_box()
    page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + box["height"] / 2)
    sent, before = page.evaluate("sent"), page.url
    page.mouse.down()
    for share in 0.3, 0.4:
        drawn = marks(page)
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
        assert all(new != old for new, old in zip(marks(page), drawn, strict=True))
    assert page.evaluate("sent") == sent
    label = "Learning rate" if name == "rate" else "Momentum"
    value = page.get_by_role("spinbutton", name=label).input_value()
    with new_run(page):
        page.mouse.up()
    assert value in page.url and page.url != before


def test_a_preview_is_the_run_that_follows(server, open_page):
    page = open_page(f"{server}/Optimizers?surface=rosenbrock&lr=0.001&rivals=")
    page.wait_for_function("window.gdPreviews?.lr")
    box = page.get_by_role("slider", name="Drag the rate").bounding_box()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    rate = float(page.get_by_role("spinbutton", name="Learning rate").input_value())
    loss = gd.SurfaceExperiment(surface="rosenbrock", lr=rate, rivals=()).run().run.losses[-1]
    expect(page.locator(".readout")).to_contain_text(f"{loss:.4g} after 400 steps")


def test_arrow_keys_step_the_rate_on_a_log_scale_whatever_the_server_says_late(server, open_page):
    page = open_page(f"{server}/Optimizers?surface=bowl&lr=0.005&rivals=", script=WATCHED)
    page.evaluate("lateness = 700")
    box = page.get_by_role("spinbutton", name="Learning rate")
    for key, rate in ("Down", "0.0045"), ("Up", "0.005"), ("Up", "0.0056"), ("Up", "0.0063"):
        box.press(f"Arrow{key}")
        page.wait_for_timeout(400)
        assert box.input_value() == rate
    while asked(page)["lr"] != "0.0063":
        assert box.input_value() == "0.0063"
    box.fill("fast")
    box.press("Enter")
    expect(page.get_by_test_id("stSidebar").get_by_test_id("stAlert")).to_be_visible()
    expect(box).to_have_value("fast")


def test_the_same_click_drops_the_ball_again(server, open_page, new_run):
    page = open_page(f"{server}/Gradients")
    page.get_by_text("Start and picture").click()
    for _ in range(2):
        with new_run(page):
            click_at(page, 0.75, 0.5)
        assert float(asked(page)["drop"]) == pytest.approx(3, abs=0.03)
        with new_run(page):
            page.get_by_role("spinbutton", name="Drop the ball at x").fill("-2")
            page.keyboard.press("Enter")


def test_the_surface_turns_by_drag_and_keys_and_is_in_the_link(server, open_page, settle):
    page = open_page(f"{server}/Optimizers?surface=himmelblau")
    page.get_by_role("radio", name="3-D").click()
    expect(page).to_have_url(re.compile("view=3d"))
    settle(page)
    surface, link = page.get_by_role("application"), page.url
    box, looks = surface.bounding_box(), "plot => plot.querySelector('canvas').toDataURL()"
    seen = {surface.evaluate(looks)}
    page.mouse.move(box["x"] + 250, box["y"] + 300)
    page.mouse.down()
    page.mouse.move(box["x"] + 330, box["y"] + 310)
    page.mouse.up()
    page.wait_for_timeout(400)
    seen.add(surface.evaluate(looks))
    surface.press("ArrowLeft")
    page.wait_for_timeout(400)
    assert len(seen | {surface.evaluate(looks)}) == 3
    assert page.url == link  # a drag is no click, so the start has stayed
    for key, button in ("End", "Play"), ("Space", "Pause"):  # the other keys are still the bar's
        surface.press(key)
        expect(page.get_by_role("button", name=button, exact=True)).to_be_visible()


@pytest.mark.parametrize("name", ["Optimizers", "Neural_network"])
def test_a_new_run_does_not_restyle_the_whole_page(name, chromium, server, open_page, new_run):
    page = open_page(f"{server}/{name}")
    page.get_by_role("spinbutton", name="Learning rate").fill("0.0123")
    chromium.start_tracing(page=page, categories=["devtools.timeline"])
    with new_run(page):
        page.keyboard.press("Enter")
    events = json.loads(chromium.stop_tracing())["traceEvents"]
    restylings = [event["args"] for event in events if event["name"] == "UpdateLayoutTree"]
    largest = max(restyling.get("elementCount", 0) for restyling in restylings)
    assert 0 < largest < page.locator("*").count() / 2


def test_the_verdict_waits_for_the_step_that_it_describes(server, open_page):
    page = open_page(f"{server}/Optimizers?surface=bowl&lr=1.05&rivals=")
    verdict = page.get_by_text("Diverged")
    pause_at(page, 3)
    verdict.wait_for(state="attached")
    expect(verdict).to_be_hidden()
    page.keyboard.press("End")
    expect(verdict).to_be_visible()


def test_arrow_keys_step_frames_after_a_click_on_a_part(server, open_page, new_run):
    page = open_page(f"{server}/Gradients")
    with new_run(page):
        page.get_by_role("radio", name="Fit a line").click()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".readout")).to_contain_text("Step 799 · intercept")
    assert asked(page)["part"] == "line"


def test_a_typed_step_moves_the_walkers_too(server, open_page, settle):
    page = open_page(f"{server}/Optimizers?surface=rosenbrock&lr=0.001&steps=5000&rivals=")
    pause_at(page, 2)
    box = page.get_by_role("spinbutton", name="From step")
    expect(box).to_have_value("2")
    settle(page)
    box.fill("4321")
    box.press("Enter")
    expect(page.locator(".readout")).to_contain_text("Step 4,321 ")
    expect(box).to_have_value("4321")


def test_sums_are_not_cut_off_on_a_narrow_laptop(server, open_page):
    page = open_page(f"{server}/Optimizers?optimizer=adam&rivals=", **PROJECTOR)
    pause_at(page, 250)
    sums = page.locator(".st-key-beside .katex-display .katex-html").first
    expect(sums).to_contain_text("θ")
    assert sums.evaluate("sums => sums.scrollWidth <= sums.closest('[role=tabpanel]').clientWidth")


@pytest.mark.parametrize("view", ["map", "3d"])
def test_a_download_is_the_frame_shown_with_its_legend(view, server, open_page, settle):
    page = open_page(f"{server}/Optimizers?view={view}", color_scheme="dark")
    pause_at(page, 30)
    expect(page.locator(f"{MAIN} .gd-legend")).to_contain_text("Step")
    settle(page)
    files = {}
    for kind in "SVG", "PNG":
        with page.expect_download() as download:
            page.locator(MAIN).get_by_role("button", name=f"Download as {kind}").click()
        files[kind] = download.value.path()
    drawing = ET.parse(files["SVG"]).getroot()
    assert {"Gradient descent", "Momentum", "Adam", "x", "Loss"} <= set(drawing.itertext())
    trail = max(
        page.locator(f"{MAIN} .gd-plot path").all(), key=lambda p: len(p.get_attribute("d"))
    )
    assert trail.get_attribute("d") in {part.get("d") for part in drawing.iter()}
    assert "var(" not in files["SVG"].read_text()
    with Image.open(files["PNG"]) as image:
        assert image.width > 1000 and len(image.convert("RGB").getcolors(10**6)) > 100


def test_a_chart_from_below_can_take_the_main_place(server, open_page):
    page = open_page(f"{server}/Optimizers?surface=bowl&rivals=")
    page.get_by_role("radio", name="Find the rate").click()
    page.get_by_role("button", name="Enlarge: Final loss").click()
    guest = page.locator(".st-key-tile_guest .gd-plot")
    expect(guest).to_be_in_viewport(ratio=1)
    expect(page.locator(MAIN)).to_be_hidden()
    assert min(guest.bounding_box()["width"], guest.bounding_box()["height"]) >= 500
    page.get_by_role("button", name="Put it back").click()
    assert_whole_and_large(page, 500)
