"""One step, at a pause: its arrows on the map, and the bowl that Newton's method believes in."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.colours import BLUE, INK, PINK, RED, Dashed
from gd.charts.figure import Axis, Figure, Layer, figure, hover
from gd.objectives.surfaces import Terrain, Window
from gd.training.loop import Update

ARROW_SHARE = 0.2  # of the picture's width
BELIEVED = {"color": RED, "strokeWidth": 2, "strokeDash": (6, 4)}


def step_layers(update: Update, window: Window) -> tuple[list[Layer], dict[str, str]]:
    """What to draw over the map, and a legend that says how each arrow is scaled to be seen."""
    size = np.array([window.right - window.left, window.top - window.bottom])
    pulls = {"−g": (-update.gradient, RED)}
    for key, name in ("velocity", "−v"), ("m", "−m"):
        if key in update.after:
            pulls[name] = -update.after[key], PINK
    vectors = {
        name: (vector[:2], colour)
        for name, (vector, colour) in (pulls | {"Step": (update.move, INK)}).items()
        if np.isfinite(vector).all() and vector[:2].any()
    }
    lengths = {name: float(np.abs(vector / size).max()) for name, (vector, _) in vectors.items()}
    # The gradient and the memory are in the same units, so they share a scale.
    shared = max((lengths[name] for name in pulls if name in lengths), default=1.0)
    scales = dict.fromkeys(vectors, float(f"{ARROW_SHARE / shared:.1g}"))
    if "Step" in scales:
        scales["Step"] = max(float(f"{ARROW_SHARE / 2 / lengths['Step']:.1g}"), 1)
    drawn = np.reshape([scales[name] * vector for name, (vector, _) in vectors.items()], (-1, 2))
    colours = [colour for _, colour in vectors.values()]
    layers = [contours.arrows(np.broadcast_to(update.theta[:2], drawn.shape), drawn, colours, 3)]
    names = [name if scale == 1 else f"{name} × {scale:g}" for name, scale in scales.items()]
    legend = dict(zip(names, colours, strict=True))
    if len(ring := believed_contour(update)):
        layers.insert(0, Layer("line", {"x": ring[:, 0], "y": ring[:, 1]}, BELIEVED))
        legend["Newton's bowl"] = Dashed(RED)
    return layers, legend


def believed_contour(update: Update) -> Array:
    """The contour of Newton's bowl through where it stands: an ellipse, if that is a bowl."""
    if "curvature" not in update.after or not np.isfinite(update.after["curvature"]).all():
        return np.zeros((0, 2))
    curvature, way = update.after["curvature"][:2, :2], update.after["direction"][:2]
    bends, axes = np.linalg.eigh(curvature)
    if bends[0] <= 0:
        return np.zeros((0, 2))
    turn = np.linspace(0, 2 * np.pi, 121)
    radii = np.sqrt(way @ curvature @ way / bends)
    return update.theta[:2] + way + (np.column_stack([np.cos(turn), np.sin(turn)]) * radii) @ axes.T


@np.errstate(all="ignore")
def parabola_figure(update: Update, terrain: Terrain, title: str) -> Figure:
    """The surface cut along Newton's step, beside the parabola that it takes the surface for."""
    way, curvature = update.after["direction"], update.after["curvature"]
    along = np.linspace(-0.5, 2.25, 111)
    true = terrain.sign * terrain.loss(update.theta + along[:, None] * way)
    rise = along * (update.gradient @ way) + along**2 * (way @ curvature @ way) / 2
    believed = terrain.sign * (terrain.loss(update.theta) + rise)
    stops = np.array([0, np.ravel(update.after["size"])[0]])
    heights = terrain.sign * terrain.loss(update.theta + stops[:, None] * way)
    ends = {"x": stops, "y": heights, "fill": [INK, BLUE], "note": ["Now", "After the step"]}
    layers = [
        Layer("line", {"x": along, "y": true}, {"color": BLUE, "strokeWidth": 2.5}),
        Layer("line", {"x": along, "y": believed}, BELIEVED),
        Layer("point", ends, contours.HALO | {"size": 110, "tooltip": hover()}),
    ]
    x = Axis("Share of Newton's full step", along[0], along[-1])
    y = Axis.around(title, believed, heights, margin=0.2)
    legend = {"The surface": BLUE, "Newton's parabola": Dashed(RED)}
    return figure("Newton's parabola along its step", x, y, layers, legend)
