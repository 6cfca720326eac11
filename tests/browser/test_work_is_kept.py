"""Back, reload, a slow network and a lost connection: none of them loses what was set."""

import itertools
import re
import socket
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

from benchmarks import harness

expect = pytest.importorskip("playwright.sync_api").expect

# For each page: its link in the top bar, a control, and a value to type there.
TYPED = {
    "Gradients": ("Gradients", "f(x)", "x^4 - x"),
    "Optimizers": ("Optimizers", "Learning rate", "0.0139"),
    "Regression": ("Regression", "Learning rate", "0.25"),
    "Backpropagation": ("Backpropagation", "Target y", "0"),
    "Neural_network": ("Neural network", "Learning rate", "0.02"),
}
# Holds back what the server sends by `window.lateness` milliseconds, in order.
SLOW_NETWORK = """
window.lateness = 0;
window.messages = 0;
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); this.due = 0; }
  addEventListener(kind, listener, ...rest) {
    const late = (event) => {
      this.due = Math.max(this.due, performance.now() + lateness);
      const due = this.due;
      messages += 1;
      // A timer for a message that is due would let a busy page take only one a frame.
      const wait = () => new Promise((go) => setTimeout(go, due - performance.now()));
      this.queue = Promise.resolve(this.queue)
        .then(() => due > performance.now() && wait())
        .then(() => listener(event));
    };
    super.addEventListener(kind, kind === "message" ? late : listener, ...rest);
  }
};
"""


def box(page, label):
    named = re.compile(rf"^{re.escape(label)}$")
    return page.get_by_role("spinbutton", name=named).or_(page.get_by_role("textbox", name=named))


def enter(page, label, text):
    box(page, label).fill(text)
    box(page, label).press("Enter")


def asked(page):
    return {key: values[0] for key, values in parse_qs(urlsplit(page.url).query).items()}


def go(page, title):
    page.locator(".st-key-navigation").get_by_role("link", name=title).click()


def expect_as_left(page, name, address, settle):
    expect(page).to_have_title(re.compile(TYPED[name][0] if name in TYPED else name or "^GD Lab$"))
    if name in TYPED:
        expect(box(page, TYPED[name][1])).to_have_value(TYPED[name][2])
    settle(page)
    expect(page).to_have_url(address)
    assert not page.get_by_text("no setting called").count()


def test_back_and_forward_between_every_pair_of_pages(server, open_page, settle):
    page, left = open_page(server), {"": f"{server}/"}
    for name, (title, label, text) in TYPED.items():
        go(page, title)
        expect(page).to_have_url(re.compile(rf"/{name}\?"))
        settle(page)
        before = page.url
        enter(page, label, text)
        expect(page).not_to_have_url(before)
        settle(page)
        left[name] = page.url
    go(page, "Lessons")
    expect(page).to_have_url(re.compile("/Lessons"))
    settle(page)
    left["Lessons"] = page.url

    titles = {"": "GD Lab", "Lessons": "Lessons"} | {name: row[0] for name, row in TYPED.items()}
    for first, second in itertools.combinations(left, 2):
        for name in first, second:
            go(page, titles[name])
            expect_as_left(page, name, left[name], settle)
        page.go_back()
        expect_as_left(page, first, left[first], settle)
        page.go_forward()
        expect_as_left(page, second, left[second], settle)


@pytest.mark.parametrize("lateness", [0, 600])
def test_one_press_of_back_returns_to_home(lateness, server, open_page, settle):
    page = open_page(server, script=SLOW_NETWORK)
    page.evaluate(f"lateness = {lateness}")
    go(page, "Regression")
    expect(page).to_have_url(re.compile(r"/Regression\?"))
    settle(page)
    page.go_back()
    expect_as_left(page, "", f"{server}/", settle)


