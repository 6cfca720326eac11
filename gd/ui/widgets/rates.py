"""Finding the learning rate, by trying dozens at once."""

import streamlit as st

from gd.charts.sweep import momentum_figure, sweep_figure
from gd.diagnosis import rate_limit
from gd.experiments.studies import rate_sweep
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import work


def rate_view(lab: Lab) -> None:
    run = lab.result.run
    sweep = lab.job.keep("sweep", lambda: rate_sweep(run))
    work(lab.job, [sweep.run], "Trying the rates")
    st.caption(
        f"{len(sweep.rates)} rates, {sweep.run.plan.steps:,} steps each, from the same start. "
        "Click a point to use its rate."
    )
    figure = sweep_figure(sweep, rate_limit(run), run.plan.optimizer.lr)
    show.chart(figure, "sweep", lambda rate: lab.choose(lr=float(rate)))


def momentum_view(lab: Lab) -> None:
    key = "nesterov" if lab.experiment.optimizer == "nesterov" else "momentum"
    with_momentum = lab.experiment.changed(optimizer=key, lr=None, tuning=(), rivals=())
    sweep = lab.job.keep("momentum", lambda: rate_sweep(with_momentum.prepare().run, True))
    work(lab.job, [sweep.run], "Trying rates and momenta")

    def use(pick: str) -> None:
        rate, momentum = map(float, pick.split(","))
        lab.choose(optimizer=key, lr=rate, tuning=(("momentum", momentum),))

    st.caption(f"Each cell is a run of {sweep.run.plan.steps:,} steps. Click one to use it.")
    show.chart(momentum_figure(sweep), "momentum_map", use)
