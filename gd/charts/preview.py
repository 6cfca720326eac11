"""The run at every stop of a dragged control, as layers whose frames are those stops."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts import contours, curves
from gd.charts.layer import Layer, played
from gd.charts.packing import pack
from gd.training.plan import Plan, frame_steps
from gd.training.run import Run
from gd.training.sweep import start_sweep

MOST_STEPS, MOST_POINTS = 1000, 140
MOST_WORK, FEWEST_STEPS = 20_000_000, 30  # work is runs × steps × rows


class Lanes(NamedTuple):
    """Runs that differ in one setting."""

    steps: Array  # (points,)
    thetas: Array  # (lanes, points, P)
    losses: Array  # (lanes, points)


Sketch = Callable[[Lanes], Mapping[str, Sequence[Layer]]]  # layers, by the figures' `preview`


def lanes_of(plan: Plan, name: str, values: Sequence[float], steps: int) -> tuple[Lanes, Array]:
    """The plan at each value of "lr" or "momentum", and whether each run diverged."""
    rates, momenta = (values, None) if name == "lr" else ([plan.optimizer.lr], values)
    sweep = start_sweep(replace(plan, steps=steps), rates, momenta)
    marks = frozenset(frame_steps(steps, MOST_POINTS).tolist())
    run = Run(replace(sweep.run.plan, marks=marks)).finish()
    kept = np.isin(run.path_steps, [*marks, run.path_steps[-1]])
    at = run.path_steps[kept]
    losses = run.losses[np.searchsorted(run.loss_steps, at)]
    return Lanes(at, run.path[kept].swapaxes(0, 1), losses.T), replace(sweep, run=run).diverged


def preview(plan: Plan, name: str, label: str, values: Sequence[float], sketch: Sketch) -> bytes:
    """A long run is previewed by its beginning. One too large even for that gives nothing."""
    rows = max(plan.batch_size or plan.objective.rows, plan.objective.rows // 8, 1)
    affordable = (
        MOST_STEPS if plan.objective.quadratic and plan.exact else MOST_WORK // (rows * len(values))
    )
    if affordable < min(FEWEST_STEPS, plan.steps):
        return b""
    steps = min(plan.steps, affordable, MOST_STEPS)
    with np.errstate(all="ignore"):
        lanes, diverged = lanes_of(plan, name, values, steps)
        layers = {
            key: [played(layer, {}) for layer in drawn] for key, drawn in sketch(lanes).items()
        }
    readouts = [
        f"{label} {value:g} · " + ("diverges" if failed else f"{loss:,.4g} after {steps:,} steps")
        for value, loss, failed in zip(values, lanes.losses[:, -1], diverged, strict=True)
    ]
    return pack({"name": name, "values": list(values), "layers": layers, "readouts": readouts})


def path_and_loss(lanes: Lanes, colour: str) -> dict[str, list[Layer]]:
    """What a contour map and a loss curve show. The first two parameters are the map's axes."""
    x, y = within_reach(lanes.thetas[..., 0]), within_reach(lanes.thetas[..., 1])
    far_off = np.abs([x[:, 0], y[:, 0]]).max() > 50 * max(np.median(np.ptp(x, axis=1)), 1e-30)
    digits = 12 if far_off else 4
    return {
        "path": [
            Layer("line", {"x": x, "y": y}, contours.TRAIL | {"color": colour}, digits),
            Layer(
                "point",
                {"x": x[:, -1:], "y": y[:, -1:]},
                contours.WALKER | {"fill": colour},
                digits,
            ),
        ],
        "loss": loss_preview(lanes, colour),
    }


def loss_preview(lanes: Lanes, colour: str) -> list[Layer]:
    line = {"x": lanes.steps, "y": within_reach(lanes.losses)}
    return [Layer("line", line, curves.LINE | {"color": colour}, 4)]


def within_reach(values: Array) -> Array:
    """Sizes that four bytes can hold. The rest are far outside any picture."""
    return np.where(np.abs(values) < 1e-37, 0, values).clip(-1e37, 1e37)
