"""Comparing networks: pinned runs, a fair race of optimizers, and the spread over seeds."""

import pandas as pd
import streamlit as st

from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import PALETTE
from gd.charts.film import Scene
from gd.experiments import Fit, NetworkExperiment, studies
from gd.optimizers import OPTIMIZERS
from gd.ui.widgets import show
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.stage import problem_of, work

MOST_PINS = 5


def pinned_curves(lab: Lab[Fit[NetworkExperiment]]) -> list[Curve]:
    return [
        curve for problem, curve in st.session_state.get("pins", []) if problem == problem_of(lab)
    ]


def pin_buttons(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    pins = st.session_state.setdefault("pins", [])

    def pin() -> None:
        experiment, entry = lab.experiment, OPTIMIZERS[lab.experiment.optimizer]
        st.session_state["pin_count"] = number = st.session_state.get("pin_count", 0) + 1
        name = f"{number}: {entry.label} {experiment.lr:g}, {'-'.join(map(str, experiment.hidden))}"
        curve = scene.curves[0]._replace(name=name, colour=PALETTE[3 + number % 6], backdrop=True)
        pins[:] = [*pins, (problem_of(lab), curve)][-MOST_PINS:]

    help = f"Keep its training loss on the chart, beside later runs. The last {MOST_PINS} stay."
    st.button("Pin this run", on_click=pin, disabled=not lab.job.done, help=help)
    if pins:
        st.button("Unpin all", on_click=pins.clear, help="Take the pinned runs off the chart.")


def _results(scene: Scene, fits: dict[str, Fit], colours: list[str], heading: str) -> None:
    curves, rows = [], []
    for (name, fit), colour in zip(fits.items(), colours, strict=False):
        curves.append(Curve(name, fit.run.loss_steps, fit.run.losses, colour))
        row = {
            heading: name,
            "Rate": f"{fit.experiment.lr:g}",
            "Training loss": f"{fit.run.losses[-1]:.4g}",
        }
        if fit.problem.validation:
            row["Validation loss"] = f"{fit.validation_loss(fit.run.theta):.4g}"
        if (accuracy := fit.validation_accuracy) is not None:
            row["Validation accuracy"] = f"{accuracy:.1%}"
        rows.append(row)
    left, right = st.columns(2)
    with left:
        show.chart(curves_figure(curves, scene.frames, scene.loss_title, log=True))
    with right:
        show.table(pd.DataFrame(rows))


def race_view(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    job, fit = lab.job, lab.result
    keys = st.multiselect(
        "Optimizers",
        [key for key, entry in OPTIMIZERS.items() if not entry.optimizer.searches],
        ["sgd", "momentum", "adam"],
        lambda key: OPTIMIZERS[key].label,
        key="racers",
        help="All start from the same weights and see the same batches.",
        persist_state="session",
    )
    if not keys:
        return
    sweeps = job.keep(
        ("tuning", *keys), lambda: list(studies.rival_sweeps(fit, keys, job.source).values())
    )
    work(job, [sweep.run for sweep in sweeps], "Tuning each rate")
    rates = [sweep.best_rate for sweep in sweeps]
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
        f"Each has the best of {len(sweeps[0].rates)} rates, "
        f"tried for {sweeps[0].run.plan.steps:,} steps."
    )


def seeds_view(lab: Lab[Fit[NetworkExperiment]], scene: Scene) -> None:
    fits = lab.job.keep("seeds", lambda: studies.other_seeds(lab.result, lab.job.source))
    work(lab.job, [fit.run for fit in fits], "Trying other seeds")
    _results(scene, {f"Seed {fit.experiment.seed}": fit for fit in fits}, list(PALETTE), "Seed")
    st.caption(
        "Only the first weights and the batch order differ. A gap smaller than this spread is luck."
    )
