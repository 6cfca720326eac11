"""Lessons on gradient descent."""

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.experiments import Fit, Race, RegressionExperiment, SurfaceExperiment
from gd.experiments.presets import LECTURE_LINE
from gd.lessons.lesson import Lesson, Plot
from gd.objectives.curvature import Curvature, curvature

LINE = RegressionExperiment(**LECTURE_LINE)


def bend(fit: Fit) -> Curvature:
    found = curvature(fit.objective, fit.run.plan.start)
    assert found is not None
    return found


def excess(fit: Fit) -> Array:
    """How far above the least-squares loss each point of the path lies."""
    model = fit.objective
    return fit.run.plan.loss_scale * (model.loss(fit.run.path) - model.loss(model.optimum))  # type: ignore[attr-defined]


EXCESS = Plot("Loss above the best possible", excess)


def _cliff(below: Fit, above: Fit, search: Fit) -> str:
    sharpest = bend(below).largest
    return (
        f"At rate {below.experiment.lr} the line converges in {below.run.steps:,} steps. At "
        f"{above.experiment.lr} its loss has grown to {above.run.losses[-1]:.2g} by step "
        f"{above.run.steps:,}. The sharpest curvature here is L = {sharpest:.2f}, so the limit is "
        f"2/L = {2 / sharpest:.6f}: past it, each step overshoots by more than it was off. "
        f"A search among step sizes needs no guess, and arrives in {search.run.steps:,} steps."
    )


CLIFF = Lesson(
    "cliff",
    "The cliff at 2/L",
    "Rate 0.0138 fits this line. What will 0.0139 do, which is less than one per cent larger?",
    ("Arrive a little sooner", "Wobble, then settle", "Blow up"),
    2,
    {
        "Rate 0.0138": LINE.changed(lr=0.0138),
        "Rate 0.0139": LINE.changed(lr=0.0139),
        "Step-size search": LINE.changed(optimizer="search", lr=None),
    },
    _cliff,
    pictured=2,
    plot=EXCESS,
)


def _scaling(raw: Fit, scaled: Fit) -> str:
    return (
        f"Raw, the bowl is {bend(raw).condition:.0f} times sharper one way than the other. The "
        f"rate must suit the sharp way, so the gentle way takes {raw.run.steps:,} steps. "
        f"Standardised, the ratio is {bend(scaled).condition:.0f}: the bowl is round, the gradient "
        f"points at the bottom, and rate {scaled.experiment.lr:g} lands there in "
        f"{scaled.run.steps} step. Both give the slope {scaled.coefficients['x']:.4f}."
    )


SCALING = Lesson(
    "scaling",
    "Scale your features",
    "Fitting this line takes thousands of steps. If x is first shifted and scaled to mean 0 and "
    "spread 1, how few can it take?",
    ("Still thousands", "About a hundred", "One"),
    2,
    {"Raw": LINE, "Standardised": LINE.changed(scaling=True, lr=1)},
    _scaling,
    picture=1,
    plot=EXCESS,
)


def _momentum(*fits: Fit) -> str:
    none, some, much = (f"{fit.run.steps:,}" for fit in fits)
    _, usual, heavy = (fit.run.plan.optimizer.settings()["momentum"] for fit in fits)
    return (
        f"Without momentum it takes {none} steps; with {usual}, {some}; with {heavy}, {much}. "
        "Pushes along the valley floor add up, while those across it cancel. But too heavy a ball "
        "rolls past the bottom, and takes long to come to rest."
    )


MOMENTUM = Lesson(
    "momentum",
    "Momentum in a ravine",
    "Momentum keeps a share of each step's speed for the next. "
    "At the same rate, which arrives first?",
    ("No momentum", "Momentum 0.9", "Momentum 0.99"),
    1,
    {
        "No momentum": LINE,
        "Momentum 0.9": LINE.changed(optimizer="momentum", tuning={"momentum": 0.9}),
        "Momentum 0.99": LINE.changed(optimizer="momentum", tuning={"momentum": 0.99}),
    },
    _momentum,
    picture=1,
    plot=EXCESS,
)

_RAVINE = SurfaceExperiment(
    optimizer="adam", lr=0.1, rivals=("sgd",), rival_rates=(("sgd", 0.015),), steps=150
)


