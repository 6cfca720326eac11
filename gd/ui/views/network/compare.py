"""Comparing networks: a fair race of optimizers, and the spread over seeds."""

from functools import partial

import numpy as np
import streamlit as st

from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import PALETTE
from gd.charts.film import Scene
from gd.experiments import Fit, NetworkExperiment, studies
from gd.optimizers import OPTIMIZERS, suitable
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import work
from gd.ui.widgets.sweeps import swept


def _results(scene: Scene, fits: dict[str, Fit], colours: list[str], heading: str) -> None:
    curves = [
        Curve(name, fit.run.loss_steps, fit.run.losses, colour)
        for (name, fit), colour in zip(fits.items(), colours, strict=False)
    ]
    # The play bar's run may have ended early, so its frames are stretched over these runs.
    reached = np.maximum.accumulate(scene.frames)
    shares = reached / reached[-1] if reached[-1] else np.ones(len(reached))
    frames = np.rint(shares * max(curve.steps[-1] for curve in curves))
    show.chart(curves_figure(curves, frames, scene.loss_title, log=True))
    show.table(studies.comparison(fits, heading))


def race_view(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    job, fit = lab.job, lab.result
    offered = suitable(fit.objective, fit.objective.network.size)
    keys = st.multiselect(
        "Optimizers",
        [key for key in offered if not OPTIMIZERS[key].optimizer.searches],
        ["sgd", "momentum", "adam"],
        lambda key: OPTIMIZERS[key].label,
        key="racers",
        help="All start from the same weights and see the same batches.",
        persist_state="session",
    )
    if not keys:
        return
    studies.check_total(fit, len(keys))
    tuned = [
        swept(
            job,
            ("tuning", key),
            f"Tuning {OPTIMIZERS[key].label}",
            partial(studies.rival_sweep, fit, key, job.source),
            lambda sweep: (sweep.best_rate, sweep.run.plan.steps),
        )
        for key in keys
    ]
    rates = [rate for rate, _ in tuned]
    fits = job.keep(
        ("race", *keys),
        lambda: [studies.rival(fit, *pair, job.source) for pair in zip(keys, rates, strict=True)],
    )
    work(job, [rival.run for rival in fits], "Racing")
    names = [OPTIMIZERS[key].label for key in keys]
    _results(
        scene,
        dict(zip(names, fits, strict=True)),
        [OPTIMIZERS[key].colour for key in keys],
        "Optimizer",
    )
    st.caption(
        f"Each has the best of {studies.RIVAL_RATES} rates, tried for {tuned[0][1]:,} steps."
    )


def seeds_view(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    fits = lab.job.keep("seeds", lambda: studies.other_seeds(lab.result, lab.job.source))
    work(lab.job, [fit.run for fit in fits], "Trying other seeds")
    _results(scene, {f"Seed {fit.experiment.seed}": fit for fit in fits}, list(PALETTE), "Seed")
    st.caption(
        "Only the first weights and the batch order differ. A gap smaller than this spread is luck."
    )
