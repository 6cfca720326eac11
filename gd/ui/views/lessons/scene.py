"""All that a lesson shows. It is far smaller than the runs, and is worked out once."""

import math
import threading
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gd.experiments.sharing import to_query
from gd.lessons import Lesson, LessonError
from gd.lessons.lesson import blaming
from gd.ui.server.budget import NoRoom
from gd.ui.server.jobs import Job
from gd.ui.server.turns import TURNS
from gd.ui.views.lessons.shots import Shot, Studio


class LabLink(NamedTuple):
    label: str
    page: str
    query: dict[str, str]


class ShownLesson(NamedTuple):
    shots: dict[str, Shot]  # the first is the main picture
    answer: str
    links: list[LabLink]


@dataclass
class _Kept:
    lock: threading.RLock = field(default_factory=threading.RLock)
    shown: ShownLesson | None = None
    mistake: tuple[str, str, str] | None = None


_kept: WeakKeyDictionary[Lesson, _Kept] = WeakKeyDictionary()  # an edited file is a new Lesson


def shown_lesson(lesson: Lesson) -> ShownLesson:
    """A class that opens a lesson at once waits for one computation. It may raise LessonError."""
    kept = _kept.setdefault(lesson, _Kept())
    with TURNS.holding(kept.lock):
        if not (kept.shown or kept.mistake):
            try:
                kept.shown = _worked_out(lesson)
            except LessonError as error:
                if isinstance(error.__cause__, NoRoom):  # no mistake: it may work in a moment
                    raise error.__cause__ from None
                # Not the error itself, whose traceback holds the runs.
                kept.mistake = error.file, error.field, error.problem
    if kept.shown:
        return kept.shown
    assert kept.mistake
    raise LessonError(*kept.mistake)


def _worked_out(lesson: Lesson) -> ShownLesson:
    jobs = lesson.prepare(Job)
    lesson.admit([job.result for job in jobs])
    for job in jobs:
        job.advance(math.inf)
    with blaming(lesson.file, "pictures"):
        shots = Studio(lesson, jobs).shots()
    links = [
        LabLink(label, job.asked.page, to_query(job.result.experiment, job.asked))
        for label, job in zip(lesson.experiments, jobs, strict=True)
    ]
    return ShownLesson(shots, lesson.answer(*(job.result for job in jobs)), links)
