"""`python -m gd.lessons FOLDER` runs every lesson there, and prints its answer or its mistake."""

import argparse
import sys
from pathlib import Path

from gd.lessons import LessonError, read_course


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m gd.lessons", description=__doc__)
    parser.add_argument("folder", type=Path)
    course = read_course(parser.parse_args().folder)
    mistakes = list(course.mistakes.values())
    for lesson in course.lessons.values():
        try:
            results = lesson.run()
            lesson.plotted(results)
            print(f"{lesson.file}: {lesson.answer(*results) or 'It runs.'}")
        except LessonError as mistake:
            mistakes.append(mistake)
    sys.exit("\n".join(map(str, mistakes)) or None)


if __name__ == "__main__":
    main()
