"""What the training pages share: the play bar over the charts, and the verdict under them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import GREY, Axis, Figure
from gd.charts.film import Scene
from gd.training.run import Run
from gd.ui.server.jobs import Job, progress_of
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.controls import view_toggle
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.playbar import play_bar

# The loss of one run can be compared with another's only while these stay the same.
SAME_PROBLEM = ("dataset", "digest", "target", "task", "loss", "surface", "formula", "maximize")


def problem_of(lab: Lab) -> tuple[Any, ...]:
    return tuple(getattr(lab.experiment, key, None) for key in SAME_PROBLEM)


def play(lab: Lab, scene: Scene, report: bool = False) -> int | None:
    """Show the play bar. Returns the paused frame, if `report` asks to be told."""
    start = int(scene.frames.searchsorted(lab.page.play_from))
    return play_bar(
        lab.job.name, scene.readouts, growing=not lab.job.done, start=start, report=report
    )


def previous_curve(lab: Lab, scene: Scene) -> list[Curve]:
    """The loss of the run before this one, on the same problem."""
    seen = st.session_state.setdefault(f"curves_{lab.kind.page}", {})
    seen.pop(lab.job.name, None)
    while len(seen) > 1:
        del seen[next(iter(seen))]
    earlier = [curve for problem, curve in seen.values() if problem == problem_of(lab)]
    seen[lab.job.name] = problem_of(lab), scene.curves[0]
    return [curve._replace(name="Previous", colour=GREY, backdrop=True) for curve in earlier]


def loss_chart(
    lab: Lab,
    scene: Scene,
    log_by_default: bool,
    others: Sequence[Curve] = (),
    events: Mapping[int, str] | None = None,
    y: Axis | None = None,
    height: int = 250,
) -> None:
    slot = st.container()
    help = "A log scale shows progress too small to see otherwise. It needs losses above 0."
    log = view_toggle(lab, "Log scale", "log", log_by_default, help)
    curves = [*scene.curves, *others, *previous_curve(lab, scene)]
    with slot:
        show.chart(curves_figure(curves, scene.frames, scene.loss_title, log, events, y, height))


def verdict(lab: Lab) -> None:
    """The verdict or, while the run grows, an empty place for its progress."""
    place = st.container(horizontal=True, vertical_alignment="center")
    if not lab.job.done:
        lab.progress = place.progress(lab.job.progress, f"Training: {lab.job.progress:.0%}")
        return
    found = lab.job.keep("verdict", lambda: lab.result.run.verdict)
    with place:
        tell = (
            st.warning
            if not found.healthy
            else st.success
            if found.kind == "converged"
            else st.info
        )
        tell(show.plain(found.sentence))
        for fix in found.fixes:
            st.button(
                show.plain(fix.label),
                on_click=lab.amend,
                kwargs=fix.settings,
                disabled=bool(lab.refusals),
                type="primary" if fix is found.fixes[0] else "secondary",
                help="Apply this, and run again.",
            )
        with st.popover("Evidence"):
            show.table(
                pd.DataFrame({"Measure": found.evidence.keys(), "Value": found.evidence.values()}),
                hide_header=True,
            )


def deeper(lab: Lab, views: Mapping[str, Callable[[], None]]) -> None:
    """More views, one click away. Only the open one is computed."""
    picked = lab.view("deeper") if lab.view("deeper") in views else None
    widget(
        st.segmented_control,
        "Look deeper",
        "deeper",
        picked,
        lambda name: lab.show(deeper=name),
        options=list(views),
        help="Click again to close.",
    )
    if picked and not lab.job.done:
        st.caption("This appears when training ends.")
    elif picked:
        try:
            views[picked]()
        except ValueError as error:
            show.problem(error)


def work(job: Job, runs: Sequence[Run], label: str) -> None:
    """Finish some further runs, with progress if they take a while."""
    bar = st.empty()
    job.advance(0.3, runs)
    while (share := progress_of(runs)) < 1:
        bar.progress(share, label)
        job.advance(0.1, runs)
    bar.empty()


def side_by_side(figures: Sequence[Figure]) -> None:
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        with column:
            show.chart(figure)
