"""A ball on a curve, with its tangent, and each step drawn as rate × slope."""

import numpy as np

from gd.arrays import Array
from gd.charts import contours
from gd.charts.colours import BLUE, GREY, INK, ORANGE, RED, Dashed
from gd.charts.figure import Axis, Figure, Layer, figure, hover
from gd.charts.preview import Lanes, loss_preview, within_reach
from gd.charts.slopes import axis_without_poles, broken_at_poles
from gd.experiments.gradients.ball import Ball

STEPS_A_SECOND = 1.5
PARTS = 12  # of a frame: the ball waits while its step is read, and then rolls along the curve
ROLLED = (1 - np.cos(np.pi * np.clip((np.arange(PARTS) / PARTS - 0.3) / 0.62, 0, 1))) / 2
BALL = contours.WALKER | {"size": 420, "fill": ORANGE}
HOPS = {"color": ORANGE, "strokeWidth": 1.5, "opacity": 0.7}
FOOTPRINTS = {"fill": ORANGE, "size": 45}


@np.errstate(all="ignore")
def ball_figure(ball: Ball) -> Figure:
    x, y = _axes(ball)
    grid = np.linspace(x.low, x.high, 481)
    heights = broken_at_poles(ball.curve.loss(grid[:, None]), y)
    under = np.where(np.isnan(heights), y.low, heights)
    hill = {"x": [x.low, *grid, x.high], "y": [y.low, *under, y.low], "from_frame": 0}
    places = ball.places
    visited = {"x": places, "y": ball.run.losses, "from_frame": np.arange(len(places))}
    arrivals = {"from_frame": PARTS * np.arange(len(places))}
    notes = {"note": [f"Step {step}" for step in range(len(places))]}
    own = [
        Layer("line", visited | arrivals, HOPS | {"frameParts": PARTS}),
        Layer("point", visited | notes, FOOTPRINTS | {"tooltip": hover()}),
        *_moving(ball, x, y),
    ]
    layers = [
        Layer("line", hill, {"fill": BLUE, "opacity": 0.1}),
        Layer("line", {"x": grid, "y": heights}, {"color": BLUE, "strokeWidth": 3}),
        *(layer._replace(style={**layer.style, "yields": True}) for layer in own),
    ]
    pull = "(slope + momentum)" if ball.experiment.momentum else "slope"
    legend = {"f(x)": BLUE, "Tangent": Dashed(INK), f"Step = −rate × {pull}": RED}
    return figure("A ball on a curve", x, y, layers, legend, clickable=True, preview="ball")


def _axes(ball: Ball) -> tuple[Axis, Axis]:
    x = Axis("x", min(ball.experiment.between), max(ball.experiment.between))
    heights = ball.curve.loss(np.linspace(x.low, x.high, 481)[:, None])
    return x, axis_without_poles("f(x)", heights, ball.run.losses[0])


def _moving(ball: Ball, x: Axis, y: Axis) -> list[Layer]:
    places, rate = ball.places, ball.experiment.lr
    moves = np.append(np.diff(places), ball.run.update_at(len(places) - 1).move)
    count = PARTS * (len(places) - 1) + 1

    def held(values: Array) -> Array:
        return np.repeat(values, PARTS)[:count, None]

    rolling = held(places) + held(moves) * np.resize(ROLLED, count)[:, None]
    height, slope = ball.curve.evaluate(rolling)
    height, width = height[:, None], x.high - x.low
    reach = 0.3 * width / np.hypot(1, slope * width / (y.high - y.low)) * [-1, 1]
    tangent = {"x": rolling + reach, "y": height + slope * reach}

    start, level, end = held(places), held(ball.run.losses), held(places + moves)
    landing = ball.curve.loss(end)[:, None]
    slopes = ball.curve.gradient(places[:, None])[:, 0]
    sums = [_sum(rate, g, move, ball) for g, move in zip(slopes, moves, strict=True)]
    is_gone = ~((start >= x.low) & (start <= x.high) & (level >= y.low) & (level <= y.high))
    words = {
        "x": x.low + width / 2,
        "y": y.high - 0.035 * (y.high - y.low),
        "text": np.where(is_gone, "The ball has left the picture", held(np.array(sums))),
    }
    layers = [
        Layer("line", tangent, {"color": INK, "strokeWidth": 1.5, "strokeDash": (6, 4)}),
        Layer("rule", {"x": end, "y": level, "y2": landing}, {"color": GREY, "strokeDash": (2, 3)}),
        Layer("point", {"x": rolling, "y": height, "note": "Ball"}, BALL | {"tooltip": hover()}, 7),
        Layer(
            "rule",
            {"x": start, "y": level, "x2": end},
            {"color": RED, "strokeWidth": 3, "head": 12},
        ),
        Layer("text", words, {"color": RED, "fontSize": 19, "lettersAcross": 21, "halo": True}),
    ]
    return [layer._replace(style={**layer.style, "frameParts": PARTS}) for layer in layers]


def _sum(rate: float, slope: float, move: float, ball: Ball) -> str:
    """
    >>> from gd import GradientsExperiment
    >>> _sum(0.1, -4, 0.4, GradientsExperiment(part="ball").run())
    'step = −0.1 × (−4) = 0.4'
    """
    pull = f"({slope:.3g})" if slope < 0 else f"{slope:.3g}"
    if ball.experiment.momentum:
        carried = round(-move / rate - slope, 12) + 0.0
        pull = f"({slope:.3g} {'-' if carried < 0 else '+'} {abs(carried):.3g})"
    return f"step = -{rate:g} × {pull} = {move + 0.0:.3g}".replace("-", "−")


def ball_sketch(lanes: Lanes) -> dict[str, list[Layer]]:
    """The ball's whole way, for a dragged control."""
    way = {"x": within_reach(lanes.thetas[..., 0]), "y": within_reach(lanes.losses)}
    end = {name: values[:, -1:] for name, values in way.items()}
    layers = [
        Layer("line", way, HOPS, 7),
        Layer("point", way, FOOTPRINTS, 7),
        Layer("point", end, BALL, 7),
    ]
    return {"ball": layers, "loss": loss_preview(lanes, ORANGE)}
