"""Lessons: each is a short TOML file. Ours are in files/, and are read as a teacher's are."""

from gd.lessons.course import Catalogue, Course, built_in, catalogue, read_course
from gd.lessons.lesson import Lesson, LessonError
from gd.lessons.reading import read_lesson
from gd.lessons.writing import lesson_file

LESSONS: dict[str, Lesson] = dict(built_in().lessons)

__all__ = [
    "LESSONS",
    "Catalogue",
    "Course",
    "Lesson",
    "LessonError",
    "catalogue",
    "lesson_file",
    "read_course",
    "read_lesson",
]
