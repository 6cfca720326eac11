"""A model's answer over the plane, as small grids that the browser enlarges, blends and colours."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.charts.packing import pack, track

LONGEST_BLEND = 8  # frames


class Grids(NamedTuple):
    """Fields on a grid, in rows from the bottom up, at some of a film's frames."""

    frames: Array  # the frames between these are blends of their neighbours
    moving: Array  # (frames but the last, fields, rows, columns)
    last: Array  # (fields, rows, columns): finer, since playback comes to rest there

    def parts(self, levels: int, cap: float = 1e30) -> dict[str, Any]:
        stretches = [self.moving, self.last[None]] if len(self.moving) else [self.last[None]]
        tracks = [track(values, levels, cap) for values in stretches]
        return {"frames": self.frames.tolist(), "tracks": tracks}


class Shading(NamedTuple):
    """One field is coloured by its sign. Of several, the largest gives a place its colour."""

    grids: Grids
    colours: Sequence[str]  # as #rrggbb: for negative and positive, or for each field
    opacities: Array  # for sizes of the field from 0 to `fullest`, evenly spaced
    fullest: float
    edged: bool  # whether a line is drawn where a field is 0

    def packed(self) -> bytes:
        # Past a few times the fullest colour, a size no longer helps to place the edge.
        grids = self.grids.parts(127, cap=3 * self.fullest)
        opacities = np.rint(255 * self.opacities).astype(np.uint8)
        return pack(self._asdict() | {"grids": grids, "opacities": opacities})


def key_frames(probes: Array, unseen: float, most: int) -> Array:
    """Frames from which all others can be blended. A run that jumps about needs more of them.

    `probes` (frames, ...) samples what is drawn, and a mean error of `unseen` in it is let pass.

    >>> steady = np.arange(17.0)
    >>> key_frames(steady, 0.1, 99).tolist(), key_frames(steady + (steady == 4), 0.1, 99).tolist()
    ([0, 8, 16], [0, 2, 3, 4, 5, 6, 8, 16])
    """
    probes = np.nan_to_num(probes.reshape(len(probes), -1))
    every = np.arange(len(probes))
    keys = np.union1d(every[::LONGEST_BLEND], every[-1:])
    while 1 < len(keys) < most:
        stretch = np.searchsorted(keys, every[:-1], side="right") - 1
        before, after = keys[stretch], keys[stretch + 1]
        share = ((every[:-1] - before) / (after - before)).astype(probes.dtype)[:, None]
        blends = probes[before] * (1 - share) + probes[after] * share
        errors = np.maximum.reduceat(np.abs(blends - probes[:-1]).mean(1), keys[:-1])
        worst = np.argsort(-errors, kind="stable")[: min((errors > unseen).sum(), most - len(keys))]
        if not len(worst):
            break
        keys = np.union1d(keys, (keys[worst] + keys[worst + 1]) // 2)
    return keys
