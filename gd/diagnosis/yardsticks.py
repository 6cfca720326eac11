"""What a run is measured against: a blind guess, simple guesses, and a surface's lowest point."""

import numpy as np

from gd.arrays import Array
from gd.models.losses import CrossEntropy, SquaredProbability
from gd.models.supervised import Supervised, sample
from gd.objectives.objective import Batch
from gd.objectives.surfaces import Terrain, Window

NEIGHBOURS = 2, 5, 12, 30
ROWS, FEW_COLUMNS = 400, 4


def classifies(model: Supervised) -> bool:
    return isinstance(model.criterion, CrossEntropy | SquaredProbability)


def blind_error(model: Supervised, rows: Batch) -> float:
    """The loss of ignoring the inputs, and always giving the average answer."""
    y = rows.y.T.astype(float)
    answer = y.mean(axis=1, keepdims=True)
    if classifies(model):
        share = answer.clip(1e-9, 1 - 1e-9)
        answer = np.log(share / (1 - share) if len(y) == 1 else share)
    return float(model.criterion.each(answer + 0 * y, y).mean())


def unexplained(answers: Array, y: Array) -> float:
    """1 − R²: 0 for perfect answers, and 1 for the average. Classes count as 0 and 1."""
    variance = y.var(axis=0, dtype=float).sum()
    return float(np.square(answers - y, dtype=float).sum() / len(y) / variance) if variance else 0.0


def noise_share(data: Batch) -> float:
    """About how much of the targets' variance no model can explain."""
    noise, (rows, columns) = _neighbours_unexplained(data), data.x.shape
    rows = min(rows, ROWS)
    if not FEW_COLUMNS < columns < 0.8 * rows:
        return noise
    # Among many columns no row is near another. A line copes, once its overfit is allowed for.
    return min(noise, line_unexplained(data) * (rows + columns) / (rows - columns))


def _neighbours_unexplained(data: Batch) -> float:
    """Guess each row from the rows most like it. That needs no training, so none can fail."""
    if len(data.y) < 2:
        return 0.0  # a lone row has no neighbour, and no variance to explain
    x, y = _standardised_sample(data)
    lengths = np.square(x).sum(axis=1)
    distances = lengths + lengths[:, None] - 2 * x @ x.T
    np.fill_diagonal(distances, np.inf)
    nearest = y[distances.argsort(axis=1)[:, : min(max(NEIGHBOURS), len(x) - 1)]]
    return min(1.0, *(unexplained(nearest[:, :k].mean(axis=1), y) for k in NEIGHBOURS))


def line_unexplained(data: Batch) -> float:
    """What the best straight line leaves."""
    x, y = _standardised_sample(data)
    design = np.hstack([np.ones((len(x), 1)), x])
    return unexplained(design @ np.linalg.lstsq(design, y)[0], y)


def _standardised_sample(data: Batch) -> tuple[Array, Array]:
    x, y, _ = sample(data, ROWS)
    x = x.astype(float)
    return np.nan_to_num((x - x.mean(axis=0)) / x.std(axis=0), posinf=0, neginf=0), y


def lowest_point(terrain: Terrain, near: Array) -> Array:
    """The nearest of the known minima. Otherwise search the picture, in ever smaller windows."""
    if len(minima := terrain.minima):
        return minima[np.linalg.norm(minima - near, axis=1).argmin()]
    picture = window = terrain.surface.window
    for side in (41, *[9] * 8):
        grid = window.grid(side).reshape(-1, 2)
        grid = grid.clip([picture.left, picture.bottom], [picture.right, picture.top])
        points = np.pad(grid, [(0, 0), (0, len(near) - 2)])
        heights = terrain.loss(points)
        lowest = points[np.where(np.isfinite(heights), heights, np.inf).argmin()]
        window = Window.square((window.right - window.left) / (side - 1), *lowest[:2])
    return lowest
