"""Finding the learning rate, by trying dozens at once."""

import streamlit as st

from gd.charts.figure import Figure
from gd.charts.sweep import momentum_figure, sweep_figure
from gd.diagnosis import rate_limit
from gd.experiments.studies import rate_sweep
from gd.training.sweep import Sweep
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.sweeps import swept


def rate_view(lab: Lab) -> None:
    run = lab.result.run

    def read(sweep: Sweep) -> tuple[str, Figure]:
        size = f"{len(sweep.rates)} rates, {sweep.run.plan.steps:,} steps each"
        return size, sweep_figure(sweep, rate_limit(run), run.plan.optimizer.lr)

    size, figure = swept(lab.job, "sweep", "Trying the rates", lambda: rate_sweep(run), read)
    st.caption(f"{size}, from the same start. Click a point to use its rate.")
    show.chart(figure, "sweep", lambda rate: lab.choose(lr=float(rate)))


def momentum_view(lab: Lab) -> None:
    key = "nesterov" if lab.experiment.optimizer == "nesterov" else "momentum"
    with_momentum = lab.experiment.changed(optimizer=key, lr=None, tuning=(), rivals=())
    steps, figure = swept(
        lab.job,
        "momentum",
        "Trying rates and momenta",
        lambda: rate_sweep(with_momentum.prepare().run, True),
        lambda sweep: (sweep.run.plan.steps, momentum_figure(sweep)),
    )

    def use(pick: str) -> None:
        rate, momentum = map(float, pick.split(","))
        lab.choose(optimizer=key, lr=rate, tuning=(("momentum", momentum),))

    st.caption(f"Each cell is a run of {steps:,} steps. Click one to use it.")
    show.chart(figure, "momentum_map", use)
