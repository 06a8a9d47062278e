"""Generators for `spirv`: composites, variables and structured control flow."""

from collections.abc import Sequence

from foldcheck.dialects import Builder, Constraint, Discard, Op
from foldcheck.dialects.spirv import bits, composites, control, integers, variables
from foldcheck.dialects.spirv.composites import part_types
from foldcheck.dialects.spirv.signatures import (
    LENGTHS,
    Components,
    Instruction,
    Ints,
    ScalarInt,
    Vectors,
    count_of,
    is_number,
    is_scalar,
    total_width,
    with_count,
)
from foldcheck.ir import (
    I1,
    I8,
    I32,
    I64,
    ArrayAttr,
    Attribute,
    Block,
    IntArrayAttr,
    Operation,
    Region,
    Type,
    Value,
    integer_attr,
    parse_type,
    types_of,
)
from foldcheck.semantics.constraints import width_of
from foldcheck.semantics.fields import SEGMENTS
from foldcheck.strategies.constant_values import draw_constant
from foldcheck.strategies.generator import Generator
from foldcheck.strategies.operands.control import require_room
from foldcheck.strategies.operands.parts import block_of, grow_one_of
from foldcheck.strategies.operands.values import defined

Plain, Numbers = Components(is_scalar), Components(is_number)
_IN_BODIES = [f"spirv.{name}" for name in ("IAdd", "ISub", "IMul", "BitwiseXor", "ULessThan")]


class _Composites(Constraint):
    def accepts(self, type: Type) -> bool:
        return bool(part_types(type)) and not type.text.startswith("!llvm")

    def draw(self, builder: Builder) -> Type:
        draw = builder.draw
        if (kind := draw.below(4)) < 2:
            return Vectors.draw(builder)
        first = (self if draw.chance(0.15) else Plain).draw(builder)
        if kind == 2:
            return parse_type(f"!spirv.array<{draw.integer(1, 3)} x {first}>")
        return parse_type(f"!spirv.struct<({first}, {Plain.draw(builder)})>")


Composites = _Composites()


def _any_type(builder: Builder) -> Type:
    return (Composites if builder.draw.chance(0.3) else Plain).draw(builder)


def _list(numbers: Sequence[int]) -> Attribute:
    return ArrayAttr(tuple(integer_attr(n, I32) for n in numbers))


def _small(builder: Builder, type: Type, limit: int) -> Value:
    """Mostly a constant below `limit`."""
    if builder.draw.chance(0.3):
        return defined(builder, type)
    return builder.constant(type, builder.draw.below(limit))


def _path(builder: Builder, type: Type) -> tuple[list[int], Type]:
    path: list[int] = []
    while (parts := part_types(type)) and (not path or builder.draw.chance(0.6)):
        path.append(builder.draw.below(len(parts)))
        type = parts[path[-1]]
    return path, type


class Rare(Generator, of=Instruction):
    """There are many ops, and most have no folder."""

    weight = 1


class Folded(Generator, of=[integers.Arithmetic, integers.Extended]): ...


class Constant(Rare, of="spirv.Constant"):
    def generate(self, builder: Builder) -> Operation:
        type = Plain.draw(builder)
        return self.emit(builder, [], [type], {"value": draw_constant(builder.draw, type)})


class Undef(Generator, of="spirv.Undef"):
    def generate(self, builder: Builder) -> Operation:
        return self.emit(builder, [], [_any_type(builder)])


class Select(Generator, of="spirv.Select"):
    def generate(self, builder: Builder) -> Operation:
        chosen = builder.value(Plain)
        other = builder.value(chosen.type)
        condition = builder.value(chosen.type.with_element(I1) if builder.draw.chance(0.7) else I1)
        return self.emit(builder, [condition, chosen, other], [chosen.type])


class Shift(Generator, of=bits.Shift):
    def generate(self, builder: Builder) -> Operation:
        base = builder.value(Ints)
        element = ScalarInt.draw(builder) if builder.draw.chance(0.3) else base.type.element
        amount = _small(builder, base.type.with_element(element), width_of(base.type.element) + 1)
        return self.emit(builder, [base, amount], [base.type])