def test_back_and_forward_stop_at_each_lesson_and_at_their_list(server, open_page, settle):
    page = open_page(f"{server}/Lessons")
    stops = [(page.url, "Lessons")]
    for button, title in ("Momentum in a ravine", "4. Momentum"), ("Next lesson", "5. "):
        page.get_by_role("button", name=button).first.click()
        expect(page.get_by_role("heading", level=1)).to_contain_text(title)
        expect(page).not_to_have_url(stops[-1][0])
        settle(page)
        stops.append((page.url, title))
    go(page, "Optimizers")
    expect(page).to_have_url(re.compile(r"/Optimizers\?"))
    settle(page)
    for move, way in (page.go_back, stops[::-1]), (page.go_forward, stops[1:]):
        for address, title in way:
            move()
            expect(page.get_by_role("heading", level=1)).to_contain_text(title)
            settle(page)
            expect(page).to_have_url(address)


def test_one_press_of_back_leaves_a_page_however_much_was_changed(server, open_page, new_run):
    page = open_page(f"{server}/Optimizers")
    for rate in "0.011", "0.012":
        with new_run(page):
            enter(page, "Learning rate", rate)
    page.reload()
    expect(box(page, "Learning rate")).to_have_value("0.012")
    assert "lr" not in asked(page)["auto"].split(",") and "start" in asked(page)["auto"]
    page.evaluate("history.back()")
    expect(page).to_have_url("about:blank")


def test_back_before_a_change_is_answered_leaves_forward_working(server, open_page, settle):
    page = open_page(f"{server}/Gradients", script=SLOW_NETWORK)
    first = page.url
    go(page, "Optimizers")
    expect(page).to_have_url(re.compile(r"/Optimizers\?"))
    settle(page)
    entries = page.evaluate("history.length")
    page.evaluate("lateness = 4000; messages = 0")
    enter(page, "Learning rate", "0.0139")
    page.wait_for_function("messages > 3")  # the server has taken the change, and is answering
    page.go_back()
    expect(box(page, "f(x)")).to_be_visible()
    page.evaluate("lateness = 0")
    settle(page)
    expect(page).to_have_url(first)
    assert page.evaluate("history.length") == entries
    page.go_forward()
    expect(box(page, "Learning rate")).to_have_value("0.0139")


def test_a_long_run_after_a_refusal_has_the_page_to_itself(server, open_page, settle):
    page = open_page(f"{server}/Neural_network?hidden=128,128,128,128&epochs=1")
    page.get_by_test_id("stSidebar").get_by_text("Training", exact=True).click()
    further = page.get_by_role("button", name="Train further")
    expect(further).to_be_visible()
    enter(page, "Epochs", "100000")
    refusal = page.get_by_test_id("stSidebar").get_by_test_id("stAlert")
    expect(refusal).to_contain_text("work limit")
    expect(refusal).to_be_in_viewport()
    expect(page.get_by_text("Not run.")).to_be_in_viewport()

    enter(
        page, "Epochs", re.search(r"epochs to ([\d,]+)", refusal.inner_text())[1].replace(",", "")
    )
    progress = page.get_by_test_id("stProgress")
    expect(progress).to_contain_text(re.compile(r"Training: [1-9]"))
    assert not page.get_by_test_id("stAlert").count() and not further.count()
    enter(page, "Epochs", "2")
    expect(further).to_be_visible()


