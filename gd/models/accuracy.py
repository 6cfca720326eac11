"""Which class a network's outputs stand for, and how often that is the right one."""

from gd.arrays import Array


def chosen_classes(outputs: Array) -> Array:
    """Outputs (..., units, rows) as class numbers (..., rows). Two classes share one unit."""
    return (outputs[..., 0, :] > 0).astype(int) if outputs.shape[-2] == 1 else outputs.argmax(-2)


def accuracy(outputs: Array, y: Array) -> Array:
    """The share of rows put in the right class. The targets y are a batch's: (rows, units)."""
    return (chosen_classes(outputs) == chosen_classes(y.T)).mean(-1)
