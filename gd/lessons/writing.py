"""A run as the file of a lesson, for a teacher to edit."""

from typing import Any
from urllib.parse import urlencode

from gd.experiments.settings import Settings
from gd.experiments.sharing import spelled
from gd.lessons.answers import result_of
from gd.lessons.measures import MEASURES
from gd.lessons.reading import VERSION

FIRST_ANSWERS = {
    "steps": "After {first.steps} steps, the loss is {first.loss}.",
    "value": "The result is {first.value}.",
    "best_h": "The error is least at h = {first.best_h}.",
}
TEMPLATE = """\
# Put this file in a folder, and serve it with: gd-lab --course FOLDER
# Text is Markdown. Between 'single quotes' it may hold LaTeX, as in '$\\nabla f$'.
version = {version}
title = 'My lesson'

# Without the next three lines, it is a plain demo.
question = 'What will happen?'
guesses = ['This', 'That']
right = 'This'

# It can quote any setting, or a measurement in docs/own-lessons.md.
answer = '{answer}'

# To compare runs, add more links from Share.
[runs]
first = "{link}"

[labels]
first = 'This run'
"""


def lesson_file(experiment: Settings[Any]) -> str:
    """Its link leaves out what is at its default, so that it can be read and edited."""
    declared, result = experiment.declared(), result_of(experiment)
    values = {k: v for k, v in vars(experiment).items() if v != declared[k].default or k == "part"}
    link = f"/{experiment.page}?{urlencode(spelled(type(experiment), values), safe=',:()')}"
    answers = (text for name, text in FIRST_ANSWERS.items() if result in MEASURES[name].of)
    return TEMPLATE.format(version=VERSION, answer=next(answers, "Here is why."), link=link)
