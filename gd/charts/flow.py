"""A diagram of boxes and wires, through which values flow forward and gradients flow back.

It is laid out several times, across and down the page, and the browser takes the one that fits.
Lengths are pixels, at a text size of 14.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

LINE, BLANK_LINE = 17, 25  # the height of a number, and of a box to type it in
BLANK_WIDTH = 54
MARGIN = 6

Point = tuple[float, float]


class Box(NamedTuple):
    key: str
    x: float  # its middle
    y: float
    width: float
    height: float
    look: str  # "cell", "leaf", "module", "tag" on a wire, or "label"


class Spot(NamedTuple):
    """Where a text stands."""

    key: str
    x: float
    y: float
    look: str  # "name", "value", "gradient" or "given"


class BoxText(NamedTuple):
    """One of the texts in a box."""

    key: str
    look: str
    height: float = LINE


@dataclass
class Drawing:
    """Places are given as (along, across) the flow, which runs to the right or else `down`."""

    down: bool
    boxes: list[Box] = field(default_factory=list)
    wires: list[tuple[str, str]] = field(default_factory=list)  # a key, and an SVG path
    spots: list[Spot] = field(default_factory=list)
    corners: list[Point] = field(default_factory=list)

    def turned(self, pair: Point) -> Point:
        """(along, across) as (x, y), or the reverse."""
        first, second = round(pair[0], 1), round(pair[1], 1)
        return (second, first) if self.down else (first, second)

    def box(
        self, key: str, at: Point, width: float, rows: Sequence[Sequence[BoxText]], look: str
    ) -> None:
        """A box round rows of text. The texts in a row share its width."""
        (x, y), height = self.turned(at), height_of(rows, look)
        self.boxes.append(Box(key, x, y, width, height, look))
        self.corners += [(x - width / 2, y - height / 2), (x + width / 2, y + height / 2)]
        top = y - height_of(rows, "label") / 2
        for row in rows:
            for i, line in enumerate(row):
                middle = x + width * ((i + 0.5) / len(row) - 0.5)
                self.spots.append(
                    Spot(line.key, round(middle, 1), round(top + line.height / 2, 1), line.look)
                )
            top += row[0].height

    def wire(self, key: str, points: Sequence[Point], smooth: bool = False) -> None:
        """A `smooth` one passes each point in the direction of the flow, and ends in an arrow."""

        def at(*pairs: Point) -> str:
            return " ".join("{:g},{:g}".format(*self.turned(pair)) for pair in pairs)

        self.corners += map(self.turned, points)
        path = f"M{at(points[0])}"
        for (a, b), (c, d) in pairwise(points):
            bends = smooth and abs(d - b) > 0.5
            path += (
                f"C{at(((a + c) / 2, b), ((a + c) / 2, d), (c, d))}" if bends else f"L{at((c, d))}"
            )
        along, across = points[-1]
        arrow = f"M{at((along - 5, across - 3.5), (along, across), (along - 5, across + 3.5))}"
        self.wires.append((key, path + arrow * smooth))

    @property
    def window(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        xs, ys = zip(*self.corners, strict=True)
        left, top = min(xs) - MARGIN, min(ys) - MARGIN
        return left, top, max(xs) + MARGIN - left, max(ys) + MARGIN - top


class Moment(NamedTuple):
    """One frame of the diagram."""

    texts: Mapping[str, str]  # those that change now, by key
    lit: Sequence[str] = ()  # the boxes and wires at work
    backward: bool = False


class Flow(NamedTuple):
    description: str
    drawings: Sequence[Drawing]  # the likeliest first
    moments: Sequence[Moment]


def height_of(rows: Sequence[Sequence[BoxText]], look: str) -> float:
    return sum(row[0].height for row in rows) + (0 if look in ("tag", "label") else 6)


def width_of(texts: Iterable[str]) -> float:
    """Enough for the longest, in a bold sans-serif."""

    def letter(character: str) -> float:
        return 3.8 if character in " .,()[]il" else 11.5 if character in "mwMW" else 7.4

    return max((sum(map(letter, text)) for text in texts), default=0.0)


def short(value: float, form: str = ".4g") -> str:
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "∞" if value > 0 else "−∞"
    return (
        format(value + 0.0, form)
        .replace("e-0", "e-")
        .replace("e+0", "e")
        .replace("e+", "e")
        .replace("-", "−")
    )


def brief(value: float, room: int = 7) -> str:
    """As many digits as fit in so many characters, up to three.

    >>> print(*map(brief, [1234.0, -0.012345, -0.00012345, 2.5e-20]))
    1234 −0.0123 −1.2e−4 2.5e−20
    """
    forms = (".0f",) * bool(1000 <= abs(value) < 1e6) + (".3g", ".2g", ".1e", ".0e")
    spellings = [short(value, form) for form in forms]
    return next((text for text in spellings if len(text) <= room), spellings[-1])
