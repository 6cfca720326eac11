"""How the numbers in each layer of a network are spread, as training plays."""

import numpy as np

from gd.arrays import Array
from gd.charts.colours import BLUE, INK, ORANGE
from gd.charts.figure import Axis, Figure, Layer, figure
from gd.charts.film import Film
from gd.diagnosis.instruments import PERCENTILES, layer_distributions

WIDTH = 0.3  # of half a box, where layers stand 1 apart


def distribution_figures(film: Film) -> list[Figure]:
    """Box plots of what each hidden layer hands on, and of the gradient that comes back to it."""

    def measure(thetas: Array) -> Array:
        found = layer_distributions(film.fit.objective, thetas)
        return np.stack([found.activations, found.gradients], 1)

    # The outputs are on another scale, so they are shown only where there is nothing else.
    activations, gradients = np.moveaxis(film.each("distributions", measure), 1, 0)
    hidden = activations.shape[1] - 1
    names = [str(depth + 1) for depth in range(hidden)] or ["Output"]
    return [
        boxes_figure(activations[:, : len(names)], names, "Activations", ORANGE),
        boxes_figure(gradients[:, : len(names)], names, "Size of gradients", BLUE, log=True),
    ]


def boxes_figure(
    percentiles: Array, names: list[str], title: str, colour: str, log: bool = False
) -> Figure:
    """`percentiles` is (frames, layers, PERCENTILES). The axis holds still, to show change."""
    up = Axis.around(title, percentiles[..., 1:] if log else percentiles, log=log)
    lowest, low, median, high, highest = np.moveaxis(percentiles.clip(up.low, up.high), -1, 0)
    x = np.arange(len(names))
    sides = {"x": x - WIDTH, "x2": x + WIDTH}
    layers = [
        Layer("rule", {"x": x, "y": lowest, "y2": highest}, {"color": colour, "strokeWidth": 2}, 3),
        Layer("rect", sides | {"y": low, "y2": high}, {"fill": colour, "opacity": 0.75}, 3),
        Layer("rule", sides | {"y": median, "y2": median}, {"color": INK, "strokeWidth": 2}, 3),
    ]
    across = Axis("Layer", -0.6, len(names) - 0.4, labels=names)
    whiskers = f"Middle half; whiskers from {PERCENTILES[0]}% to {PERCENTILES[-1]}%"
    legend = {whiskers: colour, "Median": INK}
    return figure(f"{title} in each layer, as box plots", across, up, layers, legend, height=220)
