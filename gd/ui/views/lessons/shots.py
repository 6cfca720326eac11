"""A lesson's pictures: one for each run, and those that compare the runs."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.charts import ball, contours
from gd.charts.colours import INK, PALETTE
from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import Figure
from gd.charts.film import Film, Scene, SceneOptions
from gd.charts.gradients_scene import gradients_scene
from gd.charts.ground import ground_of
from gd.charts.parameters import has_two_parameters, parameter_map, path_of
from gd.experiments import BackpropExperiment, Fit, GradientsExperiment, Race
from gd.experiments.gradients.ball import Ball
from gd.lessons import Lesson
from gd.lessons.series import SERIES
from gd.ui.server.jobs import Job
from gd.ui.server.scenes import scene_of
from gd.ui.views.backprop.scene import STEPS_A_SECOND, backprop_scene
from gd.ui.views.lessons import figures

# With these alike, runs descend the same ground.
SAME_GROUND = (
    *("surface", "formula", "half_width", "condition", "angle", "maximize"),
    *("dataset", "size", "noise", "flipped", "data_seed", "points", "features", "target"),
    *("scaling", "validation", "degree", "l2"),
)


class Shot(NamedTuple):
    title: str
    content: Figure | pd.DataFrame | Callable[[], Any]  # a function gives a Canvas
    readouts: Sequence[str]
    clock: str = ""  # pictures with the same one can play side by side
    rate: float | None = None
    pages: Sequence[str] = ()  # the workings of each frame


class Studio:
    """Makes only the pictures that a lesson names."""

    def __init__(self, lesson: Lesson, jobs: list[Job[Any]]) -> None:
        self.lesson = lesson
        self.jobs = dict(zip(lesson.run_names, jobs, strict=True))
        self.labels = dict(zip(lesson.run_names, lesson.experiments, strict=True))
        self.trained = [name for name, job in self.jobs.items() if _trains(job)]
        # One walker to a run takes the run's colour; a race keeps its optimizers' own.
        self.one_each = len(self.trained) > 1 and all(len(job.runs) <= 1 for job in jobs)
        self.colours = dict(zip(self.jobs, PALETTE, strict=False)) if self.one_each else {}

    def shots(self) -> dict[str, Shot]:
        shots = {name: self._shot(name) for name in self.lesson.pictures or self._usual()}
        # A tab is known by its title, so two may not share one.
        uses = Counter(shot.title for shot in shots.values())
        return {
            name: shot._replace(title=self._full_title(name)) if uses[shot.title] > 1 else shot
            for name, shot in shots.items()
        }

    def _full_title(self, picture: str) -> str:
        name, _, view = (picture, "", "") if picture in self.jobs else picture.partition(".")
        label = self.labels.get(name, f"All the {name}")
        return f"{label}: {view.replace('_', ' ')}" if view else label

    def _usual(self) -> list[str]:
        first, *others = ["paths"] * (self.one_each and self._on_one_ground()) + list(self.jobs)
        return [first, *["curves"] * bool(self.trained), *others]

    def _shot(self, picture: str) -> Shot:
        if picture in ("paths", "curves"):
            if not self.trained:
                raise ValueError(f"{picture} needs a run that trains.")
            steps = [f"Step {step:,}" for step in self.frames]
            if picture == "paths":
                return Shot("Paths", self._paths(), steps, rate=self._rate())
            return Shot("Curves", self._curves(), steps, rate=self._rate())
        name, _, view = (picture, "", "") if picture in self.jobs else picture.partition(".")
        is_backprop = isinstance(self.jobs[name].asked, BackpropExperiment)
        shot = self._of_passes(name, view) if is_backprop else self._of_a_run(name, view)
        if shot is None:
            raise ValueError(f"{name} has no picture of its {view}.")
        if view and (name in self.lesson.pictures or len(self.jobs) == 1):
            return shot._replace(title=view.replace("_", " ").capitalize())
        return shot

    def _of_passes(self, name: str, view: str) -> Shot | None:
        scene, label = backprop_scene(job := self.jobs[name]), self.labels[name]
        if view == "checks":
            return Shot(label, figures.checks(job), ["Each gradient, checked"], f"{name}.checks")
        if view:
            return None
        content = partial(figures.content_of, scene)
        return Shot(label, content, scene.readouts, name, STEPS_A_SECOND, scene.pages)

    def _of_a_run(self, name: str, view: str) -> Shot | None:
        scene, result = self._scene(name), self.jobs[name].result
        content: Any = scene.figures[0] if not view else None
        if view in ("contours", "error") and len(scene.figures) > 1:
            content = scene.figures[1]
        elif view == "network" and scene.diagram:
            content = partial(figures.diagram_canvas, scene.diagram)
        elif view == "loss" and scene.curves:
            content = curves_figure(scene.curves, scene.frames, scene.loss_title, self._log())
        elif view == "singular_values" and isinstance(result, Fit):
            content = figures.singular_values_figure(result, scene.frames)
        elif view == "threshold" and isinstance(result, Fit):
            return Shot(self.labels[name], *figures.threshold_sweep(result), f"{name}.threshold")
        if content is None:
            return None
        if name not in self.trained or not _keeps_time(scene.frames, self.frames):
            return Shot(self.labels[name], content, scene.readouts, name)
        resting = scene.readouts[-1:] * (len(self.frames) - len(scene.readouts))
        return Shot(self.labels[name], content, scene.readouts + resting, rate=self._rate())

    def _scene(self, name: str) -> Scene:
        job = self.jobs[name]
        if isinstance(job.asked, GradientsExperiment):
            return job.keep("scene", lambda: gradients_scene(job))
        with_model = bool({f"{name}.contours", f"{name}.network"} & set(self.lesson.pictures))
        options = SceneOptions(True, with_model, self.span, self.colours.get(name))
        return scene_of(job, options)

    def _losses(self, name: str) -> Scene:
        """A scene for its frames and curves. A fit's pictures are costly, and may not be needed."""
        job = self.jobs[name]
        if not (isinstance(job.result, Fit) and self.one_each):
            return self._scene(name)
        run, frames = job.result.run, Film(job, self.span).steps
        curve = Curve(
            name, run.loss_steps, run.losses, self.colours[name], clipped=run.clipped_steps
        )
        return Scene(frames, [], [], [curve], job.result.objective.criterion.label)

    @cached_property
    def span(self) -> int:
        return max(run.steps for name in self.trained for run in self.jobs[name].runs)

    @cached_property
    def frames(self) -> Array:
        """The steps that the longest run shows."""
        every = (self._losses(name).frames for name in self.trained)
        return max(every, key=lambda frames: (frames.max(), len(frames)))

    def _rate(self) -> float | None:
        balls = all(isinstance(job.result, Ball) for job in self.jobs.values())
        return ball.STEPS_A_SECOND if balls else None

    def _log(self) -> bool:
        return SERIES[self.lesson.plot].log if self.lesson.log is None else self.lesson.log

    def _on_one_ground(self) -> bool:
        results = [job.result for job in self.jobs.values()]
        grounds = {
            tuple(getattr(result.experiment, key, None) for key in SAME_GROUND)
            for result in results
        }
        return len(grounds) == 1 and all(
            isinstance(one, Race) or (isinstance(one, Fit) and has_two_parameters(one))
            for one in results
        )

    def _paths(self) -> Figure:
        if not self._on_one_ground():
            raise ValueError("paths needs runs on one surface, or of one line on the same data.")
        first, *_ = self.jobs.values()
        own = [
            (self.labels[name], self.colours.get(name, PALETTE[i]), job.result)
            for i, (name, job) in enumerate(self.jobs.items())
        ]
        if isinstance(first.result, Fit):
            paths = [path_of(fit, label, colour) for label, colour, fit in own]
            return parameter_map(first.result, paths, self.frames)
        terrain = first.result.terrain
        paths = [
            contours.Path(label, race.run.path_steps, race.run.path, colour)
            for label, colour, race in own
        ]
        ground = ground_of(terrain.surface, "Loss" if terrain.sign > 0 else "Value")
        axes = terrain.surface.axes
        return contours.paths_figure(ground, axes, paths, self.frames, terrain.minima)

    def _curves(self) -> Figure:
        curves: dict[str, Curve] = {}
        plotted = self.lesson.plotted([self.jobs[name].result for name in self.trained])
        for name, lines in zip(self.trained, plotted, strict=True):
            label, own = self.labels[name], self._losses(name).curves
            if lines:
                own = [own[0]._replace(steps=lines[0].steps, values=lines[0].values, clipped=())]
            if self.one_each:
                colour, dashed = self.colours[name], name == self.lesson.dashed
                own = [own[0]._replace(name=label, colour=colour, dashed=dashed)]
            elif len(self.trained) > 1:  # the same colours again, so all but the last are dashed
                dashed = name != self.trained[-1]
                own = [one._replace(name=f"{label}: {one.name}", dashed=dashed) for one in own]
            elif lines:
                own = [own[0]._replace(name=SERIES[self.lesson.plot].title)]
            for line in lines[1:]:
                title = f"{label}: {line.name}" if len(self.trained) > 1 else line.name
                colour = self.colours.get(name, INK)
                own.append(Curve(title, line.steps, line.values, colour, dashed=True))
            curves |= {curve.name: curve for curve in own}
        titles = {self._losses(name).loss_title for name in self.trained}
        title = SERIES[self.lesson.plot].title or (titles.pop() if len(titles) == 1 else "Loss")
        return curves_figure(list(curves.values()), self.frames, title, self._log())


def _trains(job: Job[Any]) -> bool:
    return bool(job.runs) and not isinstance(job.asked, BackpropExperiment)


def _keeps_time(own: Array, shared: Array) -> bool:
    """Whether a run shows the same step as the longest at each frame, until it ends."""
    if len(own) > len(shared):
        return False
    return np.array_equal(own[:-1], np.minimum(shared[: len(own) - 1], own.max()))
