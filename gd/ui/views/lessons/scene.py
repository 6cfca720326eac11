"""A lesson's runs on one stage: a picture for each, and one chart that compares them."""

import math
import threading
from functools import cache
from typing import NamedTuple

import pandas as pd

from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import PALETTE, Figure
from gd.charts.film import Scene, SceneOptions
from gd.charts.gradients_scene import gradients_scene
from gd.experiments import BackpropExperiment, GradientsExperiment
from gd.experiments.settings import Settings
from gd.lessons import LESSONS, Lesson
from gd.ui.server.jobs import Job
from gd.ui.server.scenes import scene_of
from gd.ui.server.turns import TURNS
from gd.ui.views.backprop.scene import STEPS_A_SECOND, backprop_scene, checks_table


class LessonScene(NamedTuple):
    readouts: list[str]
    headings: list[str]
    figures: list[Figure]
    widths: list[int]  # of the columns
    rate: float | None = None
    checks: pd.DataFrame | None = None  # of every gradient, shown beside the figures


class ShownLesson(NamedTuple):
    """All that the page shows. It is far smaller than the runs, so every lesson's is kept."""

    scene: LessonScene
    answer: str
    experiments: list[Settings]  # with every open choice made


_LOCKS = {key: threading.RLock() for key in LESSONS}


def shown_lesson(key: str) -> ShownLesson:
    """A class that opens a lesson at once waits for one computation."""
    with TURNS.holding(_LOCKS[key]):
        return _stage(key)


@cache
def _stage(key: str) -> ShownLesson:
    lesson = LESSONS[key]
    jobs = [Job(experiment) for experiment in lesson.experiments.values()]
    for job in jobs:
        job.advance(math.inf)
    results = [job.result for job in jobs]
    return ShownLesson(
        _scene(lesson, jobs), lesson.answer(*results), [r.experiment for r in results]
    )


def _scene(lesson: Lesson, jobs: list[Job]) -> LessonScene:
    if isinstance(jobs[0].asked, GradientsExperiment):
        scene = gradients_scene(jobs[0])
        return LessonScene(scene.readouts, ["The secant", "Its error"], scene.figures, [1, 1])
    if isinstance(jobs[0].asked, BackpropExperiment):
        scene = backprop_scene(jobs[0])
        figures, checks = scene.figures[:1], checks_table(jobs[0])
        return LessonScene(scene.readouts, ["Both passes"], figures, [1, 1], STEPS_A_SECOND, checks)

    span = max(run.steps for job in jobs for run in job.runs)
    own_colours = len(jobs) == 1 or len(jobs[0].runs) > 1
    options = SceneOptions(span=span, with_model=lesson.picture > 0)
    scenes = [
        scene_of(job, options._replace(colour=None if own_colours else colour))
        for job, colour in zip(jobs, PALETTE, strict=False)
    ]
    curves = _all_curves(lesson, scenes) if own_colours else _one_each(lesson, jobs, scenes)
    frames = max((scene.frames for scene in scenes), key=lambda frames: frames[-1])
    title, log = (
        (lesson.plot.title, lesson.plot.log) if lesson.plot else (scenes[0].loss_title, lesson.log)
    )
    pictures = [scene.figures[lesson.picture] for scene in scenes[: lesson.pictured]]
    return LessonScene(
        [f"Step {step:,}" for step in frames],
        [*list(lesson.experiments)[: len(pictures)], "Over the run"],
        [*pictures, curves_figure(curves, frames, title, log, height=240)],
        [3] * len(pictures) + [{1: 7, 2: 5}.get(len(pictures), 4)],
    )


def _all_curves(lesson: Lesson, scenes: list[Scene]) -> list[Curve]:
    """Every experiment's own curves; all but the last experiment's are dashed."""
    curves = []
    for name, scene in zip(lesson.experiments, scenes, strict=True):
        suffix = f", {name.lower()}" if len(scenes) > 1 else ""
        for curve in scene.curves:
            label = curve.name.replace("Gradient descent (SGD)", "Plain") + suffix
            curves.append(curve._replace(name=label, dashed=scene is not scenes[-1]))
    return curves


def _one_each(lesson: Lesson, jobs: list[Job], scenes: list[Scene]) -> list[Curve]:
    curves = []
    for name, job, scene in zip(lesson.experiments, jobs, scenes, strict=True):
        curve = scene.curves[0]._replace(name=name, dashed=name == lesson.dashed)
        if lesson.plot:
            curve = curve._replace(
                steps=job.result.run.path_steps, values=lesson.plot.values(job.result)
            )
        curves.append(curve)
    return curves
