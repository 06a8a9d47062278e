"""What TOSA's ops share: their types, and the rules on shapes."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from foldcheck.dialects import Constraint, Context, Op, attribute, result, spelled
from foldcheck.dialects.tensor.extents import as_tensor
from foldcheck.dialects.tensor.signatures import Containers, may_be_cast
from foldcheck.errors import Unsupported
from foldcheck.ir import I1, INDEX, FloatType, IntegerType, ShapedType, Type, Value, integers_of
from foldcheck.semantics.fields import AttributeField
from foldcheck.terms import FALSE, Shaped, Term, all_of
from foldcheck.terms.shaped import position, same


def has_bits(type: Type) -> bool:
    return isinstance(type, IntegerType) and type is not INDEX


def is_signed(type: Type) -> bool:
    """TOSA reads a signless integer as signed."""
    return has_bits(type) and type is not I1 and not is_unsigned(type)


def is_unsigned(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.sign == "u"


def is_real(type: Type) -> bool:
    """A float with infinities and NaNs, as TOSA's arithmetic needs."""
    return isinstance(type, FloatType) and type.format.nans == "ieee"


def is_number(type: Type) -> bool:
    return is_signed(type) or is_real(type)


def is_data(type: Type) -> bool:
    return has_bits(type) or isinstance(type, FloatType)


def is_bool(type: Type) -> bool:
    return type is I1


class Tensors(Containers):
    def __init__(self, element: Callable[[Type], bool]) -> None:
        super().__init__("tensor", unranked=True, element=element)
        self.element = element

    def accepts(self, type: Type) -> bool:
        return super().accepts(type) and self.element(type.element)


class _Shapes(Constraint):
    def accepts(self, type: Type) -> bool:
        return type.text.startswith("!tosa.shape<")


Data, Numbers, Reals = Tensors(is_data), Tensors(is_number), Tensors(is_real)
Bits, Signed, Bools = Tensors(has_bits), Tensors(is_signed), Tensors(is_bool)
Shapes = _Shapes()

NanMode = spelled("#tosa.nan_mode<{}>", "PROPAGATE", "IGNORE")


def nan_mode() -> AttributeField[str]:
    return attribute(NanMode, name="nan_mode", default="PROPAGATE")


def listed(shape: Value) -> tuple[int, ...] | None:
    """The numbers of a `!tosa.shape`, which is a constant in a valid program."""
    op = shape.owner
    values = op.attributes.get("values") if op and op.name == "tosa.const_shape" else None
    return None if values is None else integers_of(values)


def is_alike(*values: Value) -> bool:
    return len({value.type.element for value in values}) == 1


def only_lane(tensor: Shaped) -> Any:
    """That of a zero point, a shift or a padding value."""
    return tensor.at(position([0] * len(tensor.shape)))


class TosaOp(Op):
    """`tensor(ctx, *operands)` gives the result. Operands may be unranked, so it checks ranks."""

    lanewise = False
    out = result(Data)
    tensor: Callable[..., Shaped]
    reduces: ClassVar[bool] = False
    """Whether a lane combines many, which makes a large instance dear to run."""

    @property
    def element(self) -> Any:
        return self.operation.result.type.element

    def meaning(self, ctx: Context, *operands: Any) -> Shaped:
        given = [x for group in operands for x in (group if isinstance(group, list) else [group])]
        # TOSA has no empty tensor.
        extents = [n for x in given if isinstance(x, Shaped) for n in x.shape]
        self.insist(ctx, all_of([extent.ne(0) for extent in extents]))
        tensor, type = self.tensor(ctx, *operands), self.operation.result.type
        if isinstance(type, ShapedType):
            self.expect(may_be_cast(type.with_shape([n.known for n in tensor.shape]), type))
        return as_tensor(ctx, tensor, type)

    def expect(self, holds: bool) -> None:
        """Old releases verify few shapes. An op that breaks the rules must not prove anything."""
        if not holds:
            reason = f"the shapes of {self.name} are not as the specification demands"
            raise Unsupported(reason, self.name)

    def insist(self, ctx: Context, condition: Term) -> None:
        """An `ERROR_IF` of the specification, which dynamic extents may leave to run time."""
        self.expect(condition is not FALSE)
        ctx.require(condition)

    def match(self, ctx: Context, first: Sequence[Term], second: Sequence[Term]) -> None:
        self.expect(len(first) == len(second))
        self.insist(ctx, same(first, second))
