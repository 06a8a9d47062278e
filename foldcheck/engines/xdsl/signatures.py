"""Valid instances of an xDSL op class, found by trying a pool of types and attributes on it."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from random import Random

from xdsl.dialects import builtin, func
from xdsl.dialects.utils import BitEnumAttribute, EnumAttribute
from xdsl.ir import Attribute, Block, Region, TypeAttribute
from xdsl.irdl import (
    AttrOrPropDef,
    IRDLOperation,
    OpDef,
    OperandDef,
    OperandOrResultDef,
    OptionalDef,
    VariadicDef,
    VerificationContext,
)
from xdsl.traits import IsTerminator

from foldcheck.engines.releases.respelling import read_respelt
from foldcheck.engines.xdsl.dialects import dialect_named
from foldcheck.engines.xdsl.syntax import generic_text, parse_value
from foldcheck.errors import FoldcheckError
from foldcheck.ir import Program, programs_in
from foldcheck.semantics.custom_types import declared_types

_TYPES = (
    "i8 i32 i1 i16 i64 i4 i7 i33 i128 index f32 f64 f16 "
    "vector<2xi8> tensor<2xi8> tensor<2xf32> complex<f32>"
)
_OTHER_INTEGER_TYPES = "i64 i32 index i1 i8 ui32 si32 si12 ui5 i20"
_FLOATS = (0.0, 1.0, -0.0, -1.0, 2.0, 0.1, float("inf"), float("nan"))
_MAX_EXAMPLES = 16
_MAX_TYPINGS = 60
_MAX_TRIED_TYPINGS = 3000
_MAX_SETTINGS = 24

_Typing = tuple[Attribute, ...]
"""A type for each operand field, and then for each result field."""


def why_not_generated(cls: type[IRDLOperation]) -> str | None:
    definition = cls.get_irdl_definition()
    if definition.regions:
        return "it has regions"
    return "it ends a block" if definition.successors or cls.has_trait(IsTerminator) else None


def instances_of(cls: type[IRDLOperation], pool: Sequence[Attribute] = ()) -> list[Program]:
    """Functions of one op each. `pool` holds a dialect's own types and attributes."""
    if why_not_generated(cls):
        return []
    definition = cls.get_irdl_definition()
    own_types: list[Attribute] = [item for item in pool if isinstance(item, TypeAttribute)]
    types = list(
        dict.fromkeys([*own_types, *_declared_examples(), *map(parse_value, _TYPES.split())])
    )
    choices = [[type for type in types if _takes(field, type)] for field in _fields(definition)]
    # xDSL's verifiers let mixed types pass where no folder expects them, so alike ones come first.
    for typings in _typings(choices, len(definition.operands)):
        valid = (
            list(_instances(cls, typing, pool)) for typing in islice(typings, _MAX_TRIED_TYPINGS)
        )
        if found := [each for some in islice(filter(None, valid), _MAX_TYPINGS) for each in some]:
            return found
    return []


def _declared_examples() -> Iterator[Attribute]:
    """Those of the declared types that xDSL has."""
    for own in declared_types():
        dialect = dialect_named(own.name.partition(".")[0])
        if dialect and any(cls.name == own.name for cls in dialect.attributes):
            for example in own.examples()[:_MAX_EXAMPLES]:
                try:
                    yield parse_value(example.text)
                except Exception as error:
                    raise FoldcheckError(
                        f"xDSL refuses {example}; check the `syntax`, the parameters and "
                        f"`is_valid` of {own.__name__}"
                    ) from error


def _fields(definition: OpDef) -> list[OperandOrResultDef]:
    return [field for _, field in (*definition.operands, *definition.results)]


def _takes(field: OperandOrResultDef, type: Attribute) -> bool:
    try:
        field.constr.verify((type,), VerificationContext())  # type: ignore[attr-defined]
    except Exception:
        return False
    return True


def _typings(choices: list[list[Attribute]], operands: int) -> Iterator[Iterator[_Typing]]:
    """All fields alike; then the operands alike; then any."""
    for alike in (len(choices), operands, 0):
        free = [options for options in choices[:alike] if len(options) > 1]
        shared = [type for type in (free[0] if free else []) if all(type in each for each in free)]
        if alike == 0 or not free:
            yield product(*choices)
        else:
            yield (
                typing
                for type in shared
                for typing in product(
                    *[[type] if len(options) > 1 else options for options in choices[:alike]],
                    *choices[alike:],
                )
            )


