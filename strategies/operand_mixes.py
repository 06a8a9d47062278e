"""One op at many types, with every mix of variable, constant, repeated and poison operands."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from foldcheck.dialects import Constraint, Discard, Draw, Op
from foldcheck.ir import (
    POISON,
    Attribute,
    FloatType,
    IntegerType,
    Program,
    ShapedType,
    Type,
    Value,
    make_function,
)
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.constant_values import draw_constant, has_constants, splat
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.terms.data import lane_class

_INSTANCES_DRAWN = 200
_MAX_INSTANCES = 24
_MAX_MIXES = 100
_EDGES = 7

_Filler = Attribute | int | None
"""What an argument becomes: a constant, the earlier argument with this number, or itself."""


class _OnArguments(FunctionBuilder):
    def value(self, wanted: Constraint | Type) -> Value:
        return self.argument(wanted.draw(self) if isinstance(wanted, Constraint) else wanted)


def operand_mixes(op_class: type[Op], grammar: Grammar, seed: int) -> Iterator[Program]:
    draw = SeededDraw(seed)
    for number, instance in enumerate(_instances(op_class, grammar, draw)):
        types = [argument.type for argument in instance.entry.arguments]
        for mix in dict.fromkeys(_mixes(types, grammar, draw, all_edges=number == 0)):
            yield _filled(instance, mix, grammar, draw)


def _instances(op_class: type[Op], grammar: Grammar, draw: Draw) -> list[Program]:
    """The simplest of many drawn instances that between them show every feature."""
    drawn = []
    for _ in range(_INSTANCES_DRAWN):
        with suppress(Discard):
            builder = _OnArguments(grammar, draw)
            op = op_class.generate(builder)
            features = {f for v in (*op.operands, *op.results) for f in _features(v.type)}
            features |= {f"{key} = {value}" for key, value in op.attributes.items()}
            drawn.append((features | {f"{len(op.operands)} operands"}, builder))
    chosen, shown = [], set[str]()
    for features, builder in sorted(drawn, key=lambda pair: (len(pair[0]), "i8" not in pair[0])):
        if not features <= shown:
            shown |= features
            # The simplest decision returns every result.
            builder.draw = SeededDraw(None)
            chosen.append(builder.finish())
    return chosen[:_MAX_INSTANCES]


def _features(type: Type) -> list[str]:
    if not isinstance(type, ShapedType):
        return [type.text]
    several = any(extent != 1 for extent in type.shape)
    return [type.element.text, f"{type.keyword} {type.is_static} {several}"]


def _mixes(
    types: Sequence[Type], grammar: Grammar, draw: Draw, all_edges: bool
) -> Iterator[tuple[_Filler, ...]]:
    edges = list(map(_edges, types))
    kinds = []
    for n, type in enumerate(types):
        options: list[_Filler] = [None]
        options += [draw_constant(draw, type)] if has_constants(type) else []
        options += [POISON] * (grammar.knows("ub.poison") and not type.text.startswith("memref"))
        kinds.append(options + [m for m in range(n) if types[m] is type])
    yield from islice(product(*kinds), _MAX_MIXES)
    for n, edge in ((n, edge) for n, own in enumerate(edges) for edge in own):
        yield tuple(edge if m == n else None for m in range(len(types)))
    if all_edges:
        yield from islice(product(*edges), _MAX_MIXES)
    for _ in range(2 * len(types)):
        yield tuple(draw.pick([*own, *more]) for own, more in zip(edges, kinds, strict=True))


def _edges(type: Type) -> list[Attribute]:
    element = type.element
    if not has_constants(type) or not isinstance(element, IntegerType | FloatType):
        return []
    return [splat(type, bits) for bits in lane_class(element).edges(element)[:_EDGES]]


def _filled(instance: Program, mix: Sequence[_Filler], grammar: Grammar, draw: Draw) -> Program:
    builder, function = FunctionBuilder(grammar, draw), instance.function.clone()
    body = function.regions[0]
    values: list[Value] = []
    for argument, filler in zip(body[0].arguments, mix, strict=True):
        if isinstance(filler, Attribute):
            values.append(builder.constant(argument.type, filler))
        else:
            values.append(builder.argument(argument.type) if filler is None else values[filler])
    fills = dict(zip(body[0].arguments, values, strict=True))
    for op in function.walk():
        op.operands = [fills.get(value, value) for value in op.operands]
    body[0].arguments = builder.entry.arguments
    body[0].operations[:0] = builder.constants.values()
    returned = body[-1].operations[-1].operands
    return Program(make_function(instance.name, body, returned), instance.symbols)
