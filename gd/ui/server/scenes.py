"""A job's scene, drawn once for everyone who looks at it."""

from typing import Any

from gd.charts.film import Scene, SceneOptions
from gd.charts.fit_scene import fit_scene
from gd.charts.race_scene import race_scene
from gd.experiments import Race
from gd.ui.server.jobs import Job


def scene_of(job: Job[Any], options: SceneOptions | None = None) -> Scene:
    build = race_scene if isinstance(job.result, Race) else fit_scene
    options = options or SceneOptions()
    return job.keep(options, lambda: build(job, options))
