"""The commonest way for a large table to be partly separable: a category with one outcome.

Newton's method finds every kind of separation, but it is too dear for a large table.
"""

from collections.abc import Iterator

from gd.arrays import Array
from gd.models.supervised import sample
from gd.objectives.objective import Batch


def has_one_sided_category(data: Batch) -> bool:
    """A sample names the suspects, and the whole table confirms one."""
    x, y, _ = sample(data)
    for columns in _families(x > x.min(axis=0)):
        suspect = any(_lacks_a_class(y[members]) for members in _groups(x[:, columns]))
        if suspect and any(
            members.any() and _lacks_a_class(data.y[members])
            for members in _groups(data.x[:, columns])
        ):
            return True
    return False


def _families(raised: Array) -> Iterator[slice]:
    """Each column alone, and each stretch of columns that are never raised together."""
    first = 0
    for column in range(raised.shape[1]):
        yield slice(column, column + 1)
        if (raised[:, first:column].any(axis=1) & raised[:, column]).any():
            yield slice(first, column)
            first = column
    yield slice(first, None)


def _groups(x: Array) -> Iterator[Array]:
    """Sets of rows whose logits these columns can move, while leaving all others as they are."""
    raised = x > x.min(axis=0)
    if x.shape[1] == 1:
        yield raised[:, 0]
    two_valued = (~raised | (x == x.max(axis=0))).all()
    if two_valued and raised.sum(axis=1).max() == 1:
        yield ~raised.any(axis=1)  # the level that has no column of its own


def _lacks_a_class(y: Array) -> bool:
    return bool(not y.any(axis=0).all() or y.all())
