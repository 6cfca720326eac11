"""A surface's height and gradient, in NumPy and in PyTorch."""

from collections import defaultdict
from typing import Any

from gd.arrays import Array
from gd.experiments.programs.itinerary import Itinerary
from gd.experiments.programs.listing import function, lines_of, number
from gd.experiments.programs.symbols import Symbol, applied, statements, symbol
from gd.objectives.formula import Formula
from gd.objectives.formula.parser import parse
from gd.objectives.surfaces import Ravine, Terrain


class Walk:
    def __init__(self, trip: Itinerary) -> None:
        assert isinstance(trip.plan.objective, Terrain)
        self.trip, self.terrain = trip, trip.plan.objective
        self.shape, self.axes = self.terrain.surface.objective, self.terrain.surface.axes
        self.unpacked = f"{', '.join(self.axes)} = theta"
        self.minus = "-" * (self.terrain.sign < 0)

    def arrays(self) -> dict[str, Array]:
        points = self.shape.data
        return {"X": points.x[:, 0], "Y": points.y[:, 0]} if self.shape.rows else {}

    def given(self, in_torch: bool) -> list[str]:
        """The start, and the numbers that the surface is made of."""
        array = "torch.tensor" if in_torch else "np.array"
        lines = []
        if isinstance(self.shape, Ravine):
            (cos, _), (sin, _) = self.shape.turn
            lines += [f"cos, sin = {number(cos)}, {number(sin)}  # of the ravine's angle"]
            lines += [f"turn = {array}([[cos, -sin], [sin, cos]])"]
            bends = (2 * self.shape.half_bends).tolist()
            lines += [f"bends = {array}({bends})  # the curvature along the floor, and across it"]
        elif self.shape.rows:
            x, y = (f'{array}(data["{name}"])' if in_torch else f'data["{name}"]' for name in "XY")
            lines += ['data = np.load("data.npz")', f"X, Y = {x}, {y}"]
        start = f"{array}({self.trip.plan.start.astype(float).tolist()})"
        return [*lines, f"theta = {f'nn.Parameter({start})' if in_torch else start}  # the start"]

    def loss(self, in_torch: bool) -> list[str]:
        if isinstance(self.shape, Formula):
            lines = parse(self.shape.tape.text, list(self.axes))
            body = [self.unpacked, *statements(lines, self.axes * in_torch)]
        elif isinstance(self.shape, Ravine):
            body = ["uv = theta @ turn  # along and across", "value = uv**2 @ bends / 2"]
        else:
            body = [self.unpacked, "value = ((slope * X + intercept - Y) ** 2 / 2).mean()"]
        name, _, value = body.pop().partition(" = ")
        if self.minus:
            body += [f"{name} = {value}", f"return -{name}  # to climb, go down the negative"]
        else:
            body += [f"return {value}"]
        return function("loss", ["theta"], body)

    def gradient(self) -> list[str]:
        if self.terrain.nudge:
            return self._finished(self.estimate("np"), "g", "Forward quotients: one nudge each.")
        if isinstance(self.shape, Formula):
            body, doc = self._backpropagation(self.shape), "Backpropagation. dx means ∂f/∂x."
        elif isinstance(self.shape, Ravine):
            body, doc = ["uv = theta @ turn"], "The slopes along and across, turned back."
            body += ["g = uv @ (turn * bends).T  #? from uv, bends and turn"]
            return self._finished(body, f"{self.minus}g", doc)
        else:
            body, doc = [self.unpacked, "error = slope * X + intercept - Y"], ""
            body += ["dintercept = error.mean()  #? from error"]
            body += ["dslope = (error * X).mean()  #? from error and X"]
        slopes = ", ".join(f"d{axis}" for axis in self.axes)
        return self._finished(body, f"{self.minus}np.array([{slopes}], float)", doc)

    def estimate(self, library: str) -> list[str]:
        stack = "np.array" if library == "np" else "torch.stack"
        return lines_of(f"""
            h = {number(self.terrain.nudge)}
            nudged = {stack}([loss(theta + h * axis) for axis in {library}.eye({len(self.axes)})])
            g = (nudged - loss(theta)) / h  #? from nudged, loss(theta) and h
            """)

    @property
    def noise(self) -> str:
        return f"random.normal(0, {number(self.terrain.noise)}, {len(self.axes)})"

    def _finished(self, body: list[str], result: str, doc: str) -> list[str]:
        if self.terrain.noise:
            body, result = [*body, self.trip.own_random()], f"{result} + {self.noise}"
        arguments = ["theta", *["t"] * self.trip.random]
        return function("gradient", arguments, [*body, f"return {result}"], doc)

    def _backpropagation(self, formula: Formula) -> list[str]:
        """The tape, one operation a line, and then the same lines backwards."""
        tape, shares = formula.tape, defaultdict[int, list[Any]](list)
        names = [*self.axes, *(f"n{i}" for i in range(1, len(tape.instructions) + 1))]
        steps, lines = {}, [self.unpacked, "# Forward, one operation at a time."]
        for place, (_, inputs, token) in enumerate(tape.instructions, tape.first):
            steps[place] = [Symbol(names[i]) if type(i) is int else i for i in inputs]
            lines.append(f"{names[place]} = {applied(token.word, *steps[place]).text}")

        lines.append("# Backward: the gradient from above times the local slope, summed over uses.")
        shares[formula.result].append(1)
        for place in reversed(range(len(names))):
            if place >= tape.first and not shares[place]:
                continue  # a line that the result does not use
            first, *rest = map(symbol, shares[place] or [0])
            hint = (
                "" if place == formula.result else f"  #? from each line that uses {names[place]}"
            )
            lines.append(f"d{names[place]} = {sum(rest, first).text}{hint}")
            if place >= tape.first:
                operation, inputs, _ = tape.instructions[place - tape.first]
                for slope, i in zip(operation.slopes, inputs, strict=True):
                    if type(i) is int:
                        local = slope(*steps[place], Symbol(names[place]))
                        shares[i].append(Symbol(f"d{names[place]}") * local)
        return lines
