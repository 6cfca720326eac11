"""What one person sees in Chromium: how soon a chart moves, and how smoothly."""

import contextlib
import shutil
import statistics
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Row, server
from benchmarks.training import wide_table

CHART = ".st-key-tile_main_0"

# Counts the screen refreshes at which the main picture is not as it was at the one before: its
# marks have changed, or a canvas was drawn on. `move`, if given, is called at each refresh.
COUNT_FRAMES = """([selector, seconds, move]) => new Promise(done => {
  const tile = document.querySelector(selector), moving = move && eval(move);
  let changed = false, shown = 0, ticks = 0;
  const watch = {subtree: true, attributes: true, childList: true, characterData: true};
  const roots = [tile, ...[...tile.querySelectorAll('*')].flatMap(part => part.shadowRoot ?? [])];
  for (const root of roots) {
    new MutationObserver(() => changed = true).observe(root, watch);
    for (const canvas of root.querySelectorAll('canvas')) {
      const context = canvas.getContext('2d');
      for (const name of ['clearRect', 'drawImage', 'putImageData']) {
        const draw = context[name].bind(context);
        context[name] = (...given) => (changed = true, draw(...given));
      }
    }
  }
  const began = performance.now();
  requestAnimationFrame(function tick(now) {
    shown += changed; changed = false;
    moving?.(ticks++);
    now - began < 1000 * seconds ? requestAnimationFrame(tick) : done(1000 * shown / (now - began));
  });
})"""
# A hand that moves at every refresh: one stop along the rate's slider, or a turn of the surface.
DRAG = """tick => {
  window.slider ??= document.querySelector('.st-key-dial_lr [data-testid=stBidiComponentIsolated]')
    .shadowRoot.querySelector('[type=range]');
  slider.value = 15 + Math.abs(tick % 60 - 30);
  slider.dispatchEvent(new Event('input'));
}"""
TURN = """() => document.querySelector('[role=application]')
  .dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight'}))"""

# From the next key or click, until a chart keeps redrawing under a new run.
TIME_RESPONSE = """selector => {
  const bar = () => [...document.querySelectorAll('.st-key-play_bar *')]
    .map(node => node.shadowRoot?.querySelector('.bar')).find(Boolean);
  const before = bar()?.dataset.run;
  window.response = new Promise(done => {
    let began, redrawn = false, looks = 0;
    setTimeout(() => done(NaN), 20000);
    for (const event of ['keydown', 'pointerup', 'change'])
      addEventListener(event, () => began ??= performance.now(), {capture: true, once: true});
    const playing = () => bar() && bar().dataset.run !== before && ++looks > 2;
    new MutationObserver(changes => {
      redrawn ||= playing() && changes.some(change => change.target.closest?.(selector));
    }).observe(document.body, {subtree: true, attributes: true});
    requestAnimationFrame(function tick() {
      redrawn ? done(performance.now() - began) : requestAnimationFrame(tick);
    });
  });
}"""


@contextlib.contextmanager
def visitor() -> Iterator[tuple[Page, str, psutil.Process]]:
    with server() as (address, pid), sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield (
            chromium.new_page(viewport={"width": 1366, "height": 768}),
            address,
            psutil.Process(pid),
        )


def visit(page: Page, address: str) -> None:
    page.goto(address)
    page.locator(".st-key-receipt").wait_for(state="attached")  # a page's last element
    page.wait_for_timeout(1500)


def respond(page: Page, label: str, value: object) -> float:
    """Type a value into a control, and give the milliseconds until the new run is moving."""
    page.get_by_role("spinbutton", name=label, exact=True).fill(str(value))
    page.evaluate(TIME_RESPONSE, CHART)
    page.keyboard.press("Enter")
    return page.evaluate("window.response")


def first_visit(page: Page, address: str) -> float:
    """The megabytes that cross the network, with nothing cached. Messages count as compressed."""
    fresh, sizes = page.context.browser.new_page(), []
    devtools = fresh.context.new_cdp_session(fresh)
    devtools.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    devtools.send("Network.enable")
    fresh.on(
        "websocket",
        lambda socket: socket.on("framereceived", lambda m: sizes.append(len(zlib.compress(m, 4)))),
    )
    visit(fresh, address)
    fresh.close()
    return sum(sizes) / 1e6