def _adam(straight: Race, turned: Race) -> str:
    first = straight.run.update_at(0)
    (gx, gy), (dx, dy) = np.abs(first.gradient), np.abs(first.move)
    step = straight.run.plan.steps // 2
    plain, adam = (
        [race.runs[key].losses[step] for race in (straight, turned)] for key in ("sgd", "adam")
    )
    return (
        f"At step {step}, plain descent's loss is {plain[0]:.4g} before the turn and "
        f"{plain[1]:.4g} after it. Adam's is {adam[0]:.2g} before and {adam[1]:.2g} after. Adam "
        f"scales each axis on its own: from a gradient of sizes ({gx:g}, {gy:g}), "
        f"its first step is ({dx:.3g}, {dy:.3g}), the rate in each. That helps when the ravine "
        "lies along an axis, and far less when it does not."
    )


ADAM = Lesson(
    "adam",
    "Adam is not magic",
    "We turn a ravine, and the start with it, by 45°. Whose loss curve changes?",
    ("Neither's", "Only Adam's", "Both change"),
    1,
    {"Straight": _RAVINE.changed(angle=0), "Turned": _RAVINE.changed(angle=45)},
    _adam,
)

_NOISY = RegressionExperiment(
    dataset="line", optimizer="sgd", lr=0.1, batch_size=1, epochs=15, with_replacement=True
)


def floor(fit: Fit, last_share: float = 0.8) -> float:
    """The mean excess loss over the end of the run."""
    return float(excess(fit)[fit.run.path_steps >= (1 - last_share) * fit.run.steps].mean())


def _smoothed_excess(fit: Fit) -> Array:
    return pd.Series(excess(fit)).rolling(12, min_periods=1).mean().to_numpy()


def _noise(single: Fit, slower: Fit, batched: Fit, decaying: Fit) -> str:
    return (
        f"It never settles: each row pulls its own way, and the loss hovers {floor(single):.2g} "
        f"above the best. A tenth of the rate lowers that floor to {floor(slower):.2g}, and ten "
        f"rows a step to {floor(batched):.2g}: it goes with rate ÷ batch size. A rate that decays "
        f"has no floor, and ends {floor(decaying, 0.05):.2g} above the best."
    )


NOISE = Lesson(
    "noise",
    "The noise floor",
    "Each step now looks at one row, drawn at random. At a fixed rate, where does the line end up?",
    ("Exactly on the best line", "Jittering around the best line", "Drifting further and further"),
    1,
    {
        "Rate 0.1, one row": _NOISY,
        "Rate 0.01, one row": _NOISY.changed(lr=0.01),
        "Rate 0.1, ten rows": _NOISY.changed(batch_size=10, epochs=150),
        "Decaying rate": _NOISY.changed(schedule="exponential", final_share=0.002),
    },
    _noise,
    pictured=2,
    plot=Plot("Loss above the best, smoothed", _smoothed_excess),
)

_SADDLE = SurfaceExperiment(surface="saddle", optimizer="sgd", lr=0.1, rivals=(), steps=120)


def sideways(race: Race) -> Array:
    return np.abs(race.run.path[:, 1])


def _saddle(balanced: Race, *nudged: Race) -> str:
    x, y = balanced.run.theta
    escapes = ", ".join(
        f"{np.argmax(sideways(race) >= 1)} steps from {race.experiment.start[1]:g}"
        for race in nudged
    )
    return (
        f"It ends at ({x:.1g}, {y:g}), where the ground is flat but falls away on both sides: a "
        f"saddle. The slightest nudge in y grows at every step. Reaching |y| = 1 takes "
        f"{escapes}. So noise escapes a saddle, though it may linger there first."
    )


SADDLE = Lesson(
    "saddle",
    "Flat is not lowest",
    "The surface x² − y² falls for ever along y. We start at exactly y = 0. Where does descent go?",
    ("It stops in the middle", "It slides off along y", "It circles the middle"),
    0,
    {f"y = {y:g}": _SADDLE.changed(start=(-1.6, y)) for y in (0, 1e-2, 1e-4, 1e-8)},
    _saddle,
    pictured=2,
    plot=Plot("Distance from y = 0", sideways),
)
