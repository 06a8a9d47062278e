"""What a pattern may do to the IR."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from foldcheck.errors import suggestion
from foldcheck.ir import NO_ATTRIBUTES, POISON, Attribute, Block, Operation, Region, Type, Value
from foldcheck.ir.declarations import stored
from foldcheck.protocol.constants import Constant, number_attr
from foldcheck.protocol.results import ProtocolError
from foldcheck.semantics.custom_dialects import own_constant
from foldcheck.semantics.registry import lookup


def materialize_constant(attribute: Attribute, type: Type, dialect: str = "") -> Operation | None:
    """The constant op for `attribute`. It has the attribute's own type, even if that is wrong."""
    if attribute == POISON:
        return Operation("ub.poison", (), [type], {"value": POISON})
    own_type = getattr(attribute, "type", None)
    if own_type is stored(type) and (own := own_constant(attribute, type, [dialect])):
        return own
    if own_type is stored(type) is not type:
        reason = f"no op makes a constant of {type}; declare a ConstantOp that gives one"
        raise ProtocolError("error-constant-type", reason)
    return own_type and Operation("arith.constant", (), [own_type], {"value": attribute})


def _set_field(op: Operation, key: str, value: object) -> None:
    cls = lookup(op.name)
    fields = {field.name: field for field in cls.attribute_fields} if cls else {}
    if cls is None or key not in fields:
        hint = suggestion(key, fields) or "; give it an Attribute"
        raise ValueError(f"{op.name} declares no attribute {key}{hint}")
    fields[key].__set__(cls(op), value)


class Rewriter:
    """Collects a pattern's changes. They take effect only if the pattern returns a success."""

    def __init__(self, uses: Counter[Value], dialect: str = "") -> None:
        self._uses, self._dialect = uses, dialect
        self.created: list[Operation] = []
        self.redirected: dict[Value, Value] = {}
        self.erases = False

    def is_used(self, value: Value) -> bool:
        return self._uses[value] > 0

    def has_one_use(self, value: Value) -> bool:
        return self._uses[value] == 1

    def create(
        self,
        name: str,
        operands: Iterable[Value],
        result_types: Iterable[Type],
        attributes: Mapping[str, object] = NO_ATTRIBUTES,
        regions: Sequence[Region] = (),
    ) -> Operation:
        """A new op, which goes before the one that matched.

        An attribute that the op declares may be given as its field reads it.
        """
        spelt = {key: each for key, each in attributes.items() if isinstance(each, Attribute)}
        op = Operation(name, operands, result_types, spelt or NO_ATTRIBUTES, regions)
        for key, value in attributes.items():
            if key not in spelt:
                _set_field(op, key, value)
        self.created.append(op)
        return op

    def constant(self, value: Attribute | Constant | int | float, type: Type) -> Value:
        """A new constant. A number fills every lane."""
        attribute = value.attribute if isinstance(value, Constant) else value
        exact = attribute if isinstance(attribute, Attribute) else number_attr(attribute, type)
        constant = materialize_constant(exact, type, self._dialect) if exact else None
        if constant is None:
            raise ValueError(f"there is no constant {value} of type {type}")
        self.created.append(constant)
        return constant.result

    def replace_uses(self, old: Value, new: Value) -> None:
        self.redirected[old] = new

    def inline(self, block: Block, arguments: Sequence[Value] = ()) -> list[Value]:
        """Moves the ops of `block` before the op that matched, and returns what it yielded."""
        *body, terminator = block.operations
        self.created.extend(body)
        self.redirected.update(zip(block.arguments, arguments, strict=True))
        return terminator.operands

    def erase(self) -> None:
        """Erases the op that matched, which is a success whatever the pattern returns."""
        self.erases = True
