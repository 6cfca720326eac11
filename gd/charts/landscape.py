"""A network's loss on a plane and along a line."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.colours import INK, PALETTE, Marked
from gd.charts.figure import Axis, Figure, Layer, figure, hover
from gd.charts.film import Film
from gd.charts.ground import Ground
from gd.experiments.landscape import PathPlane


def plane_figure(film: Film, plane: PathPlane, losses: Array, colour: str) -> Figure:
    """`plane` holds the film's path."""
    # The path is counted in frames, since a film that returns to its best step goes back in time.
    frames = np.arange(len(film.steps))
    path = contours.Path("The path's shadow", frames, plane.path, colour)
    titles = "Direction 1", "Direction 2"
    legend = {f"The path: {plane.share:.0%} of it lies in this plane": colour}
    ground = Ground(losses, plane.window())
    return contours.paths_figure(ground, titles, [path], frames, np.zeros((0, 2)), legend=legend)


def between_figure(places: Array, losses: Array, names: tuple[str, str], title: str) -> Figure:
    """The loss on the line from one solution, at 0, to another, at 1."""
    across = Axis(
        f"Share of the way from {names[0]} to {names[1]}".capitalize(), places[0], places[-1]
    )
    ends = {"x": [0, 1], "y": np.interp([0, 1], places, losses), "note": names, "fill": PALETTE[:2]}
    layers = [
        Layer("line", {"x": places, "y": losses}, {"color": INK, "strokeWidth": 2.5}),
        Layer("point", ends, {"size": 160, "strokeWidth": 0, "opacity": 1, "tooltip": hover(4)}),
    ]
    description = "The loss along the line between two seeds' solutions"
    legend = dict(zip(names, map(Marked, PALETTE), strict=False))
    return figure(description, across, Axis.around(title, losses, 0), layers, legend, height=300)