def pages() -> Iterator[Row]:
    yield "Page", "First visit", "Server CPU in playback", "Changed control to moving chart"
    with visitor() as (page, address, process):
        for name in "Gradients", "Optimizers", "Regression", "Neural_network":
            page.goto("about:blank")
            size = f"{first_visit(page, f'{address}/{name}'):.2f} MB"
            visit(page, f"{address}/{name}")
            page.get_by_label("Restart").click()
            process.cpu_percent()
            page.wait_for_timeout(2500)
            busy, waits = process.cpu_percent(), []
            rate = float(page.get_by_role("spinbutton", name="Learning rate").input_value())
            for i in range(7):
                waits.append(respond(page, "Learning rate", f"{rate * (0.97 - 0.03 * i):.3g}"))
                page.wait_for_timeout(700)
            yield name.replace("_", " "), size, f"{busy:.0f}%", f"{statistics.median(waits):.0f} ms"


MOTIONS = {
    "Home": ("", None),
    "Gradients": ("Gradients?part=ball&lr=0.1&ball_steps=200", None),
    "Gradients, two directions": ("Gradients?part=plane", None),
    "Optimizers": ("Optimizers", None),
    "Optimizers in 3-D": ("Optimizers?view=3d", None),
    "Regression": ("Regression?lr=0.003", None),
    "Neural network": ("Neural_network", None),
    "Neural network, diagram large": ("Neural_network?view=network", None),
    "Dragging the rate: ball": ("Gradients", DRAG),
    "Dragging the rate: map": ("Optimizers", DRAG),
    "Dragging the rate: 3-D": ("Optimizers?view=3d", DRAG),
    "Dragging the rate: regression": ("Regression?view=contours", DRAG),
    "Turning the surface": ("Optimizers?view=3d", TURN),
}


def frame_rates() -> Iterator[Row]:
    yield "Frames a second", "At full speed", "With the CPU throttled four times"
    with visitor() as (page, address, _):
        devtools = page.context.new_cdp_session(page)
        for name, (path, move) in MOTIONS.items():
            visit(page, f"{address}/{path}")
            rates = []
            for slowdown in 1, 4:
                devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
                page.get_by_label("Restart").click()
                page.wait_for_timeout(300)
                rates.append(f"{page.evaluate(COUNT_FRAMES, [CHART, 2.5, move]):.0f}")
            devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
            yield name, *rates


def large_inputs() -> Iterator[Row]:
    yield "Large input", "To its first moving chart", "After a changed rate"
    with visitor() as (page, address, _), tempfile.TemporaryDirectory() as folder:
        visit(
            page, f"{address}/Neural_network?hidden={','.join(['128'] * 10)}&size=5000&epochs=292"
        )
        yield (
            "10 layers of 128, changed while it trains",
            "",
            f"{respond(page, 'Learning rate', 0.0005) / 1000:.2f} s",
        )
        for name, rows, numbers, categories in [
            ("Regression", 25_000, 20, 0),
            ("Regression", 100_000, 20, 0),
            ("Regression", 200_000, 20, 0),
            ("Regression", 200_000, 20, 20),
            ("Neural_network", 100_000, 20, 0),
            ("Neural_network", 200_000, 30, 0),
            ("Neural_network", 200_000, 20, 20),
        ]:
            file, table = Path(folder) / f"{rows}.csv", wide_table(rows, numbers).round(4)
            for i in range(categories):
                table.insert(0, f"kind{i}", np.random.default_rng(i).choice([*"abcdefghij"], rows))
            table.to_csv(file, index=False)
            visit(page, f"{address}/{name}?dataset=upload")
            page.evaluate(TIME_RESPONSE, CHART)
            began = time.perf_counter()
            page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
            page.evaluate("window.response")
            first = time.perf_counter() - began
            page.wait_for_timeout(1500)
            rate = page.get_by_role("spinbutton", name="Learning rate", exact=True)
            again = f"{respond(page, 'Learning rate', 0.002) / 1000:.2f} s" if rate.count() else ""
            size = f"{rows:,} × {numbers + 9 * categories}"
            yield f"{name.replace('_', ' ')}: upload {size}", f"{first:.2f} s", again
