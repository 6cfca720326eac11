"""The loss of the 20-point line, as a surface over its intercept and slope."""

from gd import datasets
from gd.models.linear import LinearModel
from gd.models.losses import SquaredError
from gd.models.network import Network
from gd.objectives.objective import Batch
from gd.objectives.surfaces import Surface, Window


def line_loss() -> Surface:
    x, y = datasets.load("line20").to_numpy(float).T
    model = LinearModel(Network([1, 1]), SquaredError(), Batch(x[:, None], y[:, None]))
    assert model.optimum is not None
    window = Window(-2.5, 3.5, 0.4, 1.6)
    return Surface(model, window, (3, 1.4), (tuple(model.optimum),), ("intercept", "slope"))
