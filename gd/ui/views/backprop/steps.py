"""One step of either pass: what the diagram shows, and the page of workings beside it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gd.charts.flow import Moment


class PassStep(NamedTuple):
    backward: bool
    title: str
    lines: Sequence[str]  # Markdown; maths stands between dollars
    reveals: Sequence[str] = ()  # the keys of the numbers that it works out
    lit: Sequence[str] = ()
    covers: Sequence[str] = ()  # numbers that give their place to their gradient, for this step

    @property
    def direction(self) -> str:
        return "Backward" if self.backward else "Forward"

    @property
    def page(self) -> str:
        colour = "orange" if self.backward else "blue"
        return "\n\n".join([f"**:{colour}[{self.direction}]** · **{self.title}**", *self.lines])


def maths(*sides: str) -> str:
    """An equation. A side that only repeats the last is left out."""
    return "$" + " = ".join(s for i, s in enumerate(sides) if not i or s != sides[i - 1]) + "$"


def moments_of(
    steps: Sequence[PassStep], headings: Mapping[str, str], numbers: Mapping[str, str]
) -> list[Moment]:
    moments, restored = [], dict(headings)
    for step in steps:
        texts = restored | {key: numbers[key] for key in step.reveals}
        restored = {}
        for key in step.covers:
            texts |= {key: "", f"∂{key}": numbers[f"∂{key}"]}
            restored |= {key: numbers[key], f"∂{key}": ""}
        moments.append(Moment(texts, step.lit, step.backward))
    return moments
