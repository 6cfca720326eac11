import pytest

from gd.ui.server import jobs
from gd.ui.widgets import show

TABLE = b"Sales report\n\ncost;sold\n1,5;10\n2,5;8\n3,5;6\n4,5;4\n5,5;?\n"


def upload(app, data, name="mine.csv"):
    app.selectbox("dataset").set_value("upload").run()
    return app.sidebar.file_uploader[0].set_value((name, data, "text/csv")).run()


def test_an_upload_is_fitted_and_survives_a_page_switch(visit, healthy, shown):
    app = healthy(upload(visit("Regression"), TABLE))
    assert shown(app, "Regression").coefficients == pytest.approx({"cost": -2})
    assert "Dropped 1 of 5 rows" in app.text[0].value
    app.query_params.clear()
    healthy(app.switch_page("pages/5_Neural_network.py").run())
    assert shown(app, "Neural_network").experiment.file == "mine.csv"


def test_a_link_names_the_file_but_no_other_visitor_gets_it(visit, healthy, shown):
    owner = upload(visit("Regression"), TABLE).number_input("lr").set_value(0.3).run()
    link = {
        key: value if isinstance(value, str) else value[0]
        for key, value in owner.query_params.items()
    }
    stranger = visit("Regression", **link)
    assert "mine.csv" in stranger.info[0].value
    assert not stranger.get("vega_lite_chart") and not stranger.code
    assert all(job.source is None for job in jobs._shared.values())
    assert (
        shown(upload(stranger, TABLE), "Regression").experiment
        == shown(owner, "Regression").experiment
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "picture"),
        (b"a,b\n", "header"),
        (b"a,b\n1,2\n", "single row"),
        (b"a,b\n1.5,cat\n2.7,cat\n0.2,cat\n", "single class"),
    ],
)
def test_a_useless_file_is_explained_and_no_results_stand_under_its_name(data, cause, visit):
    app = upload(upload(visit("Regression"), TABLE), data)
    assert cause in [*app.error, *app.warning][0].value
    assert not app.get("vega_lite_chart") and not app.exception


def test_the_visitor_settles_an_ambiguity(visit, healthy, shown):
    app = upload(visit("Regression"), b"x;y\n1;6,110\n2;7,250\n4;9,530\n")
    assert "6,110" in app.warning[0].value
    next(button for button in app.button if "is a comma" in button.label).click().run()
    assert shown(healthy(app), "Regression").coefficients == pytest.approx({"x": 1.14})


def test_pasted_cells_with_markup_in_their_names(visit, healthy):
    name = "![a](http://x.test/a.png) datum.b['c']"
    app = visit("Regression").selectbox("dataset").set_value("upload").run()
    app.text_area("pasted").set_value(f"{name}\ty\n1.5\t2\n2\t4.5\n4\t5\n")
    healthy(
        next(button for button in app.button if button.label == "Use these cells").click().run()
    )
    assert app.table[-1].value["Coefficient"].tolist() == ["Intercept", show.plain(name)]
    assert all("x.test" not in chart.proto.spec for chart in app.get("vega_lite_chart"))
