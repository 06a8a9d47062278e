"""Reading and writing a slice of a tensor."""

from foldcheck.dialects import Builder, Context, operand, operands, result, same_type
from foldcheck.dialects.tensor.drawing import Drawing, made_by
from foldcheck.dialects.tensor.signatures import Tensors, type_of
from foldcheck.dialects.tensor.slicing import Cut, SliceOp, drawn_cut
from foldcheck.ir import INDEX, Operation, Value, tensor_type
from foldcheck.terms import FALSE, Int, Lane, Position, Shaped, Term, all_of, any_of
from foldcheck.terms.shaped import index, same

_FEW_STEPS = 8


def _earlier_slice(value: Value) -> SliceOp | None:
    if op := made_by(value, InsertSlice.name):
        return InsertSlice(op)
    return ExtractSlice(op) if (op := made_by(value, ExtractSlice.name)) else None


class ExtractSlice(SliceOp, name="tensor.extract_slice"):
    weight = 6
    producers = ("tensor.insert_slice", "tensor.extract_slice", "tensor.pad")
    source = operand(Tensors)
    offsets, sizes, strides = operands(INDEX), operands(INDEX), operands(INDEX)
    out = result(Tensors)

    def fits(self) -> bool:
        old, new = type_of(self.source), type_of(self.out)
        return old.element is new.element and self.cuts(old.rank, new.shape)

    def meaning(self, ctx: Context, source: Shaped, *lists: list[Int]) -> Shaped:
        window = self.window(ctx, *lists)
        ctx.require(window.lies_in(source.shape))
        kept = next(self.kept_axes(type_of(self.out).shape))

        def lane(at: Position) -> Lane:
            where = list(window.offsets)
            for axis, i in zip(kept, at, strict=True):
                where[axis] += i * window.strides[axis]
            found: Lane = source.at(tuple(where))
            return found

        return Shaped([window.sizes[axis] for axis in kept], lane)

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        source = cls.drawn_source(drawing)
        return cls.of(
            drawing, source, drawn_cut(drawing, drawing.shape(source), _earlier_slice(source))
        )

    @classmethod
    def of(cls, drawing: Drawing, source: Value, cut: Cut) -> Operation:
        type = tensor_type(cut.shape, source.type.element)
        op = cls.emit(drawing.builder, [source, *cut.operands], [type], cut.attributes)
        return drawing.planned(op, cut.extents(drawing))


def _step_to(place: Term, offset: Term, size: Term, stride: Term) -> tuple[Term, Term]:
    """Whether some step of a slice's dimension lands on `place`, and which."""
    distance = place - offset
    if stride.known == 1:
        return distance.ult(size), distance
    if size.maximum > _FEW_STEPS:
        step = distance.sdiv(stride.eq(0).select(index(1), stride))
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

    def fits(self) -> bool:
        part, whole = type_of(self.source), type_of(self.dest)
        return part.element is whole.element and self.cuts(whole.rank, part.shape)

    def inserted(self, ctx: Context, source: Shaped, dest: Shaped, *lists: list[Int]) -> Shaped:
        window = self.window(ctx, *lists)
        kept = next(self.kept_axes(type_of(self.source).shape))
        ctx.require(
            window.lies_in(dest.shape) & same(source.shape, [window.sizes[n] for n in kept])
        )
        # With a stride of 0, several lanes go to one place, in no set order.
        collides = any_of(
            [stride.eq(0) & ~size.ule(1) for _, size, stride in zip(*window, strict=True)]
        )

        def lane(at: Position) -> Lane:
            steps = [_step_to(*row) for row in zip(at, *window, strict=True)]
            lands = all_of([hit for hit, _ in steps])
            found: Lane = dest.at(at)
            if lands is not FALSE:
                new = source.at(tuple([steps[axis][1] for axis in kept]))
                found = new.poison_if(collides).merge(lands, found)
            return found

        return Shaped(dest.shape, lane)


class ParallelInsertSlice(Insertion, name="tensor.parallel_insert_slice"):
    """The loop around it gives it its meaning, through `inserted`."""

    generated = False


class InsertSlice(Insertion, name="tensor.insert_slice"):
    weight = 8
    producers = ("tensor.insert_slice",)
    out = result(Insertion.T)
    meaning = Insertion.inserted

    @classmethod
    def generate(cls, builder: Builder) -> Operation:
        drawing = Drawing(builder)
        value = cls.drawn_source(drawing)
        if builder.draw.chance(0.35):
            source, (dest, cut) = value, _room_for(drawing, value)
        else:
            dest, cut = value, drawn_cut(drawing, drawing.shape(value), _earlier_slice(value))
            source = _part_for(drawing, dest, cut)
        op = cls.emit(builder, [source, dest, *cut.operands], [dest.type], cut.attributes)
        return drawing.planned(op, drawing.shape(dest))


def _part_for(drawing: Drawing, dest: Value, cut: Cut) -> Value:
    """A source for this slice: at times a slice itself, of `dest` or of one like it."""
    extents = cut.extents(drawing)
    if drawing.draw.chance(0.25):
        whole = drawing.like(dest, drawing.shape(dest)) if drawing.draw.chance(0.3) else dest
        if drawing.draw.chance(0.3):
            cut = cut._replace(offsets=[0] * len(cut.sizes), strides=[1] * len(cut.sizes))
        return ExtractSlice.of(drawing, whole, cut).result
    return drawing.shaped("tensor", cut.shape, extents, dest.type.element)


def _room_for(drawing: Drawing, source: Value) -> tuple[Value, Cut]:
    """A destination, and a slice of it that `source` fills."""
    draw = drawing.draw
    pairs = zip(type_of(source).shape, drawing.shape(source), strict=True)
    sizes = [(drawing.index(n) if stated is None else n, True) for stated, n in pairs]
    while draw.chance(0.25):
        sizes.insert(draw.below(len(sizes) + 1), (1, False))
    offsets = [draw.pick((0, 0, 1, 2)) for _ in sizes]
    strides = [draw.pick((1, 1, 1, 2)) for _ in sizes]
    rows = zip(offsets, sizes, strides, strict=True)
    shape = [o + max(drawing.number(n) - 1, 0) * s + draw.integer(1, 2) for o, (n, _), s in rows]
    kept = [axis for axis, (_, is_kept) in enumerate(sizes) if is_kept]
    cut = Cut(drawing.entries(offsets), [n for n, _ in sizes], drawing.entries(strides), kept)
    return drawing.like(source, tuple(shape)), cut
