"""A layer is marks of one kind. Those that move are packed here for the browser's player."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts.axis import Axis
from gd.charts.outline import Expression

PLAYER_STYLES = {"head", "halo", "ball", "lettersAcross", "shrinks", "yields"}


class Layer(NamedTuple):
    """Marks of one kind: "line", "point", "rule", "rect" or "text"; or a `packed` "image".

    A column is one value, one for each row, or an array (frames, rows), which moves with the clock.
    Beside x, y, x2 and y2, a column named like a style sets that style row by row; `series` tells
    lines apart; `note` is shown on hover; a click reports the row's `pick`; and a row with
    `from_frame` appears at that frame.

    Styles have Vega's names. Only a still layer that lies under all moving ones may have an
    `Expression` among them. These are the player's own:

    head           a rule is an arrow, with a head of so many pixels
    halo           parts a line or a text from what lies under it
    ball           a point shines
    shrinks        points are smaller in a small plot
    lettersAcross  text shrinks until the plot is so many letter heights wide
    frameParts     the layer has so many frames for each of the clock's
    yields         it gives way to the preview while a control is dragged
    """

    mark: str
    columns: Mapping[str, Any]
    style: Mapping[str, Any] = {}
    digits: int = 5  # significant digits of the numbers that move

    @property
    def needs_player(self) -> bool:
        moves = any(np.ndim(values) > 1 for values in self.columns.values())
        return moves or bool(
            self.columns.keys() & {"from_frame", "pick", "packed"}
            or self.style.keys() & PLAYER_STYLES
        )


class Hover(Expression):
    """A tooltip that gives the row's place, after its note."""

    digits: int


def hover(digits: int = 7) -> Hover:
    """A tooltip: the row's `note`, and its x and y by their axes' titles."""
    parts = [f"box.{c}_title + ' ' + format(datum.{c}, ',.{digits}~g')" for c in "xy"]
    tooltip = Hover("(datum.note ? datum.note + ': ' : '') + " + " + ', ' + ".join(parts))
    tooltip.digits = digits
    return tooltip


NOTE = Expression("datum.note")  # a tooltip that gives only the row's note


def played(layer: Layer, axes: Mapping[str, Axis]) -> dict[str, Any]:
    """A layer as the player takes it. `axes` has the axis of each column that has one."""
    if layer.mark == "image":
        return {"mark": "image", "packed": np.frombuffer(layer.columns["packed"], np.uint8)}
    arrays = {name: np.asarray(values) for name, values in layer.columns.items()}
    style = dict(layer.style)
    if "tooltip" in style:
        style["tooltip"] = {"digits": getattr(style["tooltip"], "digits", 0)}
    return {
        "mark": layer.mark,
        "rows": next((values.shape[-1] for values in arrays.values() if values.ndim), 1),
        "columns": {
            name: _column(values, layer.digits, axes.get(name)) for name, values in arrays.items()
        },
        "style": style,
    }


def _column(values: Array, digits: int, axis: Axis | None) -> dict[str, Any]:
    shape = {"frames": len(values) if values.ndim > 1 else 1, "shared": values.ndim == 0}
    if values.dtype.kind in "OU":
        words: dict[str, int] = {}
        codes = [words.setdefault(word, len(words)) for word in values.ravel().tolist()]
        kind = np.min_scalar_type(len(words))
        return shape | {"words": list(words), "values": np.array(codes, kind)}
    values = values.astype(float).ravel()
    if axis:
        values = axis.bound(values)
        if not axis.log:  # an axis from 2000 to 2001 needs more digits than one from 0 to 1
            digits += int(np.log10(max(abs(axis.low), abs(axis.high)) / (axis.high - axis.low) + 1))
    return shape | {"values": _shortened(values, digits if shape["frames"] > 1 else digits + 2)}


def _shortened(values: Array, digits: int) -> Array:
    """In four bytes where those hold so many digits, with spare bits zeroed, which compress."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if digits > 7 or sizes.max(initial=1) > 1e38 or sizes.min(initial=1) < 1e-38:
        return values
    short = values.astype(np.float32)
    if digits <= 4:
        short.view(np.uint32)[...] &= 0xFFFFFF00
    return short
