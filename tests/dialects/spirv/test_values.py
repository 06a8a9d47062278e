"""Worked values of the ops that MLIR lowers to LLVM badly, or not at all. Model-labelled."""

import math
import struct
from functools import cache

import pytest
from pair_tables import generic

from foldcheck import oracles
from foldcheck.ir import read_program

I8, I32, F32 = "i8", "i32", "f32"
V2, V3, V4, BYTES = "vector<2xf32>", "vector<3xf32>", "vector<4xf32>", "vector<2xi8>"
PAIR = "!spirv.struct<(i8, i8)>"
CASES = [
    ("SMod", {I8: [-7, 3]}, I8, 2),
    ("SMod", {I8: [-6, 3]}, I8, 0),
    ("BitFieldInsert", {I8: [0b10100101, 0b1110, 2, 3]}, I8, 0b10111001),
    ("GL.Tanh", {F32: [100.0]}, F32, 1.0),
    ("IAddCarry", {I8: [200, 100]}, PAIR, (44, 1)),
    ("ISubBorrow", {I8: [1, 2]}, PAIR, (255, 1)),
    ("SMulExtended", {I8: [-100, 3]}, PAIR, (212, 254)),
    ("UMulExtended", {I8: [156, 3]}, PAIR, (212, 1)),
    ("SDot", {BYTES: [[-1, 2], [-3, 4]]}, I32, 11),
    ("UDot", {BYTES: [[-1, 2], [-3, 4]]}, I32, 255 * 253 + 8),
    ("SUDot", {BYTES: [[-1, 2], [-3, 4]]}, I32, 2**32 - 245),
    ("SDotAccSat", {BYTES: [[1, 2], [3, 4]], I32: [2**31 - 5]}, I32, 2**31 - 1),
    ("SUDotAccSat", {BYTES: [[-1, 0], [9, 4]], I32: [-(2**31) + 5]}, I32, 2**31),
    ("UDotAccSat", {BYTES: [[1, 2], [3, 4]], I32: [-5]}, I32, 2**32 - 1),
    ("GL.SAbs", {I8: [-5]}, I8, 5),
    ("GL.SSign", {I8: [-5]}, I8, 255),
    ("GL.SClamp", {I8: [-5, -2, 3]}, I8, 254),
    ("GL.UClamp", {I8: [-5, 2, 3]}, I8, 3),
    ("GL.FindILsb", {I32: [40]}, I32, 3),
    ("GL.FindILsb", {I32: [0]}, I32, 2**32 - 1),
    ("GL.FindUMsb", {I32: [-8]}, I32, 31),
    ("GL.FindSMsb", {I32: [-8]}, I32, 2),
    ("GL.FindSMsb", {I32: [-1]}, I32, 2**32 - 1),
    ("CL.u_max", {I8: [-5, 2]}, I8, 251),
    ("CL.s_max", {I8: [-5, 2]}, I8, 2),
    ("FMod", {F32: [-7.0, 3.0]}, F32, 2.0),
    ("GL.Fract", {F32: [-1.25]}, F32, 0.75),
    ("GL.FSign", {F32: [-1.25]}, F32, -1.0),
    ("GL.FClamp", {F32: [9.0, 1.0, 2.0]}, F32, 2.0),
    ("GL.FMix", {F32: [2.0, 6.0, 0.25]}, F32, 3.0),
    ("CL.mix", {F32: [2.0, 6.0, 0.25]}, F32, 3.0),
    ("CL.fmin", {F32: [math.nan, 6.0]}, F32, 6.0),
    ("CL.fmax", {F32: [1.0, math.nan]}, F32, 1.0),
    ("CL.round", {F32: [2.5]}, F32, 3.0),
    ("CL.rint", {F32: [2.5]}, F32, 2.0),
    ("CL.atan2", {F32: [0.0, -1.0]}, F32, math.pi),
    ("GL.Ldexp", {F32: [3.0], I32: [-2]}, F32, 0.75),
    ("GL.Ldexp", {F32: [2.0**100], I32: [-240]}, F32, 2.0**-140),
    ("GL.FrexpStruct", {F32: [-12.0]}, "!spirv.struct<(f32, i32)>", (-0.75, 4)),
    ("GL.FrexpStruct", {F32: [2.0**-140]}, "!spirv.struct<(f32, i32)>", (0.5, 2**32 - 139)),
    ("Dot", {V2: [[1.0, 2.0], [3.0, 4.0]]}, F32, 11.0),
    ("VectorTimesScalar", {V2: [[1.0, 2.0]], F32: [3.0]}, V2, [3.0, 6.0]),
    ("GL.Length", {V2: [[3.0, 4.0]]}, F32, 5.0),
    ("GL.Distance", {V2: [[4.0, 6.0], [1.0, 2.0]]}, F32, 5.0),
    ("GL.Normalize", {V2: [[3.0, 4.0]]}, V2, [0.6, 0.8]),
    ("GL.Cross", {V3: [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]}, V3, [-3.0, 6.0, -3.0]),
    ("GL.Reflect", {V2: [[1.0, -2.0], [0.0, 1.0]]}, V2, [1.0, 2.0]),
    ("GL.PackHalf2x16", {V2: [[1.0, -2.0]]}, I32, 0xC0003C00),
    ("GL.UnpackHalf2x16", {I32: [0xC0003C00]}, V2, [1.0, -2.0]),
    ("GL.PackSnorm4x8", {V4: [[1.0, -3.0, 0.0, 0.25]]}, I32, 0x2000817F),
    ("GL.UnpackSnorm4x8", {I32: [0x0081807F]}, V4, [1.0, -1.0, -1.0, 0.0]),
    ("VectorExtractDynamic", {V2: [[1.0, 2.0]], I8: [1]}, F32, 2.0),
    ("VectorInsertDynamic", {V2: [[1.0, 2.0]], F32: [5.0], I8: [0]}, V2, [5.0, 2.0]),
]


def function(op, given, result, _):
    types = [type for type, values in given.items() for _ in values]
    names = [f"%x{n}" for n in range(len(types))]
    arguments = ", ".join(f"{name}: {type}" for name, type in zip(names, types, strict=True))
    return f"""func.func @f({arguments}) -> {result} {{
      %r = "spirv.{op}"({", ".join(names)}) : ({", ".join(types)}) -> {result}
      return %r : {result}
    }}"""


@cache
def programs():
    return generic([function(*case) for case in CASES])


def bits(value):
    if isinstance(value, list | tuple):
        return type(value)(map(bits, value))
    return int.from_bytes(struct.pack(">f", value)) if isinstance(value, float) else value


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case[0] for case in CASES])
def test_an_op_gives_its_value(opt22, number):
    _, given, _, expected = CASES[number]
    arguments = [value for values in given.values() for value in values]
    assert oracles.run(read_program(programs()[number]), *arguments).results == (bits(expected),)
