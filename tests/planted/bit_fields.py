"""Bit fields: ops of several widths, with generators of their own, variadics and two results."""

from functools import reduce
from operator import xor

import foldcheck
from foldcheck import (
    IN_PLACE,
    KEEP,
    Discard,
    FoldResults,
    Int,
    Types,
    attribute,
    constant_of,
    integer,
    operand,
    operands,
    result,
    same_type,
)
from foldcheck.ir import INDEX, IntegerType, integer_attr, integer_type

Bits = Types(lambda type: isinstance(type, IntegerType) and type is not INDEX and not type.sign)


def mask(width):
    return (1 << width) - 1


def bits_of(value):
    constant = constant_of(value)
    return constant.bits if constant else None


def producer(value, name):
    return value.owner if value.owner and value.owner.name == name else None


class Split(foldcheck.Op, name="bits.split"):
    source = operand(Bits)
    high, low = result(Bits), result(Bits)

    @classmethod
    def generate(cls, builder):
        source = builder.value(Bits)
        if source.type.width < 2:
            raise Discard
        low = builder.draw.integer(1, source.type.width - 1)
        return cls.emit(builder, [source], map_widths(source.type.width - low, low))

    def is_valid(self):
        return self.high.type.width + self.low.type.width == self.source.type.width

    def meaning(self, ctx, source):
        low = ctx.width(self.low)
        return (source >> low).trunc(ctx.width(self.high)), source.trunc(low)

    def fold(self, constants):
        width = self.low.type.width
        if (bits := bits_of(self.source)) is not None:
            return FoldResults(bits >> width, bits & mask(width))
        joined = producer(self.source, "bits.concat")
        if not joined:
            return None
        first, last = joined.operands[0], joined.operands[-1]
        high = first if first.type is self.high.type else KEEP
        low = last if last.type is self.low.type else KEEP
        return None if high is KEEP and low is KEEP else FoldResults(high, low)


def map_widths(*widths):
    return [integer_type(width) for width in widths]


class Concat(foldcheck.Op, name="bits.concat"):
    """The first part is the most significant."""

    parts, out = operands(Bits), result(Bits)

    @classmethod
    def generate(cls, builder):
        parts = [builder.value(Bits) for _ in range(builder.draw.integer(1, 4))]
        return cls.emit(builder, [parts], map_widths(sum(part.type.width for part in parts)))

    def is_valid(self):
        return sum(part.type.width for part in self.parts) == self.out.type.width

    def meaning(self, ctx, parts):
        total = Int.of(0, ctx.width(self.out))
        for part in parts:
            total = total << part.width | part.zext(total.width) if len(parts) > 1 else part
        return total

    def fold(self, constants):
        if len(self.parts) == 1:
            return self.parts[0]
        split = producer(self.parts[0], "bits.split")
        if split and self.parts == split.results:
            return split.operands[0]
        if all(constant and constant.is_splat for constant in constants.parts):
            return reduce(lambda total, c: total << c.width | c.bits, constants.parts, 0)
        return None

    def pattern_adjacent_fields(self, rewriter):
        fields = [producer(part, "bits.extract") for part in self.parts]
        if len(fields) != 2 or not all(fields):
            return None
        high, low = map(Extract, fields)
        if high.source is not low.source or high.start != low.start + low.out.type.width:
            return None
        start = low.operation.attributes
        return rewriter.create("bits.extract", [low.source], [self.out.type], start).result


class Extract(foldcheck.Op, name="bits.extract"):
    """It has no verifier: only its generator knows that the field lies inside the source."""

    source, out = operand(Bits), result(Bits)
    start = attribute(integer())

    @classmethod
    def generate(cls, builder):
        source = builder.value(Bits)
        width = builder.draw.integer(1, source.type.width)
        start = integer_attr(builder.draw.integer(0, source.type.width - width))
        return cls.emit(builder, [source], map_widths(width), {"start": start})

    def meaning(self, ctx, source):
        return (source >> self.start).trunc(ctx.width(self.out))

    def fold(self, constants):
        if self.out.type is self.source.type:
            return self.source
        if (bits := bits_of(self.source)) is not None:
            return bits >> self.start
        if inner := producer(self.source, "bits.extract"):
            self.source, self.start = inner.operands[0], self.start + Extract(inner).start
            return IN_PLACE
        joined, position = producer(self.source, "bits.concat"), 0
        for part in reversed(joined.operands) if joined else ():
            if position == self.start and part.type is self.out.type:
                return part
            position += part.type.width
        return None


class Parity(foldcheck.Op, name="bits.xor"):
    """Of no operands, it is zero."""

    T = same_type(Bits)
    terms, out = operands(T), result(T)

    def meaning(self, ctx, terms):
        return reduce(xor, terms, Int.of(0, ctx.width(self.out)))

    def fold(self, constants):
        if not self.terms:
            return 0
        if len(self.terms) == 1:
            return self.terms[0]
        odd = [term for term in dict.fromkeys(self.terms) if self.terms.count(term) % 2]
        kept = [term for term in odd if bits_of(term) != 0]
        if len(kept) == len(self.terms):
            return None
        self.terms = kept
        return IN_PLACE


class Rotate(foldcheck.Op, name="bits.rotate"):
    """To the left, by an unsigned amount."""

    T = same_type(Bits)
    source, amount, out = operand(T), operand(T), result(T)

    def meaning(self, ctx, source, amount):
        wide = source.width + 1
        left = amount.zext(wide).urem(source.width)
        return (source.zext(wide) << left | source.zext(wide) >> source.width - left).trunc(
            wide - 1
        )

    def fold(self, constants):
        width, bits, amount = self.out.type.width, bits_of(self.source), bits_of(self.amount)
        if bits in (0, mask(width)):
            return self.source
        if amount is None:
            return None
        amount %= width
        if not amount:
            return self.source
        return None if bits is None else bits << amount | bits >> width - amount

    def pattern_two_rotations(self, rewriter):
        inner, second = producer(self.source, "bits.rotate"), bits_of(self.amount)
        first = bits_of(inner.operands[1]) if inner else None
        if first is None or second is None:
            return None
        both = rewriter.constant((first + second) % self.out.type.width, self.out.type)
        return rewriter.create("bits.rotate", [inner.operands[0], both], [self.out.type]).result
