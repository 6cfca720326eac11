"""A network as a row of modules with its values and gradients, and a panel for the arithmetic."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.charts.figure import BLUE, GREY, INK, RED, Axis, Figure, Layer, figure
from gd.charts.layer import NOTE
from gd.experiments.backprop.passes import ModuleCall

HEIGHT = 400
UNIT = Axis(None, 0, 1)
MIDDLE, ROW_GAP, CELL_HEIGHT = 0.41, 0.16, 0.115
PANEL_LINES, PANEL_LETTERS = 17, 46


def _text(widths_across: float, **style: Any) -> dict[str, Any]:
    """Text that grows and shrinks with the chart, so that it fits a phone and a projector."""
    return {"fontSize": 20, "lettersAcross": float(widths_across), "color": INK} | style


def _boxes(x: Any, y: Any, width: float, height: float) -> dict[str, Any]:
    return {"x": x - width / 2, "x2": x + width / 2, "y": y - height / 2, "y2": y + height / 2}


def modules_figure(
    stages: Sequence[ModuleCall], values: Array, gradients: Array, at_work: Array
) -> Figure:
    """`values` and `gradients` are text (frames, cells); `at_work` is a colour (frames, stages).

    The cells run column by column from the inputs to the loss. An empty colour is a module at rest.
    """
    quantities = [stages[0].input, *(stage.output for stage in stages)]
    counts = [len(quantity.value) for quantity in quantities]
    gap = 1 / (len(quantities) - 0.3)
    width = 0.7 * gap
    columns = gap * (0.35 + np.arange(len(quantities)))
    rows = [MIDDLE + ROW_GAP * ((count - 1) / 2 - np.arange(count)) for count in counts]
    x, y = np.repeat(columns, counts), np.concatenate(rows)

    wires = [
        (position, source, to)
        for position, stage in enumerate(stages)
        for to, source in np.ndindex(counts[position + 1], counts[position])
        if stage.parameters or to == source
    ]
    owner = np.array([position for position, _, _ in wires])
    colours = np.where(at_work == "", GREY, at_work)
    edges = {
        "x": columns[owner] + width / 2,
        "y": [rows[position][source] for position, source, _ in wires],
        "x2": columns[owner + 1] - width / 2,
        "y2": [rows[position + 1][to] for position, _, to in wires],
        "stroke": colours[:, owner],
    }
    edges["strokeWidth"] = np.where(at_work == "", 0.7, 1.8)[:, owner]
    cells = _boxes(x, y, width, CELL_HEIGHT)
    cells["note"] = [name for quantity in quantities for name in quantity.entries()]
    between = columns[:-1] + gap / 2
    modules = _boxes(between, 0.945, 0.92 * gap, 0.09) | {"stroke": colours, "fill": colours}
    modules["fillOpacity"] = np.where(at_work == "", 0.08, 0.3)
    rounded = {"cornerRadius": 5, "clip": False}
    text = _text(3.7 / width, fontWeight=600)
    names = [quantity.name for quantity in quantities]
    tops = [row[0] + 0.095 for row in rows]
    layers = [
        Layer("rule", edges),
        Layer("rect", modules, rounded),
        Layer(
            "text", {"x": between, "y": 0.945, "text": [s.name for s in stages]}, _text(5.1 / gap)
        ),
        Layer("text", {"x": columns, "y": tops, "text": names}, text),
        Layer(
            "rect",
            cells,
            rounded | {"fill": "#8881", "stroke": GREY, "tooltip": NOTE},
        ),
        Layer("text", {"x": x, "y": y + CELL_HEIGHT / 4.5, "text": values}, text | {"color": BLUE}),
        Layer(
            "text", {"x": x, "y": y - CELL_HEIGHT / 4.5, "text": gradients}, text | {"color": RED}
        ),
    ]
    legend = {"Value": BLUE, "Gradient": RED}
    description = "The modules, with each value and its gradient"
    return figure(description, UNIT, UNIT, layers, legend, height=HEIGHT)


def panel_figure(
    titles: Sequence[str],
    colours: Sequence[str],
    symbols: Sequence[Sequence[str]],
    numbers: Sequence[Sequence[str]],
) -> Figure:
    """One page of text for each frame. As a chart, it follows the clock without the server."""
    workings = [[piece for line in lines for piece in _wrapped(line)] for lines in numbers]
    count = max(PANEL_LINES, 3 + max(map(len, workings)))  # two of symbols, and a divider
    pages = np.full((len(titles), count), "", object)
    for page, rule, lines in zip(pages, symbols, workings, strict=True):
        page[: len(rule)], page[3 : 3 + len(lines)] = rule, lines
    y = np.linspace(0.85, 0.02, count)
    text = _text(0.47 * PANEL_LETTERS, align="left")
    heading = {"text": np.array(titles)[:, None], "color": np.array(colours)[:, None]}
    layers = [
        Layer("text", {"x": 0.0, "y": 0.945} | heading, text | {"fontWeight": "bold"}),
        Layer("text", {"x": 0.0, "y": y, "text": pages}, text),
        Layer("rule", {"x": 0.0, "x2": 1.0, "y": y[2]}, {"color": GREY, "opacity": 0.4}),
    ]
    return figure("This step in symbols and in numbers", UNIT, UNIT, layers, height=HEIGHT)


def _wrapped(line: str) -> list[str]:
    """A break never parts = or + from the term that follows it."""
    glued = line.replace("= ", "=\u00a0").replace("+ ", "+\u00a0")
    return textwrap.wrap(glued, PANEL_LETTERS, subsequent_indent="     ")
