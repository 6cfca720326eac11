import json

import pyarrow as pa
import pytest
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


@pytest.fixture
def healthy():
    """Assert that a page has no traceback, and that each chart has axes and something to draw."""

    def healthy(app):
        assert not app.exception, app.exception[0].stack_trace
        charts = app.get("vega_lite_chart")
        assert charts
        for chart in charts:
            tables = {
                d.name: pa.ipc.open_stream(d.data.data).read_all() for d in chart.proto.datasets
            }
            [box] = tables["box"].to_pylist()
            for axis in "xy":
                assert -1e308 < box[f"{axis}_low"] < box[f"{axis}_high"] < 1e308, json.loads(
                    chart.proto.spec
                )
            assert any(len(table) for name, table in tables.items() if name.startswith("layer"))
        return app

    return healthy


@pytest.fixture
def shown():
    """The result that a page is showing."""
    return lambda app, page: app.session_state["visitor"].jobs[page].result
