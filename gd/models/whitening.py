"""Whitening: coordinates in which the features are uncorrelated, and equally spread.

A linear model's Hessian is close to (how the loss bends among the outputs) ⊗ (the features'
covariance). Dividing a gradient by that turns a narrow valley into a nearly round bowl.
Parameters and gradients are tables here: (outputs, 1 + features), with the intercepts first.
"""

from dataclasses import dataclass, replace
from typing import Self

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
        self.matrix = np.zeros((len(moments), len(self.variances)))  # (1, x) @ matrix is white
        self.matrix[0, 0], self.matrix[1:, 1:] = 1, axes[:, real] / np.sqrt(variances[real])
        self.penalty = np.append(0, l2 / variances[real])  # its bend in each white direction

    def hessian(self, x: Array, bends: Array) -> Array:
        """One output's, in white coordinates, if its loss bends so much on each of these rows."""
        return self.matrix.T @ (products(x, bends) / len(x)) @ self.matrix + np.diag(self.penalty)

    def distance_bound(self, gradient: Array, x: Array, least_bends: Array) -> Array | None:
        """Newton's step if the loss bent on each of these rows only by the least that it does.

        The true step is shorter. None if some direction hardly bends on them: it may be a plateau.
        """
        sizes, directions = np.linalg.eigh(self.hessian(x, least_bends))
        if sizes[0] < FAINTEST_PROOF:
            return None
        directions = self.matrix @ directions
        return gradient @ directions / sizes @ directions.T


@dataclass(frozen=True)
class InverseHessian:
    """A guess at it. Called with a flat gradient, it gives a flat step."""

    whitening: Whitening
    output_bends: Array  # (outputs, outputs), the mean over the rows
    output_axes: Array
    gains: Array  # one over the bend, for each output axis and each white direction
    telling: Array  # white directions, as columns, for which `among_telling` is used instead
    among_telling: Array

    @classmethod
    def of(cls, whitening: Whitening, output_bends: Array) -> Self:
        bends, axes = np.linalg.eigh(output_bends)
        real = _not_flat(bends)  # a shift that all classes share is no direction either
        gains = 1 / (bends[real, None] + whitening.penalty)
        none = np.empty((len(whitening.penalty), 0))
        return cls(whitening, output_bends, axes[:, real], gains, none, np.empty((0, 0)))

    def sharpened(self, parameters: Array, x: Array, p: Array) -> Self:
        """With softmax's own Hessian, on rows x, in the few directions that tell classes apart.

        Only along those do a row's probabilities p change, so only there is the product far off.
        """
        white, classes = self.whitening, len(p)
        slopes = (parameters @ white.matrix * white.variances)[:, 1:]
        telling = np.zeros((len(white.variances), 1 + min(classes - 1, slopes.shape[1])))
        telling[0, 0] = 1
        telling[1:, 1:] = np.linalg.svd(slopes, full_matrices=False)[2][: classes - 1].T
        reading = white.matrix @ telling
        u = reading[1:].T @ x.T + reading[:1].T
        pu = (p[:, None] * u).reshape(-1, len(x))
        alone = np.tile(pu @ u.T, classes) * np.kron(np.eye(classes), np.ones((len(u),) * 2))
        hessian = (alone - pu @ pu.T) / len(x)
        hessian += np.kron(np.eye(classes), telling.T * white.penalty @ telling)
        # A little of the plain guess, and a bend for the shared shift, keep it invertible.
        hessian += np.kron(self.output_bends / 100 + 1 / classes, np.eye(len(u)))
        return replace(self, telling=telling, among_telling=np.linalg.inv(hessian))

    def __call__(self, g: Array) -> Array:
        outputs, matrix, telling = len(self.output_axes), self.whitening.matrix, self.telling
        slope = np.column_stack([g[:outputs], g[outputs:].reshape(outputs, -1)]) @ matrix
        along = slope @ telling
        step = self.output_axes @ (self.output_axes.T @ (slope - along @ telling.T) * self.gains)
        own = (self.among_telling @ along.ravel()).reshape(along.shape)
        step = (step + (own - step @ telling) @ telling.T) @ matrix.T
        return np.append(step[:, 0], step[:, 1:])


def _not_flat(eigenvalues: Array) -> Array:
    return eigenvalues > 1e-14 * len(eigenvalues) * eigenvalues.max(initial=0)
