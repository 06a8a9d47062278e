"""Signal processing: a type of its own with few valid values, floats, and tensors."""

import foldcheck
from foldcheck import (
    IN_PLACE,
    FloatLike,
    Int,
    Shaped,
    Types,
    attribute,
    constant_attr,
    constant_of,
    integer,
    operand,
    parameter,
    result,
    same_type,
    spelled,
)
from foldcheck.dialects.arith import float_lanes as floats
from foldcheck.ir import I1, I8, integer_attr, integer_type


class Phase(foldcheck.CustomType, name="sig.phase"):
    """A point on a circle of `period` steps."""

    period = parameter(4, 6, 7, 12, 200, 360)
    poison = False

    @property
    def storage(self):
        return I8 if self.period <= 256 else integer_type(16)

    def allows(self, value):
        return value.ult(self.period)


class Literal(foldcheck.ConstantOp, name="sig.literal"):
    out = result(Phase)


def period_of(value):
    return Phase.of(value).period


def steps_of(value):
    constant = constant_of(value)
    return constant.bits if constant else None


def defined_by(value, cls):
    return cls(value.owner) if value.owner and value.owner.name == cls.name else None


class Advance(foldcheck.Op, name="sig.advance"):
    T = same_type(Phase)
    phase, step, out = operand(T), operand(T), result(T)

    def meaning(self, ctx, phase, step):
        wide = phase.width + 1
        return (phase.zext(wide) + step.zext(wide)).urem(period_of(self.out)).trunc(phase.width)

    def fold(self, constants):
        period, step = period_of(self.out), steps_of(self.step)
        if step is None:
            return None
        if step == 0:
            return self.phase
        if constants.phase:
            total = constants.phase.bits + step
            return total - period if total >= period else total
        inner = defined_by(self.phase, Advance)
        back = steps_of(inner.step) if inner else None
        return inner.phase if back is not None and back + step == period else None


class Harmonic(foldcheck.Op, name="sig.harmonic"):
    T = same_type(Phase)
    phase, out = operand(T), result(T)
    times = attribute(integer(1, 0, 2, 3, 5, 6, 7, 13))

    def meaning(self, ctx, phase):
        return (
            (phase.zext(2 * phase.width) * self.times).urem(period_of(self.out)).trunc(phase.width)
        )

    def fold(self, constants):
        period = period_of(self.out)
        if self.times % period == 1:
            return self.phase
        if constants.phase:
            return constants.phase.bits * self.times % period
        if inner := defined_by(self.phase, Harmonic):
            self.phase, self.times = inner.phase, inner.times * self.times % period
            return IN_PLACE
        return None

    def pattern_distribute(self, rewriter):
        advance = defined_by(self.phase, Advance)
        if not advance or not rewriter.has_one_use(self.phase) or steps_of(advance.step) is None:
            return None
        types, period = [self.out.type], period_of(self.out)
        scaled = rewriter.create(self.name, [advance.phase], types, self.operation.attributes)
        step = rewriter.constant(steps_of(advance.step) * self.times % period, self.out.type)
        return rewriter.create("sig.advance", [scaled.result, step], types).result


class Compare(foldcheck.Op, name="sig.compare"):
    T = same_type(Phase)
    lhs, rhs, out = operand(T), operand(T), result(I1)
    test = attribute(spelled("#sig.test<{}>", "same", "other", "before", "after"))

    def meaning(self, ctx, lhs, rhs):
        return {"same": lhs.eq, "other": lhs.ne, "before": lhs.ult, "after": lhs.ugt}[self.test](
            rhs
        )

    def fold(self, constants):
        if self.lhs is self.rhs:
            return self.test == "same"
        if self.test == "after" and steps_of(self.rhs) == period_of(self.rhs) - 1:
            return False
        left, right = defined_by(self.lhs, Advance), defined_by(self.rhs, Advance)
        if left and right and left.step is right.step and self.test in ("same", "other"):
            self.lhs, self.rhs = left.phase, right.phase
            return IN_PLACE
        return None


class Gain(foldcheck.Op, name="sig.gain"):
    """`source * factor + offset`, rounded twice."""

    T = same_type(FloatLike)
    source, factor, offset, out = operand(T), operand(T), operand(T), result(T)
    flags = floats.fastmath()

    def meaning(self, ctx, source, factor, offset):
        return floats.add(ctx, floats.mul(ctx, source, factor, self.flags), offset, self.flags)

    def fold(self, constants):
        format, offset = self.out.type.element.format, constants.offset
        if not (constants.factor and constants.factor.is_one and offset and offset.is_splat):
            return None
        if format.decode(offset.bits) != 0:
            return None
        return self.source if offset.bits & format.sign_bit or "nsz" in self.flags else None


class Delay(foldcheck.Op, name="sig.delay"):
    """Moves the samples to later places, or with a negative `by` to earlier ones. Zeros come in."""

    lanewise = False
    T = same_type(Types(lambda type: type is I8, "tensor", min_rank=1, max_rank=1, static=True))
    source, out = operand(T), result(T)
    by = attribute(integer(0, 1, 2, 3, -1, -2))

    def meaning(self, ctx, source):
        def sample(at):
            place = at[0] - self.by
            return Int(place.ult(source.shape[0])).select(source.at((place,)), Int.of(0, 8))

        return Shaped(source.shape, sample)

    def fold(self, constants):
        (length,) = self.out.type.shape
        if self.by == 0:
            return self.source
        if abs(self.by) >= length:
            return 0
        if constants.source and (lanes := constants.source.lanes):
            places = [n - self.by for n in range(length)]
            return constant_attr(
                [lanes[n] if 0 <= n < length else 0 for n in places], self.out.type
            )
        return None

    def pattern_two_delays(self, rewriter):
        inner = defined_by(self.source, Delay)
        if not inner or inner.by * self.by < 0:
            return None
        both = {"by": integer_attr(inner.by + self.by)}
        return rewriter.create(self.name, [inner.source], [self.out.type], both).result
