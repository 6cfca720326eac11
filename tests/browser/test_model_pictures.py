"""The Neural network and Regression pictures, under a real pointer and keyboard."""

import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import gd
from gd.charts.answers import feature_axes
from gd.charts.colours import ORANGE

MAIN = ".st-key-tile_main_0 .gd-plot"
PIXELS = """(canvas, places) => places.map(([u, v]) => [...canvas.getContext("2d")
  .getImageData(u * canvas.width, (1 - v) * canvas.height, 1, 1).data])"""


def linked(page, key):
    return parse_qs(urlsplit(page.url).query).get(key, [""])[0]


def to_the_end(page):
    page.keyboard.press("End")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    page.wait_for_timeout(400)


def click(page, across, up):
    """At shares of the main plot, from its lower left."""
    page.locator(f"{MAIN} path[d^=M]").first.wait_for()
    box = page.locator(MAIN).bounding_box()
    page.mouse.click(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"])


def test_the_shading_has_the_colour_of_the_class_and_deepens_with_confidence(server, open_page):
    page = open_page(f"{server}/Neural_network?epochs=20")
    to_the_end(page)
    fit = gd.NetworkExperiment(epochs=20).run()
    shares = np.random.default_rng(0).uniform(0.02, 0.98, (200, 2))
    places = {
        axis.title: axis.low + share * (axis.high - axis.low)
        for axis, share in zip(feature_axes(fit), shares.T, strict=True)
    }
    lead = 2 * fit.predict_probabilities(places).to_numpy()[:, 1] - 1
    red, _, blue, opacity = np.transpose(
        page.locator(f"{MAIN} canvas").evaluate(PIXELS, shares.tolist())
    )
    assert np.abs(np.sign(red - blue) * opacity / 255 - 0.4 * lead).max() < 0.06


def test_quick_clicks_on_the_diagram_all_count_and_a_limit_gives_its_reason(server, open_page):
    page = open_page(f"{server}/Neural_network?epochs=2&hidden=2,8")
    for _ in range(6):
        page.get_by_label("Add a unit to layer 2").click()
    for _ in range(2):
        page.get_by_label("Remove a unit from layer 1").click(force=True)
    expect(page.get_by_text("A layer needs at least one unit")).to_be_visible()
    page.get_by_label("Add a layer").press("Enter")
    expect(page.get_by_role("img", name="layers of 2, 1, 14, 14, 1 units").first).to_be_visible()
    assert linked(page, "hidden") == "1,14,14"


def test_pointing_shows_a_unit_large_and_an_edge_s_weight(server, open_page):
    page = open_page(f"{server}/Neural_network?dataset=line&hidden=&epochs=5&view=network")
    to_the_end(page)
    canvas, tip = page.locator("canvas.network"), page.locator(".diagram .tip")
    box = canvas.bounding_box()
    for down in range(-40, 40, 5):  # the only edge runs across, near the middle
        if not tip.is_visible():
            canvas.hover(position={"x": box["width"] / 2, "y": box["height"] / 2 + down})
    [[weight]] = gd.NetworkExperiment(dataset="line", hidden=(), epochs=5).run().weights["W1"]
    shown = tip.locator("b").inner_text().removeprefix("Weight ").replace("−", "-")
    assert float(shown) == pytest.approx(weight, rel=0.01)
    canvas.press("ArrowRight")
    canvas.press("ArrowRight")
    expect(tip).to_contain_text("Output: y")
    assert tip.locator("canvas").bounding_box()["width"] > 300


def test_own_points_go_into_the_link_and_a_click_takes_one_away(server, open_page, new_run):
    page = open_page(f"{server}/Regression?dataset=line&size=20")
    for across in 0.7, 0.8, 0.9:
        click(page, across, 0.1)
    expect(page.get_by_role("button", name="Remove your 3 points")).to_be_visible()
    expect(page.get_by_text("Without your points")).to_be_visible()
    first, _, last = linked(page, "points").split(",")
    page = open_page(page.url)
    with new_run(page):
        click(page, 0.8, 0.1)
    assert linked(page, "points") == f"{first},{last}"


def test_a_point_takes_the_chosen_class(server, open_page, new_run):
    page = open_page(f"{server}/Neural_network?epochs=2")
    page.get_by_test_id("stSidebar").get_by_role("radio", name="B", exact=True).click()
    with new_run(page):
        click(page, 0.1, 0.9)
    assert re.fullmatch(r"-[\d.]+:[\d.]+:1", linked(page, "points"))


@pytest.mark.parametrize("name", ["Regression", "Neural_network"])
@pytest.mark.parametrize(
    ("query", "window", "least"), [("", (1366, 768), 500), ("?present=", (1280, 720), 440)]
)
def test_the_main_picture_is_large_and_whole(server, open_page, name, query, window, least):
    width, height = window
    page = open_page(f"{server}/{name}{query}", viewport={"width": width, "height": height})
    box = page.locator(MAIN).bounding_box()
    assert min(box["width"], box["height"]) >= least and box["y"] + box["height"] <= height


def test_the_line_follows_a_dragged_rate_with_no_word_to_the_server(server, open_page):
    page = open_page(f"{server}/Regression")
    to_the_end(page)
    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => sent++; }")
    slider, lines = page.get_by_label("Drag the rate").bounding_box(), set()
    y = slider["y"] + slider["height"] / 2
    page.mouse.move(slider["x"] + 0.5 * slider["width"], y)
    page.mouse.down()
    for share in 0.3, 0.2, 0.1:
        page.mouse.move(slider["x"] + share * slider["width"], y)
        page.wait_for_timeout(150)
        lines.add(page.locator(f"{MAIN} path[stroke='{ORANGE}']").last.get_attribute("d"))
    assert len(lines) == 3 and page.evaluate("sent") == 0
