"""Every lesson on its page, from the question to the lab; and a teacher's own course."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from gd.lessons import LESSONS
from gd.ui.server.turns import TURNS
from gd.ui.session.visitor import Visitor
from gd.ui.views.lessons.scene import shown_lesson


def answered(app, key, guess):
    app.segmented_control(f"guess_{key}").set_value(guess).run()
    return app.toggle(f"reveal_{key}").set_value(True).run()


@pytest.mark.parametrize("key", LESSONS)
def test_a_lesson_asks_answers_and_links_to_its_runs(key, visit, healthy):
    lesson = LESSONS[key]
    app = healthy(visit("Lessons", lesson=key))
    assert app.toggle(f"reveal_{key}").disabled and not app.success

    healthy(answered(app, key, lesson.guesses[lesson.right]))
    assert lesson.guesses[lesson.right] in app.success[0].value
    for view in list(shown_lesson(lesson).shots)[1:]:
        healthy(app.segmented_control("views").set_value(view).run())

    links = [link.proto for link in app.get("page_link") if "→" in link.proto.label]
    for link, asked in zip(links, lesson.experiments.values(), strict=True):
        query = dict(parse_qsl(link.query_string, keep_blank_values=True))
        (student := Visitor()).open(asked.page, query)
        assert student.outcome(asked.page).job.result.experiment == asked.prepare().experiment


def test_the_first_twelve_keep_their_keys_and_numbers(visit):
    keys = "slope cliff scaling momentum adam noise saddle cross_entropy chain_rule xor vanishing"
    assert [LESSONS[key].number for key in [*keys.split(), "overfitting"]] == list(range(1, 13))
    assert visit("Lessons", lesson=2).title[0].value == "2. The cliff at 2/L"
    assert "'nope'" in visit("Lessons", lesson="nope").warning[0].value


def test_the_overview_ticks_what_is_done_and_a_lesson_keeps_its_answer(visit):
    app = visit("Lessons")
    assert app.title[0].value == "Lessons" and "done" not in app.button("open_cliff").label
    answered(app.button("open_cliff").click().run(), "cliff", "Wobble, then settle")
    app.button("go_arrow_forward").click().run()
    assert app.query_params["lesson"] in ("scaling", ["scaling"]) and not app.info
    app.button("go_apps").click().run()
    assert "done" in app.button("open_cliff").label
    assert "done" not in app.button("open_scaling").label
    assert "The answer is: “Blow up”" in app.button("open_cliff").click().run().info[0].value


def test_present_is_in_the_link_and_can_be_left(visit):
    app = visit("Lessons", lesson=2, present="")
    assert "present" not in app.toggle("presenter_True").set_value(False).run().query_params
    assert "present" in app.toggle("presenter_False").set_value(True).run().query_params


def test_a_class_that_opens_one_lesson_shares_one_computation():
    lesson = replace(LESSONS["adam"])

    def view(_):
        with TURNS.turn():
            return shown_lesson(lesson)

    with ThreadPoolExecutor(20) as pool:
        assert len(set(map(id, list(pool.map(view, range(20)))))) == 1


@pytest.fixture
def course(root, tmp_path, monkeypatch):
    folder = shutil.copytree(root / "tests/fixtures/lessons_version1", tmp_path / "course")
    monkeypatch.setenv("GD_LAB_COURSE", str(folder))
    return folder


def test_a_teachers_course_is_served_beside_its_mistakes(course, visit, healthy):
    (course / "broken.toml").write_text("title = 'B'\n[runs]\na = '/Optimizers?lr=-1'")
    (course / "late.toml").write_text("title = 'L'\n[runs]\na = '/Optimizers?start=1'")
    app = visit("Lessons")
    assert "broken.toml, runs.a" in app.error[0].value
    answered(healthy(app.button("open_overshoot").click().run()), "overshoot", "0.5")
    assert "They take 1 and" in app.success[0].value
    for name in "broken", "late":
        assert f"{name}.toml, runs.a" in visit("Lessons", lesson=name).error[0].value
    assert not healthy(visit("Lessons", lesson="demo")).get("toggle")[1:]


def test_an_edit_shows_without_a_restart(course, visit):
    app = answered(visit("Lessons", lesson="overshoot"), "overshoot", "0.5")
    file = course / "overshoot.toml"
    file.write_text(file.read_text().replace("They take", "It is all of"))
    assert "It is all of 1 and" in app.run().success[0].value


def test_runs_from_every_page_can_share_a_lesson(course, visit, healthy):
    links = [
        *("/Optimizers?steps=20", "/Gradients", "/Gradients?part=plane", "/Regression"),
        *("/Neural_network?epochs=2", "/Neural_network?epochs=5", "/Backpropagation"),
        "/Backpropagation?part=graph",
    ]
    runs = "\n".join(f"run{i} = '{link}'" for i, link in enumerate(links))
    (course / "mixed.toml").write_text(f"title = 'M'\nanswer = 'All.'\n[runs]\n{runs}")
    app = healthy(visit("Lessons", lesson="mixed"))
    for view in "curves", "3d", *(f"run{i}" for i in range(len(links))):
        assert healthy(app.segmented_control("views").set_value(view).run()).info[0].value == "All."


def test_two_pictures_of_a_lesson_never_share_a_tab(course, visit):
    (course / "twice.toml").write_text(
        "title = 'T'\npictures = ['a.network', 'a.loss', 'b']\n"
        "[runs]\na = '/Neural_network?epochs=2'\nb = '/Neural_network?epochs=3'"
    )
    tabs = visit("Lessons", lesson="twice").segmented_control("views").options
    assert tabs == ["a: network", "a: loss", "b"]
