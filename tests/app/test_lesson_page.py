"""Every lesson on its page, from the question to the lab."""

from urllib.parse import parse_qsl

import pytest

from gd.lessons import LESSONS


@pytest.mark.parametrize("key", LESSONS)
def test_a_lesson_asks_answers_and_opens_the_same_runs_in_the_lab(key, visit, healthy, shown):
    lesson = LESSONS[key]
    app = healthy(visit("Lessons", lesson=key))
    assert app.toggle(f"reveal_{key}").disabled and not app.success

    app.segmented_control(f"guess_{key}").set_value(lesson.guesses[lesson.right]).run()
    healthy(app.toggle(f"reveal_{key}").set_value(True).run())
    assert lesson.guesses[lesson.right] in app.success[0].value

    links = [link.proto for link in app.get("page_link") if "Open in the lab" in link.proto.label]
    for link, result in zip(links, lesson.run(), strict=True):
        page = result.experiment.page
        lab = healthy(visit(page, **dict(parse_qsl(link.query_string, keep_blank_values=True))))
        assert shown(lab, page).experiment == result.experiment


def test_a_lesson_is_found_by_number_and_an_unknown_one_is_named(visit):
    assert visit("Lessons", lesson=2).title[0].value == "2. The cliff at 2/L"
    assert "'nope'" in visit("Lessons", lesson="nope").warning[0].value
