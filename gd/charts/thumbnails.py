"""A small picture for each page, as SVG that reads on a light page and on a dark one."""

from functools import cache
from itertools import pairwise, product

import numpy as np

from gd.arrays import Array
from gd.charts.colours import BLUE, GREEN, GREY, ORANGE, RED, height_colours

WIDTH, HEIGHT = 200, 100


def _line(x: Array, y: Array, colour: str, width: float = 2.5, more: str = "") -> str:
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True))
    return f'<polyline points="{points}" stroke="{colour}" stroke-width="{width}" {more}/>'


def _dots(x: Array, y: Array, colour: str, radius: float) -> str:
    places = "".join(f"M{a:.0f} {b:.0f}h0" for a, b in zip(x, y, strict=True))
    return f'<path d="{places}" stroke="{colour}" stroke-width="{2 * radius}"/>'


def _ball() -> str:
    def height(x: Array) -> Array:
        return 68 - 15 * (np.sin(x) + x**2 / 10)

    x, steps = np.linspace(-6, 6, 61), [-5.0]
    for _ in range(3):
        steps.append(steps[-1] - 0.7 * (np.cos(steps[-1]) + steps[-1] / 5))
    at, closed = np.array(steps), np.array([-6, *x, 6])
    hill = _line(100 + 16 * closed, np.array([98, *height(x), 98]), "none", 0, f'fill="{BLUE}22"')
    trail = _dots(100 + 16 * at, height(at), ORANGE, 3)
    ball = _dots(100 + 16 * at[-1:], height(at[-1:]), ORANGE, 7)
    return hill + _line(100 + 16 * x, height(x), BLUE) + trail + ball


def _race() -> str:
    bands = "".join(
        f'<ellipse cx="106" cy="50" rx="{92 - 17 * i}" ry="{46 - 9 * i}" fill="{colour}"/>'
        for i, colour in enumerate(height_colours(5, solid=True)[::-1])
    )
    step = np.arange(22)
    x, y = 106 - 76 * 0.9**step, 50 - 24 * (-0.85) ** step
    return bands + _line(x, y, "white", 4) + _line(x, y, RED, 2) + _dots(x[:1], y[:1], RED, 4)


def _fit() -> str:
    x = np.linspace(14, 186, 16)
    fitted = 86 - 0.36 * x
    y = fitted + np.random.default_rng(3).uniform(-15, 15, len(x))
    errors = (_line(x[[i, i]], np.array([y[i], fitted[i]]), GREY, 1) for i in range(len(x)))
    return "".join(errors) + _line(x, fitted, ORANGE, 3) + _dots(x, y, BLUE, 3.5)


def _chain() -> str:
    layers = [np.array([22, 50, 78]), np.array([34, 66]), np.array([50])]
    x = np.array([32, 100, 168])
    wires = [
        _line(x[i : i + 2], np.array(ends) + shift, colour, 1.5)
        for i, pair in enumerate(pairwise(layers))
        for ends in product(*pair)
        for shift, colour in ((-2, BLUE), (2, RED))
    ]
    units = (_dots(np.full(len(y), at), y, GREY, 10) for at, y in zip(x, layers, strict=True))
    return "".join([*wires, *units])


def _spirals() -> str:
    turn = np.linspace(0.6, 8.2, 90)
    picture = ""
    for side, colour in (1, BLUE), (-1, ORANGE):
        x, y = 100 + side * 9 * turn * np.cos(turn), 50 + side * 5 * turn * np.sin(turn)
        picture += _line(x, y, colour, 14, 'opacity="0.22"') + _dots(x[::3], y[::3], colour, 2.4)
    return picture


def _outcomes() -> str:
    step = np.arange(12.0)
    heights = {GREEN: 0.55**step, ORANGE: 0.93**step, RED: 1.045**step}
    lines = (_line(20 + 12 * step, 88 - 46 * loss, colour) for colour, loss in heights.items())
    mark = f'<text x="165" y="66" font-family="sans-serif" font-size="42" fill="{GREY}">?</text>'
    return "".join(lines) + mark


DRAWINGS = {
    "Gradients": _ball,
    "Optimizers": _race,
    "Regression": _fit,
    "Backpropagation": _chain,
    "Neural_network": _spirals,
    "Lessons": _outcomes,
}


@cache
def thumbnail(page: str) -> str:
    style = 'fill="none" stroke-linecap="round" stroke-linejoin="round"'
    size = f'width="{WIDTH}" height="{HEIGHT}" viewBox="0 0 {WIDTH} {HEIGHT}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{DRAWINGS[page]()}</svg>'
