"""The outline of a figure: all about it that is not data."""

from typing import Any, NamedTuple

LABEL_BREAK = "\x1f"


class Expression(str):
    """A style that Vega computes. `datum` is the row, and `box` holds the axes."""


class LayerOutline(NamedTuple):
    mark: str
    columns: tuple[str, ...]
    style: tuple[tuple[str, Any], ...]


class AxisOutline(NamedTuple):
    log: bool
    hidden: bool


class Margins(NamedTuple):
    """Pixels around the plot. Vega and the player both keep to them, so their marks agree."""

    left: int
    right: int
    top: int
    bottom: int


class Outline(NamedTuple):
    layers: tuple[LayerOutline, ...]
    x: AxisOutline
    y: AxisOutline
    square: bool
    margins: Margins
