"""Reading and writing a slice of a tensor."""

from foldcheck.dialects import Context, operand, operands, result, same_type
from foldcheck.dialects.tensor.signatures import Tensors, type_of
from foldcheck.dialects.tensor.slicing import SliceOp
from foldcheck.ir import INDEX
from foldcheck.reasons import Reading
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.shaped import index, same
from foldcheck.terms.updates import Box, Change, updated

_FEW_STEPS = 8


class ExtractSlice(SliceOp, name="tensor.extract_slice"):
    source = operand(Tensors)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)
    out = result(Tensors)

    def is_valid(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return old.element is new.element and self.cuts(old.rank, new.shape)

    def meaning(self, ctx: Context, source: Shaped, *lists: list[Int]) -> Shaped:
        window = self.window(ctx, *lists)
        ctx.require(window.lies_in(ctx, source.shape))
        kept = next(self.kept_axes(type_of(self.out).shape))

        def lane(at: Position) -> Lane:
            where = list(window.offsets)
            for axis, i in zip(kept, at, strict=True):
                where[axis] += i * window.strides[axis]
            found: Lane = source.at(tuple(where))
            return found

        return Shaped([window.sizes[axis] for axis in kept], lane)


def step_to(place: Term, offset: Term, size: Term, stride: Term) -> tuple[Term, Term]:
    """Whether some step of a slice's dimension lands on `place`, and the last that does."""
    distance = place - offset
    if stride.known == 1:
        return distance.ult(size), distance
    if size.maximum > _FEW_STEPS:
        step = stride.eq(0).select(size - 1, distance.sdiv(stride))
        return (step * stride).eq(distance) & step.ult(size), step
    lands, step = FALSE, index(0)
    for n in range(size.maximum):
        here = distance.eq(stride * n) & index(n).ult(size)
        lands, step = lands | here, here.select(index(n), step)
    return lands, step


class Insertion(SliceOp):
    T = same_type(Tensors)
    source, dest = operand(Tensors), operand(T)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)

    def is_valid(self) -> bool:
        part, whole = type_of(self.source), type_of(self.dest)
        return part.element is whole.element and self.cuts(whole.rank, part.shape)

    def inserted(self, ctx: Context, source: Shaped, dest: Shaped, *lists: list[Int]) -> Shaped:
        window = self.window(ctx, *lists)
        kept = next(self.kept_axes(type_of(self.source).shape))
        ctx.require(
            window.lies_in(ctx, dest.shape) & same(source.shape, [window.sizes[n] for n in kept])
        )
        # With a stride of 0, several lanes go to one place, in no set order.
        collides = any_of(
            [stride.eq(0) & ~size.ule(1) for _, size, stride in zip(*window, strict=True)]
        )
        if collides is not FALSE:
            # Nothing says what that gives: poison, the last of them, or a copy that is undefined.
            ctx.undefined_for_a_witness_if(collides, Reading.COLLIDING_LANES)
            collides &= ctx.unsettled(Reading.COLLIDING_LANES)

        def lane(at: Position) -> Lane:
            steps = [step_to(*row) for row in zip(at, *window, strict=True)]
            lands = all_of([hit for hit, _ in steps])
            found: Lane = dest.at(at)
            if lands is not FALSE:
                new = source.at(tuple([steps[axis][1] for axis in kept]))
                found = new.poison_if(collides).merge(lands, found)
            return found

        return updated(Change(dest, Box(*window)), lane)


class ParallelInsertSlice(Insertion, name="tensor.parallel_insert_slice"):
    """The loop around it gives it its meaning, through `inserted`."""


class InsertSlice(Insertion, name="tensor.insert_slice"):
    out = result(Insertion.T)
    meaning = Insertion.inserted
