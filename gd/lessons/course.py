"""A folder of lessons, in order. A file is read again only when it has changed."""

import os
import re
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gd.lessons.lesson import Lesson, LessonError
from gd.lessons.reading import MOST_BYTES, read_lesson

MOST_LESSONS = 200


class Course(NamedTuple):
    lessons: Mapping[str, Lesson] = {}  # by their name in links
    mistakes: Mapping[str, LessonError] = {}  # the same, for files that could not be read


class Catalogue(NamedTuple):
    """All that a server offers: the teacher's own course, and the built-in one."""

    own: Course
    built_in: Course

    @property
    def lessons(self) -> dict[str, Lesson]:
        return {**self.own.lessons, **self.built_in.lessons}

    def name_for(self, asked: str) -> str | None:
        """A link may give a lesson's name in any case, or its number."""
        names = [*self.own.lessons, *self.own.mistakes, *self.built_in.lessons]
        if asked in names:
            return asked
        numbered = [*self.own.lessons.items(), *self.built_in.lessons.items()]
        known = {str(one.number): name for name, one in numbered if one.number is not None}
        return (known | {name.casefold(): name for name in names[::-1]}).get(asked.casefold())

    def neighbour(self, name: str, way: int) -> str | None:
        """The lesson after this one in its own course or, with -1, the one before."""
        names = list((self.own if name in self.own.lessons else self.built_in).lessons)
        place = names.index(name) + way if name in names else -1
        return names[place] if 0 <= place < len(names) else None


def catalogue() -> Catalogue:
    """With the folder that GD_LAB_COURSE names, as it stands now."""
    folder = os.environ.get("GD_LAB_COURSE")
    own = read_course(Path(folder)) if folder else Course()
    taken = {*own.lessons, *own.mistakes}
    ours = {  # one whose name the teacher has taken goes by its number
        str(lesson.number) if name in taken else name: lesson
        for name, lesson in built_in().lessons.items()
    }
    return Catalogue(own, Course({name: one for name, one in ours.items() if name not in taken}))


@cache
def built_in() -> Course:
    course = read_course(Path(__file__).parent / "files")
    for mistake in course.mistakes.values():
        raise mistake
    return course


_read: dict[Path, dict[tuple[str, int, int], Lesson | LessonError]] = {}
_reading = threading.Lock()


def read_course(folder: Path | str) -> Course:
    """In the order of their numbers, and then of their files' names, with 2 before 10."""
    folder = Path(folder)
    try:
        paths = sorted(filter(_is_a_lesson, folder.iterdir()), key=_in_counting_order)
    except OSError as error:
        return Course({}, {"": LessonError(folder.name, "", f"{error.strerror}.")})
    with _reading:
        before, stamps = _read.get(folder, {}), map(_stamp, paths[:MOST_LESSONS])
        _read[folder] = found = {s: before.get(s) or _lesson_in(folder / s[0]) for s in stamps}
    lessons = [one for one in found.values() if isinstance(one, Lesson)]
    lessons.sort(key=lambda lesson: (lesson.number is None, lesson.number or 0))
    mistakes = {Path(s[0]).stem: one for s, one in found.items() if isinstance(one, LessonError)}
    if paths[MOST_LESSONS:] or not paths:
        problem = f"A course has 1 to {MOST_LESSONS} .toml files, and this has {len(paths):,}."
        mistakes[""] = LessonError(folder.name, "", problem)
    return Course({lesson.key: lesson for lesson in lessons}, mistakes)


def _is_a_lesson(path: Path) -> bool:
    return path.suffix.lower() == ".toml" and not path.name.startswith(".") and path.is_file()


def _in_counting_order(path: Path) -> list[str]:
    return [
        part.zfill(20) if part.isdigit() else part
        for part in re.split(r"(\d+)", path.stem.casefold())
    ]


def _stamp(path: Path) -> tuple[str, int, int]:
    try:
        status = path.stat()
    except OSError:  # an editor is replacing it
        return path.name, 0, 0
    return path.name, status.st_mtime_ns, status.st_size


def _lesson_in(path: Path) -> Lesson | LessonError:
    try:
        with path.open("rb") as file:
            return read_lesson(path.stem, file.read(MOST_BYTES + 1))
    except OSError as error:
        return LessonError(path.name, "", f"{error.strerror}.")
    except LessonError as mistake:
        return mistake.with_traceback(None)
