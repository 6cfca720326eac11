"""An expression's graph: a box for each node, and on each edge the gradient that it passes back."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from gd.charts.flow import (
    BLANK_LINE,
    BLANK_WIDTH,
    LINE,
    BoxText,
    Drawing,
    brief,
    height_of,
    short,
    width_of,
)
from gd.charts.layering import Layering
from gd.experiments.backprop.passes import LOWERED
from gd.objectives.formula.graph import ComputationGraph, Node

SPELLINGS = {"+": "{} + {}", "-": "{} − {}", "*": "{} × {}", "/": "{} / {}", "^": "{} ^ {}"}
SPELLINGS |= {"square": "{}²", "negate": "−{}", "sigmoid": "σ({})", "abs": "|{}|"}
LONGEST_NAME = 14
BETWEEN_ITEMS = 12


class Item(NamedTuple):
    """A node or an edge's label, before it has a place."""

    key: str = ""
    width: float = 0
    rows: Sequence[list[BoxText]] = ()
    look: str = "label"


def plain_name(node: Node) -> str:
    if node.operation == "number":
        return short(node.value)
    name = re.sub(r"_?(\d+)$", lambda digits: digits[1].translate(LOWERED), node.name)
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def headings(graph: ComputationGraph) -> dict[str, str]:
    """What each node is, by its box's key."""
    texts = {}
    for i, node in enumerate(graph.nodes):
        inputs = [plain_name(graph.nodes[j]) for j in node.inputs]
        spelling = SPELLINGS.get(node.operation)
        if spelling and not spelling.endswith(")"):
            inputs = [f"({name})" if name[0] == "−" else name for name in inputs]
        made = spelling.format(*inputs) if spelling else f"{node.operation}({', '.join(inputs)})"
        texts[f"node {i}"] = plain_name(node) + f" = {made}" * bool(inputs)
    return texts


def numbers(graph: ComputationGraph, room: int = 7) -> dict[str, str]:
    """Every value, gradient, local derivative and share, by its key."""
    texts: dict[str, str] = {}
    for node in graph.nodes:
        if node.gradient is not None:
            texts |= {node.name: brief(node.value, room), f"∂{node.name}": brief(node.gradient)}
    for i, edge in enumerate(graph.edges):
        if edge.local is not None and edge.share is not None:
            texts |= {f"local {i}": f"× {brief(edge.local)}", f"share {i}": brief(edge.share)}
    return texts


def graph_drawings(graph: ComputationGraph, blanks: bool = False) -> list[Drawing]:
    """With `blanks` there is room to type in the nodes, and the edges have no labels."""
    layering = Layering(len(graph.nodes), [(edge.source, edge.target) for edge in graph.edges])
    texts = headings(graph) | ({} if blanks else numbers(graph))
    drawings = []
    for down, flat in (False, False), (True, True), (True, False):
        items = [Item()] * len(layering.rank)
        for i, node in enumerate(graph.nodes):
            items[i] = _node(f"node {i}", node, texts, flat, blanks)
        for i, route in enumerate(layering.routes):
            if f"local {i}" in texts:
                pair = [BoxText(f"local {i}", "given", 15), BoxText(f"share {i}", "gradient", 15)]
                width = width_of(texts[line.key] for line in pair)
                width, rows = _stacked(pair, 0.93 * width + 4, flat)
                items[route[-2]] = Item(f"label {i}", width, rows)
        drawings.append(_drawing(Drawing(down), layering, items))
    return drawings


def _node(key: str, node: Node, texts: dict[str, str], flat: bool, blanks: bool) -> Item:
    heading, width = [BoxText(key, "name")], width_of([texts[key]]) + 10
    if node.gradient is None:
        return Item(key, max(width, 24), [heading], "leaf")
    height = BLANK_LINE if blanks else LINE
    pair = [BoxText(node.name, "value", height), BoxText(f"∂{node.name}", "gradient", height)]
    each = BLANK_WIDTH if blanks else max(width_of(texts[line.key] for line in pair), 26)
    both, rows = _stacked(pair, each + 10, flat)
    return Item(key, max(width, both), [heading, *rows], "cell" if node.inputs else "leaf")


def _stacked(pair: list[BoxText], width: float, flat: bool) -> tuple[float, list[list[BoxText]]]:
    """Two texts, side by side or one above the other."""
    return (2 * width, [pair]) if flat else (width, [[line] for line in pair])


def _drawing(drawing: Drawing, layering: Layering, items: list[Item]) -> Drawing:
    sizes = [drawing.turned((item.width, height_of(item.rows, item.look))) for item in items]
    depths = [max(sizes[item][0] for item in rank) for rank in layering.ranks]
    spread = 1 if drawing.down else 2  # there is more room to spare above and below
    across = layering.across([size + BETWEEN_ITEMS * spread for _, size in sizes])
    # The further that edges swerve on their way into a rank, the more room they need before it.
    swerves = [
        max(
            (abs(across[item] - across[j]) for item in rank for j in layering.before[item]),
            default=0,
        )
        for rank in layering.ranks
    ]
    gaps = [min((6 if i % 2 else 12) + swerve * spread / 7, 40) for i, swerve in enumerate(swerves)]
    ends = accumulate(depth + gap for depth, gap in zip(depths, gaps, strict=True))
    middles = [end - depth / 2 for end, depth in zip(ends, depths, strict=True)]

    def port(node: int, stop: int, stops: list[int]) -> float:
        """Edges meet a node side by side, in the order in which they come."""
        turn = sorted(stops, key=across.__getitem__).index(stop) - (len(stops) - 1) / 2
        return across[node] + turn * min(0.8 * sizes[node][1] / len(stops), 30)

    for i, (source, *stops, target) in enumerate(layering.routes):
        first, last = layering.rank[source], layering.rank[target]
        leaves = port(source, stops[0], layering.after[source])
        arrives = port(target, stops[-1], layering.before[target])
        points = [(middles[first] + d / 2, leaves) for d in (sizes[source][0], depths[first])]
        for rank, stop in enumerate(stops, first + 1):
            points += [(middles[rank] + d / 2, across[stop]) for d in (-depths[rank], depths[rank])]
        points += [(middles[last] - d / 2, arrives) for d in (depths[last] + 8, sizes[target][0])]
        drawing.wire(f"edge {i}", points, smooth=True)
    for i, item in enumerate(items):
        if item.key:
            drawing.box(item.key, (middles[layering.rank[i]], across[i]), *item[1:])
    return drawing
