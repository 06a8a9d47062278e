"""Builds shaped values lane by lane."""

from collections.abc import Callable

from foldcheck.semantics.context import Context
from foldcheck.semantics.lanes import tabulate_many
from foldcheck.terms import Lane, Position, Shaped
from foldcheck.terms.shaped import flatten, unflatten


def tabulate(ctx: Context, shape: Position, lane: Callable[[Context, Position], Lane]) -> Shaped:
    """The value with `lane(ctx, at)` at each position. `lane` must use the `ctx` it is given.

    Unlike the function of a plain `Shaped`, it may be undefined and make choices.
    """
    return tabulate_many(ctx, shape, lambda ctx, at: (lane(ctx, at),), 1)[0]


def reshaped(source: Shaped, shape: Position) -> Shaped:
    """The same lanes in the same row-major order."""
    return Shaped(shape, lambda at: source.at(unflatten(flatten(at, shape), source.shape)))
