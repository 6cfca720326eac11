"""The workshop's lessons, in order."""

from gd.lessons import derivatives, descent, networks
from gd.lessons.lesson import Lesson

_IN_ORDER = [
    derivatives.SLOPE,
    descent.CLIFF,
    descent.SCALING,
    descent.MOMENTUM,
    descent.ADAM,
    descent.NOISE,
    descent.SADDLE,
    networks.CROSS_ENTROPY,
    derivatives.CHAIN_RULE,
    networks.XOR,
    networks.VANISHING,
    networks.OVERFITTING,
]
LESSONS: dict[str, Lesson] = {lesson.key: lesson for lesson in _IN_ORDER}
