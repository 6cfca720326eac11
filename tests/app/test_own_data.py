import weakref
from pathlib import Path

import pytest

from gd.experiments import exports
from gd.ui.server import jobs, memory
from gd.ui.widgets import show

TABLE = b"Sales report\n\ncost;sold\n1,5;10\n2,5;8\n3,5;6\n4,5;4\n5,5;?\n"
FILES = Path(__file__).parents[1] / "tables" / "files"


def upload(app, data, name="mine.csv"):
    app.selectbox("dataset").set_value("upload").run()
    return app.sidebar.file_uploader[0].set_value((name, data, "text/csv")).run()


def test_an_upload_is_fitted_and_survives_a_page_switch(visit, healthy, shown):
    app = healthy(upload(visit("Regression"), TABLE))
    assert shown(app, "Regression").coefficients == pytest.approx({"cost": -2})
    assert "Dropped 1 of 5 rows" in app.main.text[-1].value
    app.query_params.clear()
    healthy(app.switch_page("pages/5_Neural_network.py").run())
    assert shown(app, "Neural_network").experiment.file == "mine.csv"


def test_a_link_names_the_file_but_no_other_visitor_gets_it(visit, healthy, shown, type_rate):
    owner = type_rate(upload(visit("Regression"), TABLE), 0.3)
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
    app.session_state["fold coefficients"] = True
    assert app.run().table[-1].value["Coefficient"].tolist() == ["Intercept", show.plain(name)]
    assert all("x.test" not in chart.proto.spec for chart in app.get("vega_lite_chart"))


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def unfolded(app, *folds):
    """AppTest forgets at each run which folds are open."""
    for fold in folds:
        app.session_state[f"fold {fold}"] = True
    return app.run()


def give(app, label, name, data):
    next(box for box in app.file_uploader if box.label == label).set_value((name, data, "text/csv"))
    return unfolded(app, "use")


def test_a_file_is_named_on_both_pages_and_forgotten_when_removed(visit, shown):
    app = upload(visit("Regression"), TABLE)
    table = weakref.ref(app.session_state["visitor"].file.source.table)
    app.query_params.clear()
    assert app.switch_page("pages/5_Neural_network.py").run().sidebar.text[0].value == "mine.csv"
    press(unfolded(app, "use"), "Remove")
    app.query_params.clear()
    app.switch_page("pages/3_Regression.py").run()
    assert not app.sidebar.text and "Upload a file" in app.info[0].value
    memory.hand_back()
    assert table() is None


def test_every_line_left_out_is_shown_with_its_reason(visit):
    app = upload(visit("Regression"), TABLE)
    ends, left_out = (frame.value for frame in app.dataframe)
    assert ends.iloc[[0, 1, -1]].to_numpy().tolist() == [
        ["Type", "number", "number"],
        ["4", "1.5", "10"],
        ["8", "5.5", ""],
    ]
    assert left_out.to_numpy().tolist() == [
        [1, "Skipped: a line above the table", "Sales report"],
        [8, "Dropped: no value for 'sold'", "5.5"],
    ]


def test_overrules_go_into_the_link_and_the_script(visit, shown, monkeypatch):
    data = (FILES / "marks.xlsx").read_bytes()
    app = upload(visit("Regression"), data, "marks.xlsx")
    app.multiselect("read categories").set_value([3]).run()
    app.text_input("read skip").set_value("5-6").run()
    fit = shown(app, "Regression")
    assert fit.rows == 9 and "Room=102" in fit.coefficients
    assert fit.experiment.reading == "categories=3&skip=5-6"

    link = {key: v if isinstance(v, str) else v[0] for key, v in app.query_params.items()}
    assert shown(upload(visit("Regression", **link), data), "Regression").equation == fit.equation
    monkeypatch.chdir(FILES)
    exec(exports.script(fit.experiment), names := {})
    assert names["result"].equation == fit.equation
    assert shown(press(app, "Undo my choices"), "Regression").rows == 11


