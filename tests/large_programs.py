"""Large programs with one small change. `[[old|new]]` marks where the two sides differ.

`factor` is what the input multiplies by and the output does not, so only 1 is right.
"""

import random
import re


def sides(text: str) -> list[str]:
    return [re.sub(r"\[\[(.*?)\|(.*?)\]\]", rf"\{n}", text, flags=re.DOTALL) for n in (1, 2)]


def _scaled(value: str, factor: int, type: str = "f32") -> str:
    """Ops of the input alone, which give `%scaled`."""
    number = f"{factor}.0" if type == "f32" else f"dense<{factor}.0>"
    return f"""[[%factor = arith.constant {number} : {type}
        %scaled = arith.mulf {value}, %factor : {type}|]]"""


def residual_model(layers: int, factor: int = 1) -> str:
    type = "tensor<256x256xf32>"
    lines = [
        f"func.func @f(%x0: {type}, %w: {type}) -> {type} {{",
        "%zero = arith.constant 0.0 : f32",
    ]
    for n in range(layers):
        product = f"%p{n}"
        lines += [
            f"%e{n} = tensor.empty() : {type}",
            f"%z{n} = linalg.fill ins(%zero : f32) outs(%e{n} : {type}) -> {type}",
            f"%p{n} = linalg.matmul ins(%x{n}, %w : {type}, {type}) outs(%z{n} : {type}) -> {type}",
        ]
        if n == layers // 2:
            lines.append(_scaled(product, factor, type))
            product = f"[[%scaled|{product}]]"
        lines += [
            f"%t{n} = math.tanh {product} : {type}",
            f"%x{n + 1} = arith.addf %x{n}, %t{n} : {type}",
        ]
    return "\n".join([*lines, f"return %x{layers} : {type}", "}"])


def perceptron(layers: int) -> str:
    """One side only, of nothing but named ops."""
    type = "tensor<256x256xf32>"
    lines = [f"func.func @f(%x0: {type}, %w: {type}, %z: {type}) -> {type} {{"]
    for n in range(layers):
        lines += [
            f"%p{n} = linalg.matmul ins(%x{n}, %w : {type}, {type}) outs(%z : {type}) -> {type}",
            f"%x{n + 1} = linalg.max ins(%p{n}, %z : {type}, {type}) outs(%z : {type}) -> {type}",
        ]
    return "\n".join([*lines, f"return %x{layers} : {type}", "}"])


def memory_ops(count: int, factor: int = 1) -> str:
    type = f"memref<{count}xf32>"
    lines = [f"func.func @f(%a: {type}, %b: {type}) {{"]
    for n in range(count // 2):
        value = f"%v{n}"
        lines += [f"%c{n} = arith.constant {n} : index", f"%v{n} = memref.load %a[%c{n}] : {type}"]
        if n == count // 4:
            lines.append(_scaled(value, factor))
            value = f"[[%scaled|{value}]]"
        lines.append(f"memref.store {value}, %b[%c{n}] : {type}")
    return "\n".join([*lines, "return", "}"])


def calls(depth: int, factor: int = 1, each: int = 1) -> str:
    """Each function calls the next `each` times, and the last one changes."""
    lines = []
    for n in range(depth):
        lines.append(f"func.func {'private ' * (n > 0)}@f{n}(%x0: f32) -> f32 {{")
        lines += [f"%x{k + 1} = call @f{n + 1}(%x{k}) : (f32) -> f32" for k in range(each)]
        lines += [f"%r = arith.addf %x0, %x{each} : f32", "return %r : f32", "}"]
    last = [f"func.func private @f{depth}(%x: f32) -> f32 {{", _scaled("%x", factor)]
    return "\n".join([*lines, *last, "return [[%scaled|%x]] : f32", "}"])


def loop_nest(depth: int, factor: int = 1) -> str:
    lines = ["func.func @f(%m: memref<?xf32>, %n: index, %s0: f32) -> f32 {"]
    lines += ["%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
    for n in range(depth):
        lines.append(
            f"%r{n} = scf.for %i{n} = %c0 to %n step %c1 iter_args(%s{n + 1} = %s{n}) -> f32 {{"
        )
    lines += [f"%v = memref.load %m[%i{depth - 1}] : memref<?xf32>", _scaled("%v", factor)]
    lines.append(f"%r{depth} = arith.addf %s{depth}, [[%scaled|%v]] : f32")
    lines += [f"scf.yield %r{n} : f32 }}" for n in range(depth, 0, -1)]
    return "\n".join([*lines, "return %r0 : f32", "}"])


_FOLDS = (
    "%k# = arith.constant 0 : i32\n%v# = arith.addi A, %k# : i32",
    "%k# = arith.constant 1 : i32\n%v# = arith.muli %k#, A : i32",
    "%k# = arith.constant 3 : i32\n%t# = arith.addi A, %k# : i32\n%v# = arith.addi %t#, %k# : i32",
    "%t# = arith.subi A, B : i32\n%v# = arith.addi %t#, B : i32",
    "%t# = arith.xori A, B : i32\n%v# = arith.xori %t#, B : i32",
    "%t# = arith.extsi A : i32 to i64\n%v# = arith.trunci %t# : i64 to i32",
    "%t# = arith.divsi A, B : i32\n%v# = arith.muli A, B : i32",
    "%k# = arith.constant true\n%v# = arith.select %k#, A, B : i32",
)
_PLAIN = (
    *(f"%v# = arith.{name} A, B : i32" for name in ("muli", "addi", "subi", "xori", "maxsi")),
    "%k# = arith.constant # : i32\n%v# = arith.addi A, %k# : i32",
    "%i# = arith.constant # : index\n%v# = memref.load %m[%i#] : memref<?xi32>",
    "%v# = func.call @outside(A) : (i32) -> i32",
)
_STORE = "%j# = arith.constant # : index\nmemref.store %v#, %m[%j#] : memref<?xi32>"


def scattered_folds(count: int, seed: int) -> str:
    """One side only: a fifth of its steps give a canonicalizer something to do."""
    rng, values = random.Random(seed), ["%a", "%b"]
    lines = ["func.func @f(%a: i32, %b: i32, %m: memref<?xi32>) {"]
    for n in range(count):
        step = rng.choice(_FOLDS if rng.random() < 0.2 else _PLAIN)
        step += f"\n{_STORE}" * (rng.random() < 0.5)
        first, second = rng.sample(values[-12:], 2)
        lines.append(step.replace("#", str(n)).replace("A", first).replace("B", second))
        values.append(f"%v{n}")
    return "\n".join([*lines, "return", "}", "func.func private @outside(i32) -> i32"])
