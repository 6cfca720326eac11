import pytest

import gd
from gd.optimizers import OPTIMIZERS

EVERY_OPTION = [
    *(entry.optimizer for entry in OPTIMIZERS.values() if entry.optimizer.maths()),
    gd.SGD(0.02, weight_decay=0.2),
    gd.SGD(0.02, 0.5, dampening=0.3, weight_decay=0.1),
    gd.Adagrad(0.3, initial_accumulator_value=0.1, eps=1e-2),
    gd.Adagrad(0.3, lr_decay=0.5, weight_decay=0.1),
    gd.RMSprop(0.01, 0.8, 1e-2, momentum=0.6),
    gd.RMSprop(0.01, 0.9, centered=True, weight_decay=0.1),
    gd.Adadelta(0.7, 0.6, 1e-3, 0.1),
    gd.Adam(0.1, (0.7, 0.9), 1e-2),
    gd.Adam(0.1, (0.9, 0.3), weight_decay=0.2, amsgrad=True),
    gd.AdamW(0.1, (0.5, 0.95), 1e-4, 0.3),
    gd.Lion(0.05, (0.5, 0.8), 0.3),
]


@pytest.fixture(params=EVERY_OPTION, ids=repr)
def writable(request):
    """Each optimizer that can be written as maths, with each option that changes its rule."""
    return request.param
