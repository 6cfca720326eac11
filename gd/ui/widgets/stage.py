"""What the training pages share: the play bar, the pictures, and the verdict beside them."""

import time
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gd.charts.colours import PREVIOUS
from gd.charts.curves import Curve, curves_figure, suits_log
from gd.charts.figure import Axis, Figure
from gd.charts.film import Scene
from gd.diagnosis import Verdict, diagnose, explain
from gd.training.run import Run
from gd.ui.server.jobs import Job, progress_of
from gd.ui.server.turns import TURNS
from gd.ui.widgets import show
from gd.ui.widgets.binding import widget
from gd.ui.widgets.lab import Lab
from gd.ui.widgets.playbar import from_frame, play_bar
from gd.ui.widgets.theatre import Picture, Switch, enlargeable, theatre

# The loss of one run can be compared with another's only while these stay the same.
SAME_PROBLEM = ("dataset", "digest", "target", "task", "loss", "surface", "formula", "maximize")
SAME_PROBLEM_ON_GRADIENTS = ("part", "curve")


def problem_of(lab: Lab) -> tuple[Any, ...]:
    return tuple(
        getattr(lab.experiment, key, None) for key in SAME_PROBLEM + SAME_PROBLEM_ON_GRADIENTS
    )


def play(lab: Lab, scene: Scene, report: bool = False, **options: Any) -> int | None:
    """Show the play bar. Returns the paused frame, if `report` asks to be told."""
    start, growing = int(scene.frames.searchsorted(lab.page.play_from)), not lab.job.done
    return play_bar(
        lab.job.name, scene.readouts, growing=growing, start=start, report=report, **options
    )


def pictures(lab: Lab, shown: Mapping[str, Picture], small: int = 2) -> DeltaGenerator:
    """The stage, as `theatre` describes it. Returns the place under the small pictures."""
    return theatre(shown, lab.view("view"), lambda view: lab.show(view=view), small)


def previous_curve(lab: Lab, scene: Scene) -> list[Curve]:
    """The loss of the run before this one, on the same problem."""
    seen = st.session_state.setdefault(f"curves_{lab.kind.page}", {})
    seen.pop(lab.job.name, None)
    while len(seen) > 1:
        del seen[next(iter(seen))]
    earlier = [curve for problem, curve in seen.values() if problem == problem_of(lab)]
    seen[lab.job.name] = problem_of(lab), scene.curves[0]
    return [curve._replace(name="Previous", colour=PREVIOUS, backdrop=True) for curve in earlier]


def loss_picture(
    lab: Lab,
    scene: Scene,
    log_by_default: bool,
    others: Sequence[Curve] = (),
    events: Mapping[int, str] | None = None,
    y: Axis | None = None,
    title: str = "Loss",
) -> Picture:
    log = lab.view("log", str(log_by_default)) == "True"
    help = "A log scale shows progress too small to see otherwise."
    curves = [*scene.curves, *others, *previous_curve(lab, scene)]
    figure = curves_figure(curves, scene.frames, scene.loss_title, log, events, y, preview="loss")
    switch = Switch("Log scale", log, help, lambda on: lab.show(log=str(on)))
    return Picture(title, figure, switch=switch if suits_log(curves) and not y else None)


def once_reached(scene: Scene, step: int) -> DeltaGenerator:
    """A place that is seen only once playback has come to a step."""
    reached = np.maximum.accumulate(scene.frames)
    return from_frame(min(int(reached.searchsorted(step)), len(reached) - 1))


def say(found: Verdict) -> None:
    is_good = found.kind in ("converged", "nearly_converged", "fitted")
    tell = st.warning if not found.healthy else st.success if is_good else st.info
    tell(show.plain(found.sentence))


def verdict(lab: Lab, scene: Scene, also: Callable[[], None] | None = None) -> None:
    """The verdict, once playback has reached what it describes; or how far a growing run is.

    `also` draws whatever else must wait with it.
    """
    if not lab.job.done:
        lab.progress = st.progress(lab.job.progress, f"Training: {lab.job.progress:.0%}")
        return
    if show.presenting():
        return
    thorough = lab.view("thorough") == lab.job.name
    found = _judged(lab, thorough)
    with once_reached(scene, found.step):
        say(found)
        if also:
            also()
        with st.container(horizontal=True, gap="xsmall"):
            for fix, reached in zip_longest(found.fixes, found.reached):
                st.button(
                    show.plain(fix.label),
                    on_click=lab.amend,
                    kwargs=fix.settings,
                    disabled=bool(lab.refusals),
                    type="primary" if fix is found.fixes[0] else "secondary",
                    help=show.plain(reached or "Apply this, and run again."),
                )
            if found.more_to_try and not thorough:
                st.button(
                    "Try fixes in full",
                    on_click=lab.show,
                    kwargs={"thorough": lab.job.name},
                    help="This run is large, so its fixes were tried only in part.",
                )
            with st.popover("Evidence", type="tertiary"):
                rows = {"Measure": found.evidence.keys(), "Value": found.evidence.values()}
                show.table(pd.DataFrame(rows), hide_header=True)


def _judged(lab: Lab, thorough: bool) -> Verdict:
    """Fixes are tried before they are offered. A crowded server spares that on a healthy run."""
    run, place = lab.result.run, st.empty()
    if TURNS.has_queue and (quick := lab.job.keep("diagnosis", lambda: diagnose(run))).healthy:
        return quick
    began = time.monotonic()

    def pause() -> None:
        TURNS.give_way(is_long=True)
        if time.monotonic() - began > 0.3:  # also the moment at which a changed control stops this
            place.caption("Trying what would help…")

    found = lab.job.keep(("verdict", thorough), lambda: explain(run, pause, thorough))
    place.empty()
    return found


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
            with enlargeable(picked, lab.view("enlarged"), lambda name: lab.show(enlarged=name)):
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