class BitField(Rare, of=[bits.BitFieldInsert, bits.BitFieldExtract]):
    def generate(self, builder: Builder) -> Operation:
        base = builder.value(Ints)
        values = [base, *[builder.value(base.type) for _ in self.op.operand_fields[3:]]]
        limit = width_of(base.type.element) // 2 + 2
        values += [_small(builder, ScalarInt.draw(builder), limit) for _ in range(2)]
        return self.emit(builder, values, [base.type])


class DotProduct(Rare, of=integers.DotProduct):
    def generate(self, builder: Builder) -> Operation:
        type = with_count(I8, builder.draw.pick((4, 2, 3)))
        total = builder.draw.pick((I32, I64))
        values = [*map(builder.value, [type, type, total][: len(self.op.operand_fields)])]
        if not builder.knows(self.name):
            raise Discard
        return builder.emit(self.name, values, [total])


class Bitcast(Generator, of="spirv.Bitcast"):
    def generate(self, builder: Builder) -> Operation:
        source = builder.value(Numbers)
        element = Numbers.draw(builder).element
        count, rest = divmod(total_width(source.type), width_of(element))
        if rest or count not in (1, *LENGTHS) or with_count(element, count) is source.type:
            raise Discard
        return self.emit(builder, [source], [with_count(element, count)])


class Construct(Generator, of="spirv.CompositeConstruct"):
    def generate(self, builder: Builder) -> Operation:
        type = Composites.draw(builder)
        parts = list(part_types(type))
        if count_of(type) > 2 and builder.draw.chance(0.4):
            start = builder.draw.below(len(parts) - 1)
            parts[start : start + 2] = [with_count(type.element, 2)]
        return self.emit(builder, [[*map(builder.value, parts)]], [type])


class Indexed(Generator, of=composites.Indexed):
    weight = 8

    def generate(self, builder: Builder) -> Operation:
        whole = builder.value(Composites)
        path, type = _path(builder, whole.type)
        attributes = {"indices": _list(path)}
        if self.op is composites.CompositeExtract:
            return self.emit(builder, [whole], [type], attributes)
        return self.emit(builder, [builder.value(type), whole], [whole.type], attributes)


class Dynamic(Rare, of=["spirv.VectorExtractDynamic", "spirv.VectorInsertDynamic"]):
    def generate(self, builder: Builder) -> Operation:
        vector = builder.value(Vectors)
        index = _small(builder, ScalarInt.draw(builder), count_of(vector.type))
        if self.op is composites.VectorExtractDynamic:
            return self.emit(builder, [vector, index], [vector.type.element])
        lane = builder.value(vector.type.element)
        return self.emit(builder, [vector, lane, index], [vector.type])


class Shuffle(Rare, of="spirv.VectorShuffle"):
    def generate(self, builder: Builder) -> Operation:
        draw, first = builder.draw, builder.value(Vectors)
        element = first.type.element
        second = builder.value(with_count(element, draw.integer(2, 4)))
        total = count_of(first.type) + count_of(second.type)
        picks = [-1 if draw.chance(0.1) else draw.below(total) for _ in range(draw.integer(2, 4))]
        type = with_count(element, len(picks))
        return self.emit(builder, [first, second], [type], {"components": _list(picks)})


def _variable(builder: Builder, type: Type) -> Value:
    pointer = variables.Variable.emit(builder, [None], [variables.pointer_to(type)]).result
    if not builder.draw.chance(0.15):
        builder.emit("spirv.Store", [pointer, builder.value(type)])
    return pointer


