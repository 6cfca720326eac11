"""A residual connection, y = x + f(x): a `Fork` before the modules f, and a `Join` after them.

Backwards the two swap jobs. The sum hands its gradient to both ways, and the fork adds up what
comes back. So some gradient always gets past f untouched, however flat f is.
"""

from dataclasses import dataclass

from gd.arrays import Array
from gd.models.modules import Context, Module, Own


class Fork(Module):
    def forward(self, x: Array, own: Own, context: Context) -> Array:
        context.notes[self] = x
        return x

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        return above + context.notes[self]


@dataclass(frozen=True, eq=False)
class Join(Module):
    fork: Fork

    label = "Residual connection"
    source = "He, Zhang, Ren and Sun (2016)"
    equation = r"y = x + f(x)"

    def forward(self, x: Array, own: Own, context: Context) -> Array:
        return x + context.notes[self.fork]

    def backward(self, above: Array, x: Array, y: Array, own: Own, context: Context) -> Array:
        context.notes[self.fork] = above
        return above
