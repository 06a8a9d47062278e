"""Sweeps of one op: what its folder is likely to look for, and to get wrong."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import product

from foldcheck.dialects import Discard, Draw
from foldcheck.ir import (
    Attribute,
    FloatType,
    IntegerAttr,
    IntegerType,
    OpaqueAttr,
    Operation,
    Program,
    Type,
    dense_attr,
    float_type,
    integer_type,
    parse_type,
    vector_type,
)
from foldcheck.semantics import registry
from foldcheck.semantics.fields import REQUIRED
from foldcheck.strategies.constant_values import draw_constant, draw_element, edge_constants
from foldcheck.strategies.editor import Editor, Kit
from foldcheck.strategies.neighbours import Edit, edited
from foldcheck.strategies.value_sweeps import at_other_types

_MAX_OPERANDS, _PLAIN_CONSTANTS = 3, 6
_CHAINS_WITH_ITSELF = 3
_PROGRAMS_OF_LANES, _LANES = 6, 8
_WIDE_INTEGERS, _COMMON_FLOATS = (32, 64), ("bf16", "f32", "f64")

_OPEN_CONTAINERS = parse_type("tensor<?xi8>"), parse_type("vector<[2]xi8>")

_Case = Mapping[str, Attribute]


class LoneOp:
    """`single` has one op beside its constants. A program that would be invalid is `None`."""

    def __init__(self, single: Program, kit: Kit, draw: Draw) -> None:
        self._single, self._kit, self._draw = single, kit, draw
        self._op = op = single.entry.operations[-2]
        declared = registry.lookup(op.name)
        # Only the generator of a user's op may know which of its attributes go together.
        is_known = declared and declared.lanewise and registry.is_built_in(declared)
        fields = declared.attribute_fields if declared and is_known else ()
        self._is_lanewise = bool(is_known)
        self._optional = {field.name for field in fields if field.default is not REQUIRED}
        self._cases: list[_Case] = [
            {field.name: option}
            for field in fields
            if kit.grammar.accepts_attribute(op.name, field.name)
            for option in field.kind.options
            if isinstance(option, IntegerAttr)
        ] or [{}]

    def programs(self) -> Iterator[Program | None]:
        op, draw = self._op, self._draw
        for n, value in enumerate(op.operands[:_MAX_OPERANDS]):
            for constant in edge_constants(value.type)[:_PLAIN_CONSTANTS]:
                yield self._edited(partial(_with_one_operand, n, constant))
            for case in self._cases if n else ():
                yield self._edited(partial(_with_one_operand, n, None), case=case)
            # A fold of a repeated operand has to make its constant from the type alone.
            for container in _OPEN_CONTAINERS if n and self._is_lanewise else ():
                repeated = partial(_with_one_operand, n, None)
                yield self._edited(repeated, partial(_in_container, container))
        if len(op.operands) == 2 and [op.operands[0].type] == [value.type for value in op.results]:
            yield from (self._fed_by_itself() for _ in range(_CHAINS_WITH_ITSELF))
        # Of integers, one lane that is undefined would hide the others.
        if any(isinstance(value.type, FloatType) for value in (*op.operands, *op.results)):
            for _ in range(_PROGRAMS_OF_LANES):
                retypings = [at_other_types] * draw.below(2)
                yield self._edited(*retypings, _on_constant_lanes, case=draw.pick(self._cases))
        if len(op.operands) == 1 and isinstance(op.operands[0].type, IntegerType):
            yield from self._roundings()

    def _roundings(self) -> Iterator[Program | None]:
        """A conversion to a float, on integers that it has to round."""
        if [type(value.type) for value in self._op.results] == [FloatType]:
            for source, result in product(_WIDE_INTEGERS, _COMMON_FLOATS):
                news = integer_type(source), float_type(result)
                if all(map(self._kit.grammar.elements.allowed, news)):
                    yield self._edited(partial(_on_ties, *news))

    def _edited(self, *edits: Edit, case: _Case | None = None) -> Program | None:
        """With no flags, since they excuse the very values at which a fold goes wrong."""
        program = edited(self._single, self._kit, self._draw, *edits)
        for op in program.entry.operations if program else ():
            if op.name == self._op.name:
                op.attributes = {**self._unflagged(op), **(case or {})}
        return program

    def _unflagged(self, op: Operation) -> dict[str, Attribute]:
        pairs = op.attributes.items()
        return {k: v for k, v in pairs if not (k in self._optional and isinstance(v, OpaqueAttr))}

    def _fed_by_itself(self) -> Program | None:
        """As `(x * a) * b`, which many ops have a rule for."""
        with suppress(Discard):
            constants = [draw_constant(self._draw, self._op.operands[1].type, ()) for _ in "ab"]
            first, second = (self._edited(partial(_with_one_operand, 1, c)) for c in constants)
            if first and second:
                *ops, outer, _ = second.entry.operations
                *_, inner, end = first.entry.operations
                arguments = set(second.entry.arguments)
                outer.operands[0], end.operands = inner.result, [outer.result]
                first.entry.operations[-1:-1] = [*ops, outer]
                if all(arguments.isdisjoint(op.operands) for op in (*ops, outer)):
                    return first
        return None


def _with_one_operand(place: int, constant: Attribute | None, editor: Editor) -> None:
    for op, n in editor.places():
        type = op.operands[n].type
        if n == place and constant:
            op.operands[n] = editor.constant(type, constant)
        elif n == place and op.operands[0].type is type:
            op.operands[n] = op.operands[0]
        else:
            op.operands[n] = editor.argument(type)


def _in_container(container: Type, editor: Editor) -> None:
    editor.retype(lambda type: container.with_element(type.element))


def _on_ties(source: IntegerType, result: FloatType, editor: Editor) -> None:
    """Halfway between two floats, and one off that: rounding in two steps loses the one."""
    top = min(source.width - 2, result.format.bias)
    half = 1 << max(top - result.format.fraction_bits - 1, 0)
    lanes = [(1 << top) + odd * half + step for odd in (1, 3) for step in (0, 1, -1)]
    given, made = (vector_type([len(lanes)], type) for type in (source, result))
    for op, n in editor.places():
        op.operands[n], op.result.type = editor.constant(given, dense_attr(lanes, given)), made


def _on_constant_lanes(editor: Editor) -> None:
    """So that one program folds many awkward numbers."""
    draw = editor.draw
    editor.retype(lambda type: vector_type([_LANES], type.element))
    for op, n in editor.places():
        type = vector_type([_LANES], op.operands[n].type.element)
        edges = [getattr(edge, "bits", 0) for edge in edge_constants(type.element)]
        lanes = [
            draw.pick(edges) if draw.chance(0.6) else draw_element(draw, type.element, ())
            for _ in range(_LANES)
        ]
        op.operands[n] = editor.constant(type, dense_attr(lanes, type))