def _instances(
    cls: type[IRDLOperation], typing: _Typing, pool: Sequence[Attribute]
) -> Iterator[Program]:
    definition = cls.get_irdl_definition()
    named = {**definition.attributes, **definition.properties}
    options = {
        name: _values(field, typing, pool)
        for name, field in named.items()
        if not name.endswith("SegmentSizes")
    }
    is_variadic = any(isinstance(field, VariadicDef) for _, field in definition.operands)
    settings = list(islice(product(*options.values()), 50 * _MAX_SETTINGS))
    if len(settings) > _MAX_SETTINGS:
        settings[1:] = Random(0).sample(settings[1:], _MAX_SETTINGS - 1)
    for count, setting in product((2, 1, 3) if is_variadic else (1,), settings):
        chosen = {n: value for n, value in zip(options, setting, strict=True) if value is not None}
        try:
            text = generic_text(_function(cls, typing, count, chosen))
            program = next(programs_in(read_respelt(text)))
        except Exception:
            continue
        yield program


def _function(
    cls: type[IRDLOperation], typing: _Typing, count: int, chosen: dict[str, Attribute]
) -> func.FuncOp:
    definition, block = cls.get_irdl_definition(), Block()
    operands = [
        [block.insert_arg(type, len(block.args)) for _ in range(_size(field, count))]
        for (_, field), type in zip(definition.operands, typing, strict=False)
    ]
    op = cls.build(
        operands=operands,
        result_types=[[type] for type in typing[len(operands) :]],
        properties={name: value for name, value in chosen.items() if name in definition.properties},
        attributes={name: value for name, value in chosen.items() if name in definition.attributes},
    )
    block.add_ops([op, func.ReturnOp(*op.results)])
    function = func.FuncOp("f", (block.arg_types, op.result_types), Region(block))
    function.verify()
    return function


def _size(field: OperandDef, count: int) -> int:
    if isinstance(field, OptionalDef):
        return count % 2
    return count if isinstance(field, VariadicDef) else 1


def _values(
    field: AttrOrPropDef, typing: _Typing, pool: Sequence[Attribute]
) -> list[Attribute | None]:
    """What to try for an attribute: from the first family of values that it takes at all."""
    others = map(parse_value, _OTHER_INTEGER_TYPES.split())
    families: list[list[Attribute]] = [
        [item for item in pool if not isinstance(item, TypeAttribute)],
        [case for base in field.constr.get_bases() or () for case in _cases(base)],
        *[
            _numbers(type)
            for type in (*typing[-1:], *typing[:1], *others, builtin.f32, builtin.f64)
        ],
        [builtin.UnitAttr()],
        [builtin.DenseArrayBase.from_list(builtin.i64, [n]) for n in (0, 1)],
    ]
    taken = ([value for value in family if field.constr.verifies(value)] for family in families)
    absent = isinstance(field, OptionalDef) or field.default_value is not None
    return [*[None] * absent, *next(filter(None, taken), [])]


def _cases(cls: type[Attribute]) -> list[Attribute]:
    if issubclass(cls, EnumAttribute):
        return [cls.new(case) for case in cls.enum_type]
    if issubclass(cls, BitEnumAttribute):
        return [cls.new(frozenset(some)) for some in ([], *([case] for case in cls.enum_type))]
    return []


def _numbers(type: Attribute) -> list[Attribute]:
    if isinstance(type, builtin.AnyFloat):
        return [builtin.FloatAttr(value, type) for value in _FLOATS]
    if not isinstance(type, builtin.IntegerType | builtin.IndexType):
        return []
    width = type.bitwidth if isinstance(type, builtin.IntegerType) else 64
    low, high = type.value_range() if isinstance(type, builtin.IntegerType) else (-(2**63), 2**63)
    half = 1 << max(width - 1, 0)
    values = (0, 1, -1, 2, 3, 4, 5, 7, 8, -2, width - 1, width, half - 1, -half)
    fitting = [builtin.IntegerAttr(value, type) for value in values if low <= value < high]
    return list(dict.fromkeys(fitting))
