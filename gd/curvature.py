"""How the loss bends around a point: the Hessian's eigenvalues and Newton's step."""

from dataclasses import dataclass

import numpy as np

from gd.arrays import Array
from gd.objective import Batch, Objective

MOST_FOR_WHOLE_HESSIAN = 60  # parameters; past this, Lanczos' method finds the main directions


@dataclass(frozen=True)
class Curvature:
    eigenvalues: Array  # ascending
    directions: Array  # one row for each eigenvalue
    newton_step: Array  # from here to the bottom of the local bowl
    is_bowl: bool  # no direction bends down, and no flat direction still slopes
    flat_directions: int
    complete: bool  # False when only the main directions were explored

    @property
    def largest(self) -> float:
        return float(self.eigenvalues[-1])

    @property
    def smallest(self) -> float:
        return float(self.eigenvalues[0])

    @property
    def gentlest(self) -> float:
        """The smallest upward bend. Directions that change nothing at all are left out."""
        bending = self.eigenvalues[self.eigenvalues > 1e-15 * len(self.eigenvalues) * self.largest]
        return float(bending[0]) if len(bending) else 0.0

    @property
    def condition(self) -> float:
        return self.largest / self.gentlest if self.gentlest > 0 else np.inf


def curvature(
    objective: Objective, theta: Array, batch: Batch | None = None, directions: int = 40
) -> Curvature | None:
    """The curvature at one point, or None where the loss is undefined or overflows."""
    theta = theta.astype(float)
    with np.errstate(all="ignore"):
        gradient = objective.gradient(theta, batch)
        hessian = objective.hessian(theta) if batch is None else None
        if hessian is not None:
            basis = np.eye(len(theta))
        else:
            basis, bent = _explore(objective, theta, batch, gradient, directions)
            hessian = (basis @ bent.T + bent @ basis.T) / 2
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            return None
        eigenvalues, vectors = np.linalg.eigh(hessian)
        step, is_bowl, flat = _newton(hessian, basis @ gradient)
    complete = len(basis) == len(theta)
    return Curvature(eigenvalues, vectors.T @ basis, step @ basis, is_bowl, flat, complete)


def is_minimum(objective: Objective, theta: Array, start: Array, tolerance: float = 1e-7) -> bool:
    """Whether the bottom of a bowl lies within `tolerance` of theta, relative to its own size.

    A small gradient proves nothing: it is small on a plateau, on a saddle and in small units.
    """
    bend = curvature(objective, theta)
    if bend is None or not bend.is_bowl:
        return False
    size = np.maximum(np.abs(theta), np.abs(theta - start))
    near = tolerance * (size + 0.01 * size.max()) + 1e-15 * objective.unit
    if not (np.abs(bend.newton_step) <= near).all():
        return False
    if bend.flat_directions and bend.complete:
        # A direction that was bent at the start and is flat now has run out onto a plateau.
        before = curvature(objective, start)
        return before is not None and bend.flat_directions <= before.flat_directions
    return True


def _explore(
    objective: Objective, theta: Array, batch: Batch | None, gradient: Array, directions: int
) -> tuple[Array, Array]:
    """Unit directions at right angles, and how the gradient changes along each."""
    h = 1e-4 * max(float(np.abs(theta).max()), objective.unit)

    def bend(direction: Array) -> Array:
        ahead = objective.gradient(theta + h * direction, batch)
        return (ahead - objective.gradient(theta - h * direction, batch)) / (2 * h)

    if len(theta) <= MOST_FOR_WHOLE_HESSIAN:
        axes = np.eye(len(theta))
        return axes, np.array([bend(axis) for axis in axes])
    # Lanczos: each direction is the previous one's bend, less what is already covered.
    random = np.random.default_rng(0)
    basis, bent, fresh = np.empty((0, len(theta))), [], gradient
    for _ in range(min(directions, len(theta))):
        length = np.linalg.norm(fresh)
        if not np.linalg.norm(fresh - basis @ fresh @ basis) > 1e-8 * length:
            fresh = random.normal(size=len(theta))
        for _ in range(2):  # twice, or round-off brings old directions back
            fresh = fresh - basis @ fresh @ basis
        basis = np.vstack([basis, fresh / np.linalg.norm(fresh)])
        fresh = bend(basis[-1])
        bent.append(fresh)
    return basis, np.array(bent)


def _newton(hessian: Array, gradient: Array) -> tuple[Array, bool, int]:
    # Rescaling to a unit diagonal keeps a parameter in tiny units from passing for a flat one.
    scale = np.sqrt(np.abs(np.diag(hessian)))
    scale[scale == 0] = 1
    bends, vectors = np.linalg.eigh(hessian / scale / scale[:, None])
    slopes = vectors.T @ (gradient / scale)
    flat = np.abs(bends) <= 1e-14 * len(bends) * np.abs(bends).max()
    step = -(vectors[:, ~flat] @ (slopes[~flat] / bends[~flat])) / scale
    # A flat direction is harmless only if it is level, as between two copies of one feature.
    sloping = np.abs(slopes[flat]).max(initial=0) > 1e-3 * np.abs(slopes).max() + 1e-14
    unused = (np.diag(hessian) == 0) & (gradient != 0)
    is_bowl = bends[-1] > 0 and bends[0] > -1e-7 and not sloping and not unused.any()
    return step, bool(is_bowl), int(flat.sum())
