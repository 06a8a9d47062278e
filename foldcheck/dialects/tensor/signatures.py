"""What the signatures of ops on tensors and memrefs have in common."""

from collections.abc import Callable, Sequence

from foldcheck.dialects import Constraint, Kind, Op, Types
from foldcheck.ir import (
    DYNAMIC,
    ArrayAttr,
    Attribute,
    ShapedType,
    TensorType,
    Type,
    UnrankedType,
    Value,
    integers_of,
)
from foldcheck.semantics.constraints import is_scalar

Groups = tuple[tuple[int, ...], ...]


class ShapedOp(Op):
    """An op on whole tensors or memrefs."""

    lanewise = False


class Containers(Constraint):
    """Tensors or memrefs, by their keywords."""

    def __init__(
        self,
        *keywords: str,
        min_rank: int = 0,
        max_rank: int | None = None,
        unranked: bool = False,
        element: Callable[[Type], bool] = is_scalar,
    ) -> None:
        self.ranked = [Types(element, k, min_rank=min_rank, max_rank=max_rank) for k in keywords]
        self.unranked = keywords if unranked else ()

    def accepts(self, type: Type) -> bool:
        if isinstance(type, UnrankedType):
            return type.keyword in self.unranked
        if isinstance(type, TensorType) and type.extras:
            # An encoding may change what an op means: an empty sparse tensor holds zeros.
            return False
        return any(kind.accepts(type) for kind in self.ranked)


Tensors = Containers("tensor")
MemRefs = Containers("memref", element=lambda type: True)
MaybeUnrankedTensors = Containers("tensor", unranked=True)
MaybeUnrankedMemRefs = Containers("memref", unranked=True, element=lambda type: True)


def _read_groups(attribute: Attribute) -> Groups | None:
    if not isinstance(attribute, ArrayAttr):
        return None
    groups = tuple(group for item in attribute.items if (group := integers_of(item)))
    return groups if len(groups) == len(attribute.items) else None


Reassociation: Kind[Groups] = Kind(_read_groups)


def type_of(value: Value) -> ShapedType:
    """The type of a value that the signature says is ranked."""
    assert isinstance(value.type, ShapedType)
    return value.type


def fills(static: Sequence[int], dynamic: Sequence[Value], length: int) -> bool:
    """Whether a list has this length, and one operand for each dynamic entry."""
    return len(static) == length and static.count(DYNAMIC) == len(dynamic)


def is_permutation(axes: Sequence[int], rank: int) -> bool:
    return sorted(axes) == list(range(rank))


def are_axes(axes: Sequence[int], rank: int) -> bool:
    """Whether these are different dimensions of a shape of this rank."""
    return len(set(axes) & set(range(rank))) == len(axes)


def may_be_cast(old: Type, new: Type) -> bool:
    """Whether the two shapes can be equal at run time."""
    if not isinstance(old, ShapedType) or not isinstance(new, ShapedType):
        return True
    pairs = zip(old.shape, new.shape, strict=False)
    return old.rank == new.rank and all(None in pair or pair[0] == pair[1] for pair in pairs)
