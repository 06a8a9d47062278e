"""Every small program, by number."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, product
from math import prod
from typing import Any, NamedTuple

from foldcheck.dialects import Op
from foldcheck.errors import FoldcheckError, Unsupported
from foldcheck.ir import (
    I1,
    Attribute,
    Block,
    IntegerAttr,
    IntegerType,
    Operation,
    Program,
    Value,
    integer_type,
    make_function,
)
from foldcheck.semantics.custom_dialects import own_constant
from foldcheck.semantics.fields import REQUIRED

_MAX_SKELETONS = 2_000_000


class Instance(NamedTuple):
    """An op with its types, and every mapping of attributes that it can have."""

    name: str
    inputs: tuple[IntegerType, ...]
    outputs: tuple[IntegerType, ...]
    attributes: tuple[Mapping[str, Attribute], ...]


def instances(
    cls: type[Op],
    types: Sequence[IntegerType],
    accepts_attribute: Callable[[str, str], bool] = lambda op, attribute: True,
) -> Iterator[Instance]:
    """Each way to give a lanewise op of fixed arity these types."""
    fields = cls.operand_fields + cls.result_fields
    if not cls.operand_fields or cls.region_fields or any(field.count != "one" for field in fields):
        return
    options: list[list[tuple[str, Attribute] | None]] = []
    for field in cls.attribute_fields:
        known = field.default is REQUIRED or accepts_attribute(cls.name, field.name)
        given = [(field.name, option) for option in field.kind.options if known]
        options.append([*given] if field.default is REQUIRED else [None, *given])
    attributes = tuple(dict(filter(None, chosen)) for chosen in product(*options))
    split = len(cls.operand_fields)
    for chosen in product(types, repeat=len(fields)) if attributes and cls.meaning else ():
        op = Operation(cls.name, map(Value, chosen[:split]), chosen[split:], attributes[0])
        try:
            cls(op).check()
        except Unsupported:
            continue
        yield Instance(cls.name, chosen[:split], chosen[split:], attributes)


# Where an operand comes from: a constant, argument number n, or result n of op number m.
_ARITH = "arith.constant"
_CONSTANT = ("constant",)
_Source = tuple[Any, ...]
_Step = tuple[Instance, tuple[_Source, ...]]


class Sweep:
    """All programs of up to `max_ops` ops on one integer type and `i1`, numbered from 0.

    A skeleton fixes the ops and their wiring. The rest of a number picks attributes and constants.
    """

    def __init__(
        self,
        ops: Sequence[type[Op]],
        max_ops: int,
        width: int,
        accepts_attribute: Callable[[str, str], bool] = lambda op, attribute: True,
    ) -> None:
        self.type = integer_type(width)
        types = list(dict.fromkeys([self.type, I1]))
        # An op on `i1` alone belongs to the sweep at width 1.
        self.instances = [
            instance
            for cls in ops
            for instance in instances(cls, types, accepts_attribute)
            if self.type in instance.inputs + instance.outputs
        ]
        if not self.instances:
            raise FoldcheckError(
                f"--exhaustive needs integer ops, and no target works on {self.type}"
            )
        self.max_ops = max_ops
        self.left_out = sorted({cls.name for cls in ops} - {i.name for i in self.instances})
        self.skeletons: list[tuple[_Step, ...]] = []
        for count in range(1, max_ops + 1):
            for skeleton in self._skeletons(count, (), ()):
                self.skeletons.append(skeleton)
                if len(self.skeletons) > _MAX_SKELETONS:
                    raise FoldcheckError(
                        "the sweep is too large; name fewer ops or lower --max-ops"
                    )
        self.ends = list(accumulate(prod(_radices(skeleton)) for skeleton in self.skeletons))
        if self.ends[-1] >= 2**62:
            raise FoldcheckError("the sweep is too large; lower --width or --max-ops")

    def __len__(self) -> int:
        return self.ends[-1]

    @property
    def description(self) -> str:
        kinds = len({instance.name for instance in self.instances})
        return (
            f"all {len(self):,} programs of 1 to {self.max_ops} ops, of {kinds} kinds,"
            f" on {self.type} (with i1 for conditions and carries), in which each op takes a result"
            " of the one before it: with every flag and predicate, and with each other operand any"
            " earlier result, any argument, or any constant but poison. An op of constants alone is"
            " swept as a program of its own, and not in a chain"
            + (f". Left out: {', '.join(self.left_out)}" if self.left_out else "")
        )

    def _skeletons(
        self, count: int, steps: tuple[_Step, ...], arguments: tuple[IntegerType, ...]
    ) -> Iterator[tuple[_Step, ...]]:
        if len(steps) == count:
            yield steps
            return
        for instance in self.instances:
            for sources, grown in _wirings(instance.inputs, steps, arguments):
                if steps and not any(
                    source[:2] == ("result", len(steps) - 1) for source in sources
                ):
                    continue
                if count == 1 or any(source is not _CONSTANT for source in sources):
                    yield from self._skeletons(count, (*steps, (instance, sources)), grown)

    def program(self, number: int) -> Program:
        place = bisect_right(self.ends, number)
        number -= self.ends[place - 1] if place else 0
        arguments: list[Value] = []
        constants: dict[IntegerAttr, Operation] = {}
        ops: list[Operation] = []
        used = set()
        for instance, sources in self.skeletons[place]:
            operands = []
            for type, source in zip(instance.inputs, sources, strict=True):
                if source is _CONSTANT:
                    number, bits = divmod(number, 1 << type.width)
                    value, attributes = _constant(bits, type)
                    if value not in constants:
                        own = own_constant(value, type, [instance.name.partition(".")[0]])
                        constants[value] = own or Operation(_ARITH, (), (type,), attributes)
                    operands.append(constants[value].results[0])
                elif source[0] == "result":
                    operands.append(ops[source[1]].results[source[2]])
                    used.add(operands[-1])
                else:
                    arguments += [Value(type)] if source[1] == len(arguments) else []
                    operands.append(arguments[source[1]])
            number, option = divmod(number, len(instance.attributes))
            ops.append(
                Operation(instance.name, operands, instance.outputs, instance.attributes[option])
            )
        results = [value for op in ops for value in op.results if value not in used]
        body = Block(arguments, [*constants.values(), *ops, Operation("func.return", results)])
        return Program(make_function("f", [body], results))


@cache
def _constant(bits: int, type: IntegerType) -> tuple[IntegerAttr, Mapping[str, Attribute]]:
    value = IntegerAttr(bits, type)
    return value, {"value": value}


def _radices(skeleton: tuple[_Step, ...]) -> Iterator[int]:
    for instance, sources in skeleton:
        yield len(instance.attributes)
        pairs = zip(instance.inputs, sources, strict=True)
        yield from (1 << type.width for type, source in pairs if source is _CONSTANT)


def _wirings(
    inputs: tuple[IntegerType, ...], steps: tuple[_Step, ...], arguments: tuple[IntegerType, ...]
) -> Iterator[tuple[tuple[_Source, ...], tuple[IntegerType, ...]]]:
    """Each choice of sources for `inputs`, with the arguments that the function then has."""
    if not inputs:
        yield (), arguments
        return
    type = inputs[0]
    sources: list[_Source] = [
        ("argument", n) for n, t in enumerate((*arguments, type)) if t is type
    ]
    for number, (instance, _) in enumerate(steps):
        sources += [("result", number, n) for n, t in enumerate(instance.outputs) if t is type]
    for source in (*sources, _CONSTANT):
        grown = (*arguments, type) if source == ("argument", len(arguments)) else arguments
        for rest, final in _wirings(inputs[1:], steps, grown):
            yield (source, *rest), final
