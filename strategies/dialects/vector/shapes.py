"""Vector types as lists of dimensions, and lanes of what may be a scalar or a vector."""

from collections.abc import Sequence

from foldcheck.dialects.vector.shapes import Dim, vector_of
from foldcheck.ir import Type


def vector_or_scalar(dims: Sequence[Dim], element: Type) -> Type:
    return vector_of(dims, element) if dims else element
