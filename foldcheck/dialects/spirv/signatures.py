"""SPIR-V's types, and the signatures that many of its ops share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from foldcheck.dialects import Builder, Constraint, Op, operand, result, same_shape, same_type
from foldcheck.ir import I1, INDEX, IntegerType, Type, VectorType, vector_type
from foldcheck.semantics.constraints import width_of
from foldcheck.terms import Datum, Lane, Shaped
from foldcheck.terms.shaped import few_positions

LENGTHS = (2, 3, 4, 8, 16)
_DRAWN_COUNTS = (1,) * 14 + (2, 2, 2, 3, 4)


def is_integer(type: Type) -> bool:
    """Its sign, if it has one, means nothing: each op says how it reads the bits."""
    return isinstance(type, IntegerType) and type is not INDEX and type.width in (8, 16, 32, 64)


def is_float(type: Type) -> bool:
    return type.text in ("f16", "f32", "f64")


def is_any_float(type: Type) -> bool:
    return is_float(type) or type.text == "bf16"


def is_number(type: Type) -> bool:
    return is_integer(type) or is_any_float(type)


def is_scalar(type: Type) -> bool:
    return type is I1 or is_number(type)


def count_of(type: Type) -> int:
    """Of components: 1 for a scalar, and 0 for a shape that SPIR-V lacks."""
    if isinstance(type, VectorType) and type.rank == 1 and type.is_static:
        return type.shape[0] or 0 if type.shape[0] in LENGTHS else 0
    return int(type.element is type)


def with_count(element: Type, count: int) -> Type:
    return element if count == 1 else vector_type([count], element)


def total_width(type: Type) -> int:
    return count_of(type) * width_of(type.element)


class Components(Constraint):
    """Scalars and vectors, with one of these numbers of components."""

    def __init__(self, element: Callable[[Type], bool], counts: Sequence[int] = (1, *LENGTHS)):
        self.element, self.counts = element, counts
        # Few ops take `bf16`, and only in the newest releases.
        self._drawn = lambda type: element(type) and type.text != "bf16"

    def accepts(self, type: Type) -> bool:
        return count_of(type) in self.counts and self.element(type.element)

    def draw(self, builder: Builder) -> Type:
        counts = [n for n in _DRAWN_COUNTS if n in self.counts]
        return with_count(builder.element(self._drawn), builder.draw.pick(counts))


Ints, Floats = Components(is_integer), Components(is_float)
Bools = Components(lambda type: type is I1)
ShortFloats = Components(lambda type: type.text in ("f16", "f32"))
ScalarInt = Components(is_integer, (1,))
Vectors, FloatVectors = Components(is_scalar, LENGTHS), Components(is_float, LENGTHS)


def components(datum: Datum) -> list[Any]:
    if isinstance(datum, Shaped):
        return [datum.at(at) for at in few_positions(datum.shape) or ()]
    return [datum]


def composed(lanes: Sequence[Lane]) -> Datum:
    """SPIR-V has no vector of one component."""
    return lanes[0] if len(lanes) == 1 else Shaped.of([len(lanes)], lanes)


class Instruction(Op):
    # MLIR writes each other attribute to the binary as a decoration.
    owns_plain_attributes = True


class Tabled(Instruction):
    """An op that `declare` makes from a row of a table."""

    row: ClassVar[Any]

    def meaning(self, ctx: Any, *operands: Any) -> Any:
        return self.row(ctx, *operands)


def declare(base: type[Tabled], rows: Mapping[str, Any]) -> None:
    for name, row in rows.items():
        members = {"row": staticmethod(row) if callable(row) else row, "__module__": __name__}
        type(name, (base,), members, name=f"spirv.{name}")


def bools_like(source: Constraint) -> Constraint:
    return same_shape(source, I1)


def taking(
    count: int,
    types: Constraint,
    giving: Callable[[Constraint], Constraint] = lambda same: same,
    base: type[Tabled] = Tabled,
) -> type[Tabled]:
    """The signature of so many operands of one type, and of a result that follows from it."""
    shared = same_type(types)
    fields = {name: operand(shared) for name in ("x", "y", "z")[:count]}
    members = {**fields, "out": result(giving(shared)), "__module__": __name__}
    return type("Signature", (base,), members)
