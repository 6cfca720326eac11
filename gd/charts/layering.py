"""Lays out a graph in ranks, with few crossings (after Sugiyama, Tagawa and Toda, 1981).

Nodes stand in every other rank. An edge has a stop in each rank that it passes, and the last of
them holds its label. Stops take room as nodes do, so nothing can overlap.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

SWEEPS, SETTLINGS = 16, 16


class Layering:
    """Items are numbers: first the nodes, which come in the order of work, and then the stops."""

    def __init__(self, nodes: int, edges: Sequence[tuple[int, int]]) -> None:
        self.rank = [2 * rank for rank in _ranks(nodes, edges)]
        self.routes: list[list[int]] = []  # for each edge: its source, its stops and its target
        for source, target in edges:
            passed = range(self.rank[source] + 1, self.rank[target])
            stops = range(len(self.rank), len(self.rank) + len(passed))
            self.rank += passed
            self.routes.append([source, *stops, target])
        self.before: list[list[int]] = [[] for _ in self.rank]
        self.after: list[list[int]] = [[] for _ in self.rank]
        for route in self.routes:
            for earlier, later in pairwise(route):
                self.before[later].append(earlier)
                self.after[earlier].append(later)
        self.ranks = self._as_written(nodes)
        self._untangle()

    def _as_written(self, nodes: int) -> list[list[int]]:
        """Depth first from the result, which draws a tree without a crossing."""
        ranks: list[list[int]] = [[] for _ in range(max(self.rank) + 1)]
        waiting, seen = list(range(nodes)), set()
        while waiting:
            if (item := waiting.pop()) not in seen:
                seen.add(item)
                ranks[self.rank[item]].append(item)
                waiting += reversed(self.before[item])
        return ranks

    def _order(self) -> dict[int, int]:
        return {item: i for rank in self.ranks for i, item in enumerate(rank)}

    def crossings(self) -> int:
        order, count = self._order(), 0
        for rank in self.ranks[:-1]:
            a, b = np.array([(order[i], order[j]) for i in rank for j in self.after[i]]).T
            count += int(((a[:, None] < a) & (b[:, None] > b)).sum())
        return count

    def _untangle(self) -> None:
        """Sort each rank by where its neighbours stand, to and fro, and keep the best order."""
        best, fewest = [*map(list, self.ranks)], self.crossings()
        for sweep in range(SWEEPS):
            if not fewest:
                break
            order, neighbours = self._order(), self.after if sweep % 2 else self.before
            for rank in self.ranks[:: -1 if sweep % 2 else 1]:
                pulled = [item for item in rank if neighbours[item]]
                pulled.sort(key=lambda i: sum(order[j] for j in neighbours[i]) / len(neighbours[i]))
                turn = iter(pulled)
                rank[:] = [next(turn) if neighbours[item] else item for item in rank]
                order.update((item, i) for i, item in enumerate(rank))
            self._swap_neighbours(order, on_ties=sweep % 4 > 1)
            if (count := self.crossings()) < fewest:
                best, fewest = [*map(list, self.ranks)], count
        self.ranks = best

    def _swap_neighbours(self, order: dict[int, int], on_ties: bool) -> None:
        """A swap that gains nothing may still lead out of a dead end."""

        def crossed(first: int, second: int) -> int:
            sides = self.before, self.after
            return sum(order[i] > order[j] for s in sides for i in s[first] for j in s[second])

        for rank in self.ranks:
            for i in range(len(rank) - 1):
                a, b = rank[i : i + 2]
                if crossed(b, a) < (now := crossed(a, b)) + (on_ties and now > 0):
                    rank[i : i + 2], order[a], order[b] = (b, a), i + 1, i

    def across(self, room: Sequence[float]) -> list[float]:
        """Each item's middle: as near its neighbours' as the `room` that each one takes allows."""
        place = [0.0] * len(self.rank)
        for settling in range(SETTLINGS):
            for rank in self.ranks[:: 1 if settling % 2 else -1]:
                near = [self.before[i] * bool(settling) + self.after[i] or [i] for i in rank]
                wanted = [sum(place[j] for j in others) / len(others) for others in near]
                for item, middle in zip(rank, _apart(wanted, [room[i] for i in rank]), strict=True):
                    place[item] = middle
        for rank in self.ranks[1::2]:  # an edge runs straight to its label, and bends once
            wanted = [place[self.before[stop][0]] for stop in rank]
            for stop, middle in zip(rank, _apart(wanted, [room[i] for i in rank]), strict=True):
                place[stop] = middle
        return place


def _ranks(nodes: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """Each node stands just before the first that needs it."""
    rank = [0] * nodes
    for source, target in edges:
        rank[target] = max(rank[target], rank[source] + 1)
    for node in reversed(range(nodes)):
        needed_at = [rank[target] for source, target in edges if source == node]
        rank[node] = min(needed_at, default=rank[node] + 1) - 1
    return rank


def _apart(wanted: Sequence[float], room: Sequence[float]) -> list[float]:
    """The nearest places that keep their order and room: those that collide move as one block.

    >>> _apart([0, 0, 100], [10, 10, 10])
    [-5.0, 5.0, 100.0]
    """
    packed = [end - size / 2 for end, size in zip(accumulate(room), room, strict=True)]
    blocks: list[tuple[float, int]] = []  # how far each is shifted from there, and its items
    for want, tight in zip(wanted, packed, strict=True):
        shift, count = want - tight, 1
        while blocks and blocks[-1][0] > shift:
            other, more = blocks.pop()
            shift, count = (shift * count + other * more) / (count + more), count + more
        blocks.append((shift, count))
    shifts = [shift for shift, count in blocks for _ in range(count)]
    return [tight + shift for tight, shift in zip(packed, shifts, strict=True)]
