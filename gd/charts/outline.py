"""The outline of a figure: all about it that is not data."""

from typing import Any, NamedTuple

FRAME_BREAK, LABEL_BREAK, SAME_AS = "|", "\x1f", "@"


class Expression(str):
    """A style that Vega computes. `datum` is the row, and `box` holds the axes."""


class LayerOutline(NamedTuple):
    mark: str
    columns: tuple[str, ...]
    numbers_in_motion: tuple[str, ...]
    text_in_motion: tuple[str, ...]
    style: tuple[tuple[str, Any], ...]


class AxisOutline(NamedTuple):
    log: bool
    hidden: bool
    named_ticks: bool


class Outline(NamedTuple):
    layers: tuple[LayerOutline, ...]
    x: AxisOutline
    y: AxisOutline
    legend: bool
    square: bool
    height: int
