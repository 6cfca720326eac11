"""A line's loss and gradient, written out as they are derived by hand."""

from dataclasses import dataclass

import numpy as np

from gd.arrays import Array


@dataclass(frozen=True, eq=False)
class LineByHand:
    """Theta is (..., 2): the intercept, then the slope."""

    x: Array
    y: Array

    def predict(self, theta: Array, x: Array) -> Array:
        return theta[..., 1:] * x + theta[..., :1]

    def errors(self, theta: Array) -> Array:
        return self.predict(theta, self.x) - self.y

    def loss(self, theta: Array) -> Array:
        """J = Σe² / 2m."""
        return np.square(self.errors(theta)).mean(-1) / 2

    def gradient(self, theta: Array) -> Array:
        """∂J/∂e is e/m, and e moves by 1 with the intercept and by x with the slope."""
        errors = self.errors(theta)
        return np.stack([errors.mean(-1), (errors * self.x).mean(-1)], axis=-1)

    def log_likelihood(self, theta: Array) -> Array:
        """How probable the points are, if each is the line plus normal noise of spread 1."""
        return -len(self.x) * (self.loss(theta) + np.log(2 * np.pi) / 2)
