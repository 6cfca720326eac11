"""Whitening: coordinates in which the features are uncorrelated, and equally spread.

A linear model's Hessian is close to (how the loss bends among the outputs) ⊗ (the features'
covariance). Dividing a gradient by that turns a narrow valley into a nearly round bowl.
Parameters and gradients are laid out here as (outputs, 1 + features), with the intercepts first.
"""

import numpy as np

from gd.arrays import Array
from gd.models.long_tables import products

FAINTEST_PROOF = 1e-6  # with a gentler whitened bend, round-off would hide the bottom


class Whitening:
    """For standardised features. `moments` is the mean of their `products`."""

    def __init__(self, moments: Array, l2: float) -> None:
        variances, axes = np.linalg.eigh(moments[1:, 1:])
        real = _not_flat(variances)  # a copy of a feature adds no direction
        self.variances = np.append(1, variances[real])
        self.axes = np.zeros((len(moments), len(self.variances)))
        self.axes[0, 0], self.axes[1:, 1:] = 1, axes[:, real]
        self.penalty = np.append(0, np.full(real.sum(), l2))

    def inverse(self, output_bends: Array) -> tuple[Array, Array]:
        """The outputs' own axes, and one over the bend for each of them and each feature axis."""
        bends, axes = np.linalg.eigh(output_bends)
        real = _not_flat(bends)  # nor does a shift that all classes share
        return axes[:, real], 1 / (np.outer(bends[real], self.variances) + self.penalty)

    def distance_bound(self, gradient: Array, x: Array, least_bends: Array) -> Array | None:
        """Newton's step if the loss bent on each of these rows only by the least that it does.

        The true step is shorter. None if some direction hardly bends on them: it may be a plateau.
        """
        white = self.axes / np.sqrt(self.variances)
        bends = white.T @ (products(x, least_bends) / len(x)) @ white
        bends += np.diag(self.penalty / self.variances)
        sizes, directions = np.linalg.eigh(bends)
        if sizes[0] < FAINTEST_PROOF:
            return None
        directions = white @ directions
        return gradient @ directions / sizes @ directions.T


def _not_flat(eigenvalues: Array) -> Array:
    return eigenvalues > 1e-14 * len(eigenvalues) * eigenvalues.max(initial=0)
