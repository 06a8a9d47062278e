"""What a meaning is given: the run so far, with its memory and its trace."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from foldcheck.errors import TooLarge, Unsupported
from foldcheck.ir import (
    INDEX,
    Attribute,
    Block,
    IntegerType,
    MemRefType,
    Operation,
    Program,
    Region,
    ShapedType,
    Type,
    UnrankedType,
    Value,
    parse_type,
)
from foldcheck.ir.aggregates import POINTER, leaf_types, member_types
from foldcheck.ir.modules import MODULES, is_big_endian
from foldcheck.ir.program import returns_from
from foldcheck.limits import DYNAMIC_EXTENT_BITS, MAX_LANE_BITS
from foldcheck.reasons import Ground, Reading, Reason
from foldcheck.semantics import registry
from foldcheck.semantics.custom_types import valid_lane
from foldcheck.semantics.lanes import static_shape, tabulate_many
from foldcheck.semantics.memory.blocks import FIRST_REACHED, MOST_REACHED
from foldcheck.semantics.memory.pointers import null_pointer, unknown_pointer
from foldcheck.semantics.memory.state import Memory, poison_view
from foldcheck.semantics.memory.views import MemRef, cell_shape, row_major
from foldcheck.semantics.monotony import Fragile, fragile_in
from foldcheck.semantics.op import Op
from foldcheck.semantics.ranks import SAMPLED_RANK, OpenShapes
from foldcheck.semantics.run import EVENT_BITS, Run, Stance
from foldcheck.semantics.scenario import Scenario
from foldcheck.semantics.trace import Event, Label, Reach, Trace
from foldcheck.semantics.undef import redrawn
from foldcheck.semantics.unknowns import (
    input_lane,
    input_shape,
    part_of,
    seen_without_state,
    symbol,
    unwritten_lane,
)
from foldcheck.terms import FALSE, TRUE, Datum, Int, Position, Shaped, Term, any_of, unknown
from foldcheck.terms.aggregates import Aggregate, leaves
from foldcheck.terms.data import lane_class, poison_lane, unknown_type
from foldcheck.terms.shaped import coordinate, position
from foldcheck.terms.signed import sum_overflows

LARGE_EXTENT = Reason(Ground.SAMPLED, "large dynamic extents were not tried")
_USUAL_RANKS = (1, 2, 0)


class Context(Run, ABC):
    def __init__(self, program: Program, scenario: Scenario, stance: Stance) -> None:
        super().__init__(scenario, stance)
        self.program = program
        self.open_shapes = OpenShapes(scenario, program)
        self.calls: tuple[tuple[str, Term], ...] = ()
        """The functions that are running, each with the path to its call."""
        self.is_foreign = False
        """Whether an op with no meaning decides when, and on how many threads, this code runs."""

    @abstractmethod
    def run(self, region: Region, arguments: Sequence[Datum] = ()) -> list[Any]:
        """Runs a region, and gives what it yields."""

    def run_function(self, function: Operation, arguments: Sequence[Datum]) -> list[Any]:
        """Runs a `func.func`. MLIR lets it end in another op's terminator, such as a yield."""
        for block in function.regions[0]:
            last = block.operations[-1] if block.operations else None
            if last and not returns_from(last, function) and not last.successors:
                declared = self.scenario.options.declaration(last)
                if declared and not declared.meaning:
                    raise Unsupported(f"a function ends in {last.name}", last.name)
        return self.run(function.regions[0], arguments)

    @abstractmethod
    def run_block(self, block: Block, arguments: Sequence[Datum] = ()) -> Operation:
        """Runs all but the last op of a block, and gives that one."""

    @abstractmethod
    def run_foreign(self, region: Region, arguments: Sequence[Datum]) -> None:
        """Runs a region of an op that has no meaning. Leaving it is an event."""

    @abstractmethod
    def apply(self, instance: Op, operands: Sequence[Any]) -> Sequence[Any]:
        """The results of an op's meaning on these operands, as they are: no lanes are taken."""

    @abstractmethod
    def has_meaning(self, op: Operation) -> bool: ...

    @cached_property
    def memory(self) -> Memory:
        return Memory()

    @cached_property
    def trace(self) -> Trace:
        return Trace()

    @property
    def is_pure(self) -> bool:
        """Whether the run has had no need of memory or events."""
        return "memory" not in self.__dict__ and "trace" not in self.__dict__

    @property
    def effects(self) -> Hashable:
        if self.is_pure:
            return 0, 0
        return len(self.memory.writes) + len(self.memory.releases), len(self.trace.events)

    @property
    def epoch(self) -> Term:
        return super().epoch if self.is_pure else self.memory.epoch

    @cached_property
    def is_big_endian(self) -> bool:
        return is_big_endian(self.program.function)

    @cached_property
    def module_attributes(self) -> str:
        """The text of what the modules around the function state, such as a data layout."""
        return str(self.program.function.attributes.get(MODULES, ""))

    @cached_property
    def fragile(self) -> Fragile:
        return self.scenario.fragile or fragile_in(self.program, self.scenario.options.declaration)

    @property
    def hides_own_code(self) -> bool:
        """Whether an event may run a function of the program, whose ops were not followed."""
        names = self.record.unread_symbols | self.record.function_pointers
        return any(op and any(op.regions) for op in map(self.symbol, names))

    @cached_property
    def _users(self) -> dict[Value, set[str]]:
        found: dict[Value, set[str]] = {}
        for op in self.program.walk():
            for value in op.operands:
                found.setdefault(value, set()).add(op.name)
        return found

    def users_of(self, value: Value) -> set[str]:
        """The names of the ops that use it."""
        return self._users.get(value, set())

    def later(self) -> Self:
        frozen = super().later()
        if not self.is_pure:
            frozen.memory, frozen.trace = self.memory.copy(), self.trace.copy()
        return frozen

    def get(self, values: Sequence[Value]) -> list[Any]:
        """What one use of each value sees."""
        try:
            data = [*map(self.data.__getitem__, values)]
        except KeyError:
            raise Unsupported(
                "a value is used before it is defined", cause="a use-def cycle"
            ) from None
        return [redrawn(self, datum) for datum in data] if self.record.has_undef else data

    def symbol(self, name: str) -> Operation | None:
        program = self.program
        return program.function if name == program.name else program.symbols.get(name)

    def relies_on(self, name: str) -> None:
        """Says that no meaning reads all of a symbol. It must then be the same on both sides."""
        self.record.unread_symbols.add(name)

    def emit(
        self,
        label: Label,
        operands: Sequence[Datum] = (),
        blocks: Sequence[Term] = (),
        reach: Reach | None = None,
    ) -> list[Any]:
        """Notes an event, and gives its results: the same unknown ones on both sides.

        An event that touches memory is handed the blocks of its operands, and these `blocks` too.
        """
        if any(type(x) is Aggregate for x in operands):
            operands = leaves(operands)
            label = label._replace(operand_types=leaf_types(label.operand_types))
        trace, memory, guard = self.trace, self.memory, self.running & ~self.trace.skipped
        if self.is_late and guard is not FALSE:
            raise Unsupported("the lanes of a large or dynamic shape have effects")
        at: Sequence[Term] = [trace.count]
        seen, is_real, spoilt = None, not label.is_checkpoint, trace.skipped
        if is_stateless := self.stance.has_stateless_callees and is_real:
            at, is_given_poison = seen_without_state(operands)
            spoilt |= is_given_poison
        if guard is not FALSE and label.touches_memory:
            reaches = reach and self._reaches(reach)
            if not is_stateless:
                given = [(n, x.block) for n, x in enumerate(operands) if isinstance(x, MemRef)]
                if len(blocks) > MOST_REACHED or (given and given[-1][0] >= FIRST_REACHED):
                    raise TooLarge(MOST_REACHED, "values at one call, loop or region")
                given += enumerate(blocks, FIRST_REACHED)
                lent = [x for x in given if reach and self._is_borrowed(x[1], reach)]
                memory.borrowed += tuple(block for _, block in lent)
                memory.export(
                    self, [x for x in given if x not in lent], trace.count, escapes=is_real
                )
                if lent:
                    memory.export(self, lent, trace.count, escapes=False)
            seen = memory.copy()
            if not is_stateless:
                memory.overwrite_public(self, trace.count, reaches)
        if label.touches_memory:
            memory.poison(self, trace.skipped)
        widths = tuple([term.width for term in at])
        results = [
            self.any_result(type, (label.name, type, place, widths), at).poison_if(spoilt)
            for place, type in enumerate(label.result_types)
        ]
        if guard is not FALSE:
            order = (trace.count, trace.least, trace.so_far(self.undefined))
            trace.events.append(Event(label, guard, *order, operands, results, seen, self.threads))
            self.record.has_parallel_effects |= is_real and self.is_in_parallel_loop
            trace.count += guard.zext(EVENT_BITS)
            trace.least += guard is TRUE
            if is_real:
                memory.epoch = guard.select(trace.count, memory.epoch)
        return results

    def _is_borrowed(self, block: Term, reach: Reach) -> bool:
        """A callee could free a block that is not on the stack."""
        is_kept = any(block.eq(other) is not FALSE for other in reach.kept)
        return not is_kept and self.memory.is_on_stack(block) is TRUE

    def _reaches(self, reach: Reach) -> Callable[[Term], Term]:
        """After a checkpoint, other threads may know of a block that has not escaped."""
        exports = self.memory.exports
        is_alone = not (self.threads or any(x.label.is_checkpoint for x in self.trace.events))
        known = exports.has_escaped if is_alone else exports.is_public

        def reaches(block: Term) -> Term:
            return any_of(
                [known(block) if reach.writes_others else FALSE, *map(block.eq, reach.written)]
            )

        return reaches

    def unknown(self, type: Type, name: Hashable, at: Sequence[Term] = ()) -> Datum:
        """An unknown value, such as an argument. Both sides get the same for one name and `at`."""
        if isinstance(type, IntegerType):
            return input_lane(self, type, name, at)
        if type is POINTER:
            return unknown_pointer(self, self.memory, name, at)
        if (members := member_types(type)) is not None:
            return Aggregate(self.unknown(x, part_of(name, n), at) for n, x in enumerate(members))
        shape = None
        if isinstance(type, UnrankedType) and self.open_shapes.are_allowed():
            type, shape = _flat(type), self.open_shapes.add_unknown(self, name, at)
        elif isinstance(type, UnrankedType):
            type = self._ranked(type, name)
        if not isinstance(type, ShapedType):
            return input_lane(self, _plain(type), name, at)
        shape = shape or input_shape(self, type, name, at)
        if isinstance(type, MemRefType):
            return self.memory.unknown_view(self, type, name, shape, at)
        lane_class(_plain(type).element)
        return Shaped(shape, lambda where: input_lane(self, type, name, (*at, *where)))

    def any_result(self, type: Type, name: Hashable, at: Sequence[Term] = ()) -> Datum:
        """As `unknown`, of what unseen code or iterations give. Its extents too may be poison."""
        datum = self.unknown(type, name, at)
        has_extents = isinstance(type, MemRefType | UnrankedType) or (
            isinstance(type, ShapedType) and None in type.shape
        )
        if not has_extents or self.stance.is_witness:
            return datum
        return datum.poison_if(unknown(symbol(name, "whole", 1, "poison"), at))

    def or_any(self, datum: Datum, type: Type, name: Hashable) -> Datum:
        """A witness takes `datum`. A proof must hold for any value, the same on both sides."""
        return datum if self.stance.is_witness else self.unknown(type, name)

    def unwritten(self, type: ShapedType, shape: Position) -> Shaped:
        """A tensor that nothing has been written to."""
        name = self.scenario.fresh_name()
        return Shaped(shape, lambda at: unwritten_lane(self, type, name, at))

    def note_input(self, name: str, datum: Datum, type: Type) -> None:
        """Says that an op gives an input of the function, which a counterexample has to show."""
        if self.stance.is_concrete:
            raise Unsupported(f"a real run has no value for {name}")
        self.record.further_inputs[name] = datum, type

    def poison(self, type: Type) -> Any:
        if type is POINTER:
            return null_pointer().poison_if(TRUE)
        if (members := member_types(type)) is not None:
            return Aggregate(map(self.poison, members))
        if isinstance(type, UnrankedType):
            type = self._ranked(type, None)
        if not isinstance(type, ShapedType):
            return poison_lane(self.scalar_type(_plain(type)))
        if None in type.shape:
            width = (
                self.largest_size.bit_length() if self.scenario.widens() else DYNAMIC_EXTENT_BITS
            )
            free = [self.choice(width, "extent").zext(64) for _ in type.shape]
            shape = position([x if n is None else n for n, x in zip(type.shape, free, strict=True)])
        else:
            shape = static_shape(self, type)
        if isinstance(type, MemRefType):
            cell_shape(type.element)
            return poison_view(type, shape)
        lane = poison_lane(self.scalar_type(type))
        return Shaped(shape, lambda at: lane, TRUE)

    def with_lost_extents(self, datum: Datum, type: Type, when: Term) -> Datum:
        """Of a datum that is poison `when`. A proof may not rest on the extents that it had."""
        is_dynamic = isinstance(type, UnrankedType) or None in getattr(type, "shape", ())
        if not is_dynamic or when is FALSE or self.stance.is_witness:
            return datum
        assert isinstance(datum, Shaped | MemRef)
        when &= self.doubted(Reading.POISON_EXTENTS)
        width = self.largest_size.bit_length() if self.scenario.is_wide else DYNAMIC_EXTENT_BITS
        stated = type.shape if isinstance(type, ShapedType) else [None] * len(datum.shape)
        shape = tuple(
            when.select(self.choice(width, "extent", when, x).zext(64), x) if n is None else x
            for n, x in zip(stated, datum.shape, strict=True)
        )
        if isinstance(datum, Shaped):
            return Shaped(shape, datum.at, datum.shape_poison)
        strides = row_major(shape) if datum.is_dense else datum.strides
        return replace(datum, shape=shape, strides=strides)

    def any_value(self, type: Type, *key: Hashable) -> Any:
        """A value that the op may pick freely, and that is not poison. `key` is as for `choice`."""
        if (members := member_types(type)) is not None:
            return Aggregate(self.any_value(member, *key) for member in members)
        if isinstance(type, ShapedType):
            shape, element = static_shape(self, type), type.element
            return tabulate_many(self, shape, lambda ctx, at: [ctx.any_value(element, at)], 1)[0]
        scalar = self.scalar_type(_plain(type))
        lane = lane_class(scalar).build(
            scalar, lambda _, part: (self.choice(part.width, type, *key), FALSE)
        )
        return valid_lane(type, lane)

    def constant(self, number: Attribute) -> Any:
        """The value of an integer, float or dense attribute, as `arith.constant` gives it."""
        plain: Any = registry.lookup("arith.constant")
        op = Operation(plain.name, (), [getattr(number, "type", INDEX)], {"value": number})
        return plain(op).meaning(self)

    def extent(self, size: Int, rank: int = 4) -> Term:
        """An operand as one of `rank` dynamic extents of a new tensor or view."""
        extent = coordinate(size.bits)
        self.require(~(size.poison | extent.negative))
        if extent.known is not None or self.scenario.widens():
            return extent
        bits = max(DYNAMIC_EXTENT_BITS, min(self.scenario.extent_bits, MAX_LANE_BITS // rank))
        self.assume(extent.negative | extent.ult(1 << bits), LARGE_EXTENT)
        # Products of the high bits, which are now ruled out, would stall a solver.
        return extent if extent.maximum < 1 << 32 else extent.extract(0, bits).zext(64)

    def padding(self, amount: Int) -> Term:
        """As `extent`. If it is negative, a proof must hold whether that is undefined or crops."""
        negative = amount.bits.negative & ~amount.poison
        if negative is TRUE:
            raise Unsupported("negative padding has no meaning")
        if negative is FALSE or not self.scenario.widens():
            self.assume(~negative, Reason(Ground.NO_MEANING, "negative padding was not tried"))
            return self.extent(amount)
        self.undefined_if(negative & ~self.unsettled(Reading.NEGATIVE_PADDING))
        self.require(~amount.poison)
        return amount.bits

    def extent_sum(self, total: Term, *others: Term) -> Term:
        """A sum of signed parts, which must be an extent."""
        for other in others:
            if self.scenario.is_wide:
                self.undefined_if(sum_overflows(total, other))
            total += other
        self.must_fit([total])
        return total

    def _ranked(self, type: UnrankedType, name: Hashable) -> ShapedType:
        """A type of dynamic extents, of one rank for both sides. Each attempt tries another."""
        self.sampled(SAMPLED_RANK)
        chosen = self.scenario.ranks
        if name not in chosen:
            ranks = list(dict.fromkeys([*_expected_ranks(self.program, name), *_USUAL_RANKS]))
            chosen[name] = ranks[self.scenario.vary() % len(ranks)]
        return with_rank(type, chosen[name])


def with_rank(type: UnrankedType, rank: int) -> ShapedType:
    found = parse_type(type.text.replace("*x", "?x" * rank, 1))
    assert isinstance(found, ShapedType)
    return found


def _flat(type: UnrankedType) -> ShapedType:
    """Of one dimension. An unranked memref may have any offset."""
    if type.keyword != "memref":
        return with_rank(type, 1)
    found = parse_type(f"memref<?x{type.element}, strided<[1], offset: ?>>")
    assert isinstance(found, ShapedType)
    return found


def _expected_ranks(program: Program, name: Hashable) -> list[int]:
    """The ranks of what the function makes of unranked values, those of argument `name` first."""
    arguments = program.entry.arguments
    own = arguments[name] if isinstance(name, int) and name < len(arguments) else None
    found = [
        (op.operands[0] is not own, type.rank)
        for op in program.function.walk()
        if len(op.operands) == len(op.results) == 1
        and isinstance(op.operands[0].type, UnrankedType)
        and isinstance(type := op.results[0].type, ShapedType)
    ]
    return [rank for _, rank in sorted(found)]


def _plain(type: Type) -> Type:
    """Refuses unranked types, and tensors whose encoding may mean something."""
    if isinstance(type, ShapedType) and type.extras:
        raise Unsupported(f"the type {type} has no meaning", cause="a tensor with an encoding")
    if not isinstance(type, ShapedType) and type.element is not type:
        raise unknown_type(type)
    return type
