"""Where a sweep's runs ended. A click picks a rate."""

from typing import Any

import numpy as np

from gd.arrays import Array
from gd.charts.colours import Marked
from gd.charts.figure import BLUE, GREEN, INK, RED, Axis, Figure, Layer, figure, hover
from gd.charts.layer import NOTE
from gd.training.sweep import Sweep


def _edges(rates: Array) -> tuple[Array, Array, Axis]:
    """Each rate's own stretch of the axis."""
    half_step = (rates.max() / rates.min()) ** (0.5 / (len(np.unique(rates)) - 1))
    axis = Axis("Learning rate", rates.min() / half_step, rates.max() * half_step, log=True)
    return rates / half_step, rates * half_step, axis


def sweep_figure(sweep: Sweep, limit: float | None, current: float) -> Figure:
    left, right, across = _edges(sweep.rates)
    failed, losses = sweep.diverged, sweep.losses
    up = Axis.around(
        "Final loss", losses[~failed], log=bool((losses[~failed] > 0).all()), margin=0.12
    )
    bands = {"x": left[failed], "x2": right[failed], "y": up.low, "y2": up.high}
    marks = {"Your rate": current} | ({f"Limit {limit:.4g}": limit} if limit else {})
    lines = {"x": list(marks.values()), "y": up.high, "y2": up.low}
    names = {"x": lines["x"], "y": up.high, "text": list(marks), "dy": [8, 22][: len(marks)]}
    dots = {
        "x": sweep.rates[~failed],
        "y": losses[~failed],
        "pick": sweep.rates[~failed].astype(str),
    }
    dots["fill"] = np.where(np.flatnonzero(~failed) == sweep.best, GREEN, BLUE)
    dot_style = {
        "size": 130,
        "strokeWidth": 0,
        "opacity": 1,
        "tooltip": hover(),
    }
    layers = [
        Layer("rect", bands, {"color": RED, "opacity": 0.18}),
        Layer("rule", lines, {"color": INK, "strokeDash": (4, 4), "opacity": 0.6}),
        Layer("point", dots, dot_style),
        Layer("text", names, {"color": INK, "align": "right", "dx": -4, "halo": True}),
    ]
    legend = {"Final loss": Marked(BLUE), "Best": Marked(GREEN), "Diverged": Marked(RED, "square")}
    return figure("Final loss against the learning rate", across, up, layers, legend)


def momentum_figure(sweep: Sweep) -> Figure:
    assert sweep.momenta is not None
    left, right, across = _edges(sweep.rates)
    momenta, row = np.unique(sweep.momenta, return_inverse=True)
    losses = np.where(sweep.diverged, np.inf, sweep.run.objective_losses[-1])
    rank = np.unique(losses, return_inverse=True)[1]
    cells: dict[str, Any] = {"x": left, "x2": right, "y": row - 0.5, "y2": row + 0.5}
    cells |= {
        "fill": np.where(sweep.diverged, RED, BLUE),
        "opacity": np.where(sweep.diverged, 0.18, 1 - 0.95 * rank / max(rank.max(), 1)),
    }
    pairs = list(zip(sweep.rates.tolist(), sweep.momenta.tolist(), strict=True))
    cells["pick"] = [f"{rate},{momentum}" for rate, momentum in pairs]
    cells["note"] = [
        f"Rate {rate:g}, momentum {momentum:g}: " + ("diverged" if failed else f"loss {loss:.6g}")
        for (rate, momentum), failed, loss in zip(pairs, sweep.diverged, sweep.losses, strict=True)
    ]
    style = {"tooltip": NOTE}
    up = Axis(
        "Momentum", -0.5, len(momenta) - 0.5, labels=[f"{momentum:g}" for momentum in momenta]
    )
    legend = {
        "The bluer, the lower it ends": Marked(BLUE, "square"),
        "Diverged": Marked(RED, "square"),
    }
    return figure(
        "Final loss by rate and momentum", across, up, [Layer("rect", cells, style)], legend
    )
