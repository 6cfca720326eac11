"""Real code: a run as a NumPy program, a PyTorch program and an exercise. None needs gd."""

import numpy as np

from gd.experiments.problem import Problem
from gd.experiments.programs import in_numpy, in_torch, notebook
from gd.experiments.programs.exercises import trial_point
from gd.experiments.programs.itinerary import Itinerary
from gd.experiments.programs.listing import paragraphs, solved
from gd.experiments.programs.model import ModelToWrite
from gd.experiments.programs.saving import npz, write, zipped
from gd.experiments.programs.surface import Walk
from gd.experiments.programs.updates import label
from gd.optimizers import OPTIMIZERS, Newton
from gd.optimizers.whitened import WhitenedLBFGS
from gd.training.run import Run

__all__ = ["files", "refusal", "write", "zipped"]

WRITTEN_OUT = {type(entry.optimizer) for entry in OPTIMIZERS.values()} - {Newton} | {WhitenedLBFGS}


def refusal(run: Run) -> str:
    """The setting that keeps this run from being written out, in a sentence; or else ""."""
    trip = Itinerary(run)
    for first, optimizer, _ in trip.stretches:
        setting = "optimizer" if first == 1 else "changes"
        if isinstance(optimizer, Newton):
            return (
                f"Newton's method ({setting}) cannot be exported: its second derivatives are too "
                "long to write out. L-BFGS can."
            )
        if type(optimizer) not in WRITTEN_OUT:
            return (
                "An optimizer written in Python (optimizer) cannot be exported. Write it as a "
                "gd.Rule, which can."
            )
    if trip.to_the_bottom and run.status != "converged":
        return (
            "L-BFGS (optimizer) on so long a table can be exported only once it has "
            "converged. Another optimizer can be at any step."
        )
    return ""


def files(run: Run, problem: Problem | None = None) -> dict[str, bytes]:
    """By name. `problem` is the data of a fit, and a run on a surface has none."""
    if reason := refusal(run):
        raise ValueError(reason)
    trip, start = Itinerary(run), run.plan.start
    by = ", then ".join(dict.fromkeys(label(stretch.optimizer) for stretch in trip.stretches))
    with np.errstate(all="ignore"):
        if problem:
            model = ModelToWrite(trip, problem)
            title, arrays, point = f"{model.title}: {by}", model.arrays(), trial_point(start)
            pieces, torch = in_numpy.on_data(model), in_torch.on_data(model)
        else:
            walk = Walk(trip)
            title, arrays, point = f"Across a surface: {by}", walk.arrays(), start
            pieces, torch = in_numpy.on_a_surface(walk), in_torch.on_a_surface(walk)
    ending = f"In GD Lab, step {trip.last_step:,} had a loss of {run.losses[-1]:.7g}."
    book, expected = notebook.exercise(title, pieces, point, ending)
    numpy = paragraphs(*(piece.lines for piece in pieces))
    rounding = "\n\nPyTorch rounds in its own way, and a long or jumpy run can grow the gap.\n"
    texts = {
        "train_numpy.py": f'"""{title}, in plain NumPy. {ending}"""\n\n{solved(numpy)}\n',
        "train_torch.py": f'"""{title}, in PyTorch. {ending}{rounding}"""\n\n{solved(torch)}\n',
        "exercise.ipynb": book,
    }
    data = {"data.npz": arrays, "checks.npz": expected}
    made = {name: text.encode() for name, text in texts.items()}
    return made | {name: npz(arrays) for name, arrays in data.items() if arrays}
