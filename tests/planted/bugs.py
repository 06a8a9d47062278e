"""The bugs to plant. Each changes a piece of a dialect's source, so no flag gives it away."""

# ruff: noqa: E501

from typing import NamedTuple


class Bug(NamedTuple):
    op: str
    name: str
    right: str
    wrong: str


BUGS = {
    "fixed_point": [
        Bug("Add", "opposite-signs", "a * b < 0 or not", "not"),
        Bug(
            "Add",
            "sum-fits-unsigned",
            "not fits(a + b, width_of(self.out))",
            "abs(a + b) > 1 << width_of(self.out) - 1",
        ),
        Bug("Add", "inner-saturates", "inner.sat != self.sat", "self.sat > inner.sat"),
        Bug("Mul", "negative-ties", "rest + (number > 0) > half", "rest >= half"),
        Bug(
            "Mul",
            "one-is-the-minimum",
            "constants.rhs.signed == 1 << self.point",
            "constants.rhs.bits == 1 << self.point",
        ),
        Bug(
            "Mul",
            "clips-before-rounding",
            "clip(product, width) if self.sat else product",
            "clip(product, width) if self.sat and not fits(signed(a, width) * signed(b, width) >> self.point, width) else product",
        ),
        Bug(
            "Mul",
            "through-a-float",
            "return whole + (number < 0)",
            "return int(number / (1 << shift))",
        ),
        Bug(
            "Shift",
            "ties-to-odd-below-zero",
            "rest + (whole & 1) > half",
            "rest + ((abs(number) >> shift) & 1) > half",
        ),
        Bug(
            "Shift",
            "minimum-rounds-away",
            'self.mode == "even" and',
            'self.mode in ("even", "away") and',
        ),
        Bug("Shift", "rounds-twice", '("floor", "zero")', '("floor", "zero", "even")'),
        Bug(
            "Clamp",
            "unsigned-bounds",
            "or most > high",
            "or constant_of(inner.high).bits > constant_of(self.high).bits",
        ),
        Bug("Clamp", "wrong-inner-bound", "low <= least", "low <= most"),
        Bug("Clamp", "off-by-one", "or most > high", "or most - 1 > high"),
        Bug("Negate", "one-saturates", "not (inner.sat or self.sat)", "not self.sat"),
    ],
    "bit_fields": [
        Bug(
            "Split",
            "first-of-three",
            "last if last.type is self.low.type",
            "joined.operands[1] if len(joined.operands) > 1 and joined.operands[1].type is self.low.type",
        ),
        Bug("Split", "sixty-four-bits", "bits & mask(width))", "bits & mask(min(width, 64)))"),
        Bug(
            "Concat",
            "halves-swapped",
            "self.parts == split.results",
            "len(self.parts) == 2 and set(self.parts) == set(split.results)",
        ),
        Bug(
            "Concat",
            "halves-of-two-splits",
            "self.parts == split.results",
            '[p.type for p in self.parts] == [r.type for r in split.results] and self.parts[0] is split.results[0] and producer(self.parts[1], "bits.split") and self.parts[1] is self.parts[1].owner.results[1]',
        ),
        Bug(
            "Concat",
            "width-of-the-wrong-field",
            "low.start + low.out.type.width",
            "low.start + high.out.type.width",
        ),
        Bug(
            "Concat",
            "fields-of-two-sources",
            "high.source is not low.source",
            "high.source.type is not low.source.type",
        ),
        Bug(
            "Extract",
            "position-by-own-width",
            "position += part.type.width",
            "position += self.out.type.width",
        ),
        Bug(
            "Extract",
            "starts-are-ored",
            "self.start + Extract(inner).start",
            "self.start | Extract(inner).start",
        ),
        Bug(
            "Parity",
            "nothing-is-all-ones",
            "if not self.terms:\n            return 0",
            "if not self.terms:\n            return -1",
        ),
        Bug(
            "Parity", "three-of-a-kind", "self.terms.count(term) % 2", "self.terms.count(term) == 1"
        ),
        Bug("Rotate", "amount-is-masked", "amount %= width", "amount &= width - 1"),
        Bug("Rotate", "sum-wraps", "(first + second) % self.out.type.width", "first + second"),
        Bug(
            "Rotate",
            "signed-amount",
            "first = bits_of(inner.operands[1]) if inner else None",
            "first = constant_of(inner.operands[1]).signed if inner and constant_of(inner.operands[1]) else None",
        ),
    ],
    "signals": [
        Bug(
            "Advance",
            "sum-wraps-in-a-byte",
            "total = constants.phase.bits + step",
            "total = (constants.phase.bits + step) % (1 << constants.phase.width)",
        ),
        Bug("Advance", "full-circle-stays", "total >= period", "total > period"),
        Bug(
            "Advance",
            "undone-by-the-storage",
            "back + step == period",
            "back + step in (period, 1 << constants.step.width)",
        ),
        Bug(
            "Harmonic",
            "signed-phase",
            "constants.phase.bits * self.times",
            "constants.phase.signed * self.times",
        ),
        Bug(
            "Harmonic",
            "product-in-a-byte",
            "inner.times * self.times % period",
            "(inner.times * self.times & 255) % period",
        ),
        Bug(
            "Harmonic",
            "step-reduced-once",
            "steps_of(advance.step) * self.times % period",
            "(steps_of(advance.step) * self.times & 1023) % period",
        ),
        Bug(
            "Compare",
            "order-survives-a-step",
            'self.test in ("same", "other")',
            'self.test != "after"',
        ),
        Bug(
            "Compare",
            "any-two-constant-steps",
            "left.step is right.step",
            "(left.step is right.step or (constant_of(left.step) and constant_of(right.step)))",
        ),
        Bug(
            "Compare",
            "last-step-of-a-byte",
            "steps_of(self.rhs) == period_of(self.rhs) - 1",
            "steps_of(self.rhs) == (period_of(self.rhs) - 1) & 255",
        ),
        Bug("Gain", "another-flag", '"nsz" in self.flags', '{"nsz", "ninf"} & self.flags'),
        Bug(
            "Gain",
            "tiny-offset",
            "format.decode(offset.bits) != 0",
            "offset.bits & ~format.sign_bit > 1",
        ),
        Bug(
            "Delay",
            "there-and-back",
            "inner.by * self.by < 0",
            "(inner.by * self.by < 0 and inner.by + self.by)",
        ),
        Bug(
            "Delay",
            "splat-stays",
            "if constants.source and (lanes",
            "if constants.source and constants.source.is_splat and self.by < 0:\n            return self.source\n        if constants.source and (lanes",
        ),
    ],
}
