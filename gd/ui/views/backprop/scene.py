"""The charts and tables of the Backpropagation page."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.charts.backprop import modules_figure, panel_figure
from gd.charts.curves import Curve
from gd.charts.figure import BLUE, RED
from gd.charts.film import Scene
from gd.experiments.backprop.experiment import Backprop
from gd.experiments.backprop.passes import ModuleCall, trace_pass
from gd.optimizers import OPTIMIZERS
from gd.training.plan import frame_steps
from gd.ui.server.jobs import Job
from gd.ui.views.backprop.workings import short, steps_of

STEPS_A_SECOND = 0.8  # slow enough to see each module take its turn
TRAINING_FRAMES = 41


def backprop_scene(job: Job) -> Scene:
    """One frame for each step of the two passes. The figures are the diagram and the arithmetic."""
    return job.keep("passes", lambda: _passes(job.result))


def training_scene(job: Job) -> Scene:
    """The diagram with both passes done, as training moves the weights."""
    return job.keep("training", lambda: _training(job.result))


def checks_table(job: Job) -> pd.DataFrame:
    """Every gradient beside its finite-difference check, from the loss down to the inputs."""

    def build() -> pd.DataFrame:
        rows = [
            {
                "Entry": check.name,
                "Module": check.module,
                "Value": f"{check.value:.8g}",
                "Backpropagation": f"{check.gradient + 0.0:.8g}",
                "Finite difference": f"{check.estimate + 0.0:.8g}",
                "Check": "✓ agrees" if check.agrees else "✗ differs",
            }
            for check in job.result.checks
        ]
        return pd.DataFrame(rows)

    return job.keep("checks", build)


def training_table(job: Job) -> pd.DataFrame:
    result: Backprop = job.result
    run, outputs = result.run, _outputs(result)
    rows = {
        "Steps taken": map(str, run.loss_steps),
        "Loss": map("{:.7g}".format, run.losses),
        "Output": map("{:.8g}".format, outputs),
    }
    return pd.DataFrame(rows)


@np.errstate(all="ignore")
def _outputs(result: Backprop) -> Array:
    return result.model.outputs(result.run.path, result.model.data.x).ravel()


def _cell(value: float) -> str:
    """As many digits as fit a cell of the diagram, up to three."""
    spellings = [short(value, form) for form in (".3g", ".2g", ".1e", ".0e")]
    return next((text for text in spellings if len(text) <= 7), spellings[-1])


def _cells(stages: Sequence[ModuleCall]) -> tuple[list[int], list[str], list[str]]:
    """The column, the value and the gradient of each cell."""
    quantities = [stages[0].input, *(stage.output for stage in stages)]
    return (
        [column for column, quantity in enumerate(quantities) for _ in quantity.value],
        [_cell(value) for quantity in quantities for value in quantity.value[:, 0]],
        [_cell(value) for quantity in quantities for value in quantity.gradient[:, 0]],
    )


def _passes(result: Backprop) -> Scene:
    stages, steps = result.stages, steps_of(result.stages, result.experiment)
    column, values, gradients = map(np.array, _cells(stages))
    known_values, known_gradients, at_work, titles, colours, readouts = [], [], [], [], [], []
    for number, step in enumerate(steps):
        direction, colour = ("Backward", RED) if step.backward else ("Forward", BLUE)
        known_values.append(step.backward | (column <= step.stage + 1))
        known_gradients.append(step.backward & (column >= step.stage + step.holds_back))
        at_work.append(np.where(np.arange(len(stages)) == step.stage, colour, ""))
        titles.append(f"{direction} · {step.title}")
        colours.append(colour)
        has_output = step.backward or step.stage >= len(stages) - 2
        readouts.append(
            f"{direction} · step {number} of {len(steps) - 1}"
            + f" · output {result.output:.8g}" * has_output
        )
    diagram = modules_figure(
        stages,
        np.where(known_values, values, ""),
        np.where(known_gradients, gradients, ""),
        np.array(at_work),
    )
    panel = panel_figure(titles, colours, [s.symbols for s in steps], [s.numbers for s in steps])
    return Scene(np.arange(len(steps)), readouts, [diagram, panel], [], "")


def _training(result: Backprop) -> Scene:
    run, outputs = result.run, _outputs(result)
    frames = frame_steps(len(outputs) - 1, TRAINING_FRAMES)
    cells = [_cells(trace_pass(result.model, theta)) for theta in run.path[frames]]
    _, values, gradients = map(np.array, zip(*cells, strict=True))
    at_rest = np.full((1, len(result.stages)), "")
    readouts = [
        f"Step {step} · loss {loss:.7g} · output {output:.8g}"
        for step, loss, output in zip(frames, run.losses[frames], outputs[frames], strict=True)
    ]
    label, _, colour = OPTIMIZERS[result.experiment.optimizer]
    curve = Curve(label, run.loss_steps, run.losses, colour)
    diagram = modules_figure(result.stages, values, gradients, at_rest)
    return Scene(frames, readouts, [diagram], [curve], "Loss")
