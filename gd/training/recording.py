"""What a run keeps of its past, within a fixed size."""

from array import array
from typing import NamedTuple

from gd.arrays import Array
from gd.optimizers.base import State
from gd.training.patience import Best
from gd.training.plan import Plan
from gd.training.trail import Trail

PATH_BYTES, SNAPSHOT_BYTES = 32_000_000, 4_000_000


class Snapshot(NamedTuple):
    """Enough to go on from. The random numbers follow from the seed and the step."""

    step: int
    theta: Array
    state: State
    best: Best | None = None


class Recording:
    """Every loss that was measured, and a thinned share of the parameters and snapshots."""

    def __init__(self, plan: Plan, first: Snapshot, loss: Array) -> None:
        self._marks, self._size = plan.marks, plan.start.nbytes
        self.path: Trail[tuple[int, Array]] = Trail(PATH_BYTES // (self._size + 200))
        self.snapshots: Trail[Snapshot] = Trail(min(SNAPSHOT_BYTES // (3 * self._size), 32))
        self.loss_steps: list[int] = []
        self.losses: list[Array] = []
        self.clipped_steps = array("q")
        self.add(first, loss)

    def add(self, now: Snapshot, loss: Array) -> None:
        self.loss_steps.append(now.step)
        self.losses.append(loss)
        self.last_theta = now.theta
        if self._marks is None or now.step in self._marks or not self.path.kept:
            self.path.offer((now.step, now.theta))
            self.snapshots.offer(now)

    def visited(self) -> list[tuple[int, Array]]:
        kept, last = self.path.kept, self.loss_steps[-1]
        return kept if kept[-1][0] == last else [*kept, (last, self.last_theta)]

    def snapshot_before(self, step: int) -> Snapshot:
        return next(s for s in reversed(self.snapshots.kept) if s.step <= step)

    @property
    def nbytes(self) -> int:
        arrays = len(self.path.kept) + 3 * len(self.snapshots.kept)
        losses = len(self.losses) * (self.losses[0].nbytes + 80)
        return arrays * (self._size + 200) + losses + 8 * len(self.clipped_steps)
