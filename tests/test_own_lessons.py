"""A teacher's files: what they may hold, what is said of a mistake, and how a folder is served."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gd
from gd.experiments import BackpropExperiment, GradientsExperiment
from gd.experiments.settings import Settings
from gd.lessons import LESSONS, LessonError, catalogue, lesson_file, read_course, read_lesson
from gd.lessons.course import MOST_LESSONS
from gd.lessons.measures import MEASURES
from gd.lessons.reading import FIELDS, VIEWS_OF_A_RUN
from gd.lessons.series import SERIES
from gd.ui.views.lessons.scene import shown_lesson

VERSION_1 = Path(__file__).parent / "fixtures" / "lessons_version1"
BALL = "/Gradients?part=ball&curve=x^2&drop=4&lr=0.25&ball_steps=3"  # x halves at each step


def text(top="", link=BALL, below=""):
    return f"title = 'T'\n{top}\n[runs]\nball = '{link}'\n{below}"


def said(lesson):
    return lesson.answer(*lesson.run())


def test_version_1_files_give_the_same_answers():
    course = read_course(VERSION_1)
    assert not course.mistakes and list(course.lessons) == ["every_field", "demo", "overshoot"]
    full, demo, overshoot = course.lessons.values()
    assert said(full) == r"三步之后：2.048 和 $x_{3} = \frac{0.5}{1}$，学习率是 0.25。"
    assert (full.guesses[full.right], list(full.experiments)) == ("0.25", ["小步", "快"])
    assert (demo.question, demo.right, said(demo)) == ("", None, "")
    bold = gd.SurfaceExperiment(surface="bowl", lr=0.9, rivals=()).run().run.steps
    assert said(overshoot) == f"They take 1 and {bold} steps."


@pytest.mark.parametrize(
    ("answer", "written"),
    [
        (r"$\frac{a}{b}^{0.5} \text{i.e.} \{x.y\}$ {} {ball} {0}", None),
        ("`{ball.steps}`", None),
        ("{ball.steps}, { ball.loss:.3f }, {ball.loss_at(1):.0e}", "3, 0.250, 4e+00"),
        ("$2^{ball.loss_at(0)}$ $$ {ball.loss:.1e} $$", r"$2^{16}$ $$ {2.5\times 10^{-1}} $$"),
        (r"\$5 or \${ball.steps}", r"\$5 or \$3"),
        ("{ball.steps_to_loss(0.001)}", "never"),
    ],
)
def test_quotes_are_filled_in_and_other_braces_survive(answer, written):
    assert said(read_lesson("a", text(f"answer = '{answer}'"))) == (written or answer)


@pytest.mark.parametrize(
    ("content", "field", "cause"),
    [
        (text().replace("title = 'T'", ""), "title", "needs one"),
        (text("qestion = 'Q'"), "qestion", "Did you mean question?"),
        (text("version = 2\nnovelty = 1"), "version", "version 1"),
        (text("question = ['Q']"), "question", "text in quotes"),
        (text('question = "$\\frac{1}{2}$"'), "question", "single quotes"),
        (text('question = "$\\theta$"'), "question", "single quotes"),
        (text('question = "$\\alpha$"'), "", "question. Unescaped"),
        (text(f"question = '{'x' * 5001}'"), "question", "5,000 characters"),
        (text("guesses = ['a', 'b']"), "question", "must be a question"),
        (text("question = 'Q'\nguesses = ['a', 'a']"), "guesses", "different"),
        (text("question = 'Q'\nguesses = ['a', 'b']\nright = 'c'"), "right", "one of the guesses"),
        (text("answer = '{bal.steps}'"), "answer", "names no run"),
        (text("answer = '{ball.stepz}'"), "answer", "Did you mean steps?"),
        (text("answer = '{ball.accuracy}'"), "answer", "no measurement 'accuracy'"),
        (text("answer = '{ball.__class__}'"), "answer", "no measurement"),
        (text("answer = '{ball.run.plan}'"), "answer", "no optimizer called 'run'"),
        (text("answer = '{ball.loss_at}'"), "answer", "in brackets"),
        (text("answer = '{ball.loss_at(x)}'"), "answer", "needs a number"),
        (text("answer = '{ball.loss:999999999}'"), "answer", "a format"),
        (text(f"answer = '{'{ball.loss}' * 61}'"), "answer", "60 measurements"),
        (text("answer = '{ball.slope_at(99)}'"), "answer", "cannot be measured"),
        (text("pictures = ['bal']"), "pictures", "Did you mean ball?"),
        (text("plot = 'nope'"), "plot", "one of loss"),
        (text(link="/Optimisers?lr=1"), "runs.ball", "/Optimizers"),
        (text(link="/Optimizers?lr=-1"), "runs.ball", "Learning rate"),
        (text(link="/Optimizers?surfce=bowl"), "runs.ball", "Did you mean surface?"),
        (text(link="/Optimizers?start=1"), "runs.ball", "2 start values"),
        (text(link="/Regression?dataset=upload"), "runs.ball", "uploaded file"),
        (text(link="/Neural_network?hidden=4,4,4,4&epochs=100000"), "runs", "Use fewer"),
        (text(below="answer = 'A'"), "runs.answer", "move answer above"),
        (text(below="[labels]\nbal = 'B'"), "labels.bal", "no such run"),
        (text(below="\n".join(f"r{i} = '{BALL}'" for i in range(8))), "runs", "1 to 8"),
        ("title = 'T'", "runs", "1 to 8"),
        ("title = 'é'".encode("latin-1"), "", "not UTF-8"),
        ("x = " + "[" * 30_000, "", "nested"),
        (text("#" * 64_000), "", "64 kB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_its_file_and_field(content, field, cause):
    with pytest.raises(LessonError) as caught:
        said(read_lesson("week1", content))
    assert (caught.value.file, caught.value.field) == ("week1.toml", field)
    assert cause in str(caught.value)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"{}$`\\.():,1 ", "ball", "loss", "loss_at", "end", "lr", "%"])))
def test_any_answer_is_written_or_refused(pieces):
    try:
        written = said(read_lesson("a", text(f"answer = '{''.join(pieces)}'")))
    except LessonError as mistake:
        assert mistake.field == "answer"
    else:
        assert "ball." in "".join(pieces) or written == "".join(pieces).strip()


@pytest.mark.parametrize(
    "link",
    [
        *(f"/Gradients?part={part}&steps=9" for part in ("ball", "slope", "plane", "line")),
        *("/Backpropagation", "/Backpropagation?part=graph"),
        *(
            f"/Optimizers?steps=30&rivals=&{more}"
            for more in ("lr=1e9", "surface=saddle&start=0,0")
        ),
        *(f"/Regression?epochs=9&{more}" for more in ("lr=1e9", "dataset=blobs3", "dataset=rare")),
        *(
            f"/Neural_network?size=40&epochs=4&{more}"
            for more in (
                "hidden=&validation=0",
                "dataset=wave&optimizer=sgd&lr=1e9",
                "optimizer=lbfgs&early_stopping=1",
                "optimizer=muon&normalisation=batch&dropout=0.1",
            )
        ),
    ],
)
def test_whatever_is_asked_of_a_run_is_shown_or_refused_in_words(link):
    [result] = read_lesson("a", text(link=link)).run()
    odd = ["(1)", "(0)", "(-1)", "(1e300)", "(nan)", "(x)", "(1):,"]
    written = []
    for name, measure in [*MEASURES.items(), ("lr", None), ("hidden", None)]:
        for ending in odd if measure and measure.argument else ["", ":,", ":.1%"]:
            with suppress(LessonError):
                lesson = read_lesson("a", text(f"answer = '{{ball.{name}{ending}}}'", link))
                written.append(lesson.answer(result))
    views = ["ball", "paths", *(f"ball.{view}" for view in VIEWS_OF_A_RUN)]
    tops = [f"pictures = ['{view}']" for view in views] + [f"plot = '{plot}'" for plot in SERIES]
    shown = []
    for top in tops:
        with suppress(LessonError):
            shown.append(shown_lesson(read_lesson("a", text(top, link))))
    assert shown and all(written) and (written or "plane" in link)


def test_a_file_from_notepad_reads_like_a_clean_one():
    clean = (VERSION_1 / "every_field.toml").read_text(encoding="utf-8")
    saved = clean.replace("\n", "\r\n").encode("utf-8-sig")
    assert said(read_lesson("a", saved)) == said(read_lesson("a", clean))


@pytest.mark.parametrize(
    "experiment",
    [
        *(kind() for kind in Settings.by_page.values()),
        *(GradientsExperiment(part=part) for part in ("ball", "plane", "line")),
        BackpropExperiment(part="graph", expression="h = x + 1\nh * h"),
        gd.SurfaceExperiment(surface="formula", formula="x^2 + y^2", optimizer="rule", rivals=()),
    ],
    ids=lambda experiment: experiment.page,
)
def test_a_saved_lesson_is_the_same_run(experiment):
    chosen = experiment.prepare().experiment
    lesson = read_lesson("saved", lesson_file(chosen))
    [result] = lesson.run()
    assert result.experiment == chosen
    assert "{" not in lesson.answer(result)


def test_every_field_picture_and_measurement_is_documented(root):
    manual = (root / "docs/own-lessons.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"`(?:NAME\.|\[)?(\w+)", manual))
    assert {*FIELDS, *VIEWS_OF_A_RUN, *SERIES, *MEASURES} - documented == set()


def test_the_guides_course_runs(root, tmp_path):
    guide = (root / "docs/teaching.md").read_text(encoding="utf-8")
    for name, content in re.findall(r"```toml\n# course/(\S+\.toml)(?:.*?)\n(.*?)```", guide, re.S):
        (tmp_path / name).write_text(content, encoding="utf-8")
    command = [sys.executable, "-m", "gd.lessons", tmp_path]
    printed = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout
    assert len(printed.splitlines()) == 3 and "the network **100%**" in printed


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GD_LAB_COURSE", str(tmp_path))
    return tmp_path


def test_a_folder_is_in_order_and_one_mistake_spoils_nothing_else(folder):
    for name in "week10", "Week2", "week1", "._week1":
        (folder / f"{name}.toml").write_text(text())
    (folder / "week3.toml").write_text("title = 3 3")
    (folder / "notes.txt").write_text("not a lesson")
    offered = catalogue()
    assert list(offered.own.lessons) == ["week1", "Week2", "week10"]
    assert list(offered.own.mistakes) == ["week3"]
    assert [offered.name_for(asked) for asked in ("week2", "2", "no")] == ["Week2", "cliff", None]
    assert [offered.neighbour("week10", way) for way in (-1, 1)] == ["Week2", None]


def test_only_an_edited_file_is_read_again(folder):
    for name in "ab":
        (folder / f"{name}.toml").write_text(text())
    before = catalogue().lessons
    (folder / "b.toml").write_text(text().replace("'T'", "'U'"))
    os.utime(folder / "b.toml", ns=(1, 1))
    after = catalogue().lessons
    assert after["a"] is before["a"] and after["b"].title == "U"


def test_a_name_of_ours_may_be_taken_and_its_number_still_finds_ours(folder):
    (folder / "cliff.toml").write_text(text())
    offered = catalogue()
    assert offered.lessons[offered.name_for("cliff")].title == "T"
    assert offered.lessons[offered.name_for("2")] is LESSONS["cliff"]


def test_an_empty_missing_or_overfull_folder_is_named(folder):
    assert "this has 0" in str(read_course(folder).mistakes[""])
    assert "gone" in str(read_course(folder / "gone").mistakes[""])
    for i in range(MOST_LESSONS + 1):
        (folder / f"{i}.toml").write_text(text())
    course = read_course(folder)
    assert len(course.lessons) == MOST_LESSONS and "this has 201" in str(course.mistakes[""])
