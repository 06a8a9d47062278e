"""One op at many types, with every mix of variable, constant, repeated and poison operands."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product, zip_longest
from random import Random

from foldcheck.dialects import Discard, Draw, Op
from foldcheck.ir import (
    POISON,
    Attribute,
    IntegerType,
    Program,
    ShapedType,
    Type,
    Value,
    integer_type,
    make_function,
)
from foldcheck.ir.declarations import stored
from foldcheck.strategies.builder import FunctionBuilder
from foldcheck.strategies.constant_values import draw_constant, edge_constants, has_constants
from foldcheck.strategies.draws import SeededDraw
from foldcheck.strategies.grammar import Grammar
from foldcheck.strategies.mentions import Number, constants_for
from foldcheck.strategies.styles import ArgumentBuilder

_INSTANCES_DRAWN = 200
_MODELS_DRAWN = 30
_MAX_INSTANCES = 24
_MAX_MIXES, _MAX_LATER_MIXES = 100, 24
_EDGES = 7
_WIDTHS = (*range(1, 66), 127, 128, 129)
_BYTES = range(-128, 128)
_MAX_MENTIONED_WIDTH = 256

_Filler = Attribute | int | None
"""What an argument becomes: a constant, the earlier argument with this number, or itself."""
_Mix = tuple[_Filler, ...]


class _OnArguments(ArgumentBuilder):
    choices: list[int]
    """The decisions that made its op."""


class _AtWidth(_OnArguments):
    """Its first integer type gets another width."""

    def __init__(self, grammar: Grammar, draw: Draw, width: int) -> None:
        super().__init__(grammar, draw)
        self.new: Type = integer_type(width)
        self.old: Type | None = None

    def element(self, accepts: Callable[[Type], bool]) -> Type:
        drawn = super().element(accepts)
        if self.old is None and isinstance(drawn, IntegerType) and accepts(self.new):
            self.old = drawn
        return self.new if drawn is self.old and accepts(self.new) else drawn


class OperandSweep:
    """Each method gives functions of the op alone."""

    def __init__(self, op_class: type[Op], grammar: Grammar, seed: int) -> None:
        self.op_class, self.grammar = op_class, grammar
        self.draw, self.random = SeededDraw(seed), Random(seed)
        self.instances = _instances(op_class, grammar, self.draw)
        models = [builder for _, builder in _drawn(op_class, grammar, self.draw, _MODELS_DRAWN)]
        models = [m for m in models if any(isinstance(type, IntegerType) for type in m.elements)]
        enough = max(2, len(op_class.operand_fields))
        self.model = min(
            models,
            key=lambda m: (len(m.extents), abs(len(m.entry.arguments) - enough)),
            default=None,
        )
        """The plainest instance on integers, with a value for each operand."""

    def mixes(self) -> Iterator[Program]:
        for number, instance in enumerate(self.instances):
            types = instance.type.inputs
            yield from self._filled(instance, _mixes(types, self.grammar, self.draw, number == 0))

    def widths(self, count: int) -> Iterator[Program]:
        """A few mixes at up to `count` widths."""
        widths = sorted(self.random.sample(_WIDTHS, min(count, len(_WIDTHS))))
        for instance in self._at_widths(widths):
            yield from self._filled(instance, _few_mixes(instance.type.inputs, self.draw))

    def every_byte(self) -> Iterator[Program]:
        """Each 8-bit number in each operand: beside variables, and beside other constants."""
        on_integers = filter(_takes_bytes, chain(self._at_widths([8]), self.instances))
        for instance in islice(on_integers, 1):
            types = instance.type.inputs
            columns = [constants_for(_BYTES, t) if _holds_bytes(t) else [] for t in types]
            shuffled = [self.random.sample(own, len(own)) for own in columns]
            yield from self._filled(instance, [*_one_constant(columns), *zip_longest(*shuffled)])

    def at(self, numbers: Sequence[Number]) -> Iterator[Program]:
        """Each number in each operand of each instance, and as a width. Where a number first fits,
        also its neighbours, and pairs with the others."""
        widths = [n for n in numbers if isinstance(n, int) and 0 < n <= _MAX_MENTIONED_WIDTH]
        fresh = dict.fromkeys(numbers)
        for instance in [*self.instances, *self._at_widths(widths)] if numbers else ():
            types = instance.type.inputs
            yield from self._filled(instance, _one_constant(_columns(numbers, types)))
            new = [n for n in fresh if any(_columns([n], types))]
            fresh = {n: None for n in fresh if n not in new}
            near = _columns([m for n in new for m in (n + 1, n - 1, -n)], types)
            yield from self._filled(instance, _one_constant(near))
            if new:
                columns: Sequence[Sequence[_Filler]] = _columns([*numbers, 0, 1, -1], types)
                pairs = product(*(own or [None] for own in columns))
                yield from self._filled(instance, islice(pairs, _MAX_MIXES))

    def _at_widths(self, widths: Iterable[int]) -> Iterator[Program]:
        """The model, at those of the widths that the op takes."""
        if self.model is None:
            return
        for width in widths:
            with suppress(Discard):
                builder = _AtWidth(self.grammar, SeededDraw(None, self.model.choices), width)
                self.op_class.generate(builder)
                if builder.old is not None:
                    yield builder.finish()

    def _filled(self, instance: Program, mixes: Iterable[_Mix]) -> Iterator[Program]:
        return (_filled(instance, mix, self.grammar, self.draw) for mix in dict.fromkeys(mixes))


def _holds_bytes(type: Type) -> bool:
    element = stored(type).element
    return isinstance(element, IntegerType) and element.width > 1 and has_constants(type)


def _takes_bytes(instance: Program) -> bool:
    return any(map(_holds_bytes, instance.type.inputs))


def _columns(numbers: Sequence[Number], types: Sequence[Type]) -> list[list[Attribute]]:
    return [constants_for(numbers, type) if has_constants(type) else [] for type in types]


def _few_mixes(types: Sequence[Type], draw: Draw) -> list[_Mix]:
    edges = list(map(_edges, types))
    return [
        *_one_constant([own[:3] for own in edges]),
        tuple(0 if n and type is types[0] else None for n, type in enumerate(types)),
        *(tuple(draw.pick(own or [None]) for own in edges) for _ in range(2)),
    ]


def _drawn(
    op_class: type[Op], grammar: Grammar, draw: SeededDraw, tries: int
) -> Iterator[tuple[set[str], _OnArguments]]:
    """Instances, each with its features."""
    for _ in range(tries):
        with suppress(Discard):
            builder = _OnArguments(grammar, draw)
            start = len(draw.choices)
            op = op_class.generate(builder)
            builder.choices = draw.choices[start:]
            features = {f for v in (*op.operands, *op.results) for f in _features(v.type)}
            features |= {f"{key} = {value}" for key, value in op.attributes.items()}
            yield features | {f"{len(op.operands)} operands"}, builder


def _instances(op_class: type[Op], grammar: Grammar, draw: SeededDraw) -> list[Program]:
    """The simplest of many drawn instances that between them show every feature."""
    drawn = _drawn(op_class, grammar, draw, _INSTANCES_DRAWN)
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


def _mixes(types: Sequence[Type], grammar: Grammar, draw: Draw, all_edges: bool) -> Iterator[_Mix]:
    edges = list(map(_edges, types))
    kinds = []
    for n, type in enumerate(types):
        options: list[_Filler] = [None]
        options += [draw_constant(draw, type)] if has_constants(type) else []
        options += [POISON] * (grammar.knows("ub.poison") and not type.text.startswith("memref"))
        kinds.append(options + [m for m in range(n) if types[m] is type])
    if math.prod(map(len, kinds)) <= (most := _MAX_MIXES if all_edges else _MAX_LATER_MIXES):
        yield from product(*kinds)
    else:
        yield from (
            tuple(None for _ in kinds),
            *(tuple(map(draw.pick, kinds)) for _ in range(most)),
        )
    yield from _one_constant(edges if all_edges or len(types) < 4 else [e[:3] for e in edges])
    if all_edges:
        yield from islice(product(*edges), _MAX_MIXES)
    for _ in range(2 * len(types)):
        yield tuple(draw.pick([*own, *more]) for own, more in zip(edges, kinds, strict=True))


def _one_constant(edges: Sequence[Sequence[Attribute]]) -> Iterator[_Mix]:
    for n, own in enumerate(edges):
        for edge in own:
            yield tuple(edge if m == n else None for m in range(len(edges)))


def _edges(type: Type) -> list[Attribute]:
    return edge_constants(type)[:_EDGES]


def _filled(instance: Program, mix: _Mix, grammar: Grammar, draw: Draw) -> Program:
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
