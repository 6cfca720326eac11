"""A real server on this machine, and a real Chromium to visit it."""

import contextlib
import os
import shutil
from urllib.parse import urlsplit

import pytest

from benchmarks import harness

NAMES = ("chromium", "chromium-browser", "google-chrome")
PATIENCE = int(os.environ.get("GD_PATIENCE", 60))  # seconds


@pytest.fixture(scope="session")
def chromium():
    program = os.environ.get("GD_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        pytest.skip("No Chromium on the PATH. Install it, or set GD_CHROMIUM to its program.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture(scope="session")
def server(chromium):
    with harness.server() as (address, _):
        yield address


@pytest.fixture
def cold_server(chromium):
    with harness.server() as (address, _):
        yield address


@pytest.fixture
def installed_server(chromium, tmp_path):
    if not (command := os.environ.get("GD_INSTALLED")):
        pytest.skip("Set GD_INSTALLED to a gd-lab command installed from a wheel, as .ci/run does.")
    with harness.server([command], tmp_path) as (address, _):
        yield address


# Between the slices of a long run the script stops for a moment, but its progress bar stays.
ARRIVED = """() => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-stale=true], [data-testid=stProgress]')"""
DRAWN = """() =>
    !document.querySelector('[data-testid=stSkeleton], [class*=st-key-tile_]:not([style])')
    && [...document.querySelectorAll('[data-testid=stVegaLiteChart]')]
    .every(chart => chart.querySelector('svg.marks') || !chart.checkVisibility())"""


@pytest.fixture
def settle():
    """Wait for the rest of a page: its elements arrive one by one, beside the last run's."""
    return lambda page: page.wait_for_function(ARRIVED)


@pytest.fixture
def new_run(settle):
    """Around an action that starts another run: wait until all of that run's page is there."""
    from playwright.sync_api import expect

    @contextlib.contextmanager
    def new_run(page):
        bar = page.locator(".bar[data-run]")
        before = bar.get_attribute("data-run")
        yield
        expect(bar).not_to_have_attribute("data-run", before)
        settle(page)

    return new_run


@pytest.fixture
def open_page(chromium, settle):
    """Open an address in a fresh browser. It may not reach past this machine, nor meet an error."""
    contexts, faults = [], []

    def block(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    def open_page(address, script="", **options):
        contexts.append(
            chromium.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(1000 * PATIENCE)
        page.route(lambda url: not (urlsplit(url).hostname or "127.").startswith("127."), block)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.add_init_script(script)
        page.goto(address)
        page.locator(".st-key-receipt").wait_for(state="attached")  # a page's last element
        settle(page)
        page.wait_for_function(DRAWN)
        return page

    yield open_page
    faults += [
        page.url for c in contexts for page in c.pages if page.get_by_test_id("stException").count()
    ]
    for context in contexts:
        context.close()
    assert not faults
