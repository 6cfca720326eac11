"""The two passes through a list of modules."""

from collections.abc import Sequence

from gd.arrays import Array
from gd.models.modules import Context, Module, Own


def forward(
    modules: Sequence[Module], parameters: Sequence[Own], x: Array, context: Context
) -> list[Array]:
    """Every value on the way: module i turns values[i] into values[i + 1]."""
    values = [x]
    for i, module in enumerate(modules):
        x = module.forward(x, parameters[i], context)
        values.append(x)
    return values


def backward(
    modules: Sequence[Module],
    parameters: Sequence[Own],
    values: Sequence[Array],
    above: Array,
    context: Context,
    for_values: list[Array] | None = None,
) -> list[Array]:
    """The chain rule: from the gradient for the outputs, the gradient for every parameter.

    A list given as `for_values` is filled with the gradient for each of the values.
    """
    gradients: list[Array] = []
    for i in range(len(modules) - 1, -1, -1):
        module, own = modules[i], parameters[i]
        if own:
            gradients[:0] = module.parameter_gradients(above, values[i], context)
        if for_values is not None:
            for_values.insert(0, above)
        elif i == 0:
            break  # training has no use for the input's gradient
        above = module.backward(above, values[i], values[i + 1], own, context)
    if for_values is not None:
        for_values.insert(0, above)
    return gradients