def test_a_bad_overrule_stays_in_its_box_and_changes_nothing(visit, shown):
    app = upload(visit("Regression"), TABLE).text_input("read skip").set_value("4-x").run()
    assert "'4-x' is not a number" in app.error[0].value
    assert app.text_input("read skip").value == "4-x" and shown(app, "Regression").rows == 4
    assert (
        "cannot be the header" in app.number_input("read header").set_value(2).run().error[0].value
    )
    assert shown(app.number_input("read header").set_value(3).run(), "Regression").rows == 4


def test_a_file_that_is_refused_can_be_mended_on_the_page(visit, healthy, shown):
    app = upload(visit("Regression"), "wysokość,y\n1,2.5\n2,4,5\n3,6.5\n4,8.5\n".encode("cp1250"))
    assert "Line 3 has 3 cells" in app.error[0].value and "2,4,5" in app.code[0].value
    assert app.selectbox("read separator").value is None
    assert "wysokość,y · Central European (Windows-1250)" in app.selectbox("read encoding").options
    app.selectbox("read encoding").set_value("cp1250").run()
    healthy(app.text_input("read skip").set_value("3").run())
    assert shown(app, "Regression").coefficients == pytest.approx({"wysokość": 2})


def test_a_fit_that_is_refused_keeps_its_table_and_pickers(visit, healthy):
    app = upload(visit("Regression"), b"name,y\nann,1.5\nbob,2\neve,4\n")
    assert "no usable features" in app.warning[0].value and app.dataframe
    app.selectbox("target").set_value("y").run()
    healthy(app.multiselect("features").set_value(["name"]).run())


def test_a_link_with_a_bad_reading_is_named(visit):
    app = visit("Regression", dataset="upload", reading="skip=1-99999999")
    assert not app.exception and "limit" in app.warning[0].value


def test_a_typed_row_is_predicted_and_a_far_one_is_pointed_out(visit):
    app = unfolded(visit("Regression"), "use")
    assert app.text_input("row 0").value == "202" and not app.warning
    app.text_input("row 0").set_value("300")
    assert unfolded(app, "use").metric[0].value.startswith("9124")
    assert "far outside the training range, 172 to 231" in app.warning[0].value


def test_a_saved_model_predicts_with_no_training_data(visit):
    app = unfolded(visit("Regression", dataset="upload"), "use")
    assert "not JSON" in give(app, "Open a saved model", "m.json", b"x,y").error[0].value
    give(app, "Open a saved model", "m.json", (FILES / "model_version1.json").read_bytes())
    app.segmented_control("use").set_value("file")
    give(
        unfolded(app, "use"), "New rows", "new.csv", b"id;town;area;sold\n007;Oslo;50,5;11.1.2024\n"
    )
    assert app.dataframe[0].value.iloc[0].tolist() == [
        "222.5",
        "007",
        "Oslo",
        "50,5",
        "11.1.2024",
        "",
    ]
    assert "no column 'area'" in give(app, "Other rows", "bad.csv", b"a,b\n1,2\n").error[0].value


@pytest.mark.parametrize("page", ["Regression", "Neural_network"])
def test_a_model_no_better_than_the_baseline_is_said_to_be_so(page, visit):
    rows = "".join(f"{n % 10}.5,{'Yes' if n // 10 % 12 == 0 else 'No'}\n" for n in range(600))
    app = upload(visit(page, epochs=20), f"spend,leaves\n{rows}".encode())
    said = " ".join(warning.value for warning in app.warning)
    assert "no better than always answering 'No'" in said and "never predicts 'Yes'" in said


def test_the_threshold_moves_the_figures(visit, shown):
    app = unfolded(visit("Regression", dataset="moons"), "quality")
    assert app.metric[0].value == f"{shown(app, 'Regression').quality['accuracy']:.1%}"
    before = app.table[-1].value.iloc[1, 2]
    app.slider("threshold").set_value(0.01)
    assert unfolded(app, "quality").table[-1].value.iloc[1, 2] == "100.0%" != before
