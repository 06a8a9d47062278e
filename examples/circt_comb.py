"""All of CIRCT's `comb` on two-valued bits, in `hw.module`. Check it with `--engine pycde`."""

from functools import reduce

import foldcheck as fc
from foldcheck import Int, Op, attribute, operand, operands, result
from foldcheck.dialects import Integers
from foldcheck.ir import I1, I32, IntArrayAttr, integer_attr, integer_type

Bits = fc.Types(lambda type: type.text[0] == "i" and type.text[1:].isdigit() and type.width > 0)
PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge ceq cne weq wne"


class Constant(fc.ConstantOp, name="hw.constant"):
    out = result(Bits)


class Module(fc.FunctionOp, name="hw.module"):
    terminator = "hw.output"

    @classmethod
    def attributes(cls, inputs, results):
        ports = [f"input a{n} : {type}" for n, type in enumerate(inputs)]
        ports += [f"output r{n} : {type}" for n, type in enumerate(results)]
        return {"module_type": f"!hw.modty<{', '.join(ports)}>", "parameters": "[]"}


class Comb(fc.Dialect, name="comb"):
    poison, pure, constant, function = False, True, Constant, Module


class Gate(Op):
    T = fc.same_type(Bits)
    twoState = attribute(fc.Unit, default=False)


class Variadic(Gate):
    inputs, out = operands(Gate.T), result(Gate.T)

    def is_valid(self):
        return bool(self.inputs)

    def meaning(self, ctx, inputs):
        return reduce(getattr(Int, self.method), inputs)


class Binary(Gate):
    lhs, rhs, out = operand(Gate.T), operand(Gate.T), result(Gate.T)

    def meaning(self, ctx, a, b):
        exact = getattr(a, self.method)(b)
        divides = self.method.endswith(("div", "rem"))
        return b.eq(0).select(ctx.any_value(self.out.type), exact) if divides else exact


for name in ("add", "mul", "and", "or", "xor"):
    type(name, (Variadic,), {"method": f"__{name}__"}, name=f"comb.{name}")
METHODS = {"sub": "__sub__", "shl": "__lshift__", "shru": "lshr", "shrs": "ashr"}
METHODS |= {"divu": "udiv", "divs": "sdiv", "modu": "urem", "mods": "srem"}
for name, method in METHODS.items():
    type(name, (Binary,), {"method": method}, name=f"comb.{name}")


class Compare(Gate, name="comb.icmp"):
    lhs, rhs, out = operand(Gate.T), operand(Gate.T), result(I1)
    predicate = attribute(fc.numbered(*PREDICATES.split()))

    def meaning(self, ctx, a, b):
        return getattr(a, self.predicate.lstrip("cw"))(b)


class Mux(Gate, name="comb.mux"):
    condition, high, low, out = operand(I1), operand(Gate.T), operand(Gate.T), result(Gate.T)

    def meaning(self, ctx, condition, high, low):
        return condition.select(high, low)


class Parity(Gate, name="comb.parity"):
    input, out = operand(Bits), result(I1)

    def meaning(self, ctx, x):
        return reduce(Int.__xor__, [(x >> n).trunc(1) for n in range(x.width)])


def joined(parts):
    return reduce(lambda a, b: a.zext(w := a.width + b.width) << b.width | b.zext(w), parts)


class Reverse(Op, name="comb.reverse"):
    input, out = operand(Gate.T), result(Gate.T)

    def meaning(self, ctx, x):
        return joined([(x >> n).trunc(1) for n in range(x.width)])


class Concat(Op, name="comb.concat"):
    inputs, out = operands(Bits), result(Bits)

    def meaning(self, ctx, inputs):
        return joined(inputs)

    @classmethod
    def generate(cls, builder):
        inputs = [builder.value(Bits) for _ in range(builder.draw.pick((2, 2, 3, 1, 4)))]
        return cls.emit(builder, [inputs], [integer_type(sum(x.type.width for x in inputs))])


class Replicate(Op, name="comb.replicate"):
    input, out = operand(Bits), result(Bits)

    def meaning(self, ctx, x):
        return joined([x] * (self.out.type.width // x.width))

    @classmethod
    def generate(cls, builder):
        x = builder.value(Bits)
        return cls.emit(builder, [x], [integer_type(x.type.width * builder.draw.integer(1, 4))])


class Extract(Op, name="comb.extract"):
    input, out, lowBit = operand(Bits), result(Bits), attribute(fc.integer())

    def meaning(self, ctx, x):
        return (x >> self.lowBit).trunc(self.out.type.width)

    @classmethod
    def generate(cls, builder):
        x = builder.value(Bits)
        width = builder.draw.integer(1, x.type.width)
        low = integer_attr(builder.draw.integer(0, x.type.width - width), I32)
        return cls.emit(builder, [x], [integer_type(width)], {"lowBit": low})


class TruthTable(Op, name="comb.truth_table"):
    inputs, out, lookupTable = operands(I1), result(I1), attribute(Integers)

    def meaning(self, ctx, inputs):
        rows = [Int.of(bit, 1) for bit in self.lookupTable]
        for x in reversed(inputs):
            rows = list(map(x.select, rows[1::2], rows[::2]))
        return rows[0]

    @classmethod
    def generate(cls, builder):
        inputs = [builder.value(I1) for _ in range(builder.draw.integer(1, 3))]
        table = IntArrayAttr(tuple(builder.draw.below(2) for _ in range(2 ** len(inputs))), I1)
        return cls.emit(builder, [inputs], [I1], {"lookupTable": table})
