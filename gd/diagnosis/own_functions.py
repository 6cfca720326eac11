"""Faults in a caller's own `f` or `grad`. They would mislead every other rule, so they go first."""

from collections.abc import Callable

from gd.diagnosis.landscape import Landscape
from gd.diagnosis.verdict import Verdict

ASKED_FIRST: tuple[Callable[[Landscape], Verdict | None], ...] = ()
