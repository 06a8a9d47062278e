"""Why a verdict is what it is. Code reads these values; the sentences are only for people."""

from enum import Enum, auto


class Ground(Enum):
    """What kept a function from a proof, or what made its proof empty."""

    ALWAYS_UNDEFINED = auto()
    """The input is undefined or poison for all arguments, so any output refines it."""
    CONTESTED = auto()
    """The two sides differ under one accepted reading, and agree under another."""
    SOLVER_LIMIT = auto()
    SAMPLED = auto()
    """Only some extents, strides, ranks or values of `vscale` were tried."""
    LOOP = auto()
    """A loop or a recursion was not followed to its end."""
    ROUNDING = auto()
    """A library function, a fastmath flag or a free order leaves floats with no one right value."""
    UNMODELLED = auto()
    """The sides differ in what the model does not describe in full, such as an unread attribute."""
    NO_MEANING = auto()
    """An op, type or attribute has none."""
    TOO_LARGE = auto()
    NOTHING_TRIED = auto()
    """No arguments were found on which the input is defined."""
    SIGNATURE = auto()
    INTERNAL_ERROR = auto()