def _into(builder: Builder, pointer: Value, type: Type) -> tuple[Value, Type]:
    """A pointer to a part of `type`, or to all of it."""
    while part_types(type) and builder.draw.chance(0.7):
        path, part = _path(builder, type)
        is_dynamic = "struct" not in type.text and builder.draw.chance(0.3)
        indices = [defined(builder, I32)] if is_dynamic else []
        # The member of a struct must be named by the dialect's own constant.
        places = [{"value": integer_attr(place, I32)} for place in path[is_dynamic:]]
        indices += [builder.emit("spirv.Constant", (), [I32], x).result for x in places]
        types = [variables.pointer_to(part)]
        pointer, type = builder.emit("spirv.AccessChain", [pointer, *indices], types).result, part
    return pointer, type


class Variable(Generator, of="spirv.Variable"):
    def generate(self, builder: Builder) -> Operation:
        whole = _any_type(builder)
        variable = _variable(builder, whole)
        for _ in range(builder.draw.below(3)):
            pointer, type = _into(builder, variable, whole)
            builder.emit("spirv.Store", [pointer, builder.value(type)])
        pointer, type = _into(builder, variable, whole)
        return builder.emit("spirv.Load", [pointer], [type])


def _fork(builder: Builder, condition: Value, *targets: Block) -> None:
    sizes = {SEGMENTS: IntArrayAttr((1, 0, 0), I32)}
    builder.emit("spirv.BranchConditional", [condition], (), sizes, successors=targets)


def _compute(builder: Builder, pointer: Value, type: Type) -> None:
    if builder.draw.chance(0.3):
        grow_one_of(builder, _IN_BODIES)
    builder.emit("spirv.Store", [pointer, builder.value(type)])


def _close(builder: Builder, construct: type[Op], body: Region) -> None:
    """Mostly with no hint, since passes leave a construct that has one alone."""
    (hint,) = construct.attribute_fields
    plain = {} if builder.draw.chance(0.2) else {hint.name: hint.kind.options[0]}
    construct.emit(builder, [], [], plain, [body])


class Selection(Generator, of=control.Selection):
    """Its arms store to variables, which is how values leave a construct in every release."""

    def generate(self, builder: Builder) -> Operation:
        require_room(builder)
        draw, condition, type = builder.draw, defined(builder, I1), _any_type(builder)
        pointers = [_variable(builder, type) for _ in range(1 + draw.chance(0.15))]
        merge, arms = Block(), [Block() for _ in range(2 - draw.chance(0.15))]
        with builder.inside(Block()) as body:
            targets = [*arms, merge][:2]
            _fork(builder, condition, *(targets[::-1] if draw.chance(0.3) else targets))
            for arm in arms:
                with builder.inside(arm, body):
                    _compute(builder, draw.pick(pointers), type)
                    builder.emit("spirv.Branch", successors=[merge])
            with builder.inside(merge, body):
                builder.emit("spirv.mlir.merge")
        _close(builder, self.op, body)
        return [builder.emit("spirv.Load", [pointer], [type]) for pointer in pointers][-1]


class Loop(Rare, of=control.Loop):
    def generate(self, builder: Builder) -> Operation:
        require_room(builder)
        limit = _small(builder, ScalarInt.draw(builder), 4)
        start = [builder.constant(limit.type, 0), builder.value(Ints)]
        type = start[1].type
        pointer, header = _variable(builder, type), block_of(types_of(start))
        onward, merge, counter = Block(), Block(), header.arguments[0]
        with builder.inside(Block()) as body:
            builder.emit("spirv.Branch", start, successors=[header])
            builder.continue_in(header)
            goes_on = builder.emit("spirv.SLessThan", [counter, limit], [I1]).result
            _fork(builder, goes_on, onward, merge)
            with builder.inside(onward, body):
                _compute(builder, pointer, type)
                step = [counter, builder.constant(limit.type, 1)]
                state = [builder.emit("spirv.IAdd", step, [limit.type]).result]
                builder.emit("spirv.Branch", [*state, builder.value(type)], successors=[header])
            with builder.inside(merge, body):
                builder.emit("spirv.mlir.merge")
        _close(builder, self.op, body)
        return builder.emit("spirv.Load", [pointer], [type])
