"""Vector types as lists of dimensions, and lanes of what may be a scalar or a vector."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from foldcheck.dialects import Context, Types
from foldcheck.ir import FloatType, IntegerType, Type, Value, VectorType, vector_type
from foldcheck.terms import FALSE, TRUE, Datum, Lane, Position, Shaped, Term
from foldcheck.terms.shaped import index


class Dim(NamedTuple):
    extent: int
    scalable: bool = False

    def at_run_time(self, ctx: Context) -> Term:
        return ctx.vscale * self.extent if self.scalable else index(self.extent)


Dims = tuple[Dim, ...]
UNIT = Dim(1)


def is_element(type: Type) -> bool:
    return isinstance(type, IntegerType | FloatType)


def dims_of(of: Value | Type) -> Dims:
    """A scalar has none."""
    return _dims(of.type if isinstance(of, Value) else of)


@lru_cache(maxsize=4096)
def _dims(type: Type) -> Dims:
    if not isinstance(type, VectorType):
        return ()
    return tuple(map(Dim, [extent or 0 for extent in type.shape], type.scalable))


def extents_of(of: Value | Type) -> list[int]:
    """At a `vscale` of 1."""
    return [dim.extent for dim in dims_of(of)]


def is_scalable(dims: Sequence[Dim]) -> bool:
    return any(dim.scalable for dim in dims)


def vector_of(dims: Sequence[Dim], element: Type) -> VectorType:
    return vector_type([dim.extent for dim in dims], element, [dim.scalable for dim in dims])


def run_shape(ctx: Context, of: Value) -> Position:
    return tuple([dim.at_run_time(ctx) for dim in dims_of(of)])


def lane_at(datum: Datum, at: Sequence[Term]) -> Any:
    """A scalar is its own lane everywhere."""
    return datum.at(tuple(at)) if isinstance(datum, Shaped) else datum


def with_lanes(ctx: Context, of: Value, lane: Callable[[Position], Lane]) -> Any:
    """The datum of a vector or a scalar."""
    return Shaped(run_shape(ctx, of), lane) if isinstance(of.type, VectorType) else lane(())


def either(condition: Term, chosen: Callable[[], Lane], other: Callable[[], Lane]) -> Lane:
    """Builds only the lane that is picked, where that is known."""
    if condition is TRUE:
        return chosen()
    return other() if condition is FALSE else chosen().merge(condition, other())


class Vectors(Types):
    def __init__(
        self,
        element: Callable[[Type], bool] = is_element,
        min_rank: int = 0,
        max_rank: int | None = None,
        static: bool = False,
    ) -> None:
        super().__init__(element, "vector", min_rank=min_rank, max_rank=max_rank, static=static)
