"""Where the body of an `scf.forall` reads and writes its shared tensors."""

from collections.abc import Sequence
from functools import partial

from foldcheck.dialects import Context
from foldcheck.dialects.tensor.extents import mixed
from foldcheck.dialects.tensor.slices import ParallelInsertSlice, step_to
from foldcheck.ir import Block, Operation, Value
from foldcheck.ir.operations import used_by
from foldcheck.semantics.control.ranges import Range
from foldcheck.semantics.control.tensor_races import Lanes, as_read, check_apart
from foldcheck.terms import Int, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.updates import Box

_STATIC_PLACE = ("static_offsets", "static_sizes", "static_strides")


class SharedTensors:
    """Of one run of a loop. `given` has a tensor for each of the last arguments of its `body`."""

    def __init__(self, body: Block, inserts: Sequence[Operation], given: Sequence[Shaped]) -> None:
        arguments = body.arguments[len(body.arguments) - len(given) :]
        self.body, self.given = body, dict(zip(arguments, given, strict=True))
        self.inserts = {x: [op for op in inserts if op.operands[1] is x] for x in arguments}
        ops = [op for top in body.operations[:-1] for op in (top, *top.walk())]
        self.readers = {
            x: [op for op in ops if x in op.operands and op.name != "tensor.dim"]
            + [op for op in inserts if op.operands[0] is x]
            for x in arguments
            if self.inserts[x]
        }

    def seen_by(self, ctx: Context, counters: list[Int], ranges: Sequence[Range]) -> list[Shaped]:
        seen, at = dict(self.given), tuple([counter.bits for counter in counters])
        for shared in filter(self.readers.get, self.given):
            writes, is_own = partial(self._writes, shared), self._plainly_reads_its_own(shared)
            seen[shared] = as_read(ctx, seen[shared], at, ranges, writes, reads_only_its_own=is_own)
        return list(seen.values())

    def note_insert(self, ctx: Context, insert: Operation, was_written: Lanes) -> None:
        if self.readers[insert.operands[1]]:
            check_apart(ctx, _box(ctx, insert), was_written)

    def _plainly_reads_its_own(self, shared: Value) -> bool:
        def place(op: Operation, first: int) -> list[object]:
            return [*op.operands[first:], *map(op.attributes.get, _STATIC_PLACE)]

        own = [place(op, 2) for op in self.inserts[shared]]
        readers = self.readers[shared]
        return all(op.name == "tensor.extract_slice" and place(op, 1) in own for op in readers)

    def _writes(self, shared: Value, ctx: Context, counters: Position) -> Lanes:
        """Runs only the ops that say where the slices lie."""
        inserts, ops = self.inserts[shared], self.body.operations[-1:]
        needed = {value for op in inserts for value in op.operands[2:]}
        for op in reversed(self.body.operations[:-1]):
            if not needed.isdisjoint(op.results):
                ops.insert(0, op)
                needed.update(used_by(op))
        ctx.run_block(Block(self.body.arguments, ops), [*map(Int, counters), *self.given.values()])
        return partial(_lies_in, [_box(ctx, op) for op in inserts])


def _box(ctx: Context, insert: Operation) -> Box:
    (instance := ParallelInsertSlice(insert)).check(has_properties=False)
    rows = (mixed(static, ctx.get(values)) for static, values in instance.lists())
    return Box(*([entry.bits for entry in row] for row in rows))


def _lies_in(boxes: Sequence[Box], at: Position) -> Term:
    return any_of(all_of([step_to(*x)[0] for x in zip(at, *box, strict=True)]) for box in boxes)