def test_quick_changes_with_the_servers_messages_a_second_late(server, open_page, settle):
    page = open_page(f"{server}/Neural_network?epochs=3&lr=0.02", script=SLOW_NETWORK)
    page.get_by_test_id("stSidebar").get_by_text("Training", exact=True).click()
    page.evaluate("lateness = 1000")
    for _ in range(12):
        box(page, "Learning rate").press("ArrowUp")
        page.wait_for_timeout(150)
    rate = box(page, "Learning rate").input_value()
    enter(page, "Epochs", "4")
    enter(page, "Batch size", "16")
    expect(page).to_have_url(re.compile("epochs=4&batch_size=16"))
    settle(page)
    assert float(asked(page)["lr"]) == pytest.approx(float(rate)) and float(rate) > 0.02
    expect(box(page, "Learning rate")).to_have_value(rate)

    # The rate goes back to automatic. The box still holds the old one as the next change is sent.
    page.get_by_role("button", name="Auto", exact=True).click()
    page.wait_for_timeout(500)
    enter(page, "Epochs", "5")
    expect(page).to_have_url(re.compile("epochs=5"))
    settle(page)
    assert "lr" in asked(page)["auto"].split(",")
    assert (
        float(box(page, "Learning rate").input_value()) == float(asked(page)["lr"]) != float(rate)
    )
    assert not page.get_by_role("dialog").count()


def upload_a_table(page):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"a,b\n1.5,2\n2.5,4\n4,7.5\n"}
    page.get_by_test_id("stSidebar").locator("input[type=file]").set_input_files(file)
    expect(page).to_have_url(re.compile("target=b"))


def test_a_reconnect_keeps_the_file_and_a_restart_asks_for_it(open_page, new_run, settle):
    with harness.server() as (address, _):
        page = open_page(f"{address}/Regression?dataset=upload", script=SLOW_NETWORK)
        upload_a_table(page)
        settle(page)
        page.evaluate("sockets.at(-1).close()")
        page.wait_for_function("sockets.length > 1 && sockets.at(-1).readyState === 1")
        settle(page)
        with new_run(page):
            enter(page, "Learning rate", "0.3")
        page.get_by_role("button", name="Share").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="History").click()
        assert download.value.path().read_text(encoding="utf-8-sig").startswith('"step"')
        page.keyboard.press("Escape")
    with harness.server(port=urlsplit(address).port):
        expect(page.get_by_text("needs the file 'mine.csv'")).to_be_visible()
        settle(page)
        upload_a_table(page)
        expect(box(page, "Learning rate")).to_have_value("0.3")


def test_folds_stay_open_when_the_automatic_optimizer_changes(server, open_page, new_run):
    page = open_page(f"{server}/Regression?dataset=wave")
    page.get_by_text("Model and training").click()
    with new_run(page):
        enter(page, "Polynomial degree", "5")
    assert asked(page)["optimizer"] == "lbfgs"
    with new_run(page):
        enter(page, "Batch size", "20")
    assert (asked(page)["optimizer"], asked(page)["batch_size"]) == ("sgd", "20")


# The teacher's machine as the room sees it. Any 127.x address is this machine.
IN_A_ROOM = (
    "from gd.ui.server import addresses; addresses.network_addresses = lambda: ['127.0.0.2'];"
    "from gd.cli import main; main()"
)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux answers on every 127.x address.")
def test_a_classroom_teachers_link_opens_on_a_students_machine(open_page):
    with harness.server([sys.executable, "-c", IN_A_ROOM, "--classroom"]) as (address, _):
        teacher = open_page(f"{address}/Optimizers?surface=bowl&lr=0.3")
        teacher.get_by_role("button", name="Share").click()
        link = teacher.get_by_test_id("stCode").first.inner_text()
        assert link.startswith(address.replace("127.0.0.1", "127.0.0.2"))
        expect(box(open_page(link), "Learning rate")).to_have_value("0.3")


@pytest.mark.parametrize(("host", "answer"), [("localhost", b" 101 "), ("other.test", b" 400 ")])
def test_the_command_answers_only_to_this_machines_own_names(host, answer, server):
    request = (
        f"GET /_stcore/stream HTTP/1.1\r\nHost: {host}\r\nUpgrade: websocket\r\n"
        f"Connection: Upgrade\r\nSec-WebSocket-Key: {'A' * 22}==\r\n"
        "Sec-WebSocket-Version: 13\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", urlsplit(server).port)) as connection:
        connection.sendall(request.encode())
        assert answer in connection.recv(100)
