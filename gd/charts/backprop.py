"""A network as a chain of modules, with its values, gradients and weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gd.charts.flow import (
    BLANK_LINE,
    BLANK_WIDTH,
    LINE,
    BoxText,
    Drawing,
    Point,
    brief,
    height_of,
    width_of,
)
from gd.experiments.backprop.passes import ModuleCall, Quantity, softmax_of
from gd.models.modules import Activation

CELL, WEIGHT = 54, 48  # their widths


class QuantityColumn(NamedTuple):
    quantity: Quantity
    module: str = ""  # the one that gives it
    parameters: tuple[Quantity, ...] = ()
    one_to_one: bool = False
    has_gradient: bool = True


def columns_of(stages: Sequence[ModuleCall]) -> list[QuantityColumn]:
    columns = [QuantityColumn(stages[0].input)]
    for stage in stages:
        if chances := softmax_of(stage):
            columns.append(QuantityColumn(chances, "Softmax", has_gradient=False))
        alone = isinstance(stage.module, Activation)
        columns.append(QuantityColumn(stage.output, stage.name, stage.parameters, alone))
    return columns


def headings(stages: Sequence[ModuleCall]) -> dict[str, str]:
    columns = columns_of(stages)
    names = {f"name {column.quantity.name}": column.quantity.name for column in columns}
    return names | {column.module: column.module for column in columns[1:]}


def numbers(stages: Sequence[ModuleCall], room: int = 7) -> dict[str, str]:
    """Every value and gradient, by its entry's name: h₁[2], and ∂h₁[2]."""
    texts = {}
    for column in columns_of(stages):
        for quantity in column.quantity, *column.parameters:
            mark = "b=" * (quantity.name[0] == "b")
            for i, name in enumerate(quantity.entries()):
                texts[name] = mark + brief(quantity.value.flat[i], room - bool(mark))
                texts[f"∂{name}"] = brief(quantity.gradient.flat[i])
    return texts


def module_drawings(stages: Sequence[ModuleCall], blanks: bool, biases: bool) -> list[Drawing]:
    """With `blanks` there is room to type. Without, a weight and its gradient share a place."""
    columns = columns_of(stages)
    ways = (False, 92), (False, 0), (True, 0)
    return [_Layout(columns, Drawing(down), pitch, blanks, biases).draw() for down, pitch in ways]


class _Layout:
    def __init__(
        self,
        columns: list[QuantityColumn],
        drawing: Drawing,
        pitch: float,
        blanks: bool,
        biases: bool,
    ) -> None:
        self.columns, self.drawing, self.blanks, self.biases = columns, drawing, blanks, biases
        self.line = BLANK_LINE if blanks else LINE
        self.width = BLANK_WIDTH + 10 if blanks else CELL
        self.label = (BLANK_WIDTH + 2, 15 + BLANK_LINE) if blanks else (WEIGHT, 16)
        self.least_pitch = pitch
        self.titles_end = 0.0  # across the page, the modules' names stand in a row

    def _rows(self, column: QuantityColumn, row: int) -> list[list[BoxText]]:
        name = column.quantity.entry(row)
        lines = [BoxText(name, "value", self.line), BoxText(f"∂{name}", "gradient", self.line)]
        if column.parameters and self.biases:
            lines.insert(0, BoxText(column.parameters[1].entry(row), "given", 15))
        return [[line] for line in (lines if column.has_gradient else lines[:1])]

    def _size(self, column: QuantityColumn) -> tuple[float, float]:
        return self.drawing.turned((self.width, height_of(self._rows(column, 0), "cell")))

    def _pitch(self) -> float:
        """From one unit to the next: room for a cell, and for the weights that leave it."""
        fan = max(len(column.quantity.value) for column in self.columns if column.parameters)
        cell = max(self._size(column)[1] for column in self.columns) + 8
        if self.drawing.down:
            return cell + 14 * self.blanks
        return max(cell, fan * (self.label[1] + 2) + 6, self.least_pitch)

    def draw(self) -> Drawing:
        pitch, end, sources = self._pitch(), 0.0, list[float]()
        top = -pitch * max(len(column.quantity.value) for column in self.columns) / 2 - 34
        for column in self.columns:
            count, (depth, breadth) = len(column.quantity.value), self._size(column)
            rows = [pitch * (row - (count - 1) / 2) for row in range(count)]
            start = self._connect(column, end, sources, rows, pitch) if column.module else 0.0
            middle, edge = start + depth / 2, rows[-1] + breadth / 2
            for row, across in enumerate(rows):
                key, lines = column.quantity.entry(row), self._rows(column, row)
                self.drawing.box(key, (middle, across), self.width, lines, "cell")
            name = f"name {column.quantity.name}"
            beside = edge + 12 if self.drawing.down else -edge - 11
            self.drawing.box(name, (middle, beside), 18, [[BoxText(name, "name")]], "label")
            if column.module:
                self._title(column.module, (end + start) / 2, top, (middle, -edge))
            end, sources = start + depth, rows
        return self.drawing

    def _title(self, module: str, along: float, top: float, corner: Point) -> None:
        """Above its wires or, down the page, beside its outputs."""
        width = width_of([module]) + 8
        if self.drawing.down:
            at = corner[0], corner[1] - width / 2 - 6
        else:
            at = max(along, self.titles_end + 3 + width / 2), top
            self.titles_end = at[0] + width / 2
        self.drawing.box(module, at, width, [[BoxText(module, "name")]], "module")

    def _connect(
        self,
        column: QuantityColumn,
        end: float,
        sources: list[float],
        rows: list[float],
        pitch: float,
    ) -> float:
        """Draw the wires that lead to a column. Returns where it starts."""
        down, (width, height) = self.drawing.down, self.label
        if not column.parameters:
            start = end + (30 if len(sources) > 1 and not column.one_to_one else 12)
            for to, source in np.ndindex(len(rows), len(sources)):
                if to == source or not column.one_to_one:
                    self.drawing.wire(column.module, [(end, sources[source]), (start, rows[to])])
            return start
        # Each weight stands on a stretch of its own wire. Down the page they are staggered.
        run = len(rows) * height if down else width
        step = pitch / len(rows) if down else min((pitch - 6) / len(rows), height + 12)
        fanned = end + 3 + 3 * len(rows)
        start = fanned + run + (4 if down else 6) * (len(sources) + len(rows))
        for to, source in np.ndindex(len(rows), len(sources)):
            own = sources[source] + step * (to - (len(rows) - 1) / 2)
            way = [(end, sources[source]), (fanned, own), (fanned + run, own), (start, rows[to])]
            self.drawing.wire(column.module, way)
            at = fanned + (height * (to + 0.5) if down else run / 2), own
            name = column.parameters[0].entry(to, source)
            weight = BoxText(name, "given", 15)
            gradient = BoxText(f"∂{name}", "gradient", BLANK_LINE if self.blanks else 15)
            self.drawing.box(name, at, width, [[weight], [gradient]][: 1 + self.blanks], "tag")
            if not self.blanks:
                self.drawing.spots.append(
                    self.drawing.spots[-1]._replace(key=gradient.key, look="gradient")
                )
        return start
