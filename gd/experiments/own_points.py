"""Points that a visitor adds to one- and two-feature data, to see what they do to the fit."""

from typing import Any

import numpy as np

from gd.kinds import DoesNotApply, Kind, Number, Several
from gd.tables import Encoded

MOST_POINTS = 30  # so that a link stays short
COORDINATE = Number(-1e30, 1e30)

Points = tuple[tuple[float, ...], ...]


class Point(Kind):
    """The features, then the target or the number of its class (from 0), joined by colons."""

    def parse(self, value: Any) -> tuple[float, ...]:
        numbers = value.split(":") if isinstance(value, str) else list(value)
        if len(numbers) not in (2, 3):
            raise ValueError("each point must be two or three numbers, joined by colons")
        return tuple(map(COORDINATE.parse, numbers))

    def text(self, value: Any) -> str:
        return ":".join(str(number).removesuffix(".0").replace("e+", "e") for number in value)


POINTS = Several(Point(), MOST_POINTS)


def with_points(encoded: Encoded, points: Points) -> Encoded:
    """The table's rows, followed by the points."""
    if not points:
        return encoded
    features, classes = encoded.width, encoded.encoding.classes
    if features > 2:
        raise DoesNotApply("points", "Points can be added to data with one or two features only.")
    if any(len(point) != features + 1 for point in points):
        raise DoesNotApply(
            "points",
            f"Each point needs {features + 1} numbers here: the features, then the target.",
        )
    x, y = np.array(points)[:, :-1], np.array(points)[:, -1]
    if classes and not np.isin(y, range(len(classes))).all():
        raise DoesNotApply(
            "points", f"A point's class is a whole number from 0 to {len(classes) - 1}."
        )
    return encoded.with_rows(x, y)
