"""Slices through a network's loss, which has far too many dimensions to see whole."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gd.arrays import Array
from gd.experiments.fit import Fit
from gd.models.supervised import sample
from gd.objectives.surfaces import Window

ROWS = 500  # the loss is measured on at most so many
WORK = 4e9  # weights × rows × places
NUMBERS_AT_ONCE = 200_000


class PathPlane(NamedTuple):
    """Through the path's end, along its two main directions (Li and others, 2018)."""

    origin: Array
    directions: Array  # (2, P), of length 1 and at right angles
    path: Array  # (steps, 2): the path's shadow on the plane
    share: float  # of the path's squared distance from its end, how much lies in the plane

    def window(self) -> Window:
        """A square round the path, with room to see what lies beyond."""
        low, high = self.path.min(0), self.path.max(0)
        return Window.square(0.75 * float((high - low).max()), *((low + high) / 2).tolist())


def best_plane(path: Array) -> PathPlane:
    """Of all planes through the end of a path (steps, P), the one that lies closest to it."""
    offsets = path.astype(float) - path[-1]
    if not (np.isfinite(offsets).all() and offsets.any()):
        cause = "have overflowed" if offsets.any() else "never moved"
        raise ValueError(f"The weights {cause}, so there is no path to lay a plane through.")
    _, lengths, directions = np.linalg.svd(offsets, full_matrices=False)
    # Either sign would do. With these, the path starts at the upper left.
    directions = (
        directions[:2] * np.where(directions[:2] @ offsets[0] * [1, -1] > 0, -1, 1)[:, None]
    )
    squares = (lengths / lengths[0]) ** 2
    return PathPlane(
        path[-1], directions, offsets @ directions.T, squares[:2].sum() / squares.sum()
    )


def losses_at(
    fit: Fit, origin: Array, directions: Array, places: Array, pause: Callable[[], object]
) -> Array:
    """The training loss at origin + places @ directions. `pause` is called between blocks."""
    objective, rows = fit.objective, sample(fit.objective.data, ROWS)
    flat, losses = places.reshape(-1, len(directions)), []
    at_once = int(np.clip(NUMBERS_AT_ONCE // len(origin), 1, 100))
    with np.errstate(all="ignore"):
        for first in range(0, len(flat), at_once):
            pause()
            thetas = origin + flat[first : first + at_once] @ directions
            losses.append(objective.loss(thetas.astype(origin.dtype), rows))
        return fit.run.plan.loss_scale * np.concatenate(losses, dtype=float).reshape(
            places.shape[:-1]
        )


def plane_losses(fit: Fit, plane: PathPlane, pause: Callable[[], object] = lambda: None) -> Array:
    """The loss on a grid over the plane's window: a coarser one for a larger network."""
    each = len(plane.origin) * min(fit.objective.rows, ROWS)
    side = next((side for side in (61, 41, 25) if side**2 * each <= WORK), 17)
    return losses_at(fit, plane.origin, plane.directions, plane.window().grid(side), pause)


def line_losses(
    fit: Fit, other: Array, pause: Callable[[], object] = lambda: None
) -> tuple[Array, Array]:
    """Places on the line from the fit's weights (0) to the `other`s (1), and the loss at each."""
    places, ours = np.linspace(-0.2, 1.2, 71), fit.run.theta
    return places, losses_at(fit, ours, (other - ours)[None], places[:, None], pause)
