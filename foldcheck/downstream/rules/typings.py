"""The types at which a rule is tried: all that its ops admit, out of a stated set."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from foldcheck.downstream.rules.attribute_values import values_of
from foldcheck.downstream.rules.matching import (
    Match,
    MatchedOp,
    TypeVariable,
    constant_attributes,
    literal_of,
    number_key,
)
from foldcheck.errors import UnknownAttribute, Unsupported
from foldcheck.ir import (
    FLOAT_FORMATS,
    I1,
    ComplexType,
    Operation,
    ShapedType,
    Type,
    UnrankedType,
    Value,
    memref_type,
    parse_type,
)
from foldcheck.ir.aggregates import POINTER, is_pointer
from foldcheck.semantics.building import Constraint
from foldcheck.semantics.constraints import Bindings, Derived
from foldcheck.semantics.custom_types import declared_types
from foldcheck.semantics.fields import REQUIRED
from foldcheck.semantics.op import Op
from foldcheck.strategies.constant_values import has_constants, splat
from foldcheck.strategies.rewrite_rules import listed_types

Typing = dict[TypeVariable, Type]

_MAX_TYPINGS = 250
_MAX_STEPS = 400_000
_MAX_OWN_TYPES = 12
_MAX_ATTRIBUTE_TRIES = 64
_FEW = 3
_ORDINARY = ("i8", "i32", "f32", "i16", "i64", "f64", "index")


class _Tier(NamedTuple):
    scalars: str
    elements: str
    """Those of vectors and tensors."""


# One integer is wider than an index, and than the C++ types that a native may compute in.
_ALL_WIDTHS = " ".join(f"i{n}" for n in range(1, 66))
_ALL_FLOATS = " ".join(sorted(FLOAT_FORMATS, key=lambda name: FLOAT_FORMATS[name].width))
_TIERS = (
    _Tier(f"{_ALL_WIDTHS} index {_ALL_FLOATS} complex<f32>", "i1 i8 i32 index f32 f64"),
    _Tier(
        "i1 i2 i3 i4 i8 i16 i24 i32 i64 i65 index f8E4M3FN f16 bf16 f32 f64 f128 complex<f32>",
        "i1 i8 i32 index f32 f64",
    ),
    _Tier("i1 i2 i8 i16 i32 i64 i65 index f16 bf16 f32 f64 complex<f32>", "i1 i8 i32 index f32"),
    _Tier("i1 i8 i16 i32 i64 index f16 f32 f64 complex<f32>", "i1 i8 f32"),
    _Tier("i1 i8 i32 index f32 f64 complex<f32>", "i8"),
)
_SHAPES = "vector<4x> tensor<4x> tensor<?x>"
_MORE_SHAPES = (
    "vector<1x> vector<[4]x> vector<2x2x> vector<1x4x> vector<2x4x> vector<2x2x2x> tensor<> "
    "tensor<8x> tensor<2x2x> tensor<?x?x> tensor<2x2x2x>"
)
_SIGNED = "si8 ui8 si32 ui32"
_SIGNLESS_DIALECTS = frozenset(["arith", "math", "ub", "llvm", "vector", "tensor", "complex"])


class Typings:
    """The more types of a rule vary apart from each other, the fewer each of them takes."""

    def __init__(self, match: Match) -> None:
        self._match, self._ops = match, [*match.ops.values()]
        self._fitting: dict[tuple[MatchedOp, tuple[Type, ...]], bool] = {}
        values = [node for op in self._ops for node in op.operands + op.results]
        variables = [*dict.fromkeys(node.type.leader for node in values)]
        pinned = {each: each.pinned for each in variables if each.pinned}
        for type in pinned.values():
            if getattr(type, "keyword", "") == "memref" or is_pointer(type):
                raise _memory(type)
        for tier in _TIERS:
            self._pool, self._steps = _pool(match, tier), 0
            self.all = [*islice(self._from(0, pinned), _MAX_TYPINGS + 1)]
            self.are_all = len(self.all) <= _MAX_TYPINGS and self._steps <= _MAX_STEPS
            if self.are_all:
                break
        if not self.all:
            _refuse_memory(self._ops)
        self._variables = variables
        conditions = [x for x in variables if all(t[x].element is I1 for t in self.all)]
        self._data = [x for x in variables if x not in conditions] or variables
        self._free = [x for x in self._data if len({t[x] for t in self.all}) > 1]
        self.all.sort(key=self._plainness)

    def _from(self, number: int, typing: Typing) -> Iterator[Typing]:
        if number == len(self._ops):
            yield typing
            return
        op = self._ops[number]
        nodes = op.operands + op.results
        try:
            model = Operation(op.cls.name)
            fields = op.cls.spread(op.cls.operand_fields, len(op.operands), model)
            fields += op.cls.spread(op.cls.result_fields, len(op.results), model)
        except Unsupported:
            return
        slots = [(f.constraint, x.type.leader) for f, x in zip(fields, nodes, strict=True)]
        slots.sort(key=lambda slot: isinstance(slot[0], Derived))
        for extended in self._filled(slots, typing, {}):
            key = op, tuple(extended[node.type.leader] for node in nodes)
            if key not in self._fitting:
                self._fitting[key] = _fits(*key)
            if self._fitting[key]:
                yield from self._from(number + 1, extended)

    def _filled(
        self, slots: Sequence[tuple[Constraint, TypeVariable]], typing: Typing, bindings: Bindings
    ) -> Iterator[Typing]:
        if not slots:
            yield typing
            return
        (constraint, variable), *rest = slots
        allowed = constraint.given(bindings)
        options = (
            [typing[variable]] if variable in typing else getattr(allowed, "types", self._pool)
        )
        self._steps += len(options)
        for type in filter(allowed.accepts, options if self._steps <= _MAX_STEPS else ()):
            yield from self._filled(rest, typing | {variable: type}, bindings | {constraint: type})

    def _plainness(self, typing: Typing) -> tuple[bool, int, int]:
        """A counterexample is easiest to read at a type that people use."""
        types = {typing[variable] for variable in self._free}
        names = [type.element.text for type in types]
        ranks = [_ORDINARY.index(x) if x in _ORDINARY else 3 * len(_ORDINARY) for x in names]
        return any(x is not x.element for x in types), sum(ranks), self.bits(typing)

    def is_ordinary(self, typing: Typing) -> bool:
        return all(typing[variable].text in _ORDINARY for variable in self._free)

    def bits(self, typing: Typing) -> int:
        return sum(getattr(type.element, "width", 0) for type in typing.values())

    def text(self, some: Sequence[Typing], others: Sequence[Typing]) -> str:
        """Exactly which these are, among those at which the rule applies."""
        order = {type: number for number, type in enumerate(self._pool)}

        def place(type: Type) -> int:
            return order.get(type, len(order))

        def rows_of(typings: Sequence[Typing]) -> set[tuple[Type, ...]]:
            return {tuple(typing[variable] for variable in shown) for typing in typings}

        shown = _telling(self._data, [*some, *others])
        if rows_of(some) & rows_of(others):
            shown = _telling(self._variables, [*some, *others])
        rows = sorted(rows_of(some), key=lambda row: [*map(place, row)])
        if len(shown) == 1 or (len(rows) > _FEW and not others and self.are_all):
            used = sorted(dict.fromkeys(type for row in rows for type in row), key=place)
            whole = f"all {len(rows)} combinations that it admits of " if len(shown) > 1 else ""
            return whole + _listed(used)
        lasts: dict[str, list[str]] = {}
        for *first, last in rows:
            lasts.setdefault(" and ".join(map(str, first)), []).append(last.text)
        firsts: dict[str, list[str]] = {}
        for start, ends in lasts.items():
            firsts.setdefault(listed_types(ends), []).append(start)
        return ", ".join(f"({listed_types(starts)} with {ends})" for ends, starts in firsts.items())


def _listed(types: Sequence[Type]) -> str:
    """Shapes that have the same elements are named together."""
    names = [type.text for type in types if type is type.element]
    if set(names) >= FLOAT_FORMATS.keys():
        names = [*dict.fromkeys("every float type" if x in FLOAT_FORMATS else x for x in names)]
    elements: dict[str, list[Type]] = {}
    for type in types:
        if type is not type.element:
            elements.setdefault(type.text.replace(f"{type.element}>", "T>"), []).append(type)
    shapes: dict[str, list[str]] = {}
    for shape, own in elements.items():
        if len(own) == 1:
            names.append(own[0].text)
        else:
            shapes.setdefault(", ".join(x.element.text for x in own), []).append(shape)
    groups = [f"{', '.join(each)} (T = {listed})" for listed, each in shapes.items()]
    return ", ".join(filter(None, [listed_types(names), *groups]))


def _is_select(cls: type[Op]) -> bool:
    return cls.name in ("arith.select", "llvm.select", "spirv.Select")


def _refuse_memory(ops: Sequence[MatchedOp]) -> None:
    """For ops that fit no type, as none that is tried is of memory."""
    for op in ops:
        for field in op.cls.operand_fields + op.cls.result_fields:
            for type in (memref_type([4], I1), POINTER):
                if field.constraint.accepts(type) and not field.constraint.accepts(I1):
                    raise _memory(f"memory, by {op.cls.name}")


def _memory(what: object) -> Unsupported:
    reason = f"it matches {what}, which other ops may change between those of the rule"
    return Unsupported(reason, cause="a rule on memory")


def _pool(match: Match, tier: _Tier) -> list[Type]:
    classes = [op.cls for op in match.ops.values()]
    dialects = {cls.name.partition(".")[0] for cls in classes}
    has_shapes = any(
        not cls.lanewise and cls.operand_fields and not _is_select(cls) for cls in classes
    )
    shapes = f"{_SHAPES} {_MORE_SHAPES * has_shapes}".split()
    names = f"{tier.scalars} {_SIGNED * (not dialects <= _SIGNLESS_DIALECTS)}".split()
    own = [
        type
        for cls in declared_types()
        if cls.name.partition(".")[0] in dialects
        for type in cls.examples()[:_MAX_OWN_TYPES]
    ]
    stated = [x.leader.pinned for each in match.types.values() for x in each]
    named = [type for type in stated if type]
    scalars = [*map(parse_type, names), *own, *(type.element for type in named)]
    elements = [*map(parse_type, tier.elements.split()), *own[:1], *(x.element for x in named)]
    models = [parse_type(f"{shape[:-1]}i1>") for shape in shapes]
    models += [type for type in named if isinstance(type, ShapedType | UnrankedType)]
    shaped = [model.with_element(element) for model in models for element in elements]
    return [*dict.fromkeys(scalars + shaped)]


def _fits(op: MatchedOp, types: Sequence[Type]) -> bool:
    """Whether the op is valid at these types, with some values of its attributes."""
    operands, results = [*map(Value, types[: len(op.operands)])], types[len(op.operands) :]
    # The signature of a select leaves the shape of its condition open.
    if _is_select(op.cls) and types[0] not in (I1, types[-1].with_element(I1)):
        return False
    options = {
        key: [literal] for key, x in op.attributes.items() if (literal := literal_of(x)) is not None
    }
    if key := number_key(op.cls):
        is_complex = isinstance(results[0].element, ComplexType)
        if is_complex != op.cls.name.startswith("complex."):
            return False
        if key not in options and not has_constants(results[0]):
            return False
        if key not in options:
            zero = constant_attributes(op.cls, splat(results[0], 0), results[0])
            options |= {name: [value] for name, value in zero.items()}
    for field in op.cls.attribute_fields:
        if field.default is REQUIRED and field.name not in options:
            options[field.name] = values_of(field.kind, results[0] if results else None).options
            if not options[field.name]:
                reason = f"the values of the attribute {field.name} of {op.cls.name} are not known"
                raise Unsupported(f"{reason}; state it in the rule", op.cls.name)
    for values in islice(product(*options.values()), _MAX_ATTRIBUTE_TRIES):
        attributes = dict(zip(options, values, strict=True))
        if not misfit(op.cls, Operation(op.cls.name, operands, results, attributes)):
            return True
    return False


def misfit(cls: type[Op], op: Operation) -> Unsupported | None:
    """Why `op` breaks its signature. An attribute that has no meaning is raised instead."""
    try:
        cls(op).check()
    except UnknownAttribute:
        raise
    except Unsupported as error:
        return error
    return None


def _telling(variables: Sequence[TypeVariable], typings: Sequence[Typing]) -> list[TypeVariable]:
    """The first few of the variables whose types settle those of all the others."""

    def count(some: Sequence[TypeVariable]) -> int:
        return len({tuple(typing[x] for x in some) for typing in typings})

    shown = [*variables]
    for variable in reversed(variables):
        others = [x for x in shown if x is not variable]
        if others and count(others) == count(shown):
            shown = others
    return shown
