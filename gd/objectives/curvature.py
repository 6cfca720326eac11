"""How the loss bends around a point: the Hessian's eigenvalues and Newton's step."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gd.arrays import Array
from gd.objectives.objective import Batch, Objective

MOST_FOR_WHOLE_HESSIAN = 60  # parameters; past this, Lanczos' method finds the main directions
MOST_FOR_SECOND_LOOK = 1e10  # directions × parameters × rows


@dataclass(frozen=True)
class Curvature:
    eigenvalues: Array  # ascending
    directions: Array  # one row for each eigenvalue
    newton_step: Array  # from here to the bottom of the local bowl
    is_bowl: bool  # no direction bends down, and no flat direction still slopes
    flat_directions: int
    complete: bool  # False when only the main directions were explored
    exact: bool  # from a formula for the Hessian, not from nudges
    twice: bool  # measured with two nudges
    sensitivity: Array  # the square root of the bend along each parameter's own axis
    valleys: Array  # the gentlest directions, once every parameter is equally sensitive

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
    objective: Objective,
    theta: Array,
    batch: Batch | None = None,
    directions: int = 40,
    gradient: Array | None = None,
    nudge: float = 1e-4,
    twice: bool = False,
) -> Curvature | None:
    """The curvature at one point, or None where the loss is undefined or overflows.

    Without a formula, it is measured by moving each parameter by `nudge` times its size.
    Measuring `twice`, the second time with a double nudge, cancels most of that nudge's error.
    """
    theta = theta.astype(float)
    with np.errstate(all="ignore"):
        gradient = objective.gradient(theta, batch) if gradient is None else gradient
        hessian = objective.hessian(theta) if batch is None else None
        exact = hessian is not None
        if hessian is not None:
            basis = np.eye(len(theta))
        else:
            basis, bent = _explore(objective, theta, batch, gradient, directions, nudge)
            if twice and len(basis) == len(theta):
                bent += (
                    bent - _explore(objective, theta, batch, gradient, directions, 2 * nudge)[1]
                ) / 3
            hessian = (basis @ bent.T + bent @ basis.T) / 2
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            return None
        eigenvalues, vectors = np.linalg.eigh(hessian)
        ways, complete = vectors.T @ basis, len(basis) == len(theta)
        diagonal = np.diag(hessian) if complete else np.abs(eigenvalues) @ np.square(ways)
        sensitivity = np.sqrt(np.abs(diagonal))
        flat_below, level_below = 1e-14, 1e-14
        if twice:  # what is left is round-off, of a known size
            flat_below = 3e-12
            level_below *= sensitivity @ objective.lengths(theta)
            level_below += 1e-10 * np.sqrt(np.abs(objective.loss(theta, batch)))
        step, is_bowl, flat, valleys = _newton(hessian, basis @ gradient, flat_below, level_below)
    return Curvature(
        eigenvalues,
        ways,
        step @ basis,
        is_bowl,
        flat,
        complete,
        exact,
        twice,
        sensitivity,
        valleys @ basis,
    )


def own_size(objective: Objective, theta: Array, start: Array) -> Array:
    """The length that each parameter's error is measured against.

    Its value misleads when that is 0 or has a large offset, and the way that it came misleads
    after a distant start. The middle one of these two and the objective's unit does neither.
    """
    travelled = np.abs(theta - start)
    ends = np.minimum(travelled, objective.unit), np.maximum(travelled, objective.unit)
    return np.clip(np.abs(theta), *ends)


def is_minimum(
    objective: Objective,
    theta: Array,
    start: Array,
    tolerance: float = 1e-7,
    bend: Curvature | None = None,
) -> bool:
    """Whether the bottom of a bowl lies within `tolerance` of theta, relative to its own size.

    A small gradient proves nothing: it is small on a plateau, on a saddle and in small units.
    Pass `bend` if the curvature at theta is already known.
    """
    size = own_size(objective, theta, start)
    with np.errstate(all="ignore"):
        bend = bend or curvature(objective, theta)
        if bend is None or not _bottom_is_near(objective, theta, bend, size, tolerance):
            return False
        if not bend.complete:  # the gentlest directions, which hide the most, are found last
            affordable = MOST_FOR_SECOND_LOOK / (len(theta) * max(objective.rows, 1))
            bend = curvature(objective, theta, directions=int(np.clip(affordable, 40, 300)))
            if bend is None or not _bottom_is_near(objective, theta, bend, size, tolerance):
                return False
        if bend.flat_directions and bend.complete and _ran_flat(objective, theta, start, bend):
            return False
        return bend.exact or _ground_agrees(objective, theta, start, bend, size, tolerance)


def _ran_flat(objective: Objective, theta: Array, start: Array, bend: Curvature) -> bool:
    """A direction that was bent at the start and is flat now has run out onto a plateau."""
    if bend.twice:
        felt = bend.sensitivity @ objective.lengths(theta)
        if abs(objective.loss(theta)) <= 1e-22 * felt**2:
            return False  # an exact fit, as at the flat bottom of x⁴ or (xy − 1)²
        # On the steep ground of the start, values show a level way better than bends do.
        ways = bend.valleys[: bend.flat_directions]
        moves = 1e-3 * ways / np.abs(ways / objective.lengths(start)).max(1, keepdims=True)
        if not any(first_change(objective, start, move[None]) for move in moves):
            return False
    before = curvature(objective, start, twice=bend.twice)
    return before is None or bend.flat_directions > before.flat_directions


def _bottom_is_near(
    objective: Objective, theta: Array, bend: Curvature, size: Array, tolerance: float
) -> bool:
    if not bend.is_bowl:
        return False
    step = np.abs(bend.newton_step)
    near = tolerance * size + 1e-13 * np.abs(theta)
    # A parameter whose best value is 0 has no size, so it borrows a little from the others...
    borrowed = 0.01 * tolerance * min(size.max(), objective.unit) + 1e-13 * np.abs(theta).max()
    # ...unless the loss is so sensitive to it that even this little matters.
    sensitivity = bend.sensitivity
    if (step <= near + borrowed).all() and (step * sensitivity).max() <= 2 * near @ sensitivity:
        return True
    # When every best value is 0, the step itself is round-off.
    fall = np.square(step @ sensitivity)
    return bool(step.max() <= 1e-15 * objective.unit and fall <= 1e-16 * abs(objective.loss(theta)))


def first_change(objective: Objective, theta: Array, moves: Array, least_fall: float = 0) -> int:
    """Try ever longer moves: 1 if the loss first rises, −1 if it first falls, 0 if it is level."""
    here = float(objective.loss(theta))
    round_off = 1e-13 * abs(here)
    for move in moves:
        change = float(objective.loss(theta + move)) - here
        if change < -round_off - least_fall:
            return -1
        if not change <= round_off + least_fall:  # an undefined point is a wall
            return 1
    return 0


def _ground_agrees(
    objective: Objective, theta: Array, start: Array, bend: Curvature, size: Array, tolerance: float
) -> bool:
    """Estimated bends can be wrong, and x³ looks like a bowl just right of 0. So feel around."""
    gradient, loss = objective.gradient(theta), objective.loss(theta)
    promised = abs(gradient @ bend.newton_step)
    least_fall = float(4 * promised + tolerance**2 * abs(objective.loss(start) - loss))
    reach = max(np.abs(theta - start).max(), np.abs(theta).max()) or objective.unit
    ways = list(bend.valleys)
    if gradient.any():
        ways.append(gradient / np.abs(gradient).max())
    for way in ways:
        shortest = max(2 * tolerance * np.abs(way) @ size, 1e-12 * reach)
        rungs = np.geomspace(shortest, reach, 13)[:, None]
        sides = {first_change(objective, theta, rungs * side, least_fall) for side in (way, -way)}
        if sides not in ({1}, {0}):  # level on one side only is the edge of a plateau
            return False
    return True


def _explore(
    objective: Objective,
    theta: Array,
    batch: Batch | None,
    gradient: Array,
    directions: int,
    nudge: float,
) -> tuple[Array, Array]:
    """Unit directions at right angles, and how the gradient changes along each."""
    sizes = objective.lengths(theta)

    def bend(direction: Array) -> Array:
        h = nudge / np.linalg.norm(direction / sizes)
        ahead = objective.gradient(theta + h * direction, batch)
        change = ahead - objective.gradient(theta - h * direction, batch)
        # On a straight slope the change is only round-off, which must not pass for a bend.
        return np.where(np.abs(change) < 1e-5 * nudge * np.abs(ahead), 0, change) / (2 * h)

    if len(theta) <= max(MOST_FOR_WHOLE_HESSIAN, directions):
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


def _newton(
    hessian: Array, gradient: Array, flat_below: float, level_below: Any
) -> tuple[Array, bool, int, Array]:
    # Rescaling to a unit diagonal keeps a parameter in tiny units from passing for a flat one.
    scale = np.sqrt(np.abs(np.diag(hessian)))
    scale[scale == 0] = 1
    bends, vectors = np.linalg.eigh(hessian / scale / scale[:, None])
    slopes = vectors.T @ (gradient / scale)
    flat = np.abs(bends) <= flat_below * len(bends) * np.abs(bends).max()
    step = -(vectors[:, ~flat] @ (slopes[~flat] / bends[~flat])) / scale
    # A flat direction is harmless only if it is level, as between two copies of one feature.
    sloping = np.abs(slopes[flat]).max(initial=0) > 1e-3 * np.abs(slopes).max() + level_below
    unused = (np.diag(hessian) == 0) & (gradient != 0)
    is_bowl = bends[-1] > 0 and bends[0] > -1e-7 and not sloping and not unused.any()
    valleys = vectors.T[:3] / scale
    return step, bool(is_bowl), int(flat.sum()), valleys / np.linalg.norm(valleys, axis=1)[:, None]
