import json

import numpy as np
import pyarrow as pa
import pytest
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.testing.v1 import AppTest

from gd.ui.widgets.shell import PAGES


@pytest.fixture
def visit(root):
    """Open a page as a new visitor, by a link with these keys."""

    def visit(page, **query):
        app = AppTest.from_file(str(root / "app.py"), default_timeout=60)
        if page:
            app.switch_page(PAGES[page].script)
        app.query_params.update({key: str(value) for key, value in query.items()})
        return app.run()

    return visit


@pytest.fixture
def pause(monkeypatch):
    """From now on, the play bar says that it is paused this share of the way through the run."""

    def pause(share):
        def play_bar(run, readouts, report, **options):
            return round(share * (len(readouts) - 1)) if report else None

        monkeypatch.setattr("gd.ui.widgets.stage.play_bar", play_bar)

    return pause


def unpack(packed):
    """What the browser makes of a component's bytes."""
    start = 4 + int.from_bytes(packed[:4], "little")

    def fetch(part):
        if "array" not in part:
            return part
        content = packed[start + part["from"] : start + part["to"]]
        return np.frombuffer(content, part["array"]).reshape(part["shape"])

    return json.loads(packed[4:start], object_hook=fetch)


def components(app, name):
    return [part.proto for part in app.get("bidi_component") if part.proto.component_name == name]


@pytest.fixture
def pictures():
    """What each tile of a page was sent."""
    return lambda app: [unpack(tile.bytes) for tile in components(app, "tile")]


@pytest.fixture
def healthy(pictures):
    """Assert that a page has no traceback, and that each chart has axes and something to draw."""

    def healthy(app):
        assert not app.exception, app.exception[0].stack_trace
        assert pictures(app)
        flat = iter(app.get("vega_lite_chart"))
        for picture in pictures(app):
            if not len(picture["motion"]):
                continue
            figure = unpack(picture["motion"].tobytes())
            for _, low, high, _ in figure["x"], figure["y"]:
                assert -1e308 < low < high < 1e308, picture["description"]
            still = [] if len(picture["relief"]) else next(flat).proto.datasets
            rows = [
                len(pa.ipc.open_stream(d.data.data).read_all()) for d in still if d.name != "box"
            ]
            assert any(rows) or any(layer.get("rows", 1) for layer in figure["layers"])
        return app

    return healthy


@pytest.fixture
def rate_box():
    """What the learning rate's control was sent."""
    return lambda app: json.loads(components(app, "dial")[0].json)


@pytest.fixture
def type_rate():
    """Type a learning rate. AppTest cannot drive a component, so this sends what a browser does."""

    def type_rate(app, rate):
        states = app._tree.get_widget_states()
        said = states.widgets.add(id=_make_trigger_id(components(app, "dial")[0].id, "events"))
        event = {"event": "set", "value": {"text": str(rate), "time": 1}}
        said.json_trigger_value = json.dumps([event])
        return app._run(states)

    return type_rate


@pytest.fixture
def shown():
    """The result that a page is showing."""
    return lambda app, page: app.session_state["visitor"].jobs[page].result
