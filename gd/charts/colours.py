"""One set of colours, which reads on a light page and on a dark one."""

from collections.abc import Mapping

import numpy as np

# From the Okabe-Ito and Tol palettes, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, GREY = "#0f82c4", "#e69f00", "#009e73", "#d55e00", "#8a8f98"
PINK = "#e0529c"
PALETTE = (BLUE, ORANGE, GREEN, "#cc79a7", RED, "#56b4e9", "#999933", "#7766cc", "#aa4499", GREY)

INK, PAPER = "currentColor", "var(--paper)"  # the theme's text and background
VALIDATION, PREVIOUS = INK, GREY  # no optimizer has either

# From low to high, as red, green, blue and opacity. High ground fades into the page, light or dark.
_HEIGHTS = np.array(
    [
        (104, 58, 204, 0.86),
        (100, 96, 220, 0.66),
        (74, 136, 208, 0.46),
        (64, 180, 186, 0.34),
        (130, 210, 150, 0.22),
        (225, 225, 140, 0.12),
    ]
)
# The same scale for a lit surface, which is opaque.
_SOLID_HEIGHTS = np.array(
    [
        (96, 62, 186, 1),
        (112, 112, 218, 1),
        (112, 166, 226, 1),
        (128, 208, 208, 1),
        (192, 228, 176, 1),
        (250, 238, 178, 1),
    ]
)


class Dashed(str):
    """A legend's colour, for a line that is dashed."""

    shape = "dashed"


class Marked(str):
    """A legend's colour, for points of a shape."""

    shape: str

    def __new__(cls, colour: str, shape: str = "circle") -> Marked:
        marked = super().__new__(cls, colour)
        marked.shape = str(shape)
        return marked


def legend_entries(legend: Mapping[str, str]) -> list[tuple[str, str, str]]:
    """Each name with its colour, and the shape of its sample."""
    return [
        (name, colour, getattr(colour, "shape", None) or "line") for name, colour in legend.items()
    ]


def height_colours(count: int, solid: bool = False) -> list[str]:
    """So many colours along the scale for height, from the lowest.

    >>> height_colours(2, solid=True)
    ['#603ebaff', '#faeeb2ff']
    """
    stops = (_SOLID_HEIGHTS if solid else _HEIGHTS) * [1, 1, 1, 255]
    places, known = np.linspace(0, 1, count), np.linspace(0, 1, len(stops))
    mixed = np.transpose([np.interp(places, known, channel) for channel in stops.T])
    return ["#" + bytes(colour.round().astype(np.uint8)).hex() for colour in mixed]
