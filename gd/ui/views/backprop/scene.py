"""What the Backpropagation page plays, and its tables. Lessons show the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.charts import backprop as modules
from gd.charts import computation
from gd.charts.colours import BLUE, INK, RED
from gd.charts.curves import Curve, curves_figure
from gd.charts.figure import Figure
from gd.charts.flow import Drawing, Flow, Moment
from gd.experiments.backprop.checks import Check, Corner
from gd.experiments.backprop.experiment import Backprop, WorkedExpression
from gd.experiments.backprop.passes import ModuleCall, trace_pass
from gd.optimizers import OPTIMIZERS
from gd.training.plan import frame_steps
from gd.ui.server.jobs import Job
from gd.ui.views.backprop.graph_steps import graph_steps
from gd.ui.views.backprop.module_steps import module_steps
from gd.ui.views.backprop.steps import moments_of
from gd.ui.widgets.flow import flow_canvas
from gd.ui.widgets.theatre import Picture

STEPS_A_SECOND = 0.8  # slow enough to see each module take its turn
TRAINING_FRAMES = 41
ROOM = {False: 7, True: 11}  # characters for a value: an exercise has all three digits
LEGEND = {"Value": BLUE, "Gradient": RED}


class LaidOut(NamedTuple):
    """A network or a graph, laid out, with all that it may say."""

    title: str
    drawings: list[Drawing]
    headings: dict[str, str]
    numbers: dict[str, str]
    legend: dict[str, str]

    def flow(self, moments: Sequence[Moment]) -> Flow:
        return Flow(f"{self.title}, with each value and its gradient", self.drawings, moments)


class PassesScene(NamedTuple):
    """Play its `readouts`, put its `picture()` on the stage, and its `pages` in `workings`."""

    readouts: list[str]
    diagram: LaidOut
    moments: list[Moment]
    pages: list[str]

    def picture(self) -> Picture:
        canvas = flow_canvas(self.diagram.flow(self.moments), self.diagram.legend)
        return Picture(self.diagram.title, canvas)


def diagram_of(result: Backprop | WorkedExpression, blanks: bool = False) -> LaidOut:
    if isinstance(result, Backprop):
        return _modules(result.stages, blanks, biases=blanks or any(result.experiment.biases))
    graph = result.graph
    legend = LEGEND | ({} if blanks else {"× Local derivative": INK})
    texts = computation.headings(graph), computation.numbers(graph, ROOM[blanks])
    return LaidOut("The graph", computation.graph_drawings(graph, blanks), *texts, legend)


def _modules(stages: Sequence[ModuleCall], blanks: bool, biases: bool) -> LaidOut:
    legend = LEGEND | {"Weight" + ", and bias b" * biases: INK}
    drawings = modules.module_drawings(stages, blanks, biases)
    return LaidOut(
        "The modules",
        drawings,
        modules.headings(stages),
        modules.numbers(stages, ROOM[blanks]),
        legend,
    )


def backprop_scene(job: Job) -> PassesScene:
    """One frame for each step of the two passes, through a network or through a graph."""
    return job.keep("passes", lambda: _passes(job.result))


def _passes(result: Backprop | WorkedExpression) -> PassesScene:
    diagram = diagram_of(result)
    if isinstance(result, Backprop):
        steps, output = module_steps(result), result.stages[-1].input
        key, said = output.entry(0), f" · output {result.output:.8g}" * (len(output.value) == 1)
    else:
        steps, key = graph_steps(result), result.graph.nodes[result.graph.result].name
        taken = len(result.path) - 1
        said = f" · result {result.graph.value:.8g}" + f" after descent step {taken}" * bool(taken)
    known_from = next(i for i, step in enumerate(steps) if key in step.reveals)
    readouts = [
        f"{step.direction} · step {i} of {len(steps) - 1}" + said * (i >= known_from)
        for i, step in enumerate(steps)
    ]
    moments = moments_of(steps, diagram.headings, diagram.numbers)
    return PassesScene(readouts, diagram, moments, [step.page for step in steps])


class TrainingScene(NamedTuple):
    """The diagram with both passes done, as training moves the weights."""

    frames: Array
    passes: PassesScene
    loss: Figure


def training_scene(job: Job) -> TrainingScene:
    return job.keep("training", lambda: _training(job.result))


def _training(result: Backprop) -> TrainingScene:
    run, outputs = result.run, _outputs(result)
    frames = frame_steps(len(outputs) - 1, TRAINING_FRAMES)
    diagram = _modules(result.stages, blanks=False, biases=True)
    moments, shown = [], dict[str, str]()
    for theta in run.path[frames]:
        texts = diagram.headings | modules.numbers(trace_pass(result.model, theta))
        changed = {
            k: v for k, v in texts.items() if shown.get(k) != v and k[:2] not in ("∂W", "∂b")
        }
        moments.append(Moment(changed))
        shown = texts
    readouts = [
        f"Step {step} · loss {run.losses[step]:.7g}"
        + f" · output {outputs[step, 0]:.8g}" * (outputs.shape[1] == 1)
        for step in frames
    ]
    entry = OPTIMIZERS[result.experiment.optimizer]
    curve = Curve(entry.label, run.loss_steps, run.losses, entry.colour)
    loss = curves_figure([curve], frames, "Loss", log=True)
    return TrainingScene(frames, PassesScene(readouts, diagram, moments, []), loss)


def descent_figure(result: WorkedExpression) -> Figure:
    values = np.array([graph.value for graph in result.path])
    curve = Curve("The result", np.arange(len(values)), values, BLUE)
    return curves_figure([curve], curve.steps[-1:], "Result")


def checks_table(job: Job) -> pd.DataFrame:
    """Every gradient beside its finite-difference check, from the loss down to the inputs."""
    rows = [
        {
            "Entry": check.name,
            "Module": check.module,
            "Value": f"{check.value:.8g}",
            "Backpropagation": f"{check.gradient + 0.0:.8g}",
            "Finite difference": f"{check.estimate + 0.0:.8g}",
            "Check": _verdict(check),
        }
        for check in job.result.checks
    ]
    table = pd.DataFrame(rows)
    return table if isinstance(job.result, Backprop) else table.drop(columns="Module")


def _verdict(check: Check) -> str:
    if not check.agrees:
        return "✗ differs"
    return "at a corner" if isinstance(check, Corner) else "✓ agrees"


def training_table(result: Backprop) -> pd.DataFrame:
    rows = {
        "Steps taken": map(str, result.run.loss_steps),
        "Loss": map("{:.7g}".format, result.run.losses),
        "Output": (", ".join(map("{:.8g}".format, row)) for row in _outputs(result)),
    }
    return pd.DataFrame(rows)


@np.errstate(all="ignore")
def _outputs(result: Backprop) -> Array:
    path = result.run.path
    return result.model.outputs(path, result.model.data.x).reshape(len(path), -1)
