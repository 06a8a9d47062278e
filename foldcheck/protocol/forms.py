"""The forms of an op that only some engines read."""

from enum import StrEnum, auto


class OpForm(StrEnum):
    """A generator asks about one as about an optional attribute: `builder.accepts(op, form)`."""

    ALIGNED_TENSOR = auto()
    """An access to a tensor states an alignment."""
    ANY_RANK = auto()
    """The vector of a masked or indexed access need not be a row."""
    ANY_SHAPE = auto()
    """A reshape does more than split or merge neighbouring dimensions."""
    ANY_STRIDE = auto()
    """The last stride of the base need not be 1."""
    DYNAMIC_POSITION = auto()
    EMPTY_BODY = auto()
    INNER_SCALABLE = auto()
    """A dimension other than the last is scalable."""
    INTEGER_BOUNDS = auto()
    MASKED = auto()
    """The op stands in `vector.mask`."""
    NARROW_LANES = auto()
    """The lanes are integers of a fixed width, where they could only be `index`."""
    NUMBER_KINDS = auto()
    """It combines by `maxnumf` or `minnumf`."""
    ORDERED_NUMBER_KINDS = auto()
    """It combines by `maximumnumf` or `minimumnumf`."""
    PERMUTED_MASK = auto()
    POISON_POSITION = auto()
    RANK_ZERO = auto()
    SCALABLE = auto()
    SCALABLE_MASK = auto()
    SCALABLE_PERMUTATION = auto()
    """A transfer broadcasts or permutes a vector that has a scalable dimension."""
    STRIDED_LAYOUT = auto()
    TENSOR_BASE = auto()
    VARIABLE_PARAMETERS = auto()
    """A zero point, shift or the like need not be a constant."""
    ZERO_OFFSET = auto()
    """An offset of 0 along a dynamic stride leaves a view's offset static."""


UPCOMING_FORMS = frozenset([OpForm.NARROW_LANES, OpForm.ORDERED_NUMBER_KINDS])
"""Drawn only for an engine that is ahead of the releases."""
